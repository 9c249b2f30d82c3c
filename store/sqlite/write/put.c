/* Stores one snapshot: checks it, translates it to stored ids, and finds its neighbours in time.
 * Nearly always it is the newest of its instance and continues a process, which takes a dozen small
 * statements and a row for each site that changed. */
#include "base/text.h"
#include "base/units.h"
#include "store/sqlite/write/assign_process.h"
#include "store/sqlite/write/dictionary.h"
#include "store/sqlite/write/identity.h"
#include "store/sqlite/write/replaced_binary.h"

enum { MAX_METRIC_COUNT = 1024 };
#define MAX_COLUMN_SIZE ((int64_t)1 << 62) /* so that any two values can be subtracted */
#define MAX_TIME_UNIX_NS (INT64_MAX - 366 * DAY_NS)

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
    size_t width = profile->sample_types.metric_count;
    if (width > MAX_METRIC_COUNT)
        return error_new(ERROR_TOO_LARGE, "the profile has %zu sample types, limit is %d", width,
                         MAX_METRIC_COUNT);
    for (size_t column = 0; column < width; column++) {
        uint64_t size = 0;
        for (size_t row = 0; row < profile->stack_table.sites.count; row++)
            size += (uint64_t)llabs(profile->values[row * width + column]);
        if (size >= MAX_COLUMN_SIZE)
            return error_new(ERROR_TOO_LARGE, "the total of %s is past the store's limit of 2^62",
                             profile->sample_types.metrics[column].name);
    }
    return NULL;
}

static struct error *put_load_stream(struct put *put, int64_t sample_types)
{
    struct query query = DB_QUERY(put->db, STREAM_FIND, BIND_INTEGER("instance", put->instance),
                                  BIND_INTEGER("layout", sample_types));
    if (query_next(&query)) {
        put->snapshot.stream = query_integer(&query, "id");
        put->chain_end = (struct snapshot){query_integer(&query, "tip"), put->snapshot.stream,
                                           .chain = query_integer(&query, "chain")};
        put->chain_cost = query_integer(&query, "chain_cost");
    }
    return query_finish(&query);
}

/* Go's /heap and /allocs are one profile with two defaults. As two streams, a process would count
 * twice. */
static struct error *put_load_twin_stream(struct put *put)
{
    struct sample_types twin = *put->sample_types;
    if (sample_types_find_metric(&twin, "inuse_space") == NO_INDEX)
        return NULL;
    for (twin.default_metric = 0; twin.default_metric < twin.metric_count && !put->snapshot.stream;
         twin.default_metric++) {
        int64_t id;
        TRY(DB_VALUE(put->db, LAYOUT_FIND, &id,
                     BIND_INTEGER("hash", content_sample_types_hash(&twin))));
        TRY(put_load_stream(put, id));
    }
    return NULL;
}

static struct error *put_find_stream(struct put *put)
{
    int64_t sample_types;
    TRY(instance_intern(put->db, put->origin, &put->instance));
    TRY(sample_types_intern(put->db, put->sample_types, &sample_types));
    TRY(put_load_stream(put, sample_types));
    if (!put->snapshot.stream)
        TRY(put_load_twin_stream(put));
    if (put->snapshot.stream)
        return NULL;
    return DB_INSERT(put->db, STREAM_ADD, &put->snapshot.stream,
                     BIND_INTEGER("instance", put->instance), BIND_INTEGER("layout", sample_types));
}

static int64_t values_progress(const struct sample_types *sample_types, const struct rows *values)
{
    for (size_t i = 0; i < sample_types->metric_count; i++)
        if (sample_types->metrics[i].temporality == TEMPORALITY_COUNTER)
            return rows_total(values, i);
    return 0;
}

/* Sets put_result->is_duplicate if the snapshot is stored, or has expired into a summary. */
static struct error *put_find_duplicate(struct put *put)
{
    const struct snapshot *snapshot = &put->snapshot;
    int64_t series = 0;
    if (put->before.time_unix_ns == snapshot->time_unix_ns && put->before.hash == snapshot->hash) {
        series = put->before.series;
        put->put_result->snapshot = put->before.id;
        put->put_result->is_stale = put->before.is_stale;
    } else if (snapshot->transport == TRANSPORT_IMPORT && put->process.id) {
        TRY(DB_VALUE(put->db, SERIES_EXPIRED_AT, &series, BIND_INTEGER("process", put->process.id),
                     BIND_INTEGER("stream", snapshot->stream),
                     BIND_INTEGER("time_unix_ns", snapshot->time_unix_ns)));
    }
    put->snapshot.series = series;
    put->put_result->is_duplicate = series != 0;
    return NULL;
}

