/* Write transactions, with the writers' lock, and the work that is left until the commit. */
#include "store/sqlite/files.h"
#include "store/sqlite/format.h"
#include "store/sqlite/lock.h"
#include "store/sqlite/write/rollup.h"
#include "store/write.h"

static void write_transaction_close(struct sqlite_store *db)
{
    arena_release(&db->transaction.arena);
    db->transaction = (struct write_transaction){0};
    lock_release(db);
}

static struct error *write_transaction_start(struct sqlite_store *db)
{
    TRY(files_check_in_place(db));
    TRY(files_check_log(db));
    TRY(DB_RUN(db, BEGIN));
    TRY(format_check_current(&db->connection));
    db->transaction.changes_before = sqlite3_total_changes64(db->connection.handle);
    SCOPED(query_close) struct query query = DB_QUERY(db, META_GET);
    TRY(sqlite_store_need_row(db, &query, "meta"));
    db->transaction.revision = query_integer(&query, "revision") + 1;
    db->transaction.last_snapshot = query_integer(&query, "last_snapshot");
    db->transaction.uncollected_count = query_integer(&query, "unswept_count");
    int64_t removal_count = query_integer(&query, "removal_count");
    if (removal_count != db->removal_count)
        sqlite_store_forget_ids(db);
    db->removal_count = removal_count;
    return query_finish(&query);
}

struct error *store_begin(struct store *store)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    if (!db->is_writable)
        return error_new(ERROR_IO, "%s is open for reading only", db->connection.name);
    if (db->transaction.is_open || db->read_depth > 0)
        return error_new(ERROR_IO, "%s: a batch or a view is open already", db->connection.name);
    TRY(lock_take(db));
    db->transaction.is_open = true;
    struct error *error = write_transaction_start(db);
    return error ? write_transaction_end(db, error) : NULL;
}

void write_transaction_note_due(struct sqlite_store *db, int64_t series)
{
    /* A scratch store is read once, which costs no more than rolling it up would. */
    if (!db->path)
        return;
    struct write_transaction *transaction = &db->transaction;
    bool is_new;
    map_insert(&transaction->arena, &transaction->due_series, (uint64_t)series, &is_new);
    if (is_new)
        VECTOR_PUSH(&transaction->arena, &transaction->due, series);
}

static struct error *write_transaction_finish(struct store *store)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    const struct write_transaction *transaction = &db->transaction;
    for (size_t i = 0; i < transaction->due.count; i++)
        TRY(series_rollup_due(db, transaction->due.items[i]));
    int64_t removal_count = db->removal_count + transaction->has_removed;
    /* A write transaction that changed nothing writes nothing. */
    if (transaction->has_removed ||
        sqlite3_total_changes64(db->connection.handle) != transaction->changes_before)
        TRY(DB_RUN(db, META_SET, BIND_INTEGER("revision", transaction->revision),
                   BIND_INTEGER("last_snapshot", transaction->last_snapshot),
                   BIND_INTEGER("removal_count", removal_count),
                   BIND_INTEGER("unswept_count", transaction->uncollected_count)));
    TRY(DB_RUN(db, COMMIT));
    db->removal_count = removal_count;
    files_limit_log(db, db->log_limit_bytes);
    write_transaction_close(db);
    return NULL;
}

struct error *store_commit(struct store *store)
{
    struct error *error = write_transaction_finish(store);
    if (error)
        store_rollback(store);
    return error;
}

void store_rollback(struct store *store)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    if (store->engine != &sqlite_engine || !db->transaction.is_open)
        return;
    connection_roll_back(&db->connection);
    /* The ids that this write transaction gave out will be given out again. */
    sqlite_store_forget_ids(db);
    last_values_cache_release(&db->last_values);
    db->last_scrape_unix_ns = 0;
    write_transaction_close(db);
}

struct error *write_transaction_end(struct sqlite_store *db, struct error *error)
{
    if (!error)
        return store_commit(&db->store);
    store_rollback(&db->store);
    return error;
}
