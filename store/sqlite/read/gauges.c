/* Finds the gauges of ranges, in the same pieces as their profiles. */
#include "store/sqlite/cover.h"
#include "store/sqlite/read/engine_api.h"

static void search_keep(struct arena *arena, struct gauge_search *search, struct gauge_piece piece)
{
    if (piece.packed.size)
        VECTOR_PUSH(arena, &search->pieces, piece);
}

static struct error *search_snapshot(struct sqlite_store *db, struct arena *arena,
                                     struct gauge_search *search, const struct snapshot *snapshot)
{
    struct gauge_piece piece;
    TRY(gauge_piece_of_snapshot(db, arena, snapshot, &piece));
    search_keep(arena, search, piece);
    return NULL;
}

static struct error *search_series(struct sqlite_store *db, struct arena *arena,
                                   struct gauge_search *search, int64_t id)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct window window = window_of(search->range->since_unix_ns, search->range->until_unix_ns);
    struct series_record series;
    struct cover cover;
    TRY(series_load(db, &scratch, id, &series));
    TRY(cover_find(db, &scratch, &series, window, &search->slices, &cover));
    for (size_t i = 0; i < cover.buckets.count; i++) {
        const struct bucket *bucket = &cover.buckets.items[i];
        struct gauge_piece piece;
        TRY(gauge_piece_of_bucket(db, arena, bucket->id, time_stats_window(&bucket->time_stats),
                                  &piece));
        search_keep(arena, search, piece);
    }
    for (size_t i = 0; i < cover.snapshots.count; i++)
        TRY(search_snapshot(db, arena, search, &cover.snapshots.items[i]));
    return NULL;
}

static struct error *search_run(struct sqlite_store *db, struct arena *arena,
                                struct gauge_search *search)
{
    const struct series_range *range = search->range;
    if (range->snapshot) {
        struct snapshot snapshot;
        TRY(snapshot_first(DB_QUERY(db, SNAPSHOT_GET, BIND_INTEGER("id", range->snapshot)),
                           &snapshot));
        return search_snapshot(db, arena, search, &snapshot);
    }
    /* The process's kinds of profile are scraped apart, and any of them may carry the readings. */
    id_list ids = {0};
    TRY(DB_IDS(db, arena, PROCESS_SERIES_WITH_GAUGES, &ids,
               BIND_INTEGER("process", range->series->process)));
    for (size_t i = 0; i < ids.count; i++)
        TRY(search_series(db, arena, search, ids.items[i]));
    return NULL;
}

struct error *sqlite_store_find_gauges(struct store *store, struct arena *arena,
                                       struct gauge_search *searches, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!searches[i].is_done)
            TRY(search_run((struct sqlite_store *)store, arena, &searches[i]));
    return NULL;
}
