/* Stores one snapshot. Nearly always it is the newest of its instance and continues a process,
 * which takes a dozen small statements and a row for each site that changed. A snapshot that
 * contradicts its process either begins the next one or, if later ones are stored, has them all
 * regrouped. */
#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "store/sqlite/chain.h"
#include "store/sqlite/dictionary.h"
#include "store/sqlite/identity.h"
#include "store/sqlite/pins.h"
#include "store/sqlite/process.h"
#include "store/sqlite/readings.h"
#include "store/sqlite/regroup.h"

/* Reading a snapshot costs up to this many times its own rows, and starting chains afresh adds the
 * inverse of it to their size. */
enum { CHAIN_COST_FACTOR = 8, CHAIN_COST_FLOOR = 256 };
enum { MAX_METRIC_COUNT = 1024 };
#define MAX_COLUMN_SIZE ((int64_t)1 << 62) /* so that any two values can be subtracted */
#define MAX_TIME_UNIX_NS (INT64_MAX - 366 * DAY_NS)

struct put {
    struct database *db;
    struct arena arena;
    const struct origin *origin;
    const struct layout *layout;
    struct receipt *receipt;

    int64_t instance;
    struct snapshot tip; /* of the stream's chain; or id 0 */
    int64_t chain_cost;

    struct snapshot snapshot;
    struct rows values;
    struct traits traits;

    struct snapshot before, after; /* in the stream, by time; or id 0 */
    struct snapshot after_changed; /* as `after` is once this one precedes it */
    struct process process;        /* the one that its time falls to */
};

static void put_release(struct put *put)
{
    arena_release(&put->arena);
}

static struct error *input_check(const struct origin *origin, const struct profile *profile)
{
    if (text_is_empty(origin->service) || !origin->instance)
        return error_new(ERROR_BAD_INPUT, "a snapshot needs a service and an instance");
    if (origin->time_unix_ns <= 0 || origin->time_unix_ns > MAX_TIME_UNIX_NS)
        return error_new(ERROR_BAD_INPUT, "a snapshot's time must lie between 1970 and 2261");
    size_t width = profile->layout.metric_count;
    if (width > MAX_METRIC_COUNT)
        return error_new(ERROR_TOO_LARGE, "the profile has %zu sample types, limit is %d", width,
                         MAX_METRIC_COUNT);
    for (size_t column = 0; column < width; column++) {
        uint64_t size = 0;
        for (size_t row = 0; row < profile->catalog.sites.count; row++)
            size += (uint64_t)llabs(profile->values[row * width + column]);
        if (size >= MAX_COLUMN_SIZE)
            return error_new(ERROR_TOO_LARGE, "the total of %s is past the store's limit of 2^62",
                             profile->layout.metrics[column].name);
    }
    return NULL;
}

static struct error *put_find_stream(struct put *put)
{
    int64_t layout;
    TRY(instance_intern(put->db, put->origin, &put->instance));
    TRY(layout_intern(put->db, put->layout, &layout));
    const struct bind *key =
        BINDS(BIND_INTEGER("instance", put->instance), BIND_INTEGER("layout", layout));
    struct query query = query_open(&put->db->connection, DB_FILE(STREAM_FIND), key);
    if (query_next(&query)) {
        put->snapshot.stream = query_integer(&query, "id");
        put->tip = (struct snapshot){query_integer(&query, "tip"), put->snapshot.stream,
                                     .chain = query_integer(&query, "chain")};
        put->chain_cost = query_integer(&query, "chain_cost");
    }
    TRY(query_finish(&query));
    if (put->snapshot.stream)
        return NULL;
    return database_insert(put->db, DB_FILE(STREAM_ADD), key, &put->snapshot.stream);
}

static int64_t values_progress(const struct layout *layout, const struct rows *values)
{
    for (size_t i = 0; i < layout->metric_count; i++)
        if (layout->metrics[i].temporality == TEMPORALITY_COUNTER)
            return rows_total(values, i);
    return 0;
}

/* Sets receipt->is_duplicate if the snapshot is stored, or was and has expired into a summary. */
static struct error *put_find_duplicate(struct put *put)
{
    const struct snapshot *snapshot = &put->snapshot;
    int64_t series = 0;
    if (put->before.time_unix_ns == snapshot->time_unix_ns && put->before.hash == snapshot->hash) {
        series = put->before.series;
        put->receipt->snapshot = put->before.id;
        put->receipt->is_stale = put->before.is_stale;
    } else if (snapshot->transport == TRANSPORT_IMPORT && put->process.id) {
        TRY(DB_VALUE(put->db, SERIES_EXPIRED_AT, &series, BIND_INTEGER("process", put->process.id),
                     BIND_INTEGER("stream", snapshot->stream),
                     BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns)));
    }
    put->snapshot.series = series;
    put->receipt->is_duplicate = series != 0;
    return NULL;
}

