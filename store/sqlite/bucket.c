#include "store/sqlite/bucket.h"

#include "base/units.h"
#include "store/sqlite/delta_chain.h"

struct extent extent_of(const struct snapshot *snapshot)
{
    return extent_at(snapshot->time_unix_ns, snapshot->duration_ns, snapshot->is_stale);
}

static __int128 bucket_start_sum_ms(const struct bucket *bucket)
{
    return (__int128)(bucket->start_unix_ns / MILLISECOND_NS) * bucket->extent.fresh_count;
}

static struct bucket bucket_from_row(struct query *query)
{
    struct bucket bucket = {
        .id = query_integer(query, "id"),
        .series = query_integer(query, "series"),
        .parent = query_integer(query, "parent"),
        .tier = (enum tier)query_integer(query, "tier"),
        .start_unix_ns = query_integer(query, "start_unix_ns"),
        .extent.first_unix_ns = query_integer(query, "first_unix_ns"),
        .extent.last_unix_ns = query_integer(query, "last_unix_ns"),
        .extent.fresh_count = query_integer(query, "fresh_count"),
        .extent.stale_count = query_integer(query, "stale_count"),
        .extent.duration_ns = query_integer(query, "duration_ns"),
        .is_thinned = query_integer(query, "is_thinned"),
        .is_thinnable = query_integer(query, "is_thinnable"),
    };
    bucket.extent.time_sum_ms =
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

struct error *buckets_within(struct database *db, struct arena *arena, int64_t series,
                             int64_t parent, struct window window, bucket_vector *out)
{
    return buckets_collect(DB_QUERY(db, BUCKETS_WITHIN, BIND_INTEGER("series", series),
                                    BIND_OPTIONAL("parent", parent), BIND_WINDOW(window)),
                           arena, out);
}

struct error *bucket_members(struct database *db, struct arena *arena,
                             const struct series_record *series, const struct bucket *bucket,
                             struct window window, snapshot_vector *out)
{
    struct window shared = window_shared(window, extent_window(&bucket->extent));
    return snapshots_collect(DB_QUERY(db, BUCKET_MEMBERS, BIND_INTEGER("stream", series->stream),
                                      BIND_INTEGER("bucket", bucket->id), BIND_WINDOW(shared)),
                             arena, out);
}

struct error *bucket_tally(struct database *db, int64_t bucket, struct tally *tally)
{
    return tally_query(db, tally, DB_FILE(ROLLUP_SUM), BINDS(BIND_INTEGER("bucket", bucket)));
}

struct error *digest_add_snapshots(struct database *db, struct digest *digest,
                                   struct snapshot *snapshots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct extent extent = extent_of(&snapshots[i]);
        extent_add(&digest->extent, &extent);
        digest->is_thinnable |= snapshots[i].transport != TRANSPORT_IMPORT;
        TRY(readings_add_snapshot(db, &digest->readings, snapshots[i].id));
    }
    return chain_sum_fresh(db, snapshots, count, &digest->tally);
}

struct error *digest_add_bucket(struct database *db, struct digest *digest,
                                const struct bucket *bucket)
{
    extent_add(&digest->extent, &bucket->extent);
    digest->is_thinned |= bucket->is_thinned;
    digest->is_thinnable |= bucket->is_thinnable;
    TRY(readings_add_bucket(db, &digest->readings, bucket->id));
    return bucket_tally(db, bucket->id, &digest->tally);
}

void digest_release(struct digest *digest)
{
    tally_release(&digest->tally);
}

struct error *bucket_write(struct database *db, struct bucket *bucket, const struct digest *digest)
{
    const struct extent *extent = &digest->extent;
    bucket->extent = *extent;
    bucket->is_thinned = digest->is_thinned;
    bucket->is_thinnable = digest->is_thinnable && bucket->tier <= TIER_HOUR;
    TRY(DB_VALUE(db, BUCKET_WRITE, &bucket->id, BIND_OPTIONAL("id", bucket->id),
                 BIND_INTEGER("series", bucket->series), BIND_OPTIONAL("parent", bucket->parent),
                 BIND_INTEGER("tier", bucket->tier),
                 BIND_INTEGER("start_unix_ns", bucket->start_unix_ns),
                 BIND_INTEGER("first_unix_ns", extent->first_unix_ns),
                 BIND_INTEGER("last_unix_ns", extent->last_unix_ns),
                 BIND_INTEGER("fresh_count", extent->fresh_count),
                 BIND_INTEGER("stale_count", extent->stale_count),
                 BIND_INTEGER("offset_sum_ms", extent->time_sum_ms - bucket_start_sum_ms(bucket)),
                 BIND_INTEGER("duration_ns", extent->duration_ns),
                 BIND_INTEGER("is_thinned", bucket->is_thinned),
                 BIND_INTEGER("is_thinnable", bucket->is_thinnable),
                 BIND_INTEGER("revision", db->batch.revision)));
    SCOPED(arena_release) struct arena arena = {0};
    struct rows rows = tally_sorted(&arena, &digest->tally);
    TRY(DB_RUN(db, ROLLUPS_DELETE, BIND_INTEGER("bucket", bucket->id)));
    TRY(rows_write(db, DB_FILE(ROLLUP_ADD), bucket->id, &rows));
    return readings_write(db, &digest->readings, bucket->id);
}
