/* Readings of gauges, in a form that adds up. */
#pragma once

#include "store/store.h"
#include "store/time_stats.h"

/* Kept as distances from the mean, which lose no precision however large a gauge is. */
struct gauge_moments {
    int64_t count;
    double mean, squares, minimum, maximum;
};

/* {0} is no reading. */
struct gauge_stats {
    struct time_stats time_stats; /* every reading counts as fresh */
    uint64_t request_counter_tag; /* of the family that GAUGE_REQUESTS counts */
    struct gauge_moments of[GAUGE_COUNT];
};

/* A short hash of a family's name, which may be NULL. */
uint64_t request_counter_tag(const char *request_counter);

/* Of one reading. */
struct gauge_stats gauge_stats_at(int64_t time_unix_ns, const double reading[GAUGE_COUNT],
                                  const char *request_counter);

/* Format 1 did not keep when the readings in a sum were taken, so its snapshots stand in for them.
 * Sets the time stats of moments from then. */
void gauge_stats_estimate_times(struct gauge_stats *stats, const struct time_stats *snapshots);

/* Two request counters do not add up, so the later one replaces the other. */
void gauge_stats_add(struct gauge_stats *sum, const struct gauge_stats *other);

struct gauge_set gauge_stats_summarize(const struct gauge_stats *stats);
struct gauge_point gauge_stats_mean(const struct gauge_stats *stats);
