/* A bucket is the sum of some snapshots of one series. A snapshot is in at most one, and an hour's
 * bucket is also counted in its parent, the day's. While all its snapshots exist a bucket is only a
 * short cut, and one that a late arrival makes wrong is dissolved and made again. Once it is
 * downsampled it is the only record, and is never taken apart. */
#pragma once

#include "store/sqlite/gauge_samples.h"
#include "store/sqlite/records.h"
#include "store/time_stats.h"

/* These numbers are stored. */
enum tier {
    TIER_START = 0, /* a short piece of a series' first minutes, which reports may skip */
    TIER_HOUR = 1,
    TIER_DAY = 2,
    TIER_SUMMARY = 3,    /* what is left of expired buckets; of any length */
    TIER_CHECKPOINT = 4, /* no sum, but a copy of one expired snapshot, for its counters */
};

struct time_stats time_stats_of(const struct snapshot *snapshot);

struct bucket {
    int64_t id, series, parent;
    enum tier tier;
    int64_t start_unix_ns;
    struct time_stats time_stats;
    bool is_downsampled, can_downsample;
};
typedef VECTOR(struct bucket) bucket_vector;

/* These finish a query for every column of the table. One adds all its rows to `out`; the other
 * gives the first, or id 0. */
MUST_USE struct error *buckets_collect(struct query query, struct arena *arena, bucket_vector *out);
MUST_USE struct error *bucket_first(struct query query, struct bucket *out);

/* Adds the children of `parent` (0 for the buckets without one) that reach into the window. */
MUST_USE struct error *buckets_within(struct sqlite_store *db, struct arena *arena, int64_t series,
                                      int64_t parent, struct window window, bucket_vector *out);

/* Adds the bucket's snapshots that still exist and lie in the window, oldest first. */
MUST_USE struct error *bucket_members(struct sqlite_store *db, struct arena *arena,
                                      const struct series_record *series,
                                      const struct bucket *bucket, struct window window,
                                      snapshot_vector *out);

MUST_USE struct error *bucket_site_sums(struct sqlite_store *db, int64_t bucket,
                                        struct site_sums *site_sums);

/* Adds the sum of some buckets, which SQL makes. Fails with ERROR_TOO_LARGE if that overflows. */
MUST_USE struct error *buckets_sum(struct sqlite_store *db, const id_list *buckets,
                                   struct site_sums *out);

/* What a bucket holds, in memory. Begin with {.site_sums = site_sums_of_levels(sample_types)}. */
struct bucket_sums {
    struct time_stats time_stats;
    struct site_sums site_sums;
    struct gauge_stats gauge_stats;
    bool is_downsampled, can_downsample;
};

/* Reorders the snapshots. */
MUST_USE struct error *bucket_sums_add_snapshots(struct sqlite_store *db, struct bucket_sums *sums,
                                                 struct snapshot *snapshots, size_t count);
MUST_USE struct error *bucket_sums_add_bucket(struct sqlite_store *db, struct bucket_sums *sums,
                                              const struct bucket *bucket);

/* For SCOPED. */
void bucket_sums_release(struct bucket_sums *sums);

/* Makes the sums the bucket's whole content. A bucket with id 0 is created. */
MUST_USE struct error *bucket_write(struct sqlite_store *db, struct bucket *bucket,
                                    const struct bucket_sums *sums);
