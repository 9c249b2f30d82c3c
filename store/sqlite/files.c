#include "store/sqlite/files.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "store/maintenance.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char *database_file(const struct sqlite_store *db)
{
    return sqlite3_db_filename(db->connection.handle, "main");
}

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static bool has_log(struct arena *arena, const char *real_path)
{
    const char *log = arena_printf(arena, "%s-wal", real_path);
    return size_of(log) ||
           (file_exists(log) && file_exists(arena_printf(arena, "%s-shm", real_path)));
}

void files_decide_frozen(struct sqlite_store *db)
{
    SCOPED(arena_release) struct arena arena = {0};
    char real[PATH_MAX];
    db->is_frozen = false;
    if (!realpath(db->path, real) || stat(real, &db->frozen_status) != 0 || has_log(&arena, real))
        return;
    const char *directory = arena_text_part(&arena, real, (size_t)(text_base_name(real) - real));
    db->is_frozen = eaccess(real, W_OK) != 0 || eaccess(directory, W_OK) != 0;
}

static bool has_moved(const struct sqlite_store *db)
{
    int answer = 0;
    sqlite3_file_control(db->connection.handle, "main", SQLITE_FCNTL_HAS_MOVED, &answer);
    return answer;
}

static bool has_thawed(const struct sqlite_store *db)
{
    const struct stat *then = &db->frozen_status;
    struct stat now;
    return db->is_frozen && stat(database_file(db), &now) == 0 && now.st_ino == then->st_ino &&
           (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool files_are_outdated(const struct sqlite_store *db)
{
    SCOPED(arena_release) struct arena arena = {0};
    return has_moved(db) || has_thawed(db) || (db->is_frozen && has_log(&arena, database_file(db)));
}

struct error *files_vouch(const struct sqlite_store *db, struct error *error)
{
    if (!has_thawed(db))
        return error;
    error_free(error);
    return error_new(ERROR_BUSY, "%s changed while it was being read; try again", db->path);
}

/* Moves the log into the file and empties it, unless that would mean waiting. */
static int log_try_empty(struct sqlite_store *db)
{
    sqlite3 *handle = db->connection.handle;
    sqlite3_busy_timeout(handle, 0);
    int code = sqlite3_wal_checkpoint_v2(handle, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite_store_wait_for_locks(db);
    return code;
}

struct error *files_check_in_place(struct sqlite_store *db)
{
    if (!db->path || !has_moved(db))
        return NULL;
    /* The log has stayed behind with the last write transactions. A new store of that name would
     * own it. */
    if (!file_exists(database_file(db)))
        log_try_empty(db);
    return error_new(ERROR_IO,
                     "%s was moved or deleted while in use; put it back, or start pprof-diff again",
                     db->path);
}

int64_t files_log_bytes(const struct sqlite_store *db)
{
    return db->path ? size_of(sqlite3_filename_wal(database_file(db))) : 0;
}

bool files_empty_log(struct sqlite_store *db)
{
    return log_try_empty(db) == SQLITE_OK;
}

/* SQLite reuses the log only at a moment when nobody reads it, and a busy server has no such
 * moment. Pausing the writes makes one, since new readers of a complete file leave the log alone.
 * A reader that outlasts the pause is not waited for again until the log has doubled. */
void files_limit_log(struct sqlite_store *db, int64_t limit_bytes)
{
    enum { PAUSE_US = 5000, SHARE_OF_LOCK_WAIT = 8 };
    int64_t log_bytes = files_log_bytes(db);
    if (log_bytes < db->stuck_log_bytes)
        db->stuck_log_bytes = 0;
    if (log_bytes <= MAX(limit_bytes, 2 * db->stuck_log_bytes))
        return;
    int64_t deadline_ns = clock_monotonic_ns() + db->lock_wait_ns / SHARE_OF_LOCK_WAIT;
    while (log_try_empty(db) == SQLITE_BUSY && clock_monotonic_ns() < deadline_ns)
        usleep(PAUSE_US);
    db->stuck_log_bytes = files_log_bytes(db);
}

void store_cap_log(struct store *store, int64_t max_bytes)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    if (store->engine == &sqlite_engine)
        db->log_cap_bytes = max_bytes ? MAX(max_bytes, 2 * db->log_limit_bytes) : 0;
}

struct error *files_check_log(struct sqlite_store *db)
{
    if (!db->log_cap_bytes || files_log_bytes(db) <= db->log_cap_bytes || files_empty_log(db))
        return NULL;
    return error_new(ERROR_BUSY,
                     "%s: a reader holds the write-ahead log, which is past the limit of %s; end "
                     "that query or open transaction",
                     db->path, value_format((double)db->log_cap_bytes, "bytes").text);
}

bool store_uses_file(const char *path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-lock"};
    SCOPED(arena_release) struct arena arena = {0};
    char real[PATH_MAX];
    if (!realpath(path, real))
        return false;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (!text_ends_with(real, suffixes[i]))
            continue;
        const char *store = arena_text_part(&arena, real, strlen(real) - strlen(suffixes[i]));
        if (file_is_regular(store) && (file_exists(arena_printf(&arena, "%s-wal", store)) ||
                                       file_exists(arena_printf(&arena, "%s-lock", store))))
            return true;
    }
    return false;
}

static bool has_sqlite_magic(struct bytes head)
{
    static const char magic[] = "SQLite format 3";
    return head.size >= sizeof magic && memcmp(head.data, magic, sizeof magic) == 0;
}

struct error *store_spare_file(const char *path)
{
    if (store_uses_file(path) || file_begins_as(path, has_sqlite_magic))
        return error_new(ERROR_USAGE, "%s belongs to a store; write to another file", path);
    return NULL;
}
