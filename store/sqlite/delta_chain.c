#include "store/sqlite/delta_chain.h"

#include "store/sqlite/packed_changes.h"

#include <string.h>

struct error *delta_chain_write(struct sqlite_store *db, int64_t snapshot,
                                const struct rows *changes)
{
    SCOPED(change_packer_release) struct change_packer packer = {0};
    for (size_t i = 0; i < changes->count; i++)
        change_packer_add(&packer, *rows_at(changes, i), 0, rows_at(changes, i) + 1,
                          changes->width);
    if (!packer.packed.size)
        return NULL;
    return DB_RUN(db, CHANGE_ADD, BIND_INTEGER("snapshot", snapshot),
                  BIND_BLOB("packed", buffer_bytes(&packer.packed)));
}

/* The changes of a chain's snapshots with ids in (after, through]. */
static struct query changes_query(struct sqlite_store *db, int64_t chain, int64_t after,
                                  int64_t through)
{
    return DB_QUERY(db, CHAIN_CHANGES, BIND_INTEGER("chain", chain), BIND_INTEGER("after", after),
                    BIND_INTEGER("through", through));
}

static void run_add(const struct change_unpacker *run, int64_t weight, struct site_sums *out)
{
    site_sums_add(out, run->site, weight, run->first_column, run->values, run->count);
}

static struct error *delta_chain_add(struct sqlite_store *db, struct site_sums *site_sums,
                                     int64_t chain, int64_t after, int64_t through)
{
    struct query query = changes_query(db, chain, after, through);
    while (query_next(&query))
        for (struct change_unpacker run = {query_blob(&query, "packed")};
             change_unpacker_next(&run);)
            run_add(&run, 1, site_sums);
    return query_finish(&query);
}

static int snapshot_compare_chained(const void *left, const void *right)
{
    const struct snapshot *a = left, *b = right;
    return a->chain != b->chain ? COMPARE(a->chain, b->chain) : COMPARE(a->id, b->id);
}

/* For snapshots of one chain, in its order. A change is part of every later snapshot, so it counts
 * once for each of those that are fresh. */
static struct error *chain_sum_fresh(struct sqlite_store *db, struct chain_cursor *cursor,
                                     const struct snapshot *snapshots, size_t count,
                                     struct site_sums *out)
{
    int64_t weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += !snapshots[i].is_stale;
    if (!weight)
        return NULL;
    TRY(delta_chain_advance(db, &cursor->values, &cursor->held, &snapshots[0]));
    site_sums_add_rows(out, weight, &cursor->values.rows);
    for (size_t i = 1; i < count; i++) {
        weight -= !snapshots[i - 1].is_stale;
        struct query query =
            changes_query(db, cursor->held.chain, cursor->held.id, snapshots[i].id);
        while (query_next(&query)) {
            for (struct change_unpacker run = {query_blob(&query, "packed")};
                 change_unpacker_next(&run);) {
                run_add(&run, 1, &cursor->values);
                run_add(&run, weight, out);
            }
        }
        TRY(query_finish(&query));
        cursor->held = snapshots[i];
    }
    return NULL;
}

struct error *delta_chain_sum_fresh(struct sqlite_store *db, struct chain_cursor *cursor,
                                    struct snapshot *snapshots, size_t count, struct site_sums *out)
{
    if (count > 1)
        qsort(snapshots, count, sizeof *snapshots, snapshot_compare_chained);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && snapshots[end].chain == snapshots[first].chain)
            end++;
        TRY(chain_sum_fresh(db, cursor, snapshots + first, end - first, out));
    }
    return NULL;
}

struct chain_cursor chain_cursor_like(const struct site_sums *sums)
{
    return (struct chain_cursor){
        .values = {.rows.width = sums->rows.width, .metrics = sums->metrics}};
}

void chain_cursor_release(struct chain_cursor *cursor)
{
    site_sums_release(&cursor->values);
}

struct error *delta_chain_advance(struct sqlite_store *db, struct site_sums *site_sums,
                                  struct snapshot *held, const struct snapshot *wanted)
{
    int64_t after = held->chain == wanted->chain && held->id <= wanted->id ? held->id : 0;
    for (size_t i = 0; !after && i < site_sums->rows.count; i++)
        memset(rows_at(&site_sums->rows, i) + 1, 0, site_sums->rows.width * sizeof(int64_t));
    *held = *wanted;
    return delta_chain_add(db, site_sums, wanted->chain, after, wanted->id);
}

struct error *delta_chain_values(struct sqlite_store *db, struct arena *arena,
                                 const struct sample_types *sample_types,
                                 const struct snapshot *snapshot, struct rows *out)
{
    if (last_values_cache_find(&db->last_values, arena, snapshot->stream, snapshot->id, out))
        return NULL;
    SCOPED(site_sums_release) struct site_sums site_sums = site_sums_of_all(sample_types);
    TRY(delta_chain_add(db, &site_sums, snapshot->chain, 0, snapshot->id));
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
    TRY(delta_chain_add(db, &site_sums, first->chain, first->id - 1, heir));
    struct rows changes = site_sums_sorted(&arena, &site_sums);
    TRY(DB_RUN(db, CHANGES_DELETE, BIND_INTEGER("snapshot", heir)));
    return delta_chain_write(db, heir, &changes);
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
