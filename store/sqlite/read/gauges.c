/* Reads the runtime gauges of ranges, from the same pieces as their profiles. */
#include "store/sqlite/cover.h"
#include "store/sqlite/read/engine_api.h"

/* The process's kinds of profile are scraped apart, and any of them may carry the readings. */
static struct error *gauge_stats_add_window(struct sqlite_store *db,
                                            struct gauge_stats *gauge_stats, int64_t process,
                                            struct window window)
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
            TRY(gauge_stats_add_bucket(db, gauge_stats, cover.buckets.items[j].id));
        for (size_t j = 0; j < cover.snapshots.count; j++)
            TRY(gauge_stats_add_snapshot(db, gauge_stats, cover.snapshots.items[j].id));
    }
    return NULL;
}

struct error *sqlite_store_read_gauges(struct store *store, const struct series_range *ranges,
                                       size_t range_count, struct gauge_set *out)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    for (size_t i = 0; i < range_count; i++) {
        const struct series_range *range = &ranges[i];
        struct gauge_stats gauge_stats = {0};
        if (range->snapshot)
            TRY(gauge_stats_add_snapshot(db, &gauge_stats, range->snapshot));
        else
            TRY(gauge_stats_add_window(db, &gauge_stats, range->series->process,
                                       window_of(range->since_unix_ns, range->until_unix_ns)));
        gauge_stats_summarize(&gauge_stats, out[i].of);
    }
    return NULL;
}
