#include "store/sqlite/retention/gc.h"

#include "embedded/sql_sqlite_gc.h"
#include "store/sqlite/packed_changes.h"

enum { OWNERS_PER_STEP = 2000, SITES_PER_STEP = 20000 };

static void gc_mark_site(struct gc *gc, int64_t site)
{
    if (site > 0 && site <= gc->last_site)
        gc->is_used[site / 8] |= (uint8_t)(1U << site % 8);
}

/* Marks the sites of the next owners after *cursor, which stays where it is if there are none. */
static struct error *gc_mark(struct sqlite_store *db, struct gc *gc,
                             const struct embedded_file *file, int64_t *cursor)
{
    struct query query = QUERY(&db->connection, file, BIND_INTEGER("after", *cursor),
                               BIND_INTEGER("count", OWNERS_PER_STEP));
    while (query_next(&query)) {
        if (file == DB_FILE(ROLLUP_SITES)) {
            int64_t owner_and_site[2];
            query_integers(&query, owner_and_site);
            *cursor = MAX(*cursor, owner_and_site[0]);
            gc_mark_site(gc, owner_and_site[1]);
            continue;
        }
        *cursor = MAX(*cursor, query_integer(&query, "owner"));
        for (struct change_unpacker run = {query_blob(&query, "packed")};
             change_unpacker_next(&run);)
            gc_mark_site(gc, run.site);
    }
    return query_finish(&query);
}

static bool gc_is_marked(const struct gc *gc, int64_t site)
{
    return gc->is_used[site / 8] & 1U << site % 8;
}

/* By runs of ids, since most that have no mark went in an earlier collection. */
static struct error *gc_sites(struct sqlite_store *db, struct gc *gc)
{
    int64_t end = MIN(gc->site + SITES_PER_STEP, gc->last_site);
    while (gc->site < end) {
        int64_t first = ++gc->site;
        if (gc_is_marked(gc, first))
            continue;
        while (gc->site < end && !gc_is_marked(gc, gc->site + 1))
            gc->site++;
        TRY(DB_RUN(db, SITES_DELETE, BIND_INTEGER("first", first), BIND_INTEGER("last", gc->site)));
    }
    return NULL;
}

/* New buckets are made from snapshots, so while nothing is removed it is enough to keep up with
 * those. That must happen in the same write transaction as each deletion. */
static struct error *gc_advance(struct sqlite_store *db, struct gc *gc)
{
    if (gc->site < gc->last_site) {
        int64_t bucket = gc->bucket, snapshot = gc->snapshot;
        if (!gc->site)
            TRY(gc_mark(db, gc, DB_FILE(ROLLUP_SITES), &gc->bucket));
        if (gc->bucket == bucket)
            TRY(gc_mark(db, gc, DB_FILE(CHANGE_SITES), &gc->snapshot));
        int64_t behind;
        TRY(DB_VALUE(db, SNAPSHOT_NEXT, &behind, BIND_INTEGER("after", gc->snapshot)));
        if (gc->bucket != bucket || (behind && gc->snapshot != snapshot))
            return NULL;
        TRY(gc_sites(db, gc));
    } else {
        TRY(QUERY_RUN(&db->connection, &sql_sqlite_gc_files[gc->statement++]));
    }
    db->transaction.has_removed = true;
    sqlite_store_forget_ids(db);
    return NULL;
}

struct error *gc_step(struct sqlite_store *db, struct gc *gc, bool *out_is_done)
{
    if (!gc->is_used) {
        TRY(DB_VALUE(db, SITE_LAST, &gc->last_site));
        gc->is_used = memory_allocate((size_t)gc->last_site / 8 + 1);
        gc->removal_count = db->removal_count;
    }
    *out_is_done = gc->removal_count != db->removal_count;
    if (*out_is_done)
        return NULL;
    TRY(gc_advance(db, gc));
    gc->removal_count += db->transaction.has_removed;
    *out_is_done = gc->statement == SQL_SQLITE_GC_FILE_COUNT;
    if (*out_is_done)
        db->transaction.uncollected_count = 0;
    return NULL;
}

void gc_release(struct gc *gc)
{
    free(gc->is_used);
    *gc = (struct gc){0};
}
