/* The steps of a shipment. Each takes from one read transaction, in this order: invalidations of
 * what was sent, new snapshots, changed buckets, and, once none of those is left, changed series.
 */
#include "store/ship.h"

#include "base/clock.h"
#include "store/ship/batch.h"
#include "store/sqlite/lock.h"
#include "store/write.h"

/* As in the table `amendment`. */
enum invalidation_cause {
    INVALIDATED_BY_PIN = 0,
    INVALIDATED_BY_REASSIGNMENT = 1,
    INVALIDATED_BY_DELETION = 2
};

enum {
    INVALIDATIONS_PER_STEP = 100,
    FIRST_BLOCKS_PER_STEP = 256,
    MAX_BLOCKS_PER_STEP = 16384,
    MAX_SENT_SITE_COUNT = 1 << 20,
};

#define STEP_BYTES ((size_t)(32 * MIB))

/* A scrape is stamped when it begins, and its outcome is stored when it ends. */
#define HEALTH_OVERLAP_NS (10 * MINUTE_NS)

struct shipper {
    struct sqlite_store *db;
    struct arena arena;
    struct client client;
    struct ship_options options;
    struct schema schema;
    bool is_connected; /* in this shipment */
    size_t blocks_per_step;
    struct sent_sites sent;
};

/* The destination's row of `shipment`, and what goes with it. */
struct cursor {
    int64_t cluster; /* 0 if it has no row, or never answered */
    int64_t revision, snapshot, invalidation, bucket_revision, bucket, complete_unix_ns;
    int64_t source, version, store_revision, last_snapshot;
};

#define BIND_DESTINATION(shipper) BIND_TEXT("destination", shipper_destination(shipper))

struct error *ship_url_check(const char *url)
{
    SCOPED(arena_release) struct arena arena = {0};
    return address_parse(&arena, url, &(struct clickhouse_address){0});
}

struct error *shipper_open(struct store *store, const struct ship_options *options,
                           struct shipper **out)
{
    SCOPED(shipper_close) struct shipper *shipper = memory_allocate(sizeof *shipper);
    TRY(sqlite_store_of(store, &shipper->db));
    TRY(address_parse(&shipper->arena, options->url, &shipper->client.address));
    shipper->client.is_cancelled = options->is_cancelled;
    shipper->options = *options;
    shipper->blocks_per_step = FIRST_BLOCKS_PER_STEP;
    *out = shipper;
    shipper = NULL;
    return NULL;
}

const char *shipper_destination(const struct shipper *shipper)
{
    return shipper->client.address.name;
}

static void shipper_forget_sites(struct shipper *shipper)
{
    arena_release(&shipper->sent.arena);
    shipper->sent = (struct sent_sites){0};
}

void shipper_close(struct shipper **shipper)
{
    if (*shipper) {
        shipper_forget_sites(*shipper);
        arena_release(&(*shipper)->arena);
    }
    free(*shipper);
    *shipper = NULL;
}

struct error *shipper_reserve(struct shipper *shipper)
{
    struct sqlite_store *db = shipper->db;
    TRY(store_begin(&db->store));
    return write_transaction_end(db, DB_RUN(db, SHIP_FORGET_UNREACHED, BIND_DESTINATION(shipper))
                                         ?: DB_RUN(db, SHIP_REGISTER, BIND_DESTINATION(shipper)));
}

static struct error *cursor_load(struct shipper *shipper, struct cursor *out)
{
    struct query query = DB_QUERY(shipper->db, SHIP_CURSOR, BIND_DESTINATION(shipper));
    *out = (struct cursor){0};
    if (query_next(&query))
        *out = (struct cursor){
            .cluster = query_integer(&query, "cluster"),
            .revision = query_integer(&query, "revision"),
            .snapshot = query_integer(&query, "snapshot"),
            .invalidation = query_integer(&query, "amendment"),
            .bucket_revision = query_integer(&query, "bucket_revision"),
            .bucket = query_integer(&query, "bucket"),
            .complete_unix_ns = query_integer(&query, "complete_unix_ns"),
            .source = query_integer(&query, "source"),
            .version = query_integer(&query, "version"),
            .store_revision = query_integer(&query, "store_revision"),
            .last_snapshot = query_integer(&query, "last_snapshot"),
        };
    return query_finish(&query);
}

