#include "store/sqlite/write/process.h"

#include "store/sqlite/cover.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/write/identity.h"
#include "store/sqlite/write/rollup.h"

struct error *process_find(struct sqlite_store *db, struct arena *arena, int64_t instance,
                           int64_t time_unix_ns, struct process *out)
{
    *out = (struct process){0};
    struct query query = DB_QUERY(db, PROCESS_FIND, BIND_INTEGER("instance", instance),
                                  BIND_INTEGER("time_unix_ns", time_unix_ns));
    if (query_next(&query))
        *out = (struct process){
            .id = query_integer(&query, "id"),
            .identity_id = query_integer(&query, "traits"),
            .first_unix_ns = query_integer(&query, "first_unix_ns"),
            .last_unix_ns = query_integer(&query, "last_unix_ns"),
            .snapshot_count = query_count(&query, "snapshot_count"),
            .is_followed = query_integer(&query, "is_followed"),
        };
    TRY(query_finish(&query));
    return out->id ? identity_load(db, arena, out->identity_id, &out->identity) : NULL;
}

struct error *process_add(struct sqlite_store *db, int64_t instance, int64_t identity,
                          int64_t time_unix_ns, int64_t *out_id)
{
    return DB_INSERT(db, PROCESS_ADD, out_id, BIND_INTEGER("instance", instance),
                     BIND_INTEGER("traits", identity), BIND_INTEGER("time_unix_ns", time_unix_ns));
}

struct error *series_intern(struct sqlite_store *db, int64_t process, const struct snapshot *first,
                            int64_t *out_id)
{
    TRY(DB_VALUE(db, SERIES_FIND, out_id, BIND_INTEGER("process", process),
                 BIND_INTEGER("stream", first->stream)));
    if (*out_id)
        return NULL;
    return DB_INSERT(db, SERIES_ADD, out_id, BIND_INTEGER("process", process),
                     BIND_INTEGER("stream", first->stream),
                     BIND_INTEGER("time_unix_ns", first->time_unix_ns));
}

static struct error *series_recount(struct sqlite_store *db, int64_t id)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct series_record series;
    struct cover cover;
    TRY(series_load(db, &arena, id, &series));
    TRY(cover_find(db, &arena, &series, ALL_TIME, NULL, &cover));
    const struct time_stats *time_stats = &cover.time_stats;
    if (!time_stats_count(time_stats))
        return DB_RUN(db, SERIES_DELETE, BIND_INTEGER("id", id));
    write_transaction_note_due(db, id);
    return DB_RUN(db, SERIES_SET_COUNTS, BIND_INTEGER("first_unix_ns", time_stats->first_unix_ns),
                  BIND_INTEGER("last_unix_ns", time_stats->last_unix_ns),
                  BIND_INTEGER("snapshot_count", time_stats_count(time_stats)),
                  BIND_INTEGER("stale_count", time_stats->stale_count),
                  BIND_INTEGER("revision", db->transaction.revision), BIND_INTEGER("id", id));
}

struct error *process_refresh(struct sqlite_store *db, int64_t id)
{
    TRY(DB_EACH(db, PROCESS_SERIES, series_recount, BIND_INTEGER("process", id)));
    int64_t remaining;
    TRY(DB_VALUE(db, PROCESS_SERIES, &remaining, BIND_INTEGER("process", id)));
    if (!remaining)
        return DB_RUN(db, PROCESS_DELETE, BIND_INTEGER("id", id));
    TRY(DB_RUN(db, PROCESS_RECOUNT, BIND_INTEGER("id", id)));
    return process_name(db, id, NULL);
}

