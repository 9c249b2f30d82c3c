/* What is stored: services, releases, snapshots and series. Counts are kept in the rows of
 * processes and series, so only a window that cuts a series looks at its snapshots. */
#include "store/list_helpers.h"
#include "store/sqlite/cover.h"
#include "store/sqlite/read/engine_api.h"

struct error *sqlite_store_list_services(struct store *store, struct arena *arena,
                                         service_list *out)
{
    struct query query = DB_QUERY((struct sqlite_store *)store, LIST_SERVICES);
    while (query_next(&query)) {
        struct service_info service = {
            .name = query_copy(&query, arena, "service"),
            .first_unix_ns = query_integer(&query, "first_unix_ns"),
            .last_unix_ns = query_integer(&query, "last_unix_ns"),
            .release_count = query_count(&query, "release_count"),
            .process_count = query_count(&query, "process_count"),
            .snapshot_count = query_count(&query, "snapshot_count"),
        };
        VECTOR_PUSH(arena, out, service);
    }
    return query_finish(&query);
}

/* A range of names can use an index, which "this name, or any" cannot. No text sorts after a blob.
 */
static struct bind name_range_end(const char *parameter, const char *name)
{
    return name ? BIND_TEXT(parameter, name) : BIND_BLOB(parameter, (struct bytes){0});
}

#define BIND_SERVICE(service) \
    BIND_TEXT("first_service", (service) ? (service) : ""), name_range_end("last_service", service)

#define BIND_FILTER(filter)                                                   \
    BIND_SERVICE((filter)->service), BIND_TEXT("release", (filter)->release), \
        BIND_TEXT("kind", (filter)->kind),                                    \
        BIND_WINDOW(window_of((filter)->since_unix_ns, (filter)->until_unix_ns))

struct error *sqlite_store_list_releases(struct store *store, struct arena *arena,
                                         const char *service, release_list *out)
{
    struct query query =
        DB_QUERY((struct sqlite_store *)store, LIST_RELEASES, BIND_SERVICE(service));
    while (query_next(&query)) {
        struct release_info release = {
            .service = query_copy(&query, arena, "service"),
            .name = query_copy(&query, arena, "name"),
            .source = (enum release_source)query_integer(&query, "source"),
            .first_unix_ns = query_integer(&query, "first_unix_ns"),
            .last_unix_ns = query_integer(&query, "last_unix_ns"),
            .process_count = query_count(&query, "process_count"),
            .snapshot_count = query_count(&query, "snapshot_count"),
        };
        VECTOR_PUSH(arena, out, release);
    }
    return query_finish(&query);
}

/* A series within a filter. */
struct match {
    struct series series; /* without labels; its times and counts are of all of it */
    int64_t instance, stream;
};
typedef VECTOR(struct match) match_vector;

/* With a filter for one snapshot, *out_only is that. Otherwise its id is 0. */
static struct error *matches_find(struct sqlite_store *db, struct arena *arena,
                                  const struct store_filter *filter, match_vector *out,
                                  struct snapshot *out_only)
{
    *out_only = (struct snapshot){0};
    if (filter->snapshot) {
        TRY(snapshot_first(DB_QUERY(db, SNAPSHOT_GET, BIND_INTEGER("id", filter->snapshot)),
                           out_only));
        if (!out_only->id || !window_holds(window_of(filter->since_unix_ns, filter->until_unix_ns),
                                           out_only->time_unix_ns))
            return NULL;
    }
    struct map sample_types_index = {0};
    VECTOR(struct sample_types *) sample_type_sets = {0};
    SCOPED(query_close)
    struct query query =
        DB_QUERY(db, LIST_SERIES, BIND_FILTER(filter), BIND_OPTIONAL("series", out_only->series));
    while (query_next(&query)) {
        int64_t sample_types = query_integer(&query, "layout");
        bool is_new;
        uint64_t *index = map_insert(arena, &sample_types_index, (uint64_t)sample_types, &is_new);
        if (is_new) {
            *index = sample_type_sets.count;
            VECTOR_PUSH(arena, &sample_type_sets, ARENA_NEW(arena, struct sample_types));
            TRY(sample_types_load(db, arena, sample_types, sample_type_sets.items[*index]));
        }
        struct match match = {series_from_row(&query, arena), query_integer(&query, "instance"),
                              query_integer(&query, "stream")};
        match.series.sample_types = sample_type_sets.items[*index];
        match.series.edition = query_integer(&query, "edition");
        VECTOR_PUSH(arena, out, match);
    }
    return query_finish(&query);
}

