#include "store/sqlite/sqlite_store.h"

#include "base/units.h"

struct error *sqlite_store_of(struct store *store, struct sqlite_store **out)
{
    *out = (struct sqlite_store *)store;
    if (store->engine != &sqlite_engine)
        return error_new(ERROR_UNSUPPORTED,
                         "this needs a store in a file: a cluster is only read and shipped to");
    return NULL;
}

struct error *sqlite_store_in_write(struct store *store, struct sqlite_store **out)
{
    TRY(sqlite_store_of(store, out));
    /* SQLite rolls back by itself after some errors, and would then commit each statement. */
    if (!(*out)->transaction.is_open || sqlite3_get_autocommit((*out)->connection.handle))
        return error_new(ERROR_IO, "%s: no batch is open", (*out)->connection.name);
    return NULL;
}

struct error *sqlite_store_insert(struct sqlite_store *db, const struct embedded_file *file,
                                  const struct bind *binds, int64_t *out_id)
{
    TRY(query_run(&db->connection, file, binds));
    *out_id = sqlite3_last_insert_rowid(db->connection.handle);
    return NULL;
}

struct error *sqlite_store_ids(struct sqlite_store *db, struct arena *arena,
                               const struct embedded_file *file, const struct bind *binds,
                               id_list *out)
{
    struct query query = query_open(&db->connection, file, binds);
    while (query_next(&query))
        VECTOR_PUSH(arena, out, query_integer(&query, "id"));
    return query_finish(&query);
}

struct error *sqlite_store_damaged(const struct sqlite_store *db, const char *table)
{
    return error_new(ERROR_IO, "%s: damaged: a row of %s is missing or malformed",
                     db->connection.name, table);
}

struct error *sqlite_store_need_row(struct sqlite_store *db, struct query *query, const char *table)
{
    if (query_next(query))
        return NULL;
    struct error *error = query_finish(query);
    return error ? error : sqlite_store_damaged(db, table);
}

void sqlite_store_forget_ids(struct sqlite_store *db)
{
    arena_release(&db->id_arena);
    db->ids = (struct map){0};
}

void sqlite_store_wait_for_locks(struct sqlite_store *db)
{
    sqlite3_busy_timeout(db->connection.handle, (int)(db->lock_wait_ns / MILLISECOND_NS));
}

struct error *sqlite_store_each(struct sqlite_store *db, const struct embedded_file *file,
                                const struct bind *binds, row_action *act)
{
    SCOPED(arena_release) struct arena arena = {0};
    id_list ids = {0};
    TRY(sqlite_store_ids(db, &arena, file, binds, &ids));
    for (size_t i = 0; i < ids.count; i++)
        TRY(act(db, ids.items[i]));
    return NULL;
}
