#include "store/sqlite/database.h"

#include "base/clock.h"

struct error *database_of(struct store *store, struct database **out)
{
    *out = (struct database *)store;
    if (store->engine != &sqlite_engine)
        return error_new(ERROR_UNSUPPORTED,
                         "this needs a store in a file: a cluster is only read and shipped to");
    return NULL;
}

struct error *database_in_batch(struct store *store, struct database **out)
{
    TRY(database_of(store, out));
    /* SQLite rolls back by itself after some errors, and would then commit each statement. */
    if (!(*out)->batch.is_open || sqlite3_get_autocommit((*out)->connection.handle))
        return error_new(ERROR_IO, "%s: no batch is open", (*out)->connection.name);
    return NULL;
}

struct error *database_insert(struct database *db, const struct embedded_file *file,
                              const struct bind *binds, int64_t *out_id)
{
    TRY(query_run(&db->connection, file, binds));
    *out_id = sqlite3_last_insert_rowid(db->connection.handle);
    return NULL;
}

struct error *database_ids(struct database *db, struct arena *arena,
                           const struct embedded_file *file, const struct bind *binds, id_list *out)
{
    struct query query = query_open(&db->connection, file, binds);
    while (query_next(&query))
        VECTOR_PUSH(arena, out, query_integer(&query, "id"));
    return query_finish(&query);
}

struct error *database_damaged(const struct database *db, const char *table)
{
    return error_new(ERROR_IO, "%s: damaged: a row of %s is missing or malformed",
                     db->connection.name, table);
}

struct error *database_need_row(struct database *db, struct query *query, const char *table)
{
    if (query_next(query))
        return NULL;
    struct error *error = query_finish(query);
    return error ? error : database_damaged(db, table);
}

void database_forget_ids(struct database *db)
{
    arena_release(&db->id_arena);
    db->ids = (struct map){0};
}

static int deadline_has_passed(void *context)
{
    const struct database *db = context;
    return db->deadline_monotonic_ns && clock_monotonic_ns() > db->deadline_monotonic_ns;
}

struct error *database_begin_view(struct store *store, int64_t deadline_monotonic_ns)
{
    enum { INSTRUCTIONS_BETWEEN_CHECKS = 10000 };
    struct database *db = (struct database *)store;
    if (db->view_depth > 0) {
        if (deadline_has_passed(db))
            return connection_error(&db->connection, SQLITE_INTERRUPT);
        db->view_depth++;
        return NULL;
    }
    if (!db->batch.is_open)
        TRY(connection_execute(&db->connection, "BEGIN"));
    db->view_depth = 1;
    db->deadline_monotonic_ns = deadline_monotonic_ns;
    if (deadline_monotonic_ns)
        sqlite3_progress_handler(db->connection.handle, INSTRUCTIONS_BETWEEN_CHECKS,
                                 deadline_has_passed, db);
    return NULL;
}

void database_end_view(struct store *store)
{
    struct database *db = (struct database *)store;
    if (db->view_depth == 0 || --db->view_depth > 0)
        return;
    db->deadline_monotonic_ns = 0;
    sqlite3_progress_handler(db->connection.handle, 0, NULL, NULL);
    if (!db->batch.is_open)
        connection_roll_back(&db->connection);
}

struct error *database_enter(struct store *store, struct database **out)
{
    TRY(database_begin_view(store, 0));
    *out = (struct database *)store;
    return NULL;
}

void database_leave(struct database **db)
{
    if (*db)
        database_end_view(&(*db)->store);
}
