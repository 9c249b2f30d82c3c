#include "store/sqlite/read_transaction.h"

#include "base/clock.h"
#include "store/sqlite/connect.h"
#include "store/sqlite/files.h"
#include "store/sqlite/format.h"

static int deadline_has_passed(void *context)
{
    const struct database *db = context;
    return db->deadline_monotonic_ns && clock_monotonic_ns() > db->deadline_monotonic_ns;
}

struct error *database_check_deadline(struct database *db)
{
    return deadline_has_passed(db) ? connection_error(&db->connection, SQLITE_INTERRUPT) : NULL;
}

static struct error *reader_catch_up(struct database *db)
{
    if (db->is_writable || (db->connection.handle && !files_are_outdated(db)))
        return NULL;
    struct error *error = database_connect(db, STORE_READ);
    if (error)
        connection_close(&db->connection);
    return error;
}

static struct error *transaction_begin(struct database *db)
{
    TRY(reader_catch_up(db));
    TRY(connection_execute(&db->connection, "BEGIN"));
    /* Only with a first read does SQLite settle on the state that the view has. */
    struct error *error = format_check_current(&db->connection);
    if (error)
        connection_roll_back(&db->connection);
    return error;
}

struct error *database_begin_view(struct store *store, int64_t deadline_monotonic_ns)
{
    enum { INSTRUCTIONS_BETWEEN_CHECKS = 10000 };
    struct database *db = (struct database *)store;
    if (db->view_depth > 0) {
        TRY(database_check_deadline(db));
        db->view_depth++;
        return NULL;
    }
    if (!db->batch.is_open)
        TRY(transaction_begin(db));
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

struct error *database_conclude(struct store *store, struct error *error)
{
    const struct database *db = (struct database *)store;
    /* SQLite ends a transaction by itself after some errors, and then reads the newest state. */
    if (!error && sqlite3_get_autocommit(db->connection.handle))
        error = error_new(ERROR_IO, "%s: an earlier error ended the reading", db->connection.name);
    return files_vouch(db, error);
}
