#include "store/time_stats.h"

#include "base/units.h"
#include "store/rows.h"

struct time_stats time_stats_at(int64_t time_unix_ns, int64_t duration_ns, bool is_stale)
{
    if (is_stale)
        return (struct time_stats){time_unix_ns, time_unix_ns, .stale_count = 1};
    return (struct time_stats){time_unix_ns, time_unix_ns, 1, 0, time_unix_ns / MILLISECOND_NS,
                               duration_ns};
}

void time_stats_add(struct time_stats *time_stats, const struct time_stats *other)
{
    if (!time_stats_count(time_stats) || other->first_unix_ns < time_stats->first_unix_ns)
        time_stats->first_unix_ns = other->first_unix_ns;
    time_stats->last_unix_ns = MAX(time_stats->last_unix_ns, other->last_unix_ns);
    time_stats->fresh_count += other->fresh_count;
    time_stats->stale_count += other->stale_count;
    time_stats->time_sum_ms += other->time_sum_ms;
    time_stats->duration_ns = value_add(time_stats->duration_ns, 1, other->duration_ns);
}

int64_t time_stats_mean_unix_ns(const struct time_stats *time_stats)
{
    if (!time_stats->fresh_count)
        return time_stats->first_unix_ns +
               (time_stats->last_unix_ns - time_stats->first_unix_ns) / 2;
    int64_t mean_ns = (int64_t)(time_stats->time_sum_ms * MILLISECOND_NS / time_stats->fresh_count);
    return MAX(mean_ns, time_stats->first_unix_ns);
}

void time_stats_clip(struct time_stats *time_stats, struct window window)
{
    time_stats->first_unix_ns = MAX(time_stats->first_unix_ns, window.since_unix_ns);
    time_stats->last_unix_ns = MIN(time_stats->last_unix_ns, window.until_unix_ns);
}