static struct error *cursor_write(struct shipper *shipper, const struct cursor *cursor)
{
    struct sqlite_store *db = shipper->db;
    TRY(DB_RUN(
        db, SHIP_ADVANCE, BIND_DESTINATION(shipper), BIND_INTEGER("revision", cursor->revision),
        BIND_INTEGER("snapshot", cursor->snapshot), BIND_INTEGER("amendment", cursor->invalidation),
        BIND_INTEGER("bucket_revision", cursor->bucket_revision),
        BIND_INTEGER("bucket", cursor->bucket),
        BIND_INTEGER("complete_unix_ns", cursor->complete_unix_ns)));
    TRY(DB_RUN(db, SHIP_VERSION_SET, BIND_INTEGER("version", cursor->version)));
    return DB_RUN(db, SHIP_AMENDMENTS_DELETE);
}

/* A change takes effect with this shipment, not tomorrow's. */
static struct error *retention_set(struct shipper *shipper, const char *name, int64_t wanted_ns,
                                   int64_t *setting)
{
    if (wanted_ns < 0 || wanted_ns == *setting)
        return NULL;
    *setting = wanted_ns;
    shipper->schema.settings.pruned_unix_ns = 0;
    return schema_set(&shipper->client, name, wanted_ns);
}

/* Makes the destination's row that of the cluster which answers there now. */
static struct error *shipper_connect(struct shipper *shipper)
{
    struct sqlite_store *db = shipper->db;
    struct cluster_settings *settings = &shipper->schema.settings;
    TRY(schema_prepare(&shipper->client, &shipper->schema));
    TRY(retention_set(shipper, "keep_ns", shipper->options.keep_ns, &settings->keep_ns));
    TRY(retention_set(shipper, "keep_raw_ns", shipper->options.keep_raw_ns,
                      &settings->keep_raw_ns));
    struct cursor cursor;
    TRY(cursor_load(shipper, &cursor));
    if (cursor.cluster == settings->identity)
        return NULL;
    shipper_forget_sites(shipper);
    struct bind cluster = BIND_INTEGER("cluster", settings->identity);
    TRY(store_begin(&db->store));
    return write_transaction_end(db,
                                 DB_RUN(db, SHIP_FOLLOW, BIND_DESTINATION(shipper), cluster)
                                     ?: DB_RUN(db, SHIP_BEGIN, BIND_DESTINATION(shipper), cluster));
}

/* Withdraws each amended window, and adds what the store holds there now. */
static struct error *load_invalidations(struct ship_batch *batch, struct cursor *cursor,
                                        bool *out_is_full)
{
    struct sqlite_store *db = batch->db;
    snapshot_vector snapshots = {0};
    bucket_vector buckets = {0};
    size_t count = 0;
    SCOPED(query_close)
    struct query query = DB_QUERY(db, SHIP_AMENDMENTS, BIND_INTEGER("after", cursor->invalidation),
                                  BIND_INTEGER("count", INVALIDATIONS_PER_STEP));
    for (; query_next(&query); count++) {
        cursor->invalidation = query_integer(&query, "id");
        int64_t cause = query_integer(&query, "cause");
        struct bind stream = BIND_INTEGER("stream", query_integer(&query, "stream"));
        struct window window = {query_integer(&query, "since_unix_ns"),
                                query_integer(&query, "until_unix_ns")};
        TRY(snapshots_collect(DB_QUERY(db, SHIP_SNAPSHOTS_AMENDED, stream, BIND_WINDOW(window),
                                       BIND_INTEGER("last_id", cursor->snapshot)),
                              &batch->arena, &snapshots));
        if (cause == INVALIDATED_BY_PIN)
            continue;
        loader_withdraw(&batch->loader,
                        stream_hash(query_integer(&query, "instance_hash"),
                                    query_integer(&query, "layout_hash")),
                        window, cause == INVALIDATED_BY_DELETION);
        TRY(buckets_collect(DB_QUERY(db, SHIP_BUCKETS_AMENDED, stream, BIND_WINDOW(window)),
                            &batch->arena, &buckets));
    }
    TRY(query_finish(&query));
    *out_is_full = count == INVALIDATIONS_PER_STEP;
    TRY(ship_batch_add_snapshots(batch, &snapshots));
    return ship_batch_add_buckets(batch, &buckets);
}

