#include "store/sqlite/records.h"

#include "store/content_hash.h"

struct snapshot snapshot_from_row(struct query *query)
{
    return (struct snapshot){
        .id = query_integer(query, "id"),
        .stream = query_integer(query, "stream"),
        .series = query_integer(query, "series"),
        .chain = query_integer(query, "chain"),
        .identity = query_integer(query, "traits"),
        .bucket = query_integer(query, "bucket"),
        .time_unix_ns = query_integer(query, "time_unix_ns"),
        .duration_ns = query_integer(query, "duration_ns"),
        .progress = query_integer(query, "progress"),
        .hash = query_integer(query, "hash"),
        .counter_change = (enum counter_change)query_integer(query, "step"),
        .transport = (enum transport)query_integer(query, "transport"),
        .is_stale = query_integer(query, "is_stale"),
        .is_pinned = query_integer(query, "is_pinned"),
    };
}

struct error *snapshots_collect(struct query query, struct arena *arena, snapshot_vector *out)
{
    while (query_next(&query))
        VECTOR_PUSH(arena, out, snapshot_from_row(&query));
    return query_finish(&query);
}

struct error *snapshot_first(struct query query, struct snapshot *out)
{
    *out = query_next(&query) ? snapshot_from_row(&query) : (struct snapshot){0};
    return query_finish(&query);
}

struct error *series_load(struct sqlite_store *db, struct arena *arena, int64_t id,
                          struct series_record *out)
{
    *out = (struct series_record){0};
    SCOPED(query_close) struct query query = DB_QUERY(db, SERIES_GET, BIND_INTEGER("id", id));
    if (query_next(&query)) {
        *out = (struct series_record){
            .id = id,
            .process = query_integer(&query, "process"),
            .stream = query_integer(&query, "stream"),
            .first_unix_ns = query_integer(&query, "first_unix_ns"),
            .last_unix_ns = query_integer(&query, "last_unix_ns"),
            .is_followed = query_integer(&query, "is_followed"),
        };
        TRY(sample_types_load(db, arena, query_integer(&query, "layout"), &out->sample_types));
    }
    return query_finish(&query);
}

struct window series_clip(const struct series_record *series, struct window window)
{
    return window_shared(window, (struct window){series->first_unix_ns, series->last_unix_ns});
}

struct error *series_snapshots(struct sqlite_store *db, struct arena *arena,
                               const struct series_record *series, struct window window,
                               snapshot_vector *out)
{
    return snapshots_collect(DB_QUERY(db, SNAPSHOTS_WITHIN, BIND_SERIES_WINDOW(series, window)),
                             arena, out);
}

struct error *sample_types_load(struct sqlite_store *db, struct arena *arena, int64_t id,
                                struct sample_types *out)
{
    SCOPED(query_close) struct query query = DB_QUERY(db, LAYOUT_GET, BIND_INTEGER("id", id));
    TRY(sqlite_store_need_row(db, &query, "layout"));
    *out = (struct sample_types){
        .kind = query_copy(&query, arena, "kind"),
        .default_metric = query_count(&query, "default_metric"),
        .period_type = query_copy(&query, arena, "period_type"),
        .period_unit = query_copy(&query, arena, "period_unit"),
        .period = query_integer(&query, "period"),
    };
    VECTOR(struct metric) metrics = {0};
    bool is_sound = true;
    do {
        is_sound &= query_count(&query, "temporality") <= TEMPORALITY_DELTA;
        struct metric metric = {query_copy(&query, arena, "name"),
                                query_copy(&query, arena, "unit"),
                                (enum temporality)query_integer(&query, "temporality")};
        VECTOR_PUSH(arena, &metrics, metric);
    } while (query_next(&query));
    out->metrics = metrics.items;
    out->metric_count = metrics.count;
    TRY(query_finish(&query));
    return is_sound && out->default_metric < out->metric_count ? NULL
                                                               : sqlite_store_damaged(db, "layout");
}

struct error *sample_types_intern(struct sqlite_store *db, const struct sample_types *sample_types,
                                  int64_t *out_id)
{
    uint64_t hash = content_sample_types_hash(sample_types);
    TRY(DB_VALUE(db, LAYOUT_FIND, out_id, BIND_INTEGER("hash", hash)));
    if (*out_id)
        return NULL;
    TRY(DB_INSERT(db, LAYOUT_ADD, out_id, BIND_INTEGER("hash", hash),
                  BIND_TEXT("kind", sample_types->kind),
                  BIND_INTEGER("default_metric", sample_types->default_metric),
                  BIND_INTEGER("preferred_metric", sample_types_preferred_metric(sample_types)),
                  BIND_TEXT("period_type", sample_types->period_type),
                  BIND_TEXT("period_unit", sample_types->period_unit),
                  BIND_INTEGER("period", sample_types->period)));
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const struct metric *metric = &sample_types->metrics[i];
        TRY(DB_RUN(db, LAYOUT_METRIC_ADD, BIND_INTEGER("layout", *out_id),
                   BIND_INTEGER("position", i), BIND_TEXT("name", metric->name),
                   BIND_TEXT("unit", metric->unit),
                   BIND_INTEGER("temporality", metric->temporality)));
    }
    return NULL;
}

struct series series_from_row(struct query *query, struct arena *arena)
{
    return (struct series){
        .id = query_integer(query, "id"),
        .process = query_integer(query, "process"),
        .service = query_copy(query, arena, "service"),
        .release = query_copy(query, arena, "release"),
        .instance = query_copy(query, arena, "instance_name"),
        .binary = query_copy(query, arena, "binary"),
        .is_binary_certain = query_integer(query, "is_binary_certain"),
        .executable = query_copy(query, arena, "executable"),
        .started_unix_ns = query_integer(query, "started_unix_ns"),
        .first_unix_ns = query_integer(query, "first_unix_ns"),
        .last_unix_ns = query_integer(query, "last_unix_ns"),
        .snapshot_count = query_count(query, "snapshot_count"),
        .stale_count = query_count(query, "stale_count"),
        .request_counter = query_copy_optional(query, arena, "request_counter"),
    };
}

struct error *instance_labels_load(struct sqlite_store *db, struct arena *arena, int64_t instance,
                                   struct label_set *out)
{
    VECTOR(struct label) labels = {0};
    struct query query = DB_QUERY(db, INSTANCE_LABELS, BIND_INTEGER("instance", instance));
    while (query_next(&query)) {
        struct label label = {query_copy(&query, arena, "key"), query_copy(&query, arena, "value"),
                              .unit = ""};
        VECTOR_PUSH(arena, &labels, label);
    }
    *out = (struct label_set){labels.items, labels.count};
    return query_finish(&query);
}
