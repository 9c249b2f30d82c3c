/* Has the shards add up blocks, and turns their sums into observations over one stack table. */
#pragma once

#include "store/clickhouse/clickhouse_store.h"

/* One observation to be made. */
struct sum_request {
    const struct sample_types *sample_types;
    const struct block *blocks;
    size_t block_count;       /* at least 1 */
    bool has_counters;        /* otherwise their columns stay 0 */
    struct observation *into; /* its rows are filled in; its snapshot_count is read */
};

/* Reorders the orders. `stack_table` must be empty; its sites come in the order of their first use.
 */
MUST_USE struct error *sum_requests_fill(struct clickhouse_store *cluster, struct arena *arena,
                                         struct sum_request *requests, size_t count,
                                         struct stack_table *stack_table);
