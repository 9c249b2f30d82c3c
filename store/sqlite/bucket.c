#include "store/sqlite/bucket.h"

#include "base/units.h"
#include "store/sqlite/delta_chain.h"

struct time_stats time_stats_of(const struct snapshot *snapshot)
{
    return time_stats_at(snapshot->time_unix_ns, snapshot->duration_ns, snapshot->is_stale);
}

static __int128 bucket_start_sum_ms(const struct bucket *bucket)
{
    return (__int128)(bucket->start_unix_ns / MILLISECOND_NS) * bucket->time_stats.fresh_count;
}

static struct bucket bucket_from_row(struct query *query)
{
    struct bucket bucket = {
        .id = query_integer(query, "id"),
        .series = query_integer(query, "series"),
        .parent = query_integer(query, "parent"),
        .tier = (enum tier)query_integer(query, "tier"),
        .start_unix_ns = query_integer(query, "start_unix_ns"),
        .time_stats.first_unix_ns = query_integer(query, "first_unix_ns"),
        .time_stats.last_unix_ns = query_integer(query, "last_unix_ns"),
        .time_stats.fresh_count = query_integer(query, "fresh_count"),
        .time_stats.stale_count = query_integer(query, "stale_count"),
        .time_stats.duration_ns = query_integer(query, "duration_ns"),
        .is_downsampled = query_integer(query, "is_thinned"),
        .can_downsample = query_integer(query, "is_thinnable"),
    };
    bucket.time_stats.time_sum_ms =
        bucket_start_sum_ms(&bucket) + query_integer(query, "offset_sum_ms");
    return bucket;
}

struct error *buckets_collect(struct query query, struct arena *arena, bucket_vector *out)
{
    while (query_next(&query))
        VECTOR_PUSH(arena, out, bucket_from_row(&query));
    return query_finish(&query);
}

struct error *bucket_first(struct query query, struct bucket *out)
{
    *out = query_next(&query) ? bucket_from_row(&query) : (struct bucket){0};
    return query_finish(&query);
}

struct error *buckets_within(struct sqlite_store *db, struct arena *arena, int64_t series,
                             int64_t parent, struct window window, bucket_vector *out)
{
    return buckets_collect(DB_QUERY(db, BUCKETS_WITHIN, BIND_INTEGER("series", series),
                                    BIND_OPTIONAL("parent", parent), BIND_WINDOW(window)),
                           arena, out);
}

struct error *bucket_members(struct sqlite_store *db, struct arena *arena,
                             const struct series_record *series, const struct bucket *bucket,
                             struct window window, snapshot_vector *out)
{
    struct window shared = window_shared(window, time_stats_window(&bucket->time_stats));
    return snapshots_collect(DB_QUERY(db, BUCKET_MEMBERS, BIND_INTEGER("stream", series->stream),
                                      BIND_INTEGER("bucket", bucket->id), BIND_WINDOW(shared)),
                             arena, out);
}

struct error *bucket_site_sums(struct sqlite_store *db, int64_t bucket, struct site_sums *site_sums)
{
    return site_sums_query(db, site_sums, DB_FILE(ROLLUP_SUM),
                           BINDS(BIND_INTEGER("bucket", bucket)));
}

struct error *bucket_sums_add_snapshots(struct sqlite_store *db, struct bucket_sums *sums,
                                        struct snapshot *snapshots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct time_stats time_stats = time_stats_of(&snapshots[i]);
        time_stats_add(&sums->time_stats, &time_stats);
        sums->can_downsample |= snapshots[i].transport != TRANSPORT_IMPORT;
        TRY(gauge_stats_add_snapshot(db, &sums->gauge_stats, snapshots[i].id));
    }
    return delta_chain_sum_fresh(db, snapshots, count, &sums->site_sums);
}

struct error *bucket_sums_add_bucket(struct sqlite_store *db, struct bucket_sums *sums,
                                     const struct bucket *bucket)
{
    time_stats_add(&sums->time_stats, &bucket->time_stats);
    sums->is_downsampled |= bucket->is_downsampled;
    sums->can_downsample |= bucket->can_downsample;
    TRY(gauge_stats_add_bucket(db, &sums->gauge_stats, bucket->id));
    return bucket_site_sums(db, bucket->id, &sums->site_sums);
}

void bucket_sums_release(struct bucket_sums *sums)
{
    site_sums_release(&sums->site_sums);
}

struct error *bucket_write(struct sqlite_store *db, struct bucket *bucket,
                           const struct bucket_sums *sums)
{
    const struct time_stats *time_stats = &sums->time_stats;
    bucket->time_stats = *time_stats;
    bucket->is_downsampled = sums->is_downsampled;
    bucket->can_downsample = sums->can_downsample && bucket->tier <= TIER_HOUR;
    TRY(DB_VALUE(
        db, BUCKET_WRITE, &bucket->id, BIND_OPTIONAL("id", bucket->id),
        BIND_INTEGER("series", bucket->series), BIND_OPTIONAL("parent", bucket->parent),
        BIND_INTEGER("tier", bucket->tier), BIND_INTEGER("start_unix_ns", bucket->start_unix_ns),
        BIND_INTEGER("first_unix_ns", time_stats->first_unix_ns),
        BIND_INTEGER("last_unix_ns", time_stats->last_unix_ns),
        BIND_INTEGER("fresh_count", time_stats->fresh_count),
        BIND_INTEGER("stale_count", time_stats->stale_count),
        BIND_INTEGER("offset_sum_ms", time_stats->time_sum_ms - bucket_start_sum_ms(bucket)),
        BIND_INTEGER("duration_ns", time_stats->duration_ns),
        BIND_INTEGER("is_thinned", bucket->is_downsampled),
        BIND_INTEGER("is_thinnable", bucket->can_downsample),
        BIND_INTEGER("revision", db->transaction.revision)));
    SCOPED(arena_release) struct arena arena = {0};
    struct rows rows = site_sums_sorted(&arena, &sums->site_sums);
    TRY(DB_RUN(db, ROLLUPS_DELETE, BIND_INTEGER("bucket", bucket->id)));
    TRY(rows_write(db, DB_FILE(ROLLUP_ADD), bucket->id, &rows));
    return gauge_stats_write(db, &sums->gauge_stats, bucket->id);
}
