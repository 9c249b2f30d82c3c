#include "store/sqlite/retention/gc.h"

#include "embedded/sql_sqlite_sweep.h"

enum { OWNERS_PER_STEP = 2000, SITES_PER_STEP = 20000 };

/* Marks the sites of the next owners after *cursor, which stays where it is if there are none. */
static struct error *sweep_mark(struct database *db, struct sweep *sweep,
                                const struct embedded_file *file, int64_t *cursor)
{
    struct query query = QUERY(&db->connection, file, BIND_INTEGER("after", *cursor),
                               BIND_INTEGER("count", OWNERS_PER_STEP));
    while (query_next(&query)) {
        int64_t site = query_integer(&query, "site");
        *cursor = MAX(*cursor, query_integer(&query, "owner"));
        if (site > 0 && site <= sweep->last_site)
            sweep->is_used[site / 8] |= (uint8_t)(1U << site % 8);
    }
    return query_finish(&query);
}

static struct error *sweep_sites(struct database *db, struct sweep *sweep)
{
    int64_t end = MIN(sweep->site + SITES_PER_STEP, sweep->last_site);
    while (sweep->site < end) {
        int64_t site = ++sweep->site;
        if (!(sweep->is_used[site / 8] & 1U << site % 8))
            TRY(DB_RUN(db, SITE_DELETE, BIND_INTEGER("id", site)));
    }
    return NULL;
}

/* New buckets are made from snapshots, so while nothing is removed it is enough to keep up with
 * those. That must happen in the same batch as each deletion. */
static struct error *sweep_advance(struct database *db, struct sweep *sweep)
{
    if (sweep->site < sweep->last_site) {
        int64_t bucket = sweep->bucket, snapshot = sweep->snapshot;
        if (!sweep->site)
            TRY(sweep_mark(db, sweep, DB_FILE(ROLLUP_SITES), &sweep->bucket));
        if (sweep->bucket == bucket)
            TRY(sweep_mark(db, sweep, DB_FILE(CHANGE_SITES), &sweep->snapshot));
        int64_t behind;
        TRY(DB_VALUE(db, SNAPSHOT_NEXT, &behind, BIND_INTEGER("after", sweep->snapshot)));
        if (sweep->bucket != bucket || (behind && sweep->snapshot != snapshot))
            return NULL;
        TRY(sweep_sites(db, sweep));
    } else {
        TRY(QUERY_RUN(&db->connection, &sql_sqlite_sweep_files[sweep->statement++]));
    }
    db->batch.has_removed = true;
    database_forget_ids(db);
    return NULL;
}

struct error *sweep_step(struct database *db, struct sweep *sweep, bool *out_is_done)
{
    if (!sweep->is_used) {
        TRY(DB_VALUE(db, SITE_LAST, &sweep->last_site));
        sweep->is_used = memory_allocate((size_t)sweep->last_site / 8 + 1);
        sweep->removal_count = db->removal_count;
    }
    *out_is_done = sweep->removal_count != db->removal_count;
    if (*out_is_done)
        return NULL;
    TRY(sweep_advance(db, sweep));
    sweep->removal_count += db->batch.has_removed;
    *out_is_done = sweep->statement == SQL_SQLITE_SWEEP_FILE_COUNT;
    if (*out_is_done)
        db->batch.unswept_count = 0;
    return NULL;
}

void sweep_release(struct sweep *sweep)
{
    free(sweep->is_used);
    *sweep = (struct sweep){0};
}
