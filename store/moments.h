/* Readings of runtime gauges, in a form that adds up. */
#pragma once

#include "store/store.h"

/* Kept as distances from the mean, which lose no precision however large a gauge is. */
struct moments {
    int64_t count;
    double mean, squares, minimum, maximum;
};

struct readings {
    struct moments of[GAUGE_COUNT];
};

void moments_add(struct moments *sum, const struct moments *other);

void readings_summarize(const struct readings *readings, struct gauge_summary out[GAUGE_COUNT]);
