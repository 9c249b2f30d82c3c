/* Finding blocks. A request costs far more than a row, so each call serves many series at once. */
#pragma once

#include "base/units.h"
#include "store/clickhouse/series_index.h"

struct stream_range {
    uint64_t stream;
    struct window window; /* an empty one asks for nothing */
};

struct block_query {
    enum block_tier tier;
    VECTOR(struct stream_range) stream_ranges;
    bool wants_gauges, only_pinned;
    int64_t step_ns; /* only each series' last in every such period; 0 is all */
};

/* At least the blocks that reach into the ranges, for blocks_of() to choose from. */
MUST_USE struct error *blocks_fetch(struct clickhouse_store *cluster, struct arena *arena,
                                    const struct block_query *query, block_vector *out);

/* Those of the series that lie within a window, oldest first. A snapshot that came from several
 * sources is there once. */
block_vector blocks_of(struct arena *arena, const block_vector *fetched,
                       const struct merged_series *merged, struct window window);

/* The search for a series' first or last snapshot within a window. */
struct seek {
    const struct merged_series *merged; /* NULL seeks nothing */
    struct window window;
    bool wants_last, allows_stale;
    struct block found; /* its id is 0 if there is none */
};

MUST_USE struct error *blocks_seek(struct clickhouse_store *cluster, struct seek *seeks,
                                   size_t count);

/* A snapshot by its number, with its gauges. *out_merged is NULL if there is none. */
MUST_USE struct error *block_locate(struct clickhouse_store *cluster, int64_t id,
                                    const struct merged_series **out_merged, struct block *out);

/* The same, and fails with ERROR_NOT_FOUND. */
MUST_USE struct error *block_need(struct clickhouse_store *cluster, int64_t id,
                                  const struct merged_series **out_merged, struct block *out);

/* A search for something near one end of a window looks this far at first, and then further. */
#define FIRST_REACH_NS (15 * MINUTE_NS)

static inline int64_t reach_widen(int64_t reach_ns)
{
    return reach_ns > INT64_MAX / 8 ? INT64_MAX : reach_ns * 8;
}

/* For qsort(): by stream and time. */
int block_compare(const void *left, const void *right);
