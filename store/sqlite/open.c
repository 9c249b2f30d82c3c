/* Opening and closing. Nothing is written to a file, or beside it, until it is known to be ours. */
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "store/sqlite/chain.h"
#include "store/sqlite/format.h"
#include "store/sqlite/lock.h"
#include "store/sqlite/pruning.h"
#include "store/sqlite/questions.h"
#include "store/write.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_WAIT_NS (15 * SECOND_NS)

static void database_close(struct store *store)
{
    struct database *db = (struct database *)store;
    store_rollback(store);
    connection_close(&db->connection);
    descriptor_close(&db->lock_descriptor);
    database_forget_ids(db);
    tips_release(&db->tips);
    pruning_end(db);
    arena_release(&db->receipt_arena);
    free(db->path);
    free(db);
}

static struct error *database_describe(struct store *store, struct arena *arena,
                                       struct store_info *out)
{
    struct database *db = (struct database *)store;
    size_t version = 0;
    TRY(format_identify(&db->connection, &store_migrations, &version));
    *out = (struct store_info){arena_text(arena, db->connection.name), (int64_t)version};
    const char *path = sqlite3_db_filename(db->connection.handle, "main");
    struct stat status;
    if (db->path && stat(path, &status) == 0)
        out->size_bytes += status.st_size;
    if (db->path && stat(sqlite3_filename_wal(path), &status) == 0)
        out->size_bytes += status.st_size;
    return NULL;
}

const struct engine sqlite_engine = {
    .close = database_close,
    .begin_view = database_begin_view,
    .end_view = database_end_view,
    .list_services = database_list_services,
    .list_releases = database_list_releases,
    .list_snapshots = database_list_snapshots,
    .read_snapshot = database_read_snapshot,
    .list_series = database_list_series,
    .read = database_read,
    .read_gauges = database_read_gauges,
    .list_targets = database_list_targets,
    .list_gaps = database_list_gaps,
    .describe = database_describe,
};

static struct database *database_new(const char *path, bool is_writable)
{
    struct database *db = memory_allocate(sizeof *db);
    db->store.engine = &sqlite_engine;
    db->path = path ? memory_copy_text(path) : NULL;
    db->is_writable = is_writable;
    db->lock_descriptor = -1;
    db->lock_wait_ns = LOCK_WAIT_NS;
    return db;
}

static struct error *database_hand_over(struct database *db, struct error *error,
                                        struct store **out)
{
    if (error)
        database_close(&db->store);
    else
        *out = &db->store;
    return error;
}

/* SQLite reads a file in WAL mode through two more beside it. One who may not write the store must
 * not make them, or its owner could not use them. If they are absent nobody is writing, and the
 * file is complete as it is. */
static bool must_read_as_it_is(struct arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        return false;
    bool has_log = file_exists(arena_printf(arena, "%s-wal", real));
    const char *directory = arena_text_span(arena, real, (size_t)(strrchr(real, '/') - real) + 1);
    free(real);
    return !has_log && (eaccess(path, W_OK) != 0 || eaccess(directory, W_OK) != 0);
}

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

static struct error *path_check(const char *path, enum store_access access)
{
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

static struct error *database_connect(struct database *db, enum store_access access)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer uri = {0};
    uri_add_path(&uri, db->path);
    bool is_frozen = must_read_as_it_is(&arena, db->path);
    if (is_frozen)
        buffer_add_text(&uri, "?immutable=1");
    /* A reader opens for writing where it may, so that the last to close removes the log. */
    int flags = is_frozen ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (!is_frozen && access == STORE_CREATE)
        flags |= SQLITE_OPEN_CREATE;
    TRY(connection_open(&db->connection, buffer_text(&uri), flags | SQLITE_OPEN_URI, db->path));
    sqlite3_busy_timeout(db->connection.handle, (int)(db->lock_wait_ns / MILLISECOND_NS));
    return NULL;
}

static struct error *database_upgrade(struct database *db, size_t version)
{
    TRY(lock_take(db));
    struct error *error = NULL;
    if (version == 0)
        error = connection_execute(&db->connection,
                                   "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    if (!error)
        error = format_migrate(&db->connection, &store_migrations);
    lock_release(db);
    return error;
}

/* Closing moves a log into its file, which is not for us to do to a file that is refused. */
static struct error *database_identify(struct database *db, size_t *out_version)
{
    sqlite3 *handle = db->connection.handle;
    struct stat log;
    bool has_log =
        stat(sqlite3_filename_wal(sqlite3_db_filename(handle, "main")), &log) == 0 && log.st_size;
    struct error *error = format_identify(&db->connection, &store_migrations, out_version);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, error && has_log, NULL);
    return error;
}

static struct error *database_open(struct database *db, enum store_access access)
{
    TRY(path_check(db->path, access));
    TRY(database_connect(db, access));
    size_t version = 0;
    TRY(database_identify(db, &version));
    if (version == 0 && access != STORE_CREATE)
        return no_store(db->path);
    bool is_old = version < store_migrations.count;
    if ((db->is_writable || is_old) && sqlite3_db_readonly(db->connection.handle, "main"))
        return error_new(ERROR_IO, "%s cannot be %s: it or its directory is read-only", db->path,
                         db->is_writable ? "written" : "upgraded");
    if (is_old)
        TRY(database_upgrade(db, version));
    /* A backup is not in WAL mode until it is first written to. */
    if (db->is_writable)
        TRY(connection_execute(&db->connection,
                               "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -16384;"
                               "PRAGMA secure_delete = FAST"));
    return chain_register_functions(db);
}

struct error *sqlite_store_open(const char *path, enum store_access access, struct store **out)
{
    struct database *db = database_new(path, access != STORE_READ);
    return database_hand_over(db, database_open(db, access), out);
}

static struct error *scratch_open(struct database *db)
{
    /* SQLite keeps a nameless database in its cache, and moves it to a file if it outgrows that. */
    TRY(connection_open(&db->connection, "", SQLITE_OPEN_READWRITE, "the temporary store"));
    TRY(connection_execute(&db->connection,
                           "PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -131072"));
    TRY(format_migrate(&db->connection, &store_migrations));
    return chain_register_functions(db);
}

struct error *store_open_scratch(struct store **out)
{
    struct database *db = database_new(NULL, true);
    return database_hand_over(db, scratch_open(db), out);
}