static struct series_record match_record(const struct match *match)
{
    const struct series *series = &match->series;
    return (struct series_record){series->id, series->process, match->stream, series->first_unix_ns,
                                  series->last_unix_ns};
}

static struct error *match_narrow(struct sqlite_store *db, struct match *match,
                                  struct window window)
{
    struct series_record record = match_record(match);
    if (window_holds(window, record.first_unix_ns) && window_holds(window, record.last_unix_ns))
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct cover cover;
    TRY(cover_find(db, &scratch, &record, window, NULL, &cover));
    series_set_time_stats(&match->series, &cover.time_stats);
    return NULL;
}

struct error *sqlite_store_list_series(struct store *store, struct arena *arena,
                                       const struct store_filter *filter, series_list *out)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    match_vector matches = {0};
    struct snapshot only;
    TRY(matches_find(db, arena, filter, &matches, &only));
    for (size_t i = 0; i < matches.count; i++) {
        struct match *match = &matches.items[i];
        struct time_stats time_stats = time_stats_of(&only);
        if (only.id)
            series_set_time_stats(&match->series, &time_stats);
        else
            TRY(match_narrow(db, match, window_of(filter->since_unix_ns, filter->until_unix_ns)));
        if (!match->series.snapshot_count)
            continue;
        TRY(instance_labels_load(db, arena, match->instance, &match->series.labels));
        VECTOR_PUSH(arena, out, match->series);
    }
    series_sort(out);
    return NULL;
}

/* Adds a series' snapshots, newest first. With a step, each is the last of its period. */
static struct error *match_list(struct sqlite_store *db, struct arena *arena,
                                const struct match *match, const struct snapshot_query *request,
                                struct window window, snapshot_list *out)
{
    const struct series *series = &match->series;
    const struct metric *metric =
        &series->sample_types->metrics[sample_types_preferred_metric(series->sample_types)];
    struct series_record record = match_record(match);
    size_t end = request->newest_count ? out->count + request->newest_count : SIZE_MAX;
    const struct embedded_file *file =
        request->only_pinned ? DB_FILE(LIST_PINS) : DB_FILE(LIST_SNAPSHOTS);
    for (bool has_more = true; has_more;) {
        has_more = false;
        struct query query = QUERY(&db->connection, file, BIND_SERIES_WINDOW(&record, window));
        while (!has_more && out->count < end && query_next(&query)) {
            struct snapshot_info snapshot = {query_integer(&query, "id"),
                                             series->process,
                                             series->service,
                                             series->release,
                                             series->instance,
                                             series->sample_types->kind,
                                             metric->name,
                                             metric->unit,
                                             query_integer(&query, "time_unix_ns"),
                                             query_integer(&query, "total"),
                                             query_integer(&query, "is_stale"),
                                             query_integer(&query, "is_pinned")};
            if (request->filter.snapshot && request->filter.snapshot != snapshot.id)
                continue;
            VECTOR_PUSH(arena, out, snapshot);
            has_more = request->step_ns > 0;
            if (has_more)
                window.until_unix_ns = time_floor(snapshot.time_unix_ns, request->step_ns) - 1;
        }
        TRY(query_finish(&query));
    }
    return NULL;
}

static int match_compare_newest(const void *a, const void *b)
{
    return COMPARE(((const struct match *)b)->series.last_unix_ns,
                   ((const struct match *)a)->series.last_unix_ns);
}

struct error *sqlite_store_list_snapshots(struct store *store, struct arena *arena,
                                          const struct snapshot_query *request, snapshot_list *out)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    match_vector matches = {0};
    struct snapshot only;
    TRY(matches_find(db, arena, &request->filter, &matches, &only));
    VECTOR_SORT(&matches, match_compare_newest);
    struct window window =
        only.id ? (struct window){only.time_unix_ns, only.time_unix_ns}
                : window_of(request->filter.since_unix_ns, request->filter.until_unix_ns);
    size_t wanted_count = request->newest_count;
    for (size_t i = 0; i < matches.count; i++) {
        if (matches.items[i].series.last_unix_ns < window.since_unix_ns)
            break;
        TRY(match_list(db, arena, &matches.items[i], request, window, out));
        if (wanted_count && out->count / 2 >= wanted_count) {
            snapshots_keep_newest(out, wanted_count);
            window.since_unix_ns = out->items[0].time_unix_ns;
        }
    }
    snapshots_keep_newest(out, wanted_count);
    return NULL;
}
