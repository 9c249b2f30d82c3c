#include "store/sqlite/delta_chain.h"

#include <string.h>

enum { PART_WIDTH = 4 };

/* tally(weight, site, part, v0, v1, v2, v3) */
static void site_sums_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct sqlite_store *db = sqlite3_user_data(context);
    int64_t values[3 + PART_WIDTH] = {0};
    for (int i = 0; i < count; i++)
        values[i] = sqlite3_value_int64(arguments[i]);
    site_sums_add(db->site_sums, values[1], values[0], (size_t)values[2] * PART_WIDTH, values + 3,
                  PART_WIDTH);
}

static void site_sums_final(sqlite3_context *context)
{
    sqlite3_result_null(context);
}

struct error *delta_chain_register_functions(struct sqlite_store *db)
{
    int code = sqlite3_create_function(db->connection.handle, "tally", 3 + PART_WIDTH,
                                       SQLITE_UTF8 | SQLITE_DIRECTONLY, db, NULL, site_sums_step,
                                       site_sums_final);
    return code == SQLITE_OK ? NULL : connection_error(&db->connection, code);
}

struct error *site_sums_query(struct sqlite_store *db, struct site_sums *site_sums,
                              const struct embedded_file *file, const struct bind *binds)
{
    db->site_sums = site_sums;
    struct error *error = query_run(&db->connection, file, binds);
    db->site_sums = NULL;
    return error;
}

struct error *rows_write(struct sqlite_store *db, const struct embedded_file *file, int64_t owner,
                         const struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const int64_t *row = rows_at(rows, i);
        for (size_t first = 0; first < rows->width; first += PART_WIDTH) {
            int64_t part[PART_WIDTH] = {0};
            memcpy(part, row + 1 + first, MIN(PART_WIDTH, rows->width - first) * sizeof *part);
            if (values_are_zero(part, PART_WIDTH))
                continue;
            TRY(QUERY_RUN(&db->connection, file, BIND_INTEGER("owner", owner),
                          BIND_INTEGER("site", row[0]), BIND_INTEGER("part", first / PART_WIDTH),
                          BIND_INTEGER("v0", part[0]), BIND_INTEGER("v1", part[1]),
                          BIND_INTEGER("v2", part[2]), BIND_INTEGER("v3", part[3])));
        }
    }
    return NULL;
}

/* Adds `weight` times the changes of a chain's snapshots with ids in (after, through]. */
static struct error *delta_chain_add(struct sqlite_store *db, struct site_sums *site_sums,
                                     int64_t chain, int64_t after, int64_t through, int64_t weight)
{
    return site_sums_query(db, site_sums, DB_FILE(CHAIN_SUM),
                           BINDS(BIND_INTEGER("weight", weight), BIND_INTEGER("chain", chain),
                                 BIND_INTEGER("after", after), BIND_INTEGER("through", through)));
}

static int snapshot_compare_chained(const void *left, const void *right)
{
    const struct snapshot *a = left, *b = right;
    return a->chain != b->chain ? COMPARE(a->chain, b->chain) : COMPARE(a->id, b->id);
}

struct error *delta_chain_sum_fresh(struct sqlite_store *db, struct snapshot *snapshots,
                                    size_t count, struct site_sums *site_sums)
{
    if (count > 1)
        qsort(snapshots, count, sizeof *snapshots, snapshot_compare_chained);
    /* A change is part of every later snapshot of its chain, so it counts once for each of them. */
    int64_t weight = 0;
    for (size_t i = count; i-- > 0;) {
        const struct snapshot *snapshot = &snapshots[i];
        int64_t after = i > 0 && snapshot[-1].chain == snapshot->chain ? snapshot[-1].id : 0;
        weight += !snapshot->is_stale;
        if (weight)
            TRY(delta_chain_add(db, site_sums, snapshot->chain, after, snapshot->id, weight));
        if (!after)
            weight = 0;
    }
    return NULL;
}

struct error *delta_chain_advance(struct sqlite_store *db, struct site_sums *site_sums,
                                  struct snapshot *held, const struct snapshot *wanted)
{
    int64_t after = held->chain == wanted->chain && held->id <= wanted->id ? held->id : 0;
    for (size_t i = 0; !after && i < site_sums->rows.count; i++)
        memset(rows_at(&site_sums->rows, i) + 1, 0, site_sums->rows.width * sizeof(int64_t));
    *held = *wanted;
    return delta_chain_add(db, site_sums, wanted->chain, after, wanted->id, 1);
}

struct error *delta_chain_values(struct sqlite_store *db, struct arena *arena,
                                 const struct sample_types *sample_types,
                                 const struct snapshot *snapshot, struct rows *out)
{
    if (last_values_cache_find(&db->last_values, arena, snapshot->stream, snapshot->id, out))
        return NULL;
    SCOPED(site_sums_release) struct site_sums site_sums = site_sums_of_all(sample_types);
    TRY(delta_chain_add(db, &site_sums, snapshot->chain, 0, snapshot->id, 1));
    *out = site_sums_sorted(arena, &site_sums);
    return NULL;
}

/* Gives `heir` the changes of the snapshots before it in the chain, from `first` on. */
static struct error *delta_chain_merge_forward(struct sqlite_store *db,
                                               const struct sample_types *sample_types,
                                               const struct snapshot *first, int64_t heir)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(site_sums_release) struct site_sums site_sums = site_sums_of_all(sample_types);
    TRY(delta_chain_add(db, &site_sums, first->chain, first->id - 1, heir, 1));
    struct rows changes = site_sums_sorted(&arena, &site_sums);
    TRY(DB_RUN(db, CHANGES_DELETE, BIND_INTEGER("snapshot", heir)));
    return rows_write(db, DB_FILE(CHANGE_ADD), heir, &changes);
}

struct error *delta_chain_remove(struct sqlite_store *db, const struct sample_types *sample_types,
                                 struct snapshot *snapshots, size_t count)
{
    if (count > 1)
        qsort(snapshots, count, sizeof *snapshots, snapshot_compare_chained);
    for (size_t first = 0, i = 0; i < count; i++) {
        int64_t next;
        TRY(DB_VALUE(db, CHAIN_NEXT, &next, BIND_INTEGER("chain", snapshots[i].chain),
                     BIND_INTEGER("id", snapshots[i].id)));
        if (i + 1 < count && snapshots[i + 1].id == next)
            continue;
        if (next)
            TRY(delta_chain_merge_forward(db, sample_types, &snapshots[first], next));
        for (; first <= i; first++)
            TRY(DB_RUN(db, SNAPSHOT_DELETE, BIND_INTEGER("id", snapshots[first].id)));
        db->transaction.has_removed = true;
    }
    return NULL;
}