static struct error *put_locate(struct put *put)
{
    TRY(snapshot_neighbours(put->db, &put->snapshot, &put->before, &put->after));
    TRY(process_find(put->db, &put->arena, put->instance, put->snapshot.time_unix_ns,
                     &put->process));
    TRY(put_find_duplicate(put));
    if (put->receipt->is_duplicate)
        return NULL;
    TRY(snapshot_relate(put->db, put->layout, &put->before, NULL, &put->snapshot, &put->values));
    put->after_changed = put->after;
    if (!put->after.id)
        return NULL;
    return snapshot_relate(put->db, put->layout, &put->snapshot, &put->values, &put->after_changed,
                           NULL);
}

/* When the collector's clock is set back, a scrape seems older than stored ones although its
 * counters have gone on from the newest. Among those it would look like a restart, as would each
 * scrape until the clock caught up. So it is stamped just after the newest. */
static struct error *put_mend_clock(struct put *put)
{
    if (put->snapshot.transport != TRANSPORT_SCRAPE || !put->after.id ||
        put->after_changed.step != STEP_FALLS)
        return NULL;
    struct snapshot moved = put->snapshot, newest, none;
    moved.time_unix_ns = INT64_MAX;
    TRY(snapshot_neighbours(put->db, &moved, &newest, &none));
    TRY(snapshot_relate(put->db, put->layout, &newest, NULL, &moved, &put->values));
    if (moved.step == STEP_FALLS)
        return NULL;
    put->snapshot.time_unix_ns = newest.time_unix_ns + MILLISECOND_NS;
    return put_locate(put);
}

/* Chooses between going on with the stream's chain and beginning one. */
static struct error *put_link(struct put *put, struct rows *out_changes)
{
    *out_changes = put->values;
    put->snapshot.chain = put->snapshot.id;
    int64_t cost = put->chain_cost;
    put->chain_cost = 0;
    if (!put->tip.chain || cost > CHAIN_COST_FACTOR * (int64_t)put->values.count + CHAIN_COST_FLOOR)
        return NULL;
    struct rows last;
    TRY(chain_values(put->db, &put->arena, put->layout, &put->tip, &last));
    struct rows changes = rows_subtract(&put->arena, &put->values, &last);
    if (changes.count < put->values.count) {
        *out_changes = changes;
        put->snapshot.chain = put->tip.chain;
        put->chain_cost = cost + (int64_t)changes.count + 1;
    }
    return NULL;
}

static struct error *put_write(struct put *put)
{
    struct database *db = put->db;
    const struct snapshot *snapshot = &put->snapshot;
    struct rows changes;
    TRY(put_link(put, &changes));
    int64_t total = rows_total(&put->values, layout_preferred_metric(put->layout));
    TRY(DB_RUN(db, SNAPSHOT_ADD, BIND_INTEGER("id", snapshot->id),
               BIND_INTEGER("stream", snapshot->stream), BIND_INTEGER("series", snapshot->series),
               BIND_INTEGER("chain", snapshot->chain), BIND_INTEGER("traits", snapshot->traits),
               BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns),
               BIND_INTEGER("duration_ns", snapshot->duration_ns),
               BIND_INTEGER("hash", snapshot->hash), BIND_INTEGER("total", total),
               BIND_INTEGER("progress", snapshot->progress), BIND_INTEGER("step", snapshot->step),
               BIND_INTEGER("transport", snapshot->transport),
               BIND_INTEGER("is_stale", snapshot->is_stale)));
    db->batch.last_snapshot = snapshot->id;
    TRY(rows_write(db, DB_FILE(CHANGE_ADD), snapshot->id, &changes));
    if (put->origin->gauges)
        TRY(readings_put(db, snapshot->id, put->origin->gauges));
    /* Intervals have nothing in common from one to the next. */
    if (!layout_has_temporality(put->layout, TEMPORALITY_LEVEL) &&
        !layout_has_temporality(put->layout, TEMPORALITY_COUNTER))
        return NULL;
    tips_keep(&db->tips, snapshot->stream, snapshot->id, &put->values);
    return DB_RUN(db, STREAM_ADVANCE, BIND_INTEGER("tip", snapshot->id),
                  BIND_INTEGER("chain_cost", put->chain_cost),
                  BIND_INTEGER("id", snapshot->stream));
}

