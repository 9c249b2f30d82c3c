#include "store/sqlite/write/reassign_processes.h"

#include "store/sqlite/write/identity.h"
#include "store/sqlite/write/pins.h"
#include "store/sqlite/write/process.h"

struct entry {
    struct snapshot snapshot;
    int64_t process; /* so far; or 0 */
    struct process_identity identity;
};

struct timeline {
    struct sqlite_store *db;
    struct arena arena;
    int64_t instance, settled_unix_ns;
    VECTOR(struct entry) entries;
    struct map claimed; /* processes whose id a run has taken */
    struct map is_changed;
    id_list changed; /* processes that gained or lost a snapshot */
};

/* The entries of one process. */
struct run {
    size_t first, end;
    struct process_identity identity;
};

static void timeline_release(struct timeline *timeline)
{
    arena_release(&timeline->arena);
}

static struct error *timeline_load(struct timeline *timeline, int64_t from_unix_ns)
{
    struct map first_with = {0}; /* an identity's id to an entry that has them loaded */
    SCOPED(query_close)
    struct query query =
        DB_QUERY(timeline->db, TIMELINE, BIND_INTEGER("instance", timeline->instance),
                 BIND_INTEGER("from_unix_ns", from_unix_ns));
    while (query_next(&query)) {
        struct entry entry = {snapshot_from_row(&query), query_integer(&query, "process")};
        bool is_new;
        uint64_t *index =
            map_insert(&timeline->arena, &first_with, (uint64_t)entry.snapshot.identity, &is_new);
        if (is_new) {
            *index = timeline->entries.count;
            TRY(identity_load(timeline->db, &timeline->arena, entry.snapshot.identity,
                              &entry.identity));
        } else {
            entry.identity = timeline->entries.items[*index].identity;
        }
        VECTOR_PUSH(&timeline->arena, &timeline->entries, entry);
    }
    return query_finish(&query);
}

static struct run run_find(struct timeline *timeline, size_t first)
{
    const struct entry *entries = timeline->entries.items;
    struct run run = {first, first};
    struct map streams = {0}; /* those that the run has */
    while (run.end < timeline->entries.count) {
        int64_t moment_ns = entries[run.end].snapshot.time_unix_ns;
        size_t end = run.end;
        bool is_restart = false;
        for (; end < timeline->entries.count && entries[end].snapshot.time_unix_ns == moment_ns;
             end++) {
            const struct snapshot *snapshot = &entries[end].snapshot;
            is_restart |= identity_conflict(&run.identity, &entries[end].identity) ||
                          (snapshot->counter_change == COUNTERS_FALL &&
                           map_find(&streams, (uint64_t)snapshot->stream));
        }
        if (is_restart && moment_ns > timeline->settled_unix_ns)
            break;
        for (; run.end < end; run.end++) {
            identity_merge(&run.identity, &entries[run.end].identity);
            map_insert(&timeline->arena, &streams, (uint64_t)entries[run.end].snapshot.stream,
                       NULL);
        }
    }
    return run;
}

static void timeline_note_change(struct timeline *timeline, int64_t process)
{
    bool is_new;
    map_insert(&timeline->arena, &timeline->is_changed, (uint64_t)process, &is_new);
    if (is_new && process)
        VECTOR_PUSH(&timeline->arena, &timeline->changed, process);
}

/* A run keeps the id that its earliest snapshots had, unless an earlier run has taken it. */
static struct error *run_claim_process(struct timeline *timeline, const struct run *run,
                                       int64_t *out)
{
    int64_t identity;
    TRY(identity_intern(timeline->db, timeline->instance, &run->identity, &identity));
    for (size_t i = run->first; i < run->end; i++) {
        bool is_free = false;
        *out = timeline->entries.items[i].process;
        if (*out)
            map_insert(&timeline->arena, &timeline->claimed, (uint64_t)*out, &is_free);
        if (is_free)
            return DB_RUN(timeline->db, PROCESS_SET_TRAITS, BIND_INTEGER("traits", identity),
                          BIND_INTEGER("id", *out));
    }
    return process_add(timeline->db, timeline->instance, identity,
                       timeline->entries.items[run->first].snapshot.time_unix_ns, out);
}

static struct error *run_store(struct timeline *timeline, const struct run *run)
{
    int64_t process = 0;
    TRY(run_claim_process(timeline, run, &process));
    struct map series_of_stream = {0};
    for (size_t i = run->first; i < run->end; i++) {
        const struct entry *entry = &timeline->entries.items[i];
        struct snapshot placed = entry->snapshot;
        bool is_first;
        uint64_t *series =
            map_insert(&timeline->arena, &series_of_stream, (uint64_t)placed.stream, &is_first);
        if (is_first)
            TRY(series_intern(timeline->db, process, &placed, (int64_t *)series));
        placed.series = (int64_t)*series;
        placed.is_stale = placed.counter_change == COUNTERS_REPEAT && !is_first;
        if (placed.time_unix_ns <= timeline->settled_unix_ns ||
            (entry->process == process && placed.is_stale == entry->snapshot.is_stale))
            continue;
        TRY(snapshot_update(timeline->db, &entry->snapshot, &placed));
        timeline_note_change(timeline, entry->process);
        timeline_note_change(timeline, process);
    }
    return NULL;
}

struct error *instance_reassign_processes(struct sqlite_store *db, int64_t instance,
                                          int64_t from_unix_ns, int64_t settled_unix_ns)
{
    SCOPED(timeline_release)
    struct timeline timeline = {db, .instance = instance, .settled_unix_ns = settled_unix_ns};
    TRY(timeline_load(&timeline, from_unix_ns));
    for (struct run run = {0}; run.end < timeline.entries.count;) {
        run = run_find(&timeline, run.end);
        TRY(run_store(&timeline, &run));
    }
    for (size_t i = 0; i < timeline.changed.count; i++)
        TRY(process_refresh(db, timeline.changed.items[i]));
    return DB_EACH(db, PROCESSES_FOLLOWED, process_pin, BIND_INTEGER("instance", instance),
                   BIND_INTEGER("from_unix_ns", from_unix_ns));
}
