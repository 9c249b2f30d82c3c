/* The times and counts of some snapshots, which every engine adds up alike. */
#pragma once

#include "store/window.h"

/* When, and how many. {0} is none. */
struct time_stats {
    int64_t first_unix_ns, last_unix_ns;
    int64_t fresh_count, stale_count;
    __int128 time_sum_ms; /* of the fresh ones, as is the duration */
    int64_t duration_ns;
};

struct time_stats time_stats_at(int64_t time_unix_ns, int64_t duration_ns, bool is_stale);
void time_stats_add(struct time_stats *time_stats, const struct time_stats *other);
int64_t time_stats_mean_unix_ns(const struct time_stats *time_stats);

/* Sums that were taken whole can reach past a window. The times that are reported do not. */
void time_stats_clip(struct time_stats *time_stats, struct window window);

static inline struct window time_stats_window(const struct time_stats *time_stats)
{
    return (struct window){time_stats->first_unix_ns, time_stats->last_unix_ns};
}

static inline int64_t time_stats_count(const struct time_stats *time_stats)
{
    return time_stats->fresh_count + time_stats->stale_count;
}
