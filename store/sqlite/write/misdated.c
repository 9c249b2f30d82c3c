/* Scrapes that were stamped while the collector's clock was far ahead. Left there, they would stay
 * the newest data until that time came: their release would stay `current`, and their processes
 * would seem to go on in the future. So once the clock is back, they are moved back too.
 *
 * A scrape that seems much older than stored ones can also mean that the clock is wrong now. So
 * stored ones move only on evidence. Either a recorded jump explains them; or they are few, and the
 * new scrape agrees with its target's clock or follows closely on earlier data. */
#include "base/units.h"
#include "store/sqlite/clock_jumps.h"
#include "store/sqlite/write/process.h"
#include "store/sqlite/write/rollup.h"
#include "store/write.h"

#include <stdlib.h>

/* A clock that steps back by less catches up soon, and the scrapes until then are only crowded. */
#define LEAST_ERROR_NS HOUR_NS
#define FEW_SCRAPES_NS DAY_NS

/* The snapshots after now, of one instance or of all. */
struct misdated {
    int64_t instance;
    struct window window;
    int64_t last_snapshot;
    int64_t before_unix_ns; /* the last sighting before now; or 0 */
    bool is_downsampled;
};
typedef VECTOR(struct misdated) misdated_vector;

static struct error *misdated_find(struct sqlite_store *db, struct arena *arena,
                                   int64_t now_unix_ns, misdated_vector *out,
                                   struct misdated *out_all)
{
    *out_all = (struct misdated){.window = {INT64_MAX, 0}};
    struct query query = DB_QUERY(db, MISDATED_INSTANCES, BIND_INTEGER("now_unix_ns", now_unix_ns));
    while (query_next(&query)) {
        struct misdated one = {
            query_integer(&query, "instance"),
            {query_integer(&query, "first_unix_ns"), query_integer(&query, "last_unix_ns")},
            query_integer(&query, "last_snapshot"),
            query_integer(&query, "before_unix_ns"),
            query_integer(&query, "is_thinned")};
        /* One that is only a moment ahead was stamped while this scrape was under way. */
        if (one.window.until_unix_ns - now_unix_ns < LEAST_ERROR_NS)
            continue;
        VECTOR_PUSH(arena, out, one);
        out_all->window.since_unix_ns =
            MIN(out_all->window.since_unix_ns, one.window.since_unix_ns);
        out_all->window.until_unix_ns =
            MAX(out_all->window.until_unix_ns, one.window.until_unix_ns);
        out_all->last_snapshot = MAX(out_all->last_snapshot, one.last_snapshot);
        out_all->before_unix_ns = MAX(out_all->before_unix_ns, one.before_unix_ns);
        out_all->is_downsampled |= one.is_downsampled;
    }
    return query_finish(&query);
}

/* How far to move them all; 0 if they should stay. */
static struct error *shift_find(struct sqlite_store *db, const struct misdated *all,
                                int64_t now_unix_ns, int64_t target_unix_ns, int64_t *out_ns)
{
    *out_ns = 0;
    if (all->is_downsampled || all->window.since_unix_ns - now_unix_ns < LEAST_ERROR_NS)
        return NULL;
    struct clock_jump jump;
    TRY(clock_jumps_find_over(db, now_unix_ns, all->window.since_unix_ns + LEAST_ERROR_NS, &jump));
    int64_t span_ns = all->window.until_unix_ns - all->window.since_unix_ns;
    bool is_explained = jump.to_unix_ns && span_ns <= now_unix_ns - jump.from_unix_ns + MINUTE_NS;
    bool seems_right = llabs(target_unix_ns - now_unix_ns) < LEAST_ERROR_NS ||
                       now_unix_ns - all->before_unix_ns < LEAST_ERROR_NS + span_ns;
    if (!is_explained && !(span_ns <= FEW_SCRAPES_NS && seems_right))
        return NULL;
    /* They were taken before whatever arrived next, and a measured jump says how long before. */
    int64_t next_ns;
    TRY(DB_VALUE(db, SCRAPE_NEXT, &next_ns, BIND_INTEGER("after", all->last_snapshot),
                 BIND_INTEGER("now_unix_ns", now_unix_ns)));
    *out_ns = all->window.until_unix_ns - (next_ns ?: now_unix_ns) + MILLISECOND_NS;
    if (is_explained && jump.is_measured)
        *out_ns = MAX(*out_ns, jump.to_unix_ns - jump.from_unix_ns);
    return NULL;
}

