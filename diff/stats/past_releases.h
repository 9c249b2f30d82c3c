/* A service's earlier releases, each reduced to the little that learning needs. A report that makes
 * many comparisons keeps one cache for all, so that it reads each release once. */
#pragma once

#include "diff/rows/inputs.h"
#include "diff/stats/learned_noise.h"
#include "diff/stats/quantity.h"

struct past_row {
    uint64_t name_hash;
    struct release_value value;
};

/* One metric of a release, by owner, without its smallest rows. */
struct past_profile {
    const char *kind, *metric;
    struct release_value total; /* of no processes if the release lacks the metric */
    VECTOR(struct past_row) rows;
    struct map row_positions; /* by the hash of the name */
};

struct past_release {
    const char *name;
    int64_t max_age_ns; /* to which it was read; or 0 */
    range_list ranges;
    const char *request_counter;
    struct side_quantity quantities[QUANTITY_COUNT];
    VECTOR(const struct past_profile *) profiles;
};
typedef VECTOR(struct past_release *) past_release_list;

/* Set `arena`, and leave the rest {0}. It serves one service, under one set of options. */
struct release_cache {
    struct arena *arena;
    const series_list *series; /* optional: all of the service's, if the caller has them */
    release_list releases;
    struct past_release **read; /* for each of those */
};

/* Fills cache->releases, if it is empty. */
MUST_USE struct error *release_cache_list(struct release_cache *cache, struct store *store,
                                          const char *service);

/* A release as a side. It has only the processes that `like` would have had, and is cut to its age.
 */
MUST_USE struct error *release_cache_side(struct release_cache *cache, struct arena *arena,
                                          const struct side *like,
                                          const struct release_info *release, struct side *out);

/* The positions of the last 20 releases that had begun by that time, but for `newer`. Newest first.
 */
index_vector past_releases_choose(struct arena *arena, const release_list *releases,
                                  const char *newer, int64_t until_unix_ns);

/* Those that had begun when both sides had, oldest first, read as `query` reads the baseline.
 * None unless both sides are stored, of one service, and not of one release. */
MUST_USE struct error *past_releases_find(struct release_cache *cache, const struct inputs *inputs,
                                          const struct side_query *query, past_release_list *out);

/* The inputs' metric in one of them. */
MUST_USE struct error *past_release_profile(struct release_cache *cache,
                                            const struct inputs *inputs,
                                            struct past_release *release,
                                            const struct past_profile **out);

/* How many of the newest can be read that way, at a cost like that of the comparison itself. */
size_t past_profiles_affordable(const struct inputs *inputs);
