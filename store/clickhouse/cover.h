/* The fewest blocks that make up a window of a series: store/sqlite/cover.h for a cluster.
 *
 * Here blocks have no parents, and may come from several sources or be out of date. So time is
 * tiled from the top tier down, and no two tiles overlap, which is why nothing is counted twice. A
 * block that does not fit is opened: the next tier fills its time. If that has too few snapshots
 * they were thinned, and thinned_sum_counts() says whether the block is taken whole. */
#pragma once

#include "store/clickhouse/blocks.h"
#include "store/read_plan.h"

struct tiling {
    const struct member *member; /* NULL leaves the tiling as it is */
    struct window window;
    struct slices slices; /* no tile that can be divided lies in two of them; or {0} */
    bool wants_snapshots; /* open every block */

    block_vector tiles; /* oldest first; stale snapshots too */
    struct extent extent;
    bool is_thinned; /* a block could not be opened */
};

/* Fills in the second part of each tiling from the first. */
MUST_USE struct error *tilings_find(struct cluster *cluster, struct arena *arena,
                                    struct tiling *tilings, size_t count, bool wants_gauges);
