#include "store/gauge_stats.h"

#include "base/hash.h"
#include "base/units.h"

#include <math.h>

/* Far past any real reading, and low enough that no sum of squares is infinite. */
#define MAX_READING 1e100

enum { TAG_MASK = (1 << 14) - 1 }; /* two bytes when packed */

uint64_t request_counter_tag(const char *request_counter)
{
    return request_counter ? hash_text(request_counter, 0) & TAG_MASK : 0;
}

struct gauge_stats gauge_stats_at(int64_t time_unix_ns, const double reading[GAUGE_COUNT],
                                  const char *request_counter)
{
    struct gauge_stats stats = {.request_counter_tag = request_counter_tag(request_counter)};
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        if (fabs(reading[i]) < MAX_READING) {
            stats.of[i] = (struct gauge_moments){1, reading[i], 0, reading[i], reading[i]};
            stats.time_stats = time_stats_at(time_unix_ns, 0, false);
        }
    }
    return stats;
}

void gauge_stats_estimate_times(struct gauge_stats *stats, const struct time_stats *snapshots)
{
    int64_t count = 0;
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        count = MAX(count, stats->of[i].count);
    struct time_stats all = *snapshots;
    if (all.stale_count) /* their times are not in the sum, so take the middle */
        all.fresh_count = 0;
    stats->time_stats = (struct time_stats){
        all.first_unix_ns, all.last_unix_ns, count,
        .time_sum_ms = (__int128)(time_stats_mean_unix_ns(&all) / MILLISECOND_NS) * count};
}

static void gauge_moments_add(struct gauge_moments *sum, const struct gauge_moments *other)
{
    if (!sum->count || !other->count) {
        *sum = sum->count ? *sum : *other;
        return;
    }
    double share = (double)other->count / (double)(sum->count + other->count);
    double distance = other->mean - sum->mean;
    sum->squares += other->squares + distance * distance * (double)sum->count * share;
    sum->mean += distance * share;
    sum->count += other->count;
    sum->minimum = MIN(sum->minimum, other->minimum);
    sum->maximum = MAX(sum->maximum, other->maximum);
}

void gauge_stats_add(struct gauge_stats *sum, const struct gauge_stats *other)
{
    if (!other->time_stats.fresh_count)
        return;
    if (other->of[GAUGE_REQUESTS].count && other->request_counter_tag != sum->request_counter_tag &&
        (!sum->of[GAUGE_REQUESTS].count ||
         other->time_stats.last_unix_ns >= sum->time_stats.last_unix_ns)) {
        sum->request_counter_tag = other->request_counter_tag;
        sum->of[GAUGE_REQUESTS] = (struct gauge_moments){0};
    }
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        if (i != GAUGE_REQUESTS || other->request_counter_tag == sum->request_counter_tag)
            gauge_moments_add(&sum->of[i], &other->of[i]);
    time_stats_add(&sum->time_stats, &other->time_stats);
}

struct gauge_set gauge_stats_summarize(const struct gauge_stats *stats)
{
    struct gauge_set set;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        const struct gauge_moments *moments = &stats->of[i];
        set.of[i] = (struct gauge_summary){
            .count = (size_t)moments->count,
            .mean = moments->mean,
            .variance = moments->count > 1 ? moments->squares / (double)(moments->count - 1) : 0,
            .minimum = moments->minimum,
            .maximum = moments->maximum,
        };
    }
    return set;
}

struct gauge_point gauge_stats_mean(const struct gauge_stats *stats)
{
    int64_t count = stats->time_stats.fresh_count;
    struct gauge_point point = {time_stats_mean_unix_ns(&stats->time_stats), (size_t)count};
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        /* A counter's mean over some of the readings belongs to another time. */
        int64_t least_count = gauge_table[i].is_counter ? count : 1;
        point.of[i] = stats->of[i].count >= least_count ? stats->of[i].mean : NAN;
    }
    return point;
}
