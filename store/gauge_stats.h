/* Readings of runtime gauges, in a form that adds up. */
#pragma once

#include "store/store.h"

/* Kept as distances from the mean, which lose no precision however large a gauge is. */
struct gauge_moments {
    int64_t count;
    double mean, squares, minimum, maximum;
};

struct gauge_stats {
    struct gauge_moments of[GAUGE_COUNT];
};

void gauge_moments_add(struct gauge_moments *sum, const struct gauge_moments *other);

void gauge_stats_summarize(const struct gauge_stats *gauge_stats,
                           struct gauge_summary out[GAUGE_COUNT]);
