/* The series of a service, with those that several collectors saw made into one.
 *
 * Each collector finds processes by itself. Two of its findings never overlap in time, so where two
 * sources' processes of one instance do, or have the same start time, they are one process. */
#pragma once

#include "store/clickhouse/clickhouse_store.h"

struct member {
    struct series series; /* with the cluster's ids; several sources' counts are only added up */
    uint64_t stream;
    enum release_source release_source;
    const char *executable;
    enum block_tier top_tier;
    bool has_gauges;
    const struct sighting *sightings; /* one for each source */
    size_t sighting_count;
    const struct member *siblings; /* the series of its process, itself among them */
    size_t sibling_count;
};
typedef VECTOR(const struct member *) member_vector;

/* The members that overlap a filter, whose `snapshot` is ignored. They last as long as the view,
 * and those of one process come together. */
MUST_USE struct error *roster_select(struct cluster *cluster, struct arena *arena,
                                     const struct store_filter *filter, member_vector *out);

/* Fails with ERROR_NOT_FOUND. */
MUST_USE struct error *roster_find(struct cluster *cluster, const struct series *series,
                                   const struct member **out);

bool member_matches(const struct member *member, const struct store_filter *filter);

/* Whether a block of the member's stream is one of the member's. */
bool member_owns(const struct member *member, const struct block *block);

/* The part of a window that the member reaches into and that has not expired. */
struct window member_clip(const struct cluster *cluster, const struct member *member,
                          struct window window);

const struct layout *layout_copy(struct arena *arena, const struct layout *layout);