/* See heap_carried_bytes(). Either side's values may be NULL, and are then read. */
static struct error *relate_deltas(struct sqlite_store *db, const struct sample_types *sample_types,
                                   const struct snapshot *earlier,
                                   const struct rows *earlier_values, struct snapshot *snapshot,
                                   const struct rows *values)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct rows before, after = {0};
    if (heap_carried_bytes(sample_types, &after) < 0)
        return NULL;
    if (!values)
        TRY(delta_chain_values(db, &arena, sample_types, snapshot, &after));
    if (heap_carried_bytes(sample_types, values ?: &after))
        return NULL;
    if (!earlier_values)
        TRY(delta_chain_values(db, &arena, sample_types, earlier, &before));
    if (heap_carried_bytes(sample_types, earlier_values ?: &before) >= SURELY_CARRIED_BYTES)
        snapshot->counter_change = COUNTERS_FALL;
    return NULL;
}

struct error *snapshot_relate(struct sqlite_store *db, const struct sample_types *sample_types,
                              const struct snapshot *earlier, const struct rows *earlier_values,
                              struct snapshot *snapshot, const struct rows *values)
{
    snapshot->counter_change = COUNTERS_ADVANCE;
    if (earlier->id && counter_change_can_tell(sample_types)) {
        SCOPED(arena_release) struct arena arena = {0};
        struct rows before, after;
        if (!earlier_values)
            TRY(delta_chain_values(db, &arena, sample_types, earlier, &before));
        if (!values)
            TRY(delta_chain_values(db, &arena, sample_types, snapshot, &after));
        struct rows difference = rows_subtract(&arena, values ? values : &after,
                                               earlier_values ? earlier_values : &before);
        snapshot->counter_change = counter_change_of(sample_types, &difference);
    } else if (earlier->id) {
        TRY(relate_deltas(db, sample_types, earlier, earlier_values, snapshot, values));
    }
    if (snapshot->counter_change == COUNTERS_FALL &&
        earlier->time_unix_ns == snapshot->time_unix_ns)
        snapshot->counter_change = COUNTERS_ADVANCE;
    snapshot->is_stale =
        snapshot->counter_change == COUNTERS_REPEAT && snapshot->series == earlier->series;
    return NULL;
}

struct error *snapshot_update(struct sqlite_store *db, const struct snapshot *stored,
                              const struct snapshot *changed)
{
    struct bucket bucket = {0};
    bool is_moved = changed->series != stored->series;
    if (is_moved || changed->is_stale != stored->is_stale)
        TRY(bucket_first(DB_QUERY(db, BUCKET_GET, BIND_INTEGER("id", stored->bucket)), &bucket));
    bool is_stale = bucket.is_downsampled ? stored->is_stale : changed->is_stale;
    if (bucket.id && !bucket.is_downsampled)
        TRY(bucket_dissolve(db, bucket.id));
    if (is_moved || is_stale != stored->is_stale)
        TRY(DB_RUN(db, SERIES_REWRITTEN, BIND_INTEGER("stale_change", is_stale - stored->is_stale),
                   BIND_INTEGER("revision", db->transaction.revision),
                   BIND_INTEGER("id", stored->series), BIND_INTEGER("other", changed->series)));
    else if (changed->counter_change == stored->counter_change)
        return NULL;
    return DB_RUN(db, SNAPSHOT_UPDATE, BIND_INTEGER("series", changed->series),
                  BIND_INTEGER("step", changed->counter_change), BIND_INTEGER("is_stale", is_stale),
                  BIND_INTEGER("id", stored->id));
}

struct error *snapshot_neighbours(struct sqlite_store *db, const struct snapshot *snapshot,
                                  struct snapshot *out_before, struct snapshot *out_after)
{
    const struct bind *place =
        BINDS(BIND_INTEGER("stream", snapshot->stream),
              BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns),
              BIND_INTEGER("progress", snapshot->progress), BIND_INTEGER("hash", snapshot->hash));
    TRY(snapshot_first(query_open(&db->connection, DB_FILE(SNAPSHOT_BEFORE), place), out_before));
    return snapshot_first(query_open(&db->connection, DB_FILE(SNAPSHOT_AFTER), place), out_after);
}
