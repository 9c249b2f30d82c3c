/* The SQLite engine: making, describing and closing a store in a file, or a scratch one. */
#include "base/file.h"
#include "base/units.h"
#include "store/sqlite/connect.h"
#include "store/sqlite/files.h"
#include "store/sqlite/format.h"
#include "store/sqlite/read/engine_api.h"
#include "store/sqlite/read_transaction.h"
#include "store/sqlite/retention/removal.h"
#include "store/write.h"

#define LOCK_WAIT_NS (15 * SECOND_NS)
#define LOG_LIMIT_BYTES (32 * MIB)

/* SQLite's count of its memory takes a lock for every allocation, and nothing here reads it. */
void store_configure_program(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void sqlite_store_close(struct store *store)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    store_rollback(store);
    if (db->is_writable && db->connection.handle)
        error_free(files_check_in_place(db));
    connection_close(&db->connection);
    descriptor_close(&db->lock_descriptor);
    sqlite_store_forget_ids(db);
    last_values_cache_release(&db->last_values);
    retention_pass_end(db);
    arena_release(&db->result_arena);
    free(db->path);
    free(db);
}

static struct error *sqlite_store_describe(struct store *store, struct arena *arena,
                                           struct store_info *out)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    *out = (struct store_info){arena_text(arena, db->connection.name),
                               (int64_t)store_migrations.count, files_log_bytes(db)};
    struct stat status;
    if (db->path && stat(db->path, &status) == 0)
        out->size_bytes += status.st_size;
    return NULL;
}

const struct engine sqlite_engine = {
    .close = sqlite_store_close,
    .begin_read = sqlite_store_begin_read,
    .end_read = sqlite_store_end_read,
    .conclude = sqlite_store_conclude,
    .list_services = sqlite_store_list_services,
    .list_releases = sqlite_store_list_releases,
    .list_snapshots = sqlite_store_list_snapshots,
    .read_snapshot = sqlite_store_read_snapshot,
    .list_series = sqlite_store_list_series,
    .read = sqlite_store_read,
    .find_gauges = sqlite_store_find_gauges,
    .list_acceptances = sqlite_store_list_acceptances,
    .list_targets = sqlite_store_list_targets,
    .list_gaps = sqlite_store_list_gaps,
    .list_terminations = sqlite_store_list_terminations,
    .describe = sqlite_store_describe,
};

static struct sqlite_store *sqlite_store_new(const char *path, bool is_writable)
{
    struct sqlite_store *db = memory_allocate(sizeof *db);
    db->store.engine = &sqlite_engine;
    db->path = path ? memory_copy_text(path) : NULL;
    db->is_writable = is_writable;
    db->lock_descriptor = -1;
    db->lock_wait_ns = LOCK_WAIT_NS;
    db->log_limit_bytes = LOG_LIMIT_BYTES;
    return db;
}

static struct error *sqlite_store_hand_over(struct sqlite_store *db, struct error *error,
                                            struct store **out)
{
    if (error)
        sqlite_store_close(&db->store);
    else
        *out = &db->store;
    return error;
}

struct error *sqlite_store_open(const char *path, enum store_access access, struct store **out)
{
    struct sqlite_store *db = sqlite_store_new(path, access != STORE_READ);
    return sqlite_store_hand_over(db, sqlite_store_connect(db, access), out);
}

static struct error *scratch_open(struct sqlite_store *db)
{
    /* SQLite keeps a nameless database in its cache, and moves it to a file if it outgrows that. */
    TRY(connection_open(&db->connection, "", SQLITE_OPEN_READWRITE, "the temporary store"));
    TRY(connection_execute(&db->connection,
                           "PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -131072"));
    return format_migrate(&db->connection, &store_migrations);
}

struct error *store_open_scratch(struct store **out)
{
    struct sqlite_store *db = sqlite_store_new(NULL, true);
    return sqlite_store_hand_over(db, scratch_open(db), out);
}
