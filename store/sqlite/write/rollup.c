#include "store/sqlite/write/rollup.h"

#include "base/units.h"

#define START_PIECE_NS (2 * MINUTE_NS)

/* The tier and start of the bucket for a time. */
static struct bucket bucket_for(const struct series_record *series, int64_t time_unix_ns)
{
    int64_t age_ns = time_unix_ns - series->first_unix_ns;
    if (age_ns >= SERIES_START_NS)
        return (struct bucket){.series = series->id,
                               .tier = TIER_HOUR,
                               .start_unix_ns = time_floor(time_unix_ns, HOUR_NS)};
    return (struct bucket){.series = series->id,
                           .tier = TIER_START,
                           .start_unix_ns = time_unix_ns - age_ns % START_PIECE_NS};
}

/* Adds to the bucket that has this one's series, parent, tier and start, or creates it. */
static struct error *bucket_absorb(struct sqlite_store *db, const struct sample_types *sample_types,
                                   struct bucket *bucket, const struct bucket_sums *addition)
{
    struct bucket old;
    TRY(bucket_first(DB_QUERY(db, BUCKET_FIND, BIND_INTEGER("series", bucket->series),
                              BIND_OPTIONAL("parent", bucket->parent),
                              BIND_INTEGER("start_unix_ns", bucket->start_unix_ns),
                              BIND_INTEGER("tier", bucket->tier)),
                     &old));
    if (!old.id)
        return bucket_write(db, bucket, addition);
    SCOPED(bucket_sums_release) struct bucket_sums sum = *addition;
    sum.site_sums = site_sums_of_levels(sample_types);
    site_sums_add_rows(&sum.site_sums, 1, &addition->site_sums.rows);
    TRY(bucket_sums_add_bucket(db, &sum, &old));
    bucket->id = old.id;
    return bucket_write(db, bucket, &sum);
}

static struct error *snapshots_rollup(struct sqlite_store *db, const struct series_record *series,
                                      struct bucket bucket, struct snapshot *snapshots,
                                      size_t count)
{
    SCOPED(bucket_sums_release)
    struct bucket_sums sums = {.site_sums = site_sums_of_levels(&series->sample_types)};
    TRY(bucket_sums_add_snapshots(db, &sums, snapshots, count));
    if (bucket.tier == TIER_HOUR) {
        struct bucket day = {.series = series->id,
                             .tier = TIER_DAY,
                             .start_unix_ns = time_floor(bucket.start_unix_ns, DAY_NS)};
        TRY(bucket_absorb(db, &series->sample_types, &day, &sums));
        bucket.parent = day.id;
    }
    TRY(bucket_absorb(db, &series->sample_types, &bucket, &sums));
    struct window window = time_stats_window(&sums.time_stats);
    return DB_RUN(db, SNAPSHOTS_ENROL, BIND_INTEGER("bucket", bucket.id),
                  BIND_INTEGER("series", series->id), BIND_WINDOW(window));
}

struct error *series_rollup(struct sqlite_store *db, const struct series_record *series,
                            struct window window)
{
    SCOPED(arena_release) struct arena arena = {0};
    snapshot_vector snapshots = {0};
    TRY(snapshots_collect(
        DB_QUERY(db, SNAPSHOTS_UNROLLED, BIND_INTEGER("series", series->id), BIND_WINDOW(window)),
        &arena, &snapshots));
    for (size_t first = 0, end = 0; first < snapshots.count; first = end) {
        struct bucket bucket = bucket_for(series, snapshots.items[first].time_unix_ns);
        for (; end < snapshots.count; end++) {
            struct bucket own = bucket_for(series, snapshots.items[end].time_unix_ns);
            if (own.tier != bucket.tier || own.start_unix_ns != bucket.start_unix_ns)
                break;
        }
        TRY(snapshots_rollup(db, series, bucket, snapshots.items + first, end - first));
    }
    return NULL;
}

struct error *series_rollup_due(struct sqlite_store *db, int64_t id)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct series_record series;
    TRY(series_load(db, &arena, id, &series));
    struct window due = {series.first_unix_ns + SERIES_START_NS, series.last_unix_ns};
    if (window_is_empty(due))
        return NULL;
    struct snapshot last;
    TRY(snapshot_first(DB_QUERY(db, SNAPSHOT_LAST, BIND_SERIES_WINDOW(&series, ALL_TIME),
                                BIND_INTEGER("allows_stale", true)),
                       &last));
    if (!series.is_followed && !last.is_pinned && last.transport != TRANSPORT_IMPORT)
        due.until_unix_ns = time_floor(series.last_unix_ns, HOUR_NS) - 1;
    return series_rollup(db, &series, due);
}

static struct error *day_rebuild(struct sqlite_store *db, const struct series_record *series,
                                 int64_t id)
{
    SCOPED(arena_release) struct arena arena = {0};
    bucket_vector hours = {0};
    TRY(buckets_within(db, &arena, series->id, id, ALL_TIME, &hours));
    if (!hours.count)
        return DB_RUN(db, BUCKET_DELETE, BIND_INTEGER("id", id));
    SCOPED(bucket_sums_release)
    struct bucket_sums sums = {.site_sums = site_sums_of_levels(&series->sample_types)};
    for (size_t i = 0; i < hours.count; i++)
        TRY(bucket_sums_add_bucket(db, &sums, &hours.items[i]));
    struct bucket day = {id, series->id, .tier = TIER_DAY,
                         .start_unix_ns = time_floor(hours.items[0].start_unix_ns, DAY_NS)};
    return bucket_write(db, &day, &sums);
}

struct error *bucket_dissolve(struct sqlite_store *db, int64_t id)
{
    struct bucket bucket;
    TRY(bucket_first(DB_QUERY(db, BUCKET_GET, BIND_INTEGER("id", id)), &bucket));
    if (!bucket.id)
        return NULL;
    SCOPED(arena_release) struct arena arena = {0};
    struct series_record series;
    TRY(series_load(db, &arena, bucket.series, &series));
    TRY(DB_RUN(db, BUCKET_HAND_OVER, BIND_OPTIONAL("heir", 0), BIND_INTEGER("id", id)));
    TRY(DB_RUN(db, BUCKET_DELETE, BIND_INTEGER("id", id)));
    write_transaction_note_due(db, series.id);
    return bucket.parent ? day_rebuild(db, &series, bucket.parent) : NULL;
}
