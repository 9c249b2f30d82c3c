/* Deleting on request. Unlike retention it leaves no trace in the sums. */
#include "store/maintenance.h"
#include "store/sqlite/cover.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/write/process.h"
#include "store/sqlite/write/rollup.h"

static struct error *buckets_dissolve(struct sqlite_store *db, const bucket_vector *buckets)
{
    for (size_t i = 0; i < buckets->count; i++)
        TRY(bucket_dissolve(db, buckets->items[i].id));
    return NULL;
}

/* Deletes the sums that a report on the window would use. */
static struct error *window_dissolve(struct sqlite_store *db, struct arena *arena,
                                     const struct series_record *series, struct window window)
{
    struct cover cover;
    TRY(cover_find(db, arena, series, window, NULL, &cover));
    bucket_vector leaves = {0};
    for (size_t i = 0; i < cover.buckets.count; i++) {
        const struct bucket *bucket = &cover.buckets.items[i];
        if (bucket->tier == TIER_DAY)
            TRY(buckets_within(db, arena, series->id, bucket->id, ALL_TIME, &leaves));
        else
            VECTOR_PUSH(arena, &leaves, *bucket);
    }
    TRY(buckets_dissolve(db, &leaves));
    return buckets_dissolve(db, &cover.checkpoints);
}

/* The snapshot after the deleted ones now follows another, and may no longer be stale. */
static struct error *gap_close(struct sqlite_store *db, const struct sample_types *sample_types,
                               const struct snapshot *deleted)
{
    struct snapshot before, after;
    TRY(snapshot_neighbours(db, deleted, &before, &after));
    if (!after.id)
        return NULL;
    struct snapshot changed = after;
    TRY(snapshot_relate(db, sample_types, &before, NULL, &changed, NULL));
    return snapshot_update(db, &after, &changed);
}

static struct error *snapshots_delete(struct sqlite_store *db, const struct series_record *series,
                                      snapshot_vector *snapshots)
{
    if (!snapshots->count)
        return NULL;
    for (size_t i = 0; i < snapshots->count; i++)
        if (snapshots->items[i].bucket)
            TRY(bucket_dissolve(db, snapshots->items[i].bucket));
    struct snapshot last = snapshots->items[snapshots->count - 1];
    TRY(delta_chain_remove(db, &series->sample_types, snapshots->items, snapshots->count));
    return gap_close(db, &series->sample_types, &last);
}

static struct error *range_delete(struct sqlite_store *db, const struct series_range *range,
                                  size_t *out_count)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct series_record series;
    TRY(series_load(db, &arena, range->series->id, &series));
    if (!series.id)
        return NULL;
    struct bind id = BIND_INTEGER("id", series.id);
    int64_t old_count, new_count;
    TRY(DB_VALUE(db, SERIES_COUNT, &old_count, id));
    TRY(DB_RUN(db, SHIP_NOTE_DELETION, id, BIND_OPTIONAL("snapshot", range->snapshot),
               BIND_WINDOW(window_of(range->since_unix_ns, range->until_unix_ns))));
    snapshot_vector snapshots = {0};
    if (range->snapshot) {
        TRY(snapshots_collect(DB_QUERY(db, SNAPSHOT_GET, BIND_INTEGER("id", range->snapshot)),
                              &arena, &snapshots));
    } else {
        struct window window = window_of(range->since_unix_ns, range->until_unix_ns);
        TRY(window_dissolve(db, &arena, &series, window));
        TRY(series_snapshots(db, &arena, &series, window, &snapshots));
    }
    TRY(snapshots_delete(db, &series, &snapshots));
    TRY(DB_RUN(db, SERIES_REWRITTEN, BIND_INTEGER("stale_change", 0),
               BIND_INTEGER("revision", db->transaction.revision), id, BIND_INTEGER("other", 0)));
    TRY(process_refresh(db, series.process));
    TRY(DB_VALUE(db, SERIES_COUNT, &new_count, id));
    db->transaction.has_removed = true;
    db->transaction.uncollected_count += old_count - new_count;
    *out_count += (size_t)(old_count - new_count);
    return NULL;
}

struct error *store_delete(struct store *store, const struct series_range *ranges,
                           size_t range_count, size_t *out_snapshot_count)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    *out_snapshot_count = 0;
    for (size_t i = 0; i < range_count; i++) {
        TRY(store_begin(store));
        TRY(write_transaction_end(db, range_delete(db, &ranges[i], out_snapshot_count)));
    }
    /* A pass without rules gives the space back. */
    for (struct prune_progress progress = {0}; !progress.is_done;)
        TRY(store_prune_step(store, &(struct retention){0}, 0, &progress));
    return NULL;
}