/* A cluster is told to drop what it has of the window, and is sent what the store now has there. */
static struct error *series_ship_again(struct sqlite_store *db, int64_t series,
                                       struct window window)
{
    return DB_RUN(db, SHIP_NOTE_DELETION, BIND_INTEGER("id", series), BIND_OPTIONAL("snapshot", 0),
                  BIND_WINDOW(window));
}

static struct error *instance_move(struct sqlite_store *db, const struct misdated *misdated,
                                   int64_t now_unix_ns, int64_t shift_ns)
{
    /* The instance's snapshots keep their order, and so their processes and stale marks. */
    struct window window = misdated->window;
    shift_ns = MIN(shift_ns, window.since_unix_ns - misdated->before_unix_ns - 1);
    struct bind now = BIND_INTEGER("now_unix_ns", now_unix_ns);
    const struct bind *binds = BINDS(BIND_INTEGER("instance", misdated->instance), now);
    SCOPED(arena_release) struct arena arena = {0};
    id_list ids = {0};
    TRY(sqlite_store_ids(db, &arena, DB_FILE(MISDATED_SERIES), binds, &ids));
    TRY(sqlite_store_each(db, DB_FILE(MISDATED_BUCKETS), binds, bucket_dissolve));
    for (size_t i = 0; i < ids.count; i++) {
        TRY(series_ship_again(db, ids.items[i], window));
        TRY(DB_RUN(db, MISDATED_SNAPSHOTS_MOVE, BIND_INTEGER("shift_ns", shift_ns),
                   BIND_INTEGER("series", ids.items[i]), now));
    }
    for (size_t i = 0; i < ids.count; i++) {
        struct series_record series;
        TRY(series_load(db, &arena, ids.items[i], &series));
        TRY(process_refresh(db, series.process));
        TRY(series_ship_again(
            db, series.id,
            (struct window){window.since_unix_ns - shift_ns, window.until_unix_ns - shift_ns}));
    }
    return NULL;
}

struct error *store_correct_times(struct store *store, int64_t now_unix_ns, int64_t target_unix_ns,
                                  int64_t *out_shift_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    *out_shift_ns = 0;
    if (!db->last_scrape_unix_ns)
        TRY(DB_VALUE(db, LAST_SCRAPE, &db->last_scrape_unix_ns));
    db->last_scrape_unix_ns = MAX(db->last_scrape_unix_ns, now_unix_ns);
    if (db->last_scrape_unix_ns - now_unix_ns < LEAST_ERROR_NS ||
        db->transaction.has_sought_misdated)
        return NULL;
    db->transaction.has_sought_misdated = true;

    SCOPED(arena_release) struct arena arena = {0};
    misdated_vector instances = {0};
    struct misdated all;
    TRY(misdated_find(db, &arena, now_unix_ns, &instances, &all));
    if (instances.count)
        TRY(shift_find(db, &all, now_unix_ns, target_unix_ns, out_shift_ns));
    if (*out_shift_ns || !instances.count)
        db->last_scrape_unix_ns = 0;
    if (!*out_shift_ns)
        return NULL;
    for (size_t i = 0; i < instances.count; i++)
        TRY(instance_move(db, &instances.items[i], now_unix_ns, *out_shift_ns));
    return DB_RUN(db, MISDATED_GAPS_DELETE,
                  BIND_INTEGER("now_unix_ns", now_unix_ns + LEAST_ERROR_NS));
}
