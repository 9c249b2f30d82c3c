/* The fewest blocks that make up a window of a series: store/sqlite/cover.h for a cluster.
 *
 * Here blocks have no parents, and may come from several sources or be out of date. So time is
 * covered from the top tier down, and no two blocks overlap, which is why nothing is counted twice.
 * A block that does not fit is opened: the next tier fills its time. If that has too few snapshots
 * they were downsampled, and downsampled_sum_counts() says whether the block is taken whole. */
#pragma once

#include "store/clickhouse/blocks.h"
#include "store/read_plan.h"

struct block_cover {
    const struct merged_series *merged; /* NULL leaves the cover as it is */
    struct window window;
    struct slices slices; /* no block that can be divided lies in two of them; or {0} */
    bool wants_snapshots; /* open every block */

    block_vector blocks; /* oldest first; stale snapshots too */
    struct time_stats time_stats;
    bool is_downsampled; /* a block could not be opened */
};

/* Fills in the second part of each cover from the first. */
MUST_USE struct error *block_covers_find(struct clickhouse_store *cluster, struct arena *arena,
                                         struct block_cover *covers, size_t count,
                                         bool wants_gauges);
