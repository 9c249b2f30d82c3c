/* A backup is written under another name and then renamed, so a failure leaves an older one whole.
 * A signal that would end the program waits until that file is removed. One that cannot wait leaves
 * it for the next backup to remove. */
#include "base/file.h"
#include "base/text.h"
#include "store/maintenance.h"
#include "store/sqlite/files.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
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

/* The signals that end the program, and were not blocked before. */
static sigset_t endings_block(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t blocked, taken;
    sigemptyset(&taken);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
            !sigismember(&blocked, endings[i]))
            sigaddset(&taken, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &taken, NULL);
    return taken;
}

static void endings_unblock(sigset_t *endings)
{
    pthread_sigmask(SIG_UNBLOCK, endings, NULL);
}

static int ending_is_pending(void *endings)
{
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, endings);
    return !sigisemptyset(&pending);
}

static void temporary_remove(struct arena *arena, const char *path)
{
    unlink(arena_printf(arena, "%s-journal", path));
    unlink(path);
}

/* Its lock tells one that is being written from one that was left behind. */
static struct error *temporary_create(struct arena *arena, const char *path, int *out)
{
    SCOPED(descriptor_close) int old = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (old >= 0 && flock(old, LOCK_EX | LOCK_NB) != 0)
        return error_new(ERROR_BUSY, "another backup is being written there");
    if (old >= 0)
        temporary_remove(arena, path);
    *out = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (*out < 0)
        return error_from_errno("creating it");
    flock(*out, LOCK_EX | LOCK_NB);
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
    const char *temporary = arena_printf(&arena, "%s%s.unfinished", *path == '/' ? "" : "./", path);
    TRY(destination_check(&arena, source, temporary));
    SCOPED(endings_unblock) sigset_t endings = endings_block();
    SCOPED(descriptor_close) int descriptor = -1;
    TRY(temporary_create(&arena, temporary, &descriptor));
    enum { INSTRUCTIONS_BETWEEN_CHECKS = 100000 };
    sqlite3_progress_handler(db->connection.handle, INSTRUCTIONS_BETWEEN_CHECKS, ending_is_pending,
                             &endings);
    struct error *error = backup_fill(db, source, temporary, descriptor);
    sqlite3_progress_handler(db->connection.handle, 0, NULL, NULL);
    if (!error && rename(temporary, path) != 0)
        error = error_from_errno("renaming");
    if (error)
        temporary_remove(&arena, temporary);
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
