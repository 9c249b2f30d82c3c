#include "store/ship/batch.h"

#include "store/content_hash.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/read/notes.h"
#include "store/sqlite/write/rollup.h"

/* The stream of the series that is being added. */
struct stream {
    int64_t series;
    uint64_t hash;
    struct sample_types sample_types;
};

uint64_t stream_hash(int64_t instance_hash, int64_t sample_types_hash)
{
    return hash_join((uint64_t)instance_hash, (uint64_t)sample_types_hash);
}

static struct error *stream_move_to(struct ship_batch *batch, struct stream *stream, int64_t series)
{
    if (stream->series == series)
        return NULL;
    SCOPED(query_close)
    struct query query = DB_QUERY(batch->db, SHIP_STREAM, BIND_INTEGER("series", series));
    TRY(sqlite_store_need_row(batch->db, &query, "series"));
    stream->series = series;
    stream->hash =
        stream_hash(query_integer(&query, "instance_hash"), query_integer(&query, "layout_hash"));
    TRY(sample_types_load(batch->db, &batch->arena, query_integer(&query, "layout"),
                          &stream->sample_types));
    return query_finish(&query);
}

/* Puts a site's hash in the place of its id, and has the site sent unless it has been. */
static struct error *site_translate(struct ship_batch *batch, int64_t *site)
{
    bool is_new;
    uint64_t *hash = map_insert(&batch->arena, &batch->site_hashes, (uint64_t)*site, &is_new);
    if (is_new) {
        TRY(DB_VALUE(batch->db, SITE_HASH, (int64_t *)hash, BIND_INTEGER("id", *site)));
        map_insert(&batch->sent->arena, &batch->sent->hashes, *hash, &is_new);
    }
    if (is_new) {
        if (!batch->reader.db)
            batch->reader =
                (struct stack_table_reader){batch->db, &batch->arena, &batch->stack_table};
        uint32_t index;
        TRY(stack_table_site(&batch->reader, *site, &index));
        VECTOR_PUSH(&batch->arena, &batch->new_hashes, *hash);
    }
    *site = (int64_t)*hash;
    return NULL;
}

static struct error *ship_batch_add_block(struct ship_batch *batch, const struct stream *stream,
                                          struct block block, const struct site_sums *site_sums)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct rows rows = site_sums_sorted(&arena, site_sums);
    for (size_t i = 0; i < rows.count; i++)
        TRY(site_translate(batch, rows_at(&rows, i)));
    block.stream = stream->hash;
    block.series = (uint64_t)stream->series;
    return loader_add_block(&batch->loader, block, &stream->sample_types, &rows);
}

static struct error *ship_batch_add_snapshot(struct ship_batch *batch, const struct stream *stream,
                                             const struct snapshot *snapshot,
                                             const struct site_sums *site_sums)
{
    struct gauge_piece gauges;
    TRY(gauge_piece_of_snapshot(batch->db, &batch->arena, snapshot, &gauges));
    SCOPED(query_close)
    struct query query =
        DB_QUERY(batch->db, SHIP_SNAPSHOT, BIND_INTEGER("id", snapshot->id),
                 BIND_INTEGER("start_ns", SERIES_START_NS), BIND_INTEGER("hour_ns", HOUR_NS));
    TRY(sqlite_store_need_row(batch->db, &query, "snapshot"));
    struct block block = {
        .tier = BLOCK_SNAPSHOT,
        .start_unix_ns = snapshot->time_unix_ns,
        .time_stats = time_stats_of(snapshot),
        .total = query_integer(&query, "total"),
        .progress = query_integer(&query, "progress"),
        .hash = query_integer(&query, "hash"),
        .is_pinned = snapshot->is_pinned,
        .is_kept = query_integer(&query, "is_kept"),
        .gauges = gauges.packed,
    };
    TRY(query_finish(&query));
    block.time_stats.duration_ns = snapshot->duration_ns;
    block.id = (uint64_t)number_from_hash(hash_mix(
        hash_join(hash_join(stream->hash, (uint64_t)block.start_unix_ns), (uint64_t)block.hash)));
    return ship_batch_add_block(batch, stream, block, site_sums);
}

static int snapshot_compare_chain(const void *left, const void *right)
{
    const struct snapshot *a = left, *b = right;
    return COMPARE(a->stream, b->stream) ?: COMPARE(a->id, b->id);
}

struct error *ship_batch_add_snapshots(struct ship_batch *batch, snapshot_vector *snapshots)
{
    VECTOR_SORT(snapshots, snapshot_compare_chain);
    SCOPED(site_sums_release) struct site_sums site_sums = {0};
    struct stream stream = {0};
    struct snapshot held = {0};
    for (size_t i = 0; i < snapshots->count; i++) {
        const struct snapshot *snapshot = &snapshots->items[i];
        if (snapshot->id == held.id)
            continue;
        TRY(stream_move_to(batch, &stream, snapshot->series));
        if (snapshot->stream != held.stream) {
            site_sums_release(&site_sums);
            site_sums = site_sums_of_all(&stream.sample_types);
            held = (struct snapshot){0};
        }
        TRY(delta_chain_advance(batch->db, &site_sums, &held, snapshot));
        TRY(ship_batch_add_snapshot(batch, &stream, snapshot, &site_sums));
    }
    return NULL;
}

