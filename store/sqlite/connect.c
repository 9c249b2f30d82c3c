#include "store/sqlite/connect.h"

#include "base/file.h"
#include "base/units.h"
#include "store/sqlite/files.h"
#include "store/sqlite/format.h"
#include "store/sqlite/lock.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* A URI keeps names such as ":memory:" from meaning anything but a file. */
static void uri_add_path(struct buffer *uri, const char *path)
{
    buffer_add_text(uri, *path == '/' ? "file://" : "file:./");
    for (const unsigned char *next = (const unsigned char *)path; *next; next++)
        if (isalnum(*next) || *next == '/')
            buffer_add_char(uri, (char)*next);
        else
            buffer_printf(uri, "%%%02x", *next);
}

static struct error *no_store(const char *path)
{
    return error_new(ERROR_NOT_FOUND,
                     "there is no store at %s: `pprof-diff collect URL` or `pprof-diff import "
                     "PATH` begins one, and --db names another",
                     path);
}

/* SQLite takes 512 bytes with a journal's ending, and of a longer path says that it is missing. */
static struct error *path_check_length(const char *path)
{
    enum { LONGEST_PATH_BYTES = 500 };
    char directory[PATH_MAX];
    size_t length = strlen(path);
    if (*path != '/' && getcwd(directory, sizeof directory))
        length += strlen(directory) + 1;
    if (length <= LONGEST_PATH_BYTES)
        return NULL;
    return error_new(ERROR_TOO_LARGE, "%s: its full path is longer than the limit of %d bytes",
                     path, LONGEST_PATH_BYTES);
}

static struct error *path_check(const char *path, enum store_access access)
{
    TRY(path_check_length(path));
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode)
                   ? NULL
                   : error_new(ERROR_BAD_INPUT, "%s is not a regular file, as a store is", path);
    if (errno != ENOENT)
        return error_from_errno("%s", path);
    if (access != STORE_CREATE)
        return no_store(path);
    TRY_WRAP(file_make_parents(path), "creating %s", path);
    return NULL;
}

static struct error *file_open(struct sqlite_store *db, enum store_access access)
{
    SCOPED(buffer_release) struct buffer uri = {0};
    uri_add_path(&uri, db->path);
    files_decide_frozen(db);
    if (db->is_frozen)
        buffer_add_text(&uri, "?immutable=1");
    /* A reader opens for writing where it may, so that the last to close removes the log. */
    int flags = db->is_frozen ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (!db->is_frozen && access == STORE_CREATE)
        flags |= SQLITE_OPEN_CREATE;
    TRY(connection_open(&db->connection, buffer_text(&uri), flags | SQLITE_OPEN_URI, db->path));
    sqlite_store_wait_for_locks(db);
    return NULL;
}

static struct error *file_identify(struct sqlite_store *db, size_t *out_version)
{
    sqlite3 *handle = db->connection.handle;
    bool has_log = files_log_bytes(db) > 0;
    struct error *error = format_identify(&db->connection, &store_migrations, out_version);
    if (!error || !has_log)
        return error;
    if (sqlite3_errcode(handle) == SQLITE_CANTOPEN)
        error = error_wrap(error, "reading the store's log needs access to %s-wal and %s-shm",
                           db->path, db->path);
    /* Closing moves a log into its file, which is not for us to do to a file that is refused. */
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL);
    return error;
}

/* Of two that change the journal mode at once, SQLite fails one without waiting. */
static struct error *file_upgrade(struct sqlite_store *db, size_t version)
{
    struct connection *connection = &db->connection;
    TRY(lock_take(db));
    struct error *error = NULL;
    /* Each table and index takes a page at least, and a scrape dirties a page of several: small
     * pages make both cheap. Only VACUUM changes these settings in a database with a first page. */
    if (version == 0)
        error = connection_execute(
            connection, "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    if (!error && db->is_writable)
        error = connection_execute(connection, "PRAGMA journal_mode = WAL");
    /* Otherwise each table that a migration drops is overwritten, by way of the log. */
    if (!error && version < store_migrations.count)
        error = connection_execute(connection, "PRAGMA secure_delete = FAST")
                    ?: format_migrate(connection, &store_migrations);
    lock_release(db);
    return error;
}

static struct error *writer_configure(struct sqlite_store *db)
{
    int64_t page_bytes;
    TRY(DB_VALUE(db, PAGE_BYTES, &page_bytes));
    sqlite3_wal_autocheckpoint(db->connection.handle, (int)(4000 * KIB / page_bytes));
    return connection_execute(&db->connection,
                              "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304;"
                              "PRAGMA cache_size = -16384; PRAGMA secure_delete = FAST");
}

struct error *sqlite_store_connect(struct sqlite_store *db, enum store_access access)
{
    connection_close(&db->connection);
    TRY(path_check(db->path, access));
    TRY(file_open(db, access));
    size_t version = 0;
    TRY(file_identify(db, &version));
    if (version == 0 && access != STORE_CREATE)
        return no_store(db->path);
    bool is_old = version < store_migrations.count;
    if ((db->is_writable || is_old) && sqlite3_db_readonly(db->connection.handle, "main"))
        return error_new(ERROR_IO, "%s cannot be %s: it or its directory is read-only", db->path,
                         db->is_writable ? "written" : "upgraded");
    /* A backup is not in WAL mode until it is first written to. */
    int64_t is_in_wal_mode = true;
    if (db->is_writable)
        TRY(DB_VALUE(db, IS_IN_WAL_MODE, &is_in_wal_mode));
    if (is_old || !is_in_wal_mode)
        TRY(file_upgrade(db, version));
    return db->is_writable ? writer_configure(db) : NULL;
}
