#include "store/sqlite/write/assign_process.h"

#include "base/units.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/gauge_samples.h"
#include "store/sqlite/write/identity.h"
#include "store/sqlite/write/pins.h"
#include "store/sqlite/write/reassign_processes.h"

/* Reading a snapshot costs up to this many times its own rows, and starting chains afresh adds the
 * inverse of it to their size. */
enum { CHAIN_COST_FACTOR = 8, CHAIN_COST_FLOOR = 256 };

/* Chooses between going on with the stream's chain and beginning one. */
static struct error *put_link(struct put *put, struct rows *out_changes)
{
    *out_changes = put->values;
    put->snapshot.chain = put->snapshot.id;
    int64_t cost = put->chain_cost;
    put->chain_cost = 0;
    if (!put->chain_end.chain ||
        cost > CHAIN_COST_FACTOR * (int64_t)put->values.count + CHAIN_COST_FLOOR)
        return NULL;
    struct rows last;
    TRY(delta_chain_values(put->db, &put->arena, put->sample_types, &put->chain_end, &last));
    struct rows changes = rows_subtract(&put->arena, &put->values, &last);
    if (changes.count < put->values.count) {
        *out_changes = changes;
        put->snapshot.chain = put->chain_end.chain;
        put->chain_cost = cost + (int64_t)changes.count + 1;
    }
    return NULL;
}

static struct error *put_write(struct put *put)
{
    struct sqlite_store *db = put->db;
    const struct snapshot *snapshot = &put->snapshot;
    struct rows changes;
    TRY(put_link(put, &changes));
    int64_t total = rows_total(&put->values, sample_types_preferred_metric(put->sample_types));
    TRY(DB_RUN(db, SNAPSHOT_ADD, BIND_INTEGER("id", snapshot->id),
               BIND_INTEGER("stream", snapshot->stream), BIND_INTEGER("series", snapshot->series),
               BIND_INTEGER("chain", snapshot->chain), BIND_INTEGER("traits", snapshot->identity),
               BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns),
               BIND_INTEGER("duration_ns", snapshot->duration_ns),
               BIND_INTEGER("hash", snapshot->hash), BIND_INTEGER("total", total),
               BIND_INTEGER("progress", snapshot->progress),
               BIND_INTEGER("step", snapshot->counter_change),
               BIND_INTEGER("transport", snapshot->transport),
               BIND_INTEGER("is_stale", snapshot->is_stale)));
    db->transaction.last_snapshot = snapshot->id;
    TRY(delta_chain_write(db, snapshot->id, &changes));
    TRY(gauge_samples_put(db, snapshot, put->origin));
    /* Intervals have nothing in common from one to the next. */
    if (!sample_types_has_temporality(put->sample_types, TEMPORALITY_LEVEL) &&
        !sample_types_has_temporality(put->sample_types, TEMPORALITY_COUNTER))
        return NULL;
    last_values_cache_keep(&db->last_values, snapshot->stream, snapshot->id, &put->values);
    return DB_RUN(db, STREAM_ADVANCE, BIND_INTEGER("tip", snapshot->id),
                  BIND_INTEGER("chain_cost", put->chain_cost),
                  BIND_INTEGER("id", snapshot->stream));
}

static struct error *put_count(struct put *put, int64_t identity)
{
    struct sqlite_store *db = put->db;
    const struct snapshot *snapshot = &put->snapshot;
    struct bind time = BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns);
    struct bind revision = BIND_INTEGER("revision", db->transaction.revision);
    TRY(DB_RUN(db, SERIES_GROW, time, BIND_INTEGER("is_stale", snapshot->is_stale), revision,
               BIND_INTEGER("id", snapshot->series)));
    TRY(DB_RUN(db, PROCESS_GROW, time, BIND_INTEGER("traits", identity), revision,
               BIND_INTEGER("id", put->process.id)));
    if (snapshot->time_unix_ns < put->process.first_unix_ns)
        TRY(DB_RUN(db, PROCESS_RECOUNT, BIND_INTEGER("id", put->process.id)));
    if (snapshot->transport == TRANSPORT_IMPORT || put->after.id ||
        put->before.time_unix_ns < time_floor(snapshot->time_unix_ns, HOUR_NS))
        write_transaction_note_due(db, snapshot->series);
    return NULL;
}

/* A pusher that another has replaced misses its turn within the other's first few rounds. */
static struct error *put_update_pins(struct put *put)
{
    enum { FIRST_ROUNDS_SNAPSHOT_COUNT = 24 };
    const struct process *process = &put->process;
    if (process->is_followed)
        return process_pin(put->db, process->id);
    if (put->snapshot.transport == TRANSPORT_IMPORT)
        return NULL;
    bool was_pinned = (put->before.is_pinned && put->before.series == put->snapshot.series) ||
                      (put->after.is_pinned && put->after.series == put->snapshot.series);
    if (was_pinned)
        TRY(process_unpin(put->db, process->id));
    if (put->snapshot.transport == TRANSPORT_PUSH &&
        (was_pinned || process->snapshot_count < FIRST_ROUNDS_SNAPSHOT_COUNT))
        TRY(pushers_pin_ended(put->db, put->origin));
    return NULL;
}

