/* Reads the runtime gauges of spans, from the same pieces as their profiles. */
#include "store/sqlite/cover.h"
#include "store/sqlite/read/engine_api.h"

/* The process's kinds of profile are scraped apart, and any of them may carry the readings. */
static struct error *readings_add_window(struct database *db, struct readings *readings,
                                         int64_t process, struct window window)
{
    SCOPED(arena_release) struct arena arena = {0};
    id_list ids = {0};
    TRY(DB_IDS(db, &arena, PROCESS_SERIES, &ids, BIND_INTEGER("process", process)));
    for (size_t i = 0; i < ids.count; i++) {
        struct series_record series;
        struct cover cover;
        TRY(series_load(db, &arena, ids.items[i], &series));
        TRY(cover_find(db, &arena, &series, window, NULL, &cover));
        for (size_t j = 0; j < cover.buckets.count; j++)
            TRY(readings_add_bucket(db, readings, cover.buckets.items[j].id));
        for (size_t j = 0; j < cover.snapshots.count; j++)
            TRY(readings_add_snapshot(db, readings, cover.snapshots.items[j].id));
    }
    return NULL;
}

struct error *database_read_gauges(struct store *store, const struct span *spans, size_t span_count,
                                   struct gauge_set *out)
{
    struct database *db = (struct database *)store;
    for (size_t i = 0; i < span_count; i++) {
        const struct span *span = &spans[i];
        struct readings readings = {0};
        if (span->snapshot)
            TRY(readings_add_snapshot(db, &readings, span->snapshot));
        else
            TRY(readings_add_window(db, &readings, span->series->process,
                                    window_of(span->since_unix_ns, span->until_unix_ns)));
        readings_summarize(&readings, out[i].of);
    }
    return NULL;
}
