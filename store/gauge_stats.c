#include "store/gauge_stats.h"

void gauge_moments_add(struct gauge_moments *sum, const struct gauge_moments *other)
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

void gauge_stats_summarize(const struct gauge_stats *gauge_stats,
                           struct gauge_summary out[GAUGE_COUNT])
{
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        const struct gauge_moments *moments = &gauge_stats->of[i];
        out[i] = (struct gauge_summary){
            .count = (size_t)moments->count,
            .mean = moments->mean,
            .variance = moments->count > 1 ? moments->squares / (double)(moments->count - 1) : 0,
            .minimum = moments->minimum,
            .maximum = moments->maximum,
        };
    }
}
