#include "store/sqlite/lock.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A writer holds the queue lock while it waits for the write lock, so one that has just written
 * cannot go back in ahead of it. */
enum lock_byte { BYTE_QUEUE, BYTE_WRITE, BYTE_SHIPPING };

static bool byte_set(int descriptor, enum lock_byte byte, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &range) == 0;
}

static struct error *byte_wait(struct sqlite_store *db, enum lock_byte byte, int64_t deadline_ns)
{
    enum { PAUSE_US = 1000 };
    while (!byte_set(db->lock_descriptor, byte, F_WRLCK)) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR)
            return error_from_errno("%s: cannot lock", db->connection.name);
        if (clock_monotonic_ns() > deadline_ns)
            return connection_error(&db->connection, SQLITE_BUSY);
        usleep(PAUSE_US);
    }
    return NULL;
}

/* Whoever may write the store may lock it, even if root came first. */
static void lock_copy_owner(int descriptor, const char *store_path)
{
    struct stat store;
    if (stat(store_path, &store) == 0 && fchmod(descriptor, store.st_mode & 0666) == 0)
        (void)!fchown(descriptor, store.st_uid, store.st_gid);
}

static struct error *lock_open(struct sqlite_store *db)
{
    SCOPED(arena_release) struct arena arena = {0};
    /* SQLite has followed the links, so every name of the store gives the same lock. */
    const char *store_path = sqlite3_db_filename(db->connection.handle, "main");
    const char *path = arena_printf(&arena, "%s-lock", store_path);
    db->lock_descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (db->lock_descriptor >= 0)
        lock_copy_owner(db->lock_descriptor, store_path);
    else if (errno == EEXIST)
        db->lock_descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return db->lock_descriptor >= 0 ? NULL : error_from_errno("cannot open %s", path);
}

struct error *lock_take(struct sqlite_store *db)
{
    if (!db->path)
        return NULL;
    if (db->lock_descriptor < 0)
        TRY(lock_open(db));
    int64_t deadline_ns = clock_monotonic_ns() + db->lock_wait_ns;
    TRY(byte_wait(db, BYTE_QUEUE, deadline_ns));
    struct error *error = byte_wait(db, BYTE_WRITE, deadline_ns);
    byte_set(db->lock_descriptor, BYTE_QUEUE, F_UNLCK);
    return error;
}

void lock_release(struct sqlite_store *db)
{
    if (db->lock_descriptor >= 0)
        byte_set(db->lock_descriptor, BYTE_WRITE, F_UNLCK);
}

struct error *lock_take_shipping(struct sqlite_store *db)
{
    if (!db->path)
        return NULL;
    if (db->lock_descriptor < 0)
        TRY(lock_open(db));
    return byte_wait(db, BYTE_SHIPPING, clock_monotonic_ns() + db->lock_wait_ns);
}

void lock_release_shipping(struct sqlite_store *db)
{
    if (db->lock_descriptor >= 0)
        byte_set(db->lock_descriptor, BYTE_SHIPPING, F_UNLCK);
}
