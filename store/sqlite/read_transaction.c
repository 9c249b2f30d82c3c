#include "store/sqlite/read_transaction.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "store/sqlite/connect.h"
#include "store/sqlite/files.h"
#include "store/sqlite/format.h"

static int must_stop(void *context)
{
    const struct sqlite_store *db = context;
    return allowance_is_spent() ||
           (db->deadline_monotonic_ns && clock_monotonic_ns() > db->deadline_monotonic_ns);
}

struct error *sqlite_store_check_deadline(struct sqlite_store *db)
{
    return must_stop(db) ? connection_error(&db->connection, SQLITE_INTERRUPT) : NULL;
}

static struct error *reader_catch_up(struct sqlite_store *db)
{
    if (db->is_writable || (db->connection.handle && !files_are_outdated(db)))
        return NULL;
    struct error *error = sqlite_store_connect(db, STORE_READ);
    if (error)
        connection_close(&db->connection);
    return error;
}

static struct error *transaction_begin(struct sqlite_store *db)
{
    TRY(reader_catch_up(db));
    TRY(connection_execute(&db->connection, "BEGIN"));
    /* Only with a first read does SQLite settle on the state that the read transaction has. */
    struct error *error = format_check_current(&db->connection);
    if (error)
        connection_roll_back(&db->connection);
    return error;
}

struct error *sqlite_store_begin_read(struct store *store, int64_t deadline_monotonic_ns)
{
    enum { INSTRUCTIONS_BETWEEN_CHECKS = 10000 };
    struct sqlite_store *db = (struct sqlite_store *)store;
    if (db->read_depth > 0) {
        TRY(sqlite_store_check_deadline(db));
        db->read_depth++;
        return NULL;
    }
    if (!db->transaction.is_open)
        TRY(transaction_begin(db));
    db->read_depth = 1;
    db->deadline_monotonic_ns = deadline_monotonic_ns;
    if (deadline_monotonic_ns)
        sqlite3_progress_handler(db->connection.handle, INSTRUCTIONS_BETWEEN_CHECKS, must_stop, db);
    return NULL;
}

void sqlite_store_end_read(struct store *store)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    if (db->read_depth == 0 || --db->read_depth > 0)
        return;
    db->deadline_monotonic_ns = 0;
    sqlite3_progress_handler(db->connection.handle, 0, NULL, NULL);
    if (!db->transaction.is_open)
        connection_roll_back(&db->connection);
}

struct error *sqlite_store_conclude(struct store *store, struct error *error)
{
    const struct sqlite_store *db = (struct sqlite_store *)store;
    /* SQLite ends a transaction by itself after some errors, and then reads the newest state. */
    if (!error && sqlite3_get_autocommit(db->connection.handle))
        error = error_new(ERROR_IO, "%s: an earlier error ended the reading", db->connection.name);
    return files_vouch(db, error);
}
