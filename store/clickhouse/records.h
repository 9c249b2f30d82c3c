/* Rows on their way to the cluster and back. The order of their columns is that of the statements
 * in schema/clickhouse/. */
#pragma once

#include "store/clickhouse/row_binary.h"
#include "store/store.h"
#include "store/time_stats.h"

/* These numbers are stored. A higher tier sums more. */
enum block_tier {
    BLOCK_SNAPSHOT = 0,
    BLOCK_CHECKPOINT = 1, /* a copy of a snapshot that had expired before it could be shipped */
    BLOCK_HOUR = 2,
    BLOCK_DAY = 3,
    BLOCK_SUMMARY = 4,
};

struct block {
    uint64_t stream, source, id, content, series, version;
    enum block_tier tier;
    int64_t start_unix_ns;
    struct time_stats time_stats; /* with the duration even of a stale snapshot */
    int64_t total, progress, hash;
    int64_t row_counts[2]; /* in `sample`: of the other metrics, and of the counters */
    double magnitude;
    bool is_pinned, is_kept;
    struct bytes gauges; /* packed */
};
typedef VECTOR(struct block) block_vector;

/* The column of `sample` that leads to a block's rows. */
uint64_t block_quarter(const struct block *block);

void block_write(const struct block *block, struct buffer *out);
struct block block_read(struct row_binary *reply, struct arena *arena);

/* A series as one source saw it. The ids in `series` are the source's. */
struct source_series {
    uint64_t stream, source, instance_hash, version;
    struct series series;
    enum release_source release_source;
    enum block_tier top_tier;
    bool has_gauges;
};
typedef VECTOR(struct source_series) source_series_vector;

void source_series_write(const struct source_series *sourced, struct buffer *out);
struct source_series source_series_read(struct row_binary *reply, struct arena *arena);

/* The columns of these tables, but for the source, the version and `is_withdrawn`. */
void acceptance_write(const struct acceptance *acceptance, struct buffer *out);
struct acceptance acceptance_read(struct row_binary *reply, struct arena *arena);
void termination_write(const struct termination *termination, struct buffer *out);
struct termination termination_read(struct row_binary *reply, struct arena *arena);
void target_write(const struct target_info *target, struct buffer *out);
struct target_info target_read(struct row_binary *reply, struct arena *arena);
void gap_write(const struct gap_info *gap, struct buffer *out);
struct gap_info gap_read(struct row_binary *reply, struct arena *arena);

/* A number from a hash that is positive, and exact in JSON and JavaScript. */
static inline int64_t number_from_hash(uint64_t hash)
{
    return (int64_t)MAX(hash >> 11, 1);
}
