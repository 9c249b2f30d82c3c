/* A bucket is the sum of some snapshots of one series. A snapshot is in at most one, and an hour's
 * bucket is also counted in its parent, the day's. While all its snapshots exist a bucket is only a
 * short cut, and one that a late arrival makes wrong is dissolved and made again. Once it is
 * thinned it is the only record, and is never taken apart. */
#pragma once

#include "store/sqlite/gauge_samples.h"
#include "store/sqlite/records.h"
#include "store/time_stats.h"

/* These numbers are stored. */
enum tier {
    TIER_START = 0, /* a short piece of a series' first minutes, which reports may skip */
    TIER_HOUR = 1,
    TIER_DAY = 2,
    TIER_SUMMARY = 3, /* what is left of expired buckets; of any length */
    TIER_ANCHOR = 4,  /* no sum, but a copy of one expired snapshot, for its counters */
};

struct extent extent_of(const struct snapshot *snapshot);

struct bucket {
    int64_t id, series, parent;
    enum tier tier;
    int64_t start_unix_ns;
    struct extent extent;
    bool is_thinned, is_thinnable;
};
typedef VECTOR(struct bucket) bucket_vector;

/* These finish a query for every column of the table. One adds all its rows to `out`; the other
 * gives the first, or id 0. */
MUST_USE struct error *buckets_collect(struct query query, struct arena *arena, bucket_vector *out);
MUST_USE struct error *bucket_first(struct query query, struct bucket *out);

/* Adds the children of `parent` (0 for the buckets without one) that reach into the window. */
MUST_USE struct error *buckets_within(struct database *db, struct arena *arena, int64_t series,
                                      int64_t parent, struct window window, bucket_vector *out);

/* Adds the bucket's snapshots that still exist and lie in the window, oldest first. */
MUST_USE struct error *bucket_members(struct database *db, struct arena *arena,
                                      const struct series_record *series,
                                      const struct bucket *bucket, struct window window,
                                      snapshot_vector *out);

MUST_USE struct error *bucket_tally(struct database *db, int64_t bucket, struct tally *tally);

/* What a bucket holds, in memory. Begin with {.tally = tally_of_levels(layout)}. */
struct digest {
    struct extent extent;
    struct tally tally;
    struct readings readings;
    bool is_thinned, is_thinnable;
};

/* Reorders the snapshots. */
MUST_USE struct error *digest_add_snapshots(struct database *db, struct digest *digest,
                                            struct snapshot *snapshots, size_t count);
MUST_USE struct error *digest_add_bucket(struct database *db, struct digest *digest,
                                         const struct bucket *bucket);

/* For SCOPED. */
void digest_release(struct digest *digest);

/* Makes the digest the bucket's whole content. A bucket with id 0 is created. */
MUST_USE struct error *bucket_write(struct database *db, struct bucket *bucket,
                                    const struct digest *digest);
