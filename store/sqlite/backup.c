/* A backup is written under another name and then renamed, so a failure leaves an older one whole.
 */
#include "base/file.h"
#include "base/text.h"
#include "store/maintenance.h"
#include "store/sqlite/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
           status.st_ino == other->st_ino;
}

static struct error *destination_check(struct arena *arena, const char *source, const char *path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-lock"};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (text_equal(path, "-") || (exists && !S_ISREG(status.st_mode)))
        return error_new(ERROR_USAGE, "a backup needs the name of a regular file");
    for (size_t i = 0; exists && i < COUNT_OF(suffixes); i++)
        if (is_same_file(arena_printf(arena, "%s%s", source, suffixes[i]), &status))
            return error_new(ERROR_USAGE, "that is the store itself");
    /* SQLite would apply that log to the backup. */
    if (file_exists(arena_printf(arena, "%s-wal", path)))
        return error_new(ERROR_USAGE, "a store of that name is in use, or was not closed");
    return NULL;
}

static struct error *backup_fill(struct sqlite_store *db, const char *source, const char *temporary,
                                 int descriptor)
{
    struct stat status;
    if (stat(source, &status) == 0 && fchmod(descriptor, (status.st_mode & 0666) | 0600) != 0)
        return error_from_errno("setting its permissions");
    TRY(files_vouch(db, DB_RUN(db, BACKUP, BIND_TEXT("path", temporary))));
    return fsync(descriptor) == 0 ? NULL : error_from_errno("writing");
}

/* Or a power cut could undo the rename. Not every directory can be opened or synced. */
static void directory_sync(struct arena *arena, const char *path)
{
    const char *directory = arena_printf(arena, "%.*s.", (int)(text_base_name(path) - path), path);
    SCOPED(descriptor_close) int descriptor = open(directory, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        fsync(descriptor);
}

static struct error *backup_write(struct sqlite_store *db, const char *path)
{
    SCOPED(arena_release) struct arena arena = {0};
    const char *source = sqlite3_db_filename(db->connection.handle, "main");
    TRY(destination_check(&arena, source, path));
    /* The prefix keeps SQLite from reading the name as a URI. */
    char *temporary = arena_printf(&arena, "%s%s.XXXXXX", *path == '/' ? "" : "./", path);
    SCOPED(descriptor_close) int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno("creating it");
    struct error *error = backup_fill(db, source, temporary, descriptor);
    if (!error && rename(temporary, path) != 0)
        error = error_from_errno("renaming");
    if (error)
        unlink(temporary);
    else
        directory_sync(&arena, path);
    return error;
}

struct error *store_backup(struct store *store, const char *path)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    TRY_WRAP(backup_write(db, path), "backing up to %s", path);
    return NULL;
}