static enum block_tier block_tier_of(enum tier tier)
{
    return tier == TIER_CHECKPOINT ? BLOCK_CHECKPOINT
           : tier == TIER_SUMMARY  ? BLOCK_SUMMARY
           : tier == TIER_DAY      ? BLOCK_DAY
                                   : BLOCK_HOUR;
}

static int bucket_compare(const void *left, const void *right)
{
    const struct bucket *a = left, *b = right;
    return COMPARE(a->series, b->series) ?: COMPARE(a->id, b->id);
}

struct error *ship_batch_add_buckets(struct ship_batch *batch, bucket_vector *buckets)
{
    VECTOR_SORT(buckets, bucket_compare);
    struct stream stream = {0};
    for (size_t i = 0; i < buckets->count; i++) {
        const struct bucket *bucket = &buckets->items[i];
        if (i && bucket[-1].id == bucket->id)
            continue;
        TRY(stream_move_to(batch, &stream, bucket->series));
        SCOPED(bucket_sums_release)
        struct bucket_sums sums = {.site_sums = site_sums_of_all(&stream.sample_types)};
        TRY(bucket_sums_add_bucket(batch->db, &sums, bucket));
        struct gauge_piece gauges;
        TRY(gauge_piece_of_bucket(batch->db, &batch->arena, bucket->id,
                                  time_stats_window(&bucket->time_stats), &gauges));
        struct block block = {.id = (uint64_t)bucket->id,
                              .tier = block_tier_of(bucket->tier),
                              .start_unix_ns = bucket->start_unix_ns,
                              .time_stats = bucket->time_stats,
                              .gauges = gauges.packed};
        TRY(ship_batch_add_block(batch, &stream, block, &sums.site_sums));
    }
    return NULL;
}

struct error *ship_batch_add_series(struct ship_batch *batch, int64_t revision)
{
    SCOPED(query_close)
    struct query query = DB_QUERY(batch->db, SHIP_SERIES, BIND_INTEGER("revision", revision));
    struct stream stream = {0};
    while (query_next(&query)) {
        SCOPED(arena_release) struct arena arena = {0};
        struct source_series sourced = {
            .instance_hash = (uint64_t)query_integer(&query, "instance_hash"),
            .series = series_from_row(&query, &arena),
            .release_source = (enum release_source)query_integer(&query, "release_source"),
            .top_tier = query_is_null(&query, "top_tier")
                            ? BLOCK_SNAPSHOT
                            : block_tier_of((enum tier)query_integer(&query, "top_tier")),
            .has_gauges = query_integer(&query, "has_gauges"),
        };
        TRY(stream_move_to(batch, &stream, sourced.series.id));
        TRY(instance_labels_load(batch->db, &arena, query_integer(&query, "instance"),
                                 &sourced.series.labels));
        sourced.stream = stream.hash;
        sourced.series.sample_types = &stream.sample_types;
        loader_add_source_series(&batch->loader, sourced);
    }
    return query_finish(&query);
}

struct error *ship_batch_add_notes(struct ship_batch *batch, int64_t revision)
{
    struct query query = DB_QUERY(batch->db, SHIP_ACCEPTANCES, BIND_INTEGER("revision", revision));
    while (query_next(&query)) {
        struct acceptance acceptance = acceptance_from_row(&query, &batch->arena);
        loader_add_acceptance(&batch->loader, &acceptance, query_integer(&query, "is_withdrawn"));
    }
    TRY(query_finish(&query));
    query = DB_QUERY(batch->db, SHIP_TERMINATIONS, BIND_INTEGER("revision", revision));
    while (query_next(&query)) {
        struct termination termination = termination_from_row(&query, &batch->arena);
        loader_add_termination(&batch->loader, &termination);
    }
    return query_finish(&query);
}

struct error *ship_batch_add_health(struct ship_batch *batch, int64_t since_unix_ns)
{
    target_list targets;
    gap_list gaps;
    TRY(store_list_targets(&batch->db->store, &batch->arena, &targets));
    TRY(store_list_gaps(&batch->db->store, &batch->arena,
                        &(struct store_filter){.since_unix_ns = since_unix_ns}, 0, &gaps));
    for (size_t i = 0; i < targets.count; i++) {
        const struct target_info *target = &targets.items[i];
        if (target->last_success_unix_ns >= since_unix_ns ||
            target->last_error_unix_ns >= since_unix_ns || target->left_unix_ns >= since_unix_ns)
            loader_add_target(&batch->loader, target);
    }
    for (size_t i = 0; i < gaps.count; i++)
        loader_add_gap(&batch->loader, &gaps.items[i]);
    return NULL;
}

struct error *ship_batch_send(struct ship_batch *batch)
{
    return loader_finish(&batch->loader, &batch->stack_table, batch->new_hashes.items);
}

void ship_batch_release(struct ship_batch *batch)
{
    loader_release(&batch->loader);
    stack_table_reader_release(&batch->reader);
    arena_release(&batch->arena);
}