static struct error *load_snapshots(struct ship_batch *batch, struct cursor *cursor, size_t count,
                                    size_t *out_count)
{
    snapshot_vector snapshots = {0};
    TRY(snapshots_collect(DB_QUERY(batch->db, SHIP_SNAPSHOTS,
                                   BIND_INTEGER("after", cursor->snapshot),
                                   BIND_INTEGER("count", count)),
                          &batch->arena, &snapshots));
    *out_count = snapshots.count;
    if (snapshots.count)
        cursor->snapshot = snapshots.items[snapshots.count - 1].id;
    return ship_batch_add_snapshots(batch, &snapshots);
}

static struct error *load_buckets(struct ship_batch *batch, struct cursor *cursor, size_t count,
                                  bool *out_is_full)
{
    bucket_vector buckets = {0};
    TRY(buckets_collect(
        DB_QUERY(batch->db, SHIP_BUCKETS, BIND_INTEGER("revision", cursor->bucket_revision),
                 BIND_INTEGER("after", cursor->bucket), BIND_INTEGER("count", count)),
        &batch->arena, &buckets));
    *out_is_full = buckets.count == count;
    if (!buckets.count)
        return NULL;
    cursor->bucket = buckets.items[buckets.count - 1].id;
    TRY(DB_VALUE(batch->db, SHIP_BUCKET_REVISION, &cursor->bucket_revision,
                 BIND_INTEGER("id", cursor->bucket)));
    return ship_batch_add_buckets(batch, &buckets);
}

static struct error *load_all(struct shipper *shipper, struct ship_batch *batch,
                              struct cursor *cursor, int64_t now_unix_ns, struct ship_progress *out)
{
    TRY(cursor_load(shipper, cursor));
    if (cursor->cluster != shipper->schema.settings.identity)
        return error_new(ERROR_BUSY, "the destination was forgotten or changed meanwhile");
    /* The clock orders versions even after the store is restored from a backup. */
    cursor->version = MAX(now_unix_ns, cursor->version + 2);
    batch->loader = (struct loader){&shipper->client, &shipper->schema, (uint64_t)cursor->source,
                                    (uint64_t)cursor->version};
    bool is_full = false;
    TRY(load_invalidations(batch, cursor, &is_full));
    /* A deletion withdraws its series, and what is left of that must not wait for a later step. */
    if (batch->loader.erased.size)
        TRY(ship_batch_add_series(batch, cursor->revision));
    if (is_full)
        return NULL;
    TRY(load_snapshots(batch, cursor, shipper->blocks_per_step, &out->snapshot_count));
    if (out->snapshot_count == shipper->blocks_per_step)
        return NULL;
    TRY(load_buckets(batch, cursor, shipper->blocks_per_step, &is_full));
    if (is_full)
        return NULL;
    TRY(ship_batch_add_series(batch, cursor->revision));
    TRY(ship_batch_add_notes(batch, cursor->revision));
    TRY(ship_batch_add_health(batch, MAX(cursor->complete_unix_ns - HEALTH_OVERLAP_NS, 0)));
    cursor->revision = cursor->store_revision;
    cursor->complete_unix_ns = now_unix_ns;
    out->is_done = true;
    return NULL;
}

