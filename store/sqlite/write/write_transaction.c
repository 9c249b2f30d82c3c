/* Batches: a transaction, the writers' lock, and the work that is left until the commit. */
#include "store/sqlite/files.h"
#include "store/sqlite/format.h"
#include "store/sqlite/lock.h"
#include "store/sqlite/write/rollup.h"
#include "store/write.h"

static void batch_close(struct database *db)
{
    arena_release(&db->batch.arena);
    db->batch = (struct batch){0};
    lock_release(db);
}

static struct error *batch_start(struct database *db)
{
    TRY(files_check_in_place(db));
    TRY(files_check_log(db));
    TRY(DB_RUN(db, BEGIN));
    TRY(format_check_current(&db->connection));
    db->batch.changes_before = sqlite3_total_changes64(db->connection.handle);
    SCOPED(query_close) struct query query = DB_QUERY(db, META_GET);
    TRY(database_need_row(db, &query, "meta"));
    db->batch.revision = query_integer(&query, "revision") + 1;
    db->batch.last_snapshot = query_integer(&query, "last_snapshot");
    db->batch.unswept_count = query_integer(&query, "unswept_count");
    int64_t removal_count = query_integer(&query, "removal_count");
    if (removal_count != db->removal_count)
        database_forget_ids(db);
    db->removal_count = removal_count;
    return query_finish(&query);
}

struct error *store_begin(struct store *store)
{
    struct database *db;
    TRY(database_of(store, &db));
    if (!db->is_writable)
        return error_new(ERROR_IO, "%s is open for reading only", db->connection.name);
    if (db->batch.is_open || db->view_depth > 0)
        return error_new(ERROR_IO, "%s: a batch or a view is open already", db->connection.name);
    TRY(lock_take(db));
    db->batch.is_open = true;
    struct error *error = batch_start(db);
    return error ? batch_end(db, error) : NULL;
}

void batch_note_due(struct database *db, int64_t series)
{
    /* A scratch store is read once, which costs no more than rolling it up would. */
    if (!db->path)
        return;
    struct batch *batch = &db->batch;
    bool is_new;
    map_insert(&batch->arena, &batch->due_series, (uint64_t)series, &is_new);
    if (is_new)
        VECTOR_PUSH(&batch->arena, &batch->due, series);
}

static struct error *batch_finish(struct store *store)
{
    struct database *db;
    TRY(database_in_batch(store, &db));
    const struct batch *batch = &db->batch;
    for (size_t i = 0; i < batch->due.count; i++)
        TRY(series_roll_due(db, batch->due.items[i]));
    int64_t removal_count = db->removal_count + batch->has_removed;
    /* A batch that changed nothing writes nothing. */
    if (batch->has_removed ||
        sqlite3_total_changes64(db->connection.handle) != batch->changes_before)
        TRY(DB_RUN(db, META_SET, BIND_INTEGER("revision", batch->revision),
                   BIND_INTEGER("last_snapshot", batch->last_snapshot),
                   BIND_INTEGER("removal_count", removal_count),
                   BIND_INTEGER("unswept_count", batch->unswept_count)));
    TRY(DB_RUN(db, COMMIT));
    db->removal_count = removal_count;
    files_limit_log(db, db->log_limit_bytes);
    batch_close(db);
    return NULL;
}

struct error *store_commit(struct store *store)
{
    struct error *error = batch_finish(store);
    if (error)
        store_rollback(store);
    return error;
}

void store_rollback(struct store *store)
{
    struct database *db = (struct database *)store;
    if (store->engine != &sqlite_engine || !db->batch.is_open)
        return;
    connection_roll_back(&db->connection);
    /* The ids that this batch gave out will be given out again. */
    database_forget_ids(db);
    tips_release(&db->tips);
    batch_close(db);
}

struct error *batch_end(struct database *db, struct error *error)
{
    if (!error)
        return store_commit(&db->store);
    store_rollback(&db->store);
    return error;
}
