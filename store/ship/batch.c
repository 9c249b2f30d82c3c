#include "store/ship/batch.h"

#include "store/content_hash.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/write/rollup.h"

/* The stream of the series that is being added. */
struct stream {
    int64_t series;
    uint64_t hash;
    struct layout layout;
};

uint64_t stream_hash(int64_t instance_hash, int64_t layout_hash)
{
    return hash_join((uint64_t)instance_hash, (uint64_t)layout_hash);
}

static struct error *stream_turn_to(struct cargo *cargo, struct stream *stream, int64_t series)
{
    if (stream->series == series)
        return NULL;
    SCOPED(query_close)
    struct query query = DB_QUERY(cargo->db, SHIP_STREAM, BIND_INTEGER("series", series));
    TRY(database_need_row(cargo->db, &query, "series"));
    stream->series = series;
    stream->hash =
        stream_hash(query_integer(&query, "instance_hash"), query_integer(&query, "layout_hash"));
    TRY(layout_load(cargo->db, &cargo->arena, query_integer(&query, "layout"), &stream->layout));
    return query_finish(&query);
}

/* Puts a site's hash in the place of its id, and has the site sent unless it has been. */
static struct error *site_translate(struct cargo *cargo, int64_t *site)
{
    bool is_new;
    uint64_t *hash = map_insert(&cargo->arena, &cargo->site_hashes, (uint64_t)*site, &is_new);
    if (is_new) {
        TRY(DB_VALUE(cargo->db, SHIP_SITE_HASH, (int64_t *)hash, BIND_INTEGER("id", *site)));
        map_insert(&cargo->sent->arena, &cargo->sent->hashes, *hash, &is_new);
    }
    if (is_new) {
        if (!cargo->reader.db)
            cargo->reader = (struct catalog_reader){cargo->db, &cargo->arena, &cargo->catalog};
        uint32_t index;
        TRY(catalog_site(&cargo->reader, *site, &index));
        VECTOR_PUSH(&cargo->arena, &cargo->new_hashes, *hash);
    }
    *site = (int64_t)*hash;
    return NULL;
}

static struct error *cargo_add_block(struct cargo *cargo, const struct stream *stream,
                                     struct block block, const struct tally *tally)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct rows rows = tally_sorted(&arena, tally);
    for (size_t i = 0; i < rows.count; i++)
        TRY(site_translate(cargo, rows_at(&rows, i)));
    block.stream = stream->hash;
    block.series = (uint64_t)stream->series;
    return loader_add_block(&cargo->loader, block, &stream->layout, &rows);
}

static struct error *cargo_add_snapshot(struct cargo *cargo, const struct stream *stream,
                                        const struct snapshot *snapshot, const struct tally *tally)
{
    struct readings readings = {0};
    TRY(readings_add_snapshot(cargo->db, &readings, snapshot->id));
    SCOPED(query_close)
    struct query query =
        DB_QUERY(cargo->db, SHIP_SNAPSHOT, BIND_INTEGER("id", snapshot->id),
                 BIND_INTEGER("start_ns", SERIES_START_NS), BIND_INTEGER("hour_ns", HOUR_NS));
    TRY(database_need_row(cargo->db, &query, "snapshot"));
    struct block block = {
        .tier = BLOCK_SNAPSHOT,
        .start_unix_ns = snapshot->time_unix_ns,
        .extent = extent_of(snapshot),
        .total = query_integer(&query, "total"),
        .progress = query_integer(&query, "progress"),
        .hash = query_integer(&query, "hash"),
        .is_pinned = snapshot->is_pinned,
        .is_kept = query_integer(&query, "is_kept"),
        .readings = &readings,
    };
    TRY(query_finish(&query));
    block.extent.duration_ns = snapshot->duration_ns;
    block.id = (uint64_t)number_from_hash(hash_mix(
        hash_join(hash_join(stream->hash, (uint64_t)block.start_unix_ns), (uint64_t)block.hash)));
    return cargo_add_block(cargo, stream, block, tally);
}

static int snapshot_compare_chain(const void *left, const void *right)
{
    const struct snapshot *a = left, *b = right;
    return COMPARE(a->stream, b->stream) ?: COMPARE(a->id, b->id);
}