/* Makes the snapshot part of put->process. */
static struct error *put_join(struct put *put)
{
    struct snapshot *snapshot = &put->snapshot;
    const struct process *process = &put->process;
    TRY(series_intern(put->db, process->id, snapshot, &snapshot->series));
    snapshot->is_stale =
        snapshot->counter_change == COUNTERS_REPEAT && snapshot->series == put->before.series;
    TRY(put_write(put));
    if (put->after.id) {
        put->after_changed.is_stale = put->after_changed.counter_change == COUNTERS_REPEAT &&
                                      snapshot->series == put->after.series;
        TRY(snapshot_update(put->db, &put->after, &put->after_changed));
    }
    int64_t identity = process->identity_id;
    if (identity != snapshot->identity) {
        struct process_identity merged = process->identity;
        identity_merge(&merged, &put->identity);
        if (snapshot->time_unix_ns < process->last_unix_ns && process->identity.request_counter)
            merged.request_counter = process->identity.request_counter;
        TRY(identity_intern(put->db, put->instance, &merged, &identity));
    }
    TRY(put_count(put, identity));
    if (put->put_result->is_new_process || identity != process->identity_id ||
        snapshot->time_unix_ns < process->first_unix_ns)
        TRY(process_name(put->db, process->id, &put->put_result->is_new_release));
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
    put->put_result->restart_cause = session ? "the session changed" : "the release changed";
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
    *process = (struct process){0,
                                put->snapshot.identity,
                                put->identity,
                                time_ns,
                                time_ns,
                                .is_followed = is_first || process->is_followed};
    TRY(process_add(put->db, put->instance, process->identity_id, time_ns, &process->id));
    put->put_result->is_new_process = true;
    return put_join(put);
}

static struct error *put_reassign_processes(struct put *put, int64_t settled_unix_ns)
{
    struct sqlite_store *db = put->db;
    int64_t old_count, new_count;
    struct bind instance = BIND_INTEGER("instance", put->instance);
    TRY(DB_VALUE(db, PROCESS_COUNT, &old_count, instance));
    put->snapshot.is_stale = false;
    TRY(put_write(put));
    if (put->after.id) {
        put->after_changed.is_stale = put->after.is_stale;
        TRY(snapshot_update(db, &put->after, &put->after_changed));
    }
    TRY(instance_reassign_processes(db, put->instance,
                                    MIN(put->process.first_unix_ns, put->snapshot.time_unix_ns),
                                    settled_unix_ns));
    TRY(DB_VALUE(db, PROCESS_COUNT, &new_count, instance));
    put->put_result->is_new_process = new_count > old_count;
    return snapshot_first(DB_QUERY(db, SNAPSHOT_GET, BIND_INTEGER("id", put->snapshot.id)),
                          &put->snapshot);
}

/* Why the snapshot cannot simply join put->process; or NULL. */
static const char *put_conflict(const struct put *put)
{
    const struct process *process = &put->process;
    const char *cause = identity_conflict(&process->identity, &put->identity);
    bool falls_to_it = put->snapshot.counter_change == COUNTERS_FALL &&
                       put->before.time_unix_ns >= process->first_unix_ns;
    bool falls_from_it = put->after.id && put->after_changed.counter_change == COUNTERS_FALL &&
                         put->after.time_unix_ns <= process->last_unix_ns;
    return !cause && (falls_to_it || falls_from_it) ? "a counter fell" : cause;
}

struct error *put_assign_process(struct put *put)
{
    const struct process *process = &put->process;
    int64_t time_ns = put->snapshot.time_unix_ns;
    if (!process->id)
        return put_begin_process(put);
    const char *cause = put_conflict(put);
    if (!cause)
        return put_join(put);
    put->put_result->restart_cause = cause;
    if (time_ns > process->last_unix_ns && !process->is_followed)
        return put_begin_process(put);
    /* Downsampled snapshots cannot be moved, so among them the processes stay as they are. */
    int64_t settled_ns;
    TRY(DB_VALUE(put->db, INSTANCE_SETTLED, &settled_ns, BIND_INTEGER("instance", put->instance)));
    if (time_ns > settled_ns)
        return put_reassign_processes(put, settled_ns);
    if (time_ns < process->first_unix_ns || time_ns > process->last_unix_ns)
        return put_begin_process(put);
    return put_join(put);
}
