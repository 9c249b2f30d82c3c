#include "store/sqlite/bucket.h"

#include "base/buffer.h"
#include "base/units.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/value_rows.h"
#include <inttypes.h>
#include <string.h>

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
    return value_rows_collect(DB_QUERY(db, ROLLUP_GET, BIND_INTEGER("bucket", bucket)), site_sums);
}

static struct error *part_sum(struct sqlite_store *db, const char *ids, size_t part,
                              struct site_sums *out)
{
    struct query query =
        DB_QUERY(db, ROLLUPS_SUM, BIND_INTEGER("part", part), BIND_TEXT("buckets", ids));
    bool has_overflowed = false;
    for (struct value_batch batch; value_batch_read(&query, &batch);) {
        value_batch_add(&batch, 1, out);
        /* A bucket that overflowed holds VALUE_OVERFLOW, from which others may have taken a little.
         */
        for (size_t i = 0; i < batch.count * PART_WIDTH; i++)
            has_overflowed |=
                batch.rows[i / PART_WIDTH].values[i % PART_WIDTH] > VALUE_OVERFLOW / 2;
    }
    has_overflowed |= strcmp(sqlite3_errmsg(db->connection.handle), "integer overflow") == 0;
    if (!has_overflowed)
        return query_finish(&query);
    query_close(&query);
    return error_new(ERROR_TOO_LARGE,
                     "%s: a sum of snapshots is past the limit of 2^62; ask for a shorter time",
                     db->connection.name);
}

struct error *buckets_sum(struct sqlite_store *db, const id_list *buckets, struct site_sums *out)
{
    if (buckets->count <= 1)
        return buckets->count ? bucket_site_sums(db, buckets->items[0], out) : NULL;
    SCOPED(buffer_release) struct buffer ids = {0};
    for (size_t i = 0; i < buckets->count; i++)
        buffer_printf(&ids, "%c%" PRId64, i ? ',' : '[', buckets->items[i]);
    buffer_add_char(&ids, ']');
    for (size_t part = 0; part * PART_WIDTH < out->rows.width; part++)
        TRY(part_sum(db, buffer_text(&ids), part, out));
    return NULL;
}

struct error *bucket_sums_add_snapshots(struct sqlite_store *db, struct bucket_sums *sums,
                                        struct snapshot *snapshots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct time_stats time_stats = time_stats_of(&snapshots[i]);
        time_stats_add(&sums->time_stats, &time_stats);
        sums->can_downsample |= snapshots[i].transport != TRANSPORT_IMPORT;
        TRY(gauge_stats_add_snapshot(db, &sums->gauge_stats, &snapshots[i]));
    }
    SCOPED(chain_cursor_release) struct chain_cursor cursor = chain_cursor_like(&sums->site_sums);
    return delta_chain_sum_fresh(db, &cursor, snapshots, count, &sums->site_sums);
}

struct error *bucket_sums_add_bucket(struct sqlite_store *db, struct bucket_sums *sums,
                                     const struct bucket *bucket)
{
    time_stats_add(&sums->time_stats, &bucket->time_stats);
    sums->is_downsampled |= bucket->is_downsampled;
    sums->can_downsample |= bucket->can_downsample;
    TRY(gauge_stats_add_bucket(db, &sums->gauge_stats, bucket->id,
                               time_stats_window(&bucket->time_stats)));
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
    return gauge_stats_write(db, &sums->gauge_stats, bucket->id, time_stats->first_unix_ns);
}