struct error *cargo_add_snapshots(struct cargo *cargo, snapshot_vector *snapshots)
{
    VECTOR_SORT(snapshots, snapshot_compare_chain);
    SCOPED(tally_release) struct tally tally = {0};
    struct stream stream = {0};
    struct snapshot held = {0};
    for (size_t i = 0; i < snapshots->count; i++) {
        const struct snapshot *snapshot = &snapshots->items[i];
        if (snapshot->id == held.id)
            continue;
        TRY(stream_turn_to(cargo, &stream, snapshot->series));
        if (snapshot->stream != held.stream) {
            tally_release(&tally);
            tally = tally_of_all(&stream.layout);
            held = (struct snapshot){0};
        }
        TRY(chain_advance(cargo->db, &tally, &held, snapshot));
        TRY(cargo_add_snapshot(cargo, &stream, snapshot, &tally));
    }
    return NULL;
}

static enum block_tier block_tier_of(enum tier tier)
{
    return tier == TIER_ANCHOR    ? BLOCK_ANCHOR
           : tier == TIER_SUMMARY ? BLOCK_SUMMARY
           : tier == TIER_DAY     ? BLOCK_DAY
                                  : BLOCK_HOUR;
}

static int bucket_compare(const void *left, const void *right)
{
    const struct bucket *a = left, *b = right;
    return COMPARE(a->series, b->series) ?: COMPARE(a->id, b->id);
}

struct error *cargo_add_buckets(struct cargo *cargo, bucket_vector *buckets)
{
    VECTOR_SORT(buckets, bucket_compare);
    struct stream stream = {0};
    for (size_t i = 0; i < buckets->count; i++) {
        const struct bucket *bucket = &buckets->items[i];
        if (i && bucket[-1].id == bucket->id)
            continue;
        TRY(stream_turn_to(cargo, &stream, bucket->series));
        SCOPED(digest_release) struct digest digest = {.tally = tally_of_all(&stream.layout)};
        TRY(digest_add_bucket(cargo->db, &digest, bucket));
        struct block block = {.id = (uint64_t)bucket->id,
                              .tier = block_tier_of(bucket->tier),
                              .start_unix_ns = bucket->start_unix_ns,
                              .extent = bucket->extent,
                              .readings = &digest.readings};
        TRY(cargo_add_block(cargo, &stream, block, &digest.tally));
    }
    return NULL;
}

struct error *cargo_add_series(struct cargo *cargo, int64_t revision)
{
    SCOPED(query_close)
    struct query query = DB_QUERY(cargo->db, SHIP_SERIES, BIND_INTEGER("revision", revision));
    struct stream stream = {0};
    while (query_next(&query)) {
        SCOPED(arena_release) struct arena arena = {0};
        struct sighting sighting = {
            .instance_hash = (uint64_t)query_integer(&query, "instance_hash"),
            .series = series_from_row(&query, &arena),
            .release_source = (enum release_source)query_integer(&query, "release_source"),
            .executable = query_text(&query, "executable"),
            .top_tier = query_is_null(&query, "top_tier")
                            ? BLOCK_SNAPSHOT
                            : block_tier_of((enum tier)query_integer(&query, "top_tier")),
            .has_gauges = query_integer(&query, "has_gauges"),
        };
        TRY(stream_turn_to(cargo, &stream, sighting.series.id));
        TRY(instance_labels_load(cargo->db, &arena, query_integer(&query, "instance"),
                                 &sighting.series.labels));
        sighting.stream = stream.hash;
        sighting.series.layout = &stream.layout;
        loader_add_sighting(&cargo->loader, sighting);
    }
    return query_finish(&query);
}

struct error *cargo_add_health(struct cargo *cargo, int64_t since_unix_ns)
{
    target_list targets;
    gap_list gaps;
    TRY(store_list_targets(&cargo->db->store, &cargo->arena, &targets));
    TRY(store_list_gaps(&cargo->db->store, &cargo->arena,
                        &(struct store_filter){.since_unix_ns = since_unix_ns}, 0, &gaps));
    for (size_t i = 0; i < targets.count; i++)
        if (MAX(targets.items[i].last_success_unix_ns, targets.items[i].last_error_unix_ns) >=
            since_unix_ns)
            loader_add_target(&cargo->loader, &targets.items[i]);
    for (size_t i = 0; i < gaps.count; i++)
        loader_add_gap(&cargo->loader, &gaps.items[i]);
    return NULL;
}

struct error *cargo_send(struct cargo *cargo)
{
    return loader_finish(&cargo->loader, &cargo->catalog, cargo->new_hashes.items);
}

void cargo_release(struct cargo *cargo)
{
    loader_release(&cargo->loader);
    catalog_reader_release(&cargo->reader);
    arena_release(&cargo->arena);
}