static struct error *put_locate(struct put *put)
{
    TRY(snapshot_neighbours(put->db, &put->snapshot, &put->before, &put->after));
    TRY(process_find(put->db, &put->arena, put->instance, put->snapshot.time_unix_ns,
                     &put->process));
    TRY(put_find_duplicate(put));
    if (put->put_result->is_duplicate)
        return NULL;
    TRY(snapshot_relate(put->db, put->sample_types, &put->before, NULL, &put->snapshot,
                        &put->values));
    put->after_changed = put->after;
    if (!put->after.id)
        return NULL;
    return snapshot_relate(put->db, put->sample_types, &put->snapshot, &put->values,
                           &put->after_changed, NULL);
}

/* When the collector's clock is set back, a scrape seems older than stored ones although its
 * counters have gone on from the newest. Among those it would look like a restart, as would each
 * scrape until the clock caught up. So it is stamped just after the newest. (Where
 * the stored times were the wrong ones, store_correct_times() has moved them by now.) */
static struct error *put_mend_clock(struct put *put)
{
    if (put->snapshot.transport != TRANSPORT_SCRAPE || !put->after.id ||
        put->after_changed.counter_change != COUNTERS_FALL)
        return NULL;
    struct snapshot moved = put->snapshot, newest, none;
    moved.time_unix_ns = INT64_MAX;
    TRY(snapshot_neighbours(put->db, &moved, &newest, &none));
    TRY(snapshot_relate(put->db, put->sample_types, &newest, NULL, &moved, &put->values));
    if (moved.counter_change == COUNTERS_FALL)
        return NULL;
    put->snapshot.time_unix_ns = newest.time_unix_ns + MILLISECOND_NS;
    return put_locate(put);
}

static struct error *put_fill_result(struct put *put)
{
    struct put_result *put_result = put->put_result;
    SCOPED(query_close)
    struct query query =
        DB_QUERY(put->db, PUT_RESULT, BIND_INTEGER("series", put->snapshot.series));
    TRY(sqlite_store_need_row(put->db, &query, "release"));
    arena_release(&put->db->result_arena);
    put_result->process = query_integer(&query, "process");
    put_result->release = query_copy(&query, &put->db->result_arena, "release");
    put_result->release_source = (enum release_source)query_integer(&query, "release_source");
    if (!put_result->is_new_process)
        put_result->restart_cause = NULL;
    return query_finish(&query);
}

struct error *store_put(struct store *store, const struct origin *origin,
                        const struct profile *profile, struct put_result *out)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    TRY(input_check(origin, profile));
    *out = (struct put_result){0};
    SCOPED(put_release)
    struct put put = {db, .origin = origin, .sample_types = &profile->sample_types,
                      .put_result = out};
    put.snapshot = (struct snapshot){.id = db->transaction.last_snapshot + 1,
                                     .time_unix_ns = origin->time_unix_ns,
                                     .duration_ns = MAX(profile->duration_ns, 0),
                                     .transport = origin->transport};
    struct content_hashes content = content_hashes_of(&put.arena, &profile->stack_table);
    TRY(put_find_stream(&put));
    TRY(dictionary_translate(db, &put.arena, profile, &content, &put.values,
                             (uint64_t *)&put.snapshot.hash));
    put.snapshot.progress = values_progress(put.sample_types, &put.values);
    TRY(put_locate(&put));
    if (!out->is_duplicate) {
        TRY(put_mend_clock(&put));
        TRY(identity_of_profile(db, &put.arena, origin, &content, put.sample_types->kind,
                                put.process.identity.executable, &put.identity));
        if (put.identity.executable)
            TRY(put_ignore_replaced_binary(&put, content.mappings[0].build_id));
        TRY(identity_intern(db, put.instance, &put.identity, &put.snapshot.identity));
        TRY(put_assign_process(&put));
        out->snapshot = put.snapshot.id;
        out->is_stale = put.snapshot.is_stale;
    }
    return put_fill_result(&put);
}