static struct error *put_count(struct put *put, int64_t traits)
{
    struct database *db = put->db;
    const struct snapshot *snapshot = &put->snapshot;
    struct bind time = BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns);
    struct bind revision = BIND_INTEGER("revision", db->batch.revision);
    TRY(DB_RUN(db, SERIES_GROW, time, BIND_INTEGER("is_stale", snapshot->is_stale), revision,
               BIND_INTEGER("id", snapshot->series)));
    TRY(DB_RUN(db, PROCESS_GROW, time, BIND_INTEGER("traits", traits), revision,
               BIND_INTEGER("id", put->process.id)));
    if (snapshot->time_unix_ns < put->process.first_unix_ns)
        TRY(DB_RUN(db, PROCESS_RECOUNT, BIND_INTEGER("id", put->process.id)));
    if (snapshot->transport == TRANSPORT_IMPORT || put->after.id ||
        put->before.time_unix_ns < time_floor(snapshot->time_unix_ns, HOUR_NS))
        batch_note_due(db, snapshot->series);
    return NULL;
}

/* A pusher that another has replaced misses its turn within the other's first few rounds. */
static struct error *put_update_pins(struct put *put)
{
    enum { FIRST_ROUNDS_SNAPSHOT_COUNT = 24 };
    const struct process *process = &put->process;
    if (process->is_followed)
        return process_pin(put->db, process->id);
    if (put->snapshot.transport != TRANSPORT_PUSH)
        return NULL;
    bool was_pinned = (put->before.is_pinned && put->before.series == put->snapshot.series) ||
                      (put->after.is_pinned && put->after.series == put->snapshot.series);
    if (was_pinned)
        TRY(process_unpin(put->db, process->id));
    if (was_pinned || process->snapshot_count < FIRST_ROUNDS_SNAPSHOT_COUNT)
        TRY(pushers_pin_ended(put->db, put->origin));
    return NULL;
}

/* Makes the snapshot part of put->process. */
static struct error *put_join(struct put *put)
{
    struct snapshot *snapshot = &put->snapshot;
    const struct process *process = &put->process;
    TRY(series_intern(put->db, process->id, snapshot, &snapshot->series));
    snapshot->is_stale = snapshot->step == STEP_REPEATS && snapshot->series == put->before.series;
    TRY(put_write(put));
    if (put->after.id) {
        put->after_changed.is_stale =
            put->after_changed.step == STEP_REPEATS && snapshot->series == put->after.series;
        TRY(snapshot_update(put->db, &put->after, &put->after_changed));
    }
    int64_t traits = process->traits_id;
    if (traits != snapshot->traits) {
        struct traits merged = process->traits;
        traits_merge(&merged, &put->traits);
        TRY(traits_intern(put->db, put->instance, &merged, &traits));
    }
    TRY(put_count(put, traits));
    if (put->receipt->is_new_process || traits != process->traits_id ||
        snapshot->time_unix_ns < process->first_unix_ns)
        TRY(process_name(put->db, process->id, &put->receipt->is_new_release));
    return put_update_pins(put);
}

/* A release label and a session are part of an instance, so the process that this one replaces can
 * be another's. */
static struct error *put_follow_other_label(struct put *put)
{
    const char *session = put->origin->session;
    if (put->snapshot.transport == TRANSPORT_IMPORT ||
        (!session && !origin_release_label(put->origin)))
        return NULL;
    int64_t previous;
    TRY(DB_VALUE(put->db, PROCESS_NEWEST, &previous, BIND_TEXT("service", put->origin->service),
                 BIND_TEXT("name", put->origin->instance),
                 BIND_INTEGER("before_unix_ns", put->snapshot.time_unix_ns)));
    if (!previous || previous == put->process.id)
        return NULL;
    put->receipt->restart_cause = session ? "the session changed" : "the release changed";
    return put->snapshot.transport == TRANSPORT_PUSH ? NULL : process_pin(put->db, previous);
}

static struct error *put_begin_process(struct put *put)
{
    struct process *process = &put->process;
    int64_t time_ns = put->snapshot.time_unix_ns;
    bool is_first = process->first_unix_ns > time_ns;
    TRY(put_follow_other_label(put));
    if (process->id && !is_first)
        TRY(process_pin(put->db, process->id));
    *process = (struct process){0,           put->snapshot.traits,
                                put->traits, time_ns,
                                time_ns,     .is_followed = is_first || process->is_followed};
    TRY(process_add(put->db, put->instance, process->traits_id, time_ns, &process->id));
    put->receipt->is_new_process = true;
    return put_join(put);
}