/* Fills the batch from one read transaction, and moves the cursor to where it will be once that has
 * arrived. */
static struct error *shipper_load(struct shipper *shipper, struct ship_batch *batch,
                                  struct cursor *cursor, struct ship_progress *out)
{
    struct store *store = &shipper->db->store;
    int64_t now_unix_ns = clock_unix_ns();
    TRY(store_begin_read(store, 0));
    return read_transaction_conclude(store, load_all(shipper, batch, cursor, now_unix_ns, out));
}

/* Profiles differ a hundredfold in size, so the last step says how many fit in the next. */
static void shipper_pace(struct shipper *shipper, size_t value_bytes)
{
    if (value_bytes > STEP_BYTES)
        shipper->blocks_per_step = MAX(shipper->blocks_per_step / 2, 1);
    else if (value_bytes < STEP_BYTES / 2)
        shipper->blocks_per_step = MIN(shipper->blocks_per_step * 2, MAX_BLOCKS_PER_STEP);
}

static struct error *shipper_advance(struct shipper *shipper, struct ship_progress *progress)
{
    if (!shipper->is_connected)
        TRY(shipper_connect(shipper));
    SCOPED(ship_batch_release) struct ship_batch batch = {shipper->db, &shipper->sent};
    struct cursor cursor;
    struct ship_progress step = {0};
    TRY(shipper_load(shipper, &batch, &cursor, &step));
    TRY(ship_batch_send(&batch));
    TRY(store_begin(&shipper->db->store));
    TRY(write_transaction_end(shipper->db, cursor_write(shipper, &cursor)));
    progress->snapshot_count += step.snapshot_count;
    progress->waiting_count = step.is_done ? 0 : (size_t)(cursor.last_snapshot - cursor.snapshot);
    if (step.is_done)
        TRY_WRAP(schema_prune(&shipper->client, &shipper->schema, clock_unix_ns()), "pruning");
    else
        shipper_pace(shipper, batch.loader.value_bytes);
    progress->is_done = step.is_done;
    return NULL;
}

struct error *shipper_step(struct shipper *shipper, int64_t deadline_monotonic_ns,
                           struct ship_progress *progress)
{
    shipper->client.deadline_monotonic_ns = deadline_monotonic_ns;
    TRY(lock_take_shipping(shipper->db));
    struct error *error = shipper_advance(shipper, progress);
    lock_release_shipping(shipper->db);
    shipper->is_connected = !error && !progress->is_done;
    if (error || shipper->sent.hashes.count > MAX_SENT_SITE_COUNT)
        shipper_forget_sites(shipper);
    return error ? error_wrap(error, "shipping to %s", shipper_destination(shipper)) : NULL;
}

struct error *store_list_destinations(struct store *store, struct arena *arena,
                                      destination_list *out)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    *out = (destination_list){0};
    struct query query = DB_QUERY(db, SHIP_DESTINATIONS);
    while (query_next(&query)) {
        struct destination_info destination = {query_copy(&query, arena, "destination"),
                                               query_count(&query, "waiting_count"),
                                               query_integer(&query, "complete_unix_ns")};
        VECTOR_PUSH(arena, out, destination);
    }
    return query_finish(&query);
}

struct error *store_forget_destination(struct store *store, const char *url)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct sqlite_store *db;
    struct clickhouse_address address;
    TRY(sqlite_store_of(store, &db));
    TRY(address_parse(&arena, url, &address));
    int64_t was_known = 0;
    TRY(store_begin(store));
    TRY(write_transaction_end(
        db, DB_VALUE(db, SHIP_FORGET, &was_known, BIND_TEXT("destination", address.name))
                ?: DB_RUN(db, SHIP_AMENDMENTS_DELETE)));
    return was_known ? NULL : error_new(ERROR_NOT_FOUND, "nothing is shipped to %s", address.name);
}
