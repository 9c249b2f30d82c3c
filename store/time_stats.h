/* The times and counts of some snapshots, which every engine adds up alike. */
#pragma once

#include "store/window.h"

/* When, and how many. {0} is none. */
struct extent {
    int64_t first_unix_ns, last_unix_ns;
    int64_t fresh_count, stale_count;
    __int128 time_sum_ms; /* of the fresh ones, as is the duration */
    int64_t duration_ns;
};

struct extent extent_at(int64_t time_unix_ns, int64_t duration_ns, bool is_stale);
void extent_add(struct extent *extent, const struct extent *other);
int64_t extent_mean_unix_ns(const struct extent *extent);

/* Sums that were taken whole can reach past a window. The times that are reported do not. */
void extent_clip(struct extent *extent, struct window window);

static inline struct window extent_window(const struct extent *extent)
{
    return (struct window){extent->first_unix_ns, extent->last_unix_ns};
}

static inline int64_t extent_count(const struct extent *extent)
{
    return extent->fresh_count + extent->stale_count;
}
