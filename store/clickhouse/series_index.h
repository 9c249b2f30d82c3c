/* The series of a service, with those that several collectors saw made into one.
 *
 * Each collector finds processes by itself. Two of its findings never overlap in time, so where two
 * sources' processes of one instance do, or have the same start time, they are one process. */
#pragma once

#include "store/clickhouse/clickhouse_store.h"

struct merged_series {
    struct series series; /* with the cluster's ids; several sources' counts are only added up */
    uint64_t stream;
    enum release_source release_source;
    enum block_tier top_tier;
    bool has_gauges;
    const struct source_series *sources; /* one for each source */
    size_t source_count;
    const struct merged_series *siblings; /* the series of its process, itself among them */
    size_t sibling_count;
};
typedef VECTOR(const struct merged_series *) merged_series_vector;

/* The series that overlap a filter, whose `snapshot` is ignored. They last as long as the read
 * transaction, and those of one process come together. */
MUST_USE struct error *series_index_select(struct clickhouse_store *cluster, struct arena *arena,
                                           const struct store_filter *filter,
                                           merged_series_vector *out);

/* Fails with ERROR_NOT_FOUND. */
MUST_USE struct error *series_index_find(struct clickhouse_store *cluster,
                                         const struct series *series,
                                         const struct merged_series **out);

bool merged_series_matches(const struct merged_series *merged, const struct store_filter *filter);

/* Whether a block of the series' stream belongs to the series. */
bool merged_series_owns(const struct merged_series *merged, const struct block *block);

/* The part of a window that the series reaches into and that has not expired. */
struct window merged_series_clip(const struct clickhouse_store *cluster,
                                 const struct merged_series *merged, struct window window);

const struct sample_types *sample_types_copy(struct arena *arena,
                                             const struct sample_types *sample_types);