static struct error *put_regroup(struct put *put, int64_t settled_unix_ns)
{
    struct database *db = put->db;
    int64_t old_count, new_count;
    struct bind instance = BIND_INTEGER("instance", put->instance);
    TRY(DB_VALUE(db, PROCESS_COUNT, &old_count, instance));
    put->snapshot.is_stale = false;
    TRY(put_write(put));
    if (put->after.id) {
        put->after_changed.is_stale = put->after.is_stale;
        TRY(snapshot_update(db, &put->after, &put->after_changed));
    }
    TRY(instance_regroup(db, put->instance,
                         MIN(put->process.first_unix_ns, put->snapshot.time_unix_ns),
                         settled_unix_ns));
    TRY(DB_VALUE(db, PROCESS_COUNT, &new_count, instance));
    put->receipt->is_new_process = new_count > old_count;
    return snapshot_first(DB_QUERY(db, SNAPSHOT_GET, BIND_INTEGER("id", put->snapshot.id)),
                          &put->snapshot);
}

/* Why the snapshot cannot simply join put->process; or NULL. */
static const char *put_conflict(const struct put *put)
{
    const struct process *process = &put->process;
    const char *cause = traits_conflict(&process->traits, &put->traits);
    bool falls_to_it =
        put->snapshot.step == STEP_FALLS && put->before.time_unix_ns >= process->first_unix_ns;
    bool falls_from_it = put->after.id && put->after_changed.step == STEP_FALLS &&
                         put->after.time_unix_ns <= process->last_unix_ns;
    return !cause && (falls_to_it || falls_from_it) ? "a counter fell" : cause;
}

static struct error *put_place(struct put *put)
{
    const struct process *process = &put->process;
    int64_t time_ns = put->snapshot.time_unix_ns;
    if (!process->id)
        return put_begin_process(put);
    const char *cause = put_conflict(put);
    if (!cause)
        return put_join(put);
    put->receipt->restart_cause = cause;
    if (time_ns > process->last_unix_ns && !process->is_followed)
        return put_begin_process(put);
    /* Thinned snapshots cannot be moved, so among them the processes stay as they are. */
    int64_t settled_ns;
    TRY(DB_VALUE(put->db, INSTANCE_SETTLED, &settled_ns, BIND_INTEGER("instance", put->instance)));
    if (time_ns > settled_ns)
        return put_regroup(put, settled_ns);
    if (time_ns < process->first_unix_ns || time_ns > process->last_unix_ns)
        return put_begin_process(put);
    return put_join(put);
}

static struct error *put_fill_receipt(struct put *put)
{
    struct receipt *receipt = put->receipt;
    SCOPED(query_close)
    struct query query = DB_QUERY(put->db, RECEIPT, BIND_INTEGER("series", put->snapshot.series));
    TRY(database_need_row(put->db, &query, "release"));
    arena_release(&put->db->receipt_arena);
    receipt->process = query_integer(&query, "process");
    receipt->release = query_copy(&query, &put->db->receipt_arena, "release");
    receipt->release_source = (enum release_source)query_integer(&query, "release_source");
    if (!receipt->is_new_process)
        receipt->restart_cause = NULL;
    return query_finish(&query);
}

struct error *store_put(struct store *store, const struct origin *origin,
                        const struct profile *profile, struct receipt *out)
{
    struct database *db;
    TRY(database_in_batch(store, &db));
    TRY(input_check(origin, profile));
    *out = (struct receipt){0};
    SCOPED(put_release)
    struct put put = {db, .origin = origin, .layout = &profile->layout, .receipt = out};
    put.snapshot = (struct snapshot){.id = db->batch.last_snapshot + 1,
                                     .time_unix_ns = origin->time_unix_ns,
                                     .duration_ns = MAX(profile->duration_ns, 0),
                                     .transport = origin->transport};
    struct content content = content_of(&put.arena, &profile->catalog);
    TRY(put_find_stream(&put));
    TRY(dictionary_translate(db, &put.arena, profile, &content, &put.values,
                             (uint64_t *)&put.snapshot.hash));
    put.snapshot.progress = values_progress(put.layout, &put.values);
    TRY(put_locate(&put));
    if (!out->is_duplicate) {
        TRY(put_mend_clock(&put));
        TRY(traits_identify(db, &put.arena, origin, &content, put.layout->kind,
                            put.process.traits.executable, &put.traits));
        TRY(traits_intern(db, put.instance, &put.traits, &put.snapshot.traits));
        TRY(put_place(&put));
        out->snapshot = put.snapshot.id;
        out->is_stale = put.snapshot.is_stale;
    }
    return put_fill_receipt(&put);
}
