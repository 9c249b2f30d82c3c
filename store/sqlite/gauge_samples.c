#include "store/sqlite/gauge_samples.h"

#include "store/gauge_packing.h"

struct error *gauge_samples_put(struct sqlite_store *db, const struct snapshot *snapshot,
                                const struct origin *origin)
{
    if (!origin->gauges)
        return NULL;
    struct gauge_stats stats =
        gauge_stats_at(snapshot->time_unix_ns, origin->gauges, origin->request_counter);
    SCOPED(buffer_release) struct buffer packed = {0};
    gauge_stats_pack(&stats, snapshot->time_unix_ns, &packed);
    return packed.size ? DB_RUN(db, READING_ADD, BIND_INTEGER("snapshot", snapshot->id),
                                BIND_BLOB("packed", buffer_bytes(&packed)))
                       : NULL;
}

static struct query snapshot_query(struct sqlite_store *db, const struct snapshot *snapshot)
{
    return DB_QUERY(db, READING_GET, BIND_INTEGER("snapshot", snapshot->id));
}

static struct query bucket_query(struct sqlite_store *db, int64_t bucket)
{
    return DB_QUERY(db, READING_ROLLUP_GET, BIND_INTEGER("bucket", bucket));
}

static struct window snapshot_window(const struct snapshot *snapshot)
{
    return (struct window){snapshot->time_unix_ns, snapshot->time_unix_ns};
}

static struct error *piece_copy(struct query query, struct arena *arena, struct window window,
                                struct gauge_piece *out)
{
    struct bytes packed = query_next(&query) ? query_blob(&query, "packed") : (struct bytes){0};
    packed.data = packed.size ? arena_copy(arena, packed.data, packed.size) : NULL;
    *out = (struct gauge_piece){window, packed};
    return query_finish(&query);
}

struct error *gauge_piece_of_snapshot(struct sqlite_store *db, struct arena *arena,
                                      const struct snapshot *snapshot, struct gauge_piece *out)
{
    return piece_copy(snapshot_query(db, snapshot), arena, snapshot_window(snapshot), out);
}

struct error *gauge_piece_of_bucket(struct sqlite_store *db, struct arena *arena, int64_t bucket,
                                    struct window window, struct gauge_piece *out)
{
    return piece_copy(bucket_query(db, bucket), arena, window, out);
}

static struct error *stats_add_row(struct sqlite_store *db, struct query query,
                                   struct window window, struct gauge_stats *stats)
{
    if (!query_next(&query))
        return query_finish(&query);
    struct gauge_stats row;
    bool is_sound = gauge_stats_unpack(query_blob(&query, "packed"), window, &row);
    TRY(query_finish(&query));
    if (!is_sound)
        return sqlite_store_damaged(db, "reading");
    gauge_stats_add(stats, &row);
    return NULL;
}

struct error *gauge_stats_add_snapshot(struct sqlite_store *db, struct gauge_stats *stats,
                                       const struct snapshot *snapshot)
{
    return stats_add_row(db, snapshot_query(db, snapshot), snapshot_window(snapshot), stats);
}

struct error *gauge_stats_add_bucket(struct sqlite_store *db, struct gauge_stats *stats,
                                     int64_t bucket, struct window window)
{
    return stats_add_row(db, bucket_query(db, bucket), window, stats);
}

struct error *gauge_stats_write(struct sqlite_store *db, const struct gauge_stats *stats,
                                int64_t bucket, int64_t first_unix_ns)
{
    SCOPED(buffer_release) struct buffer packed = {0};
    gauge_stats_pack(stats, first_unix_ns, &packed);
    if (!packed.size)
        return DB_RUN(db, READING_ROLLUPS_DELETE, BIND_INTEGER("bucket", bucket));
    return DB_RUN(db, READING_ROLLUP_SET, BIND_INTEGER("bucket", bucket),
                  BIND_BLOB("packed", buffer_bytes(&packed)));
}
