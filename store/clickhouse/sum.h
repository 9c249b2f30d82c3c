/* Has the shards add up blocks, and turns their sums into observations over one catalog. */
#pragma once

#include "store/clickhouse/clickhouse_store.h"

/* One observation to be made. */
struct order {
    const struct layout *layout;
    const struct block *blocks;
    size_t block_count;       /* at least 1 */
    bool has_counters;        /* otherwise their columns stay 0 */
    struct observation *into; /* its rows are filled in; its snapshot_count is read */
};

/* Reorders the orders. `catalog` must be empty; its sites come in the order of their first use. */
MUST_USE struct error *orders_fill(struct cluster *cluster, struct arena *arena,
                                   struct order *orders, size_t count, struct catalog *catalog);
