/* Fails the Nth of SQLite's allocations, writes or syncs, for every N, while a store is made,
 * written to or pruned. Whatever fails, the error names the store, nothing acknowledged is lost,
 * and the same connection can try again. A failing write also stays failing, as on a full disk. */
#include "base/file.h"
#include "tests/support/stores.h"

#include <sqlite3.h>

enum fault { FAULT_NONE, FAULT_ALLOCATION, FAULT_WRITE, FAULT_FULL_DISK, FAULT_SYNC, FAULT_END };

static struct {
    enum fault kind;
    int countdown;
    sqlite3_mem_methods memory;
    sqlite3_vfs *real_vfs, vfs;
    sqlite3_io_methods real_io, database_io, journal_io;
} faults;

static bool fails(enum fault kind)
{
    if (faults.kind != kind)
        return false;
    return --faults.countdown == 0 || (kind == FAULT_FULL_DISK && faults.countdown < 0);
}

static void *faulty_allocate(int size)
{
    return fails(FAULT_ALLOCATION) ? NULL : faults.memory.xMalloc(size);
}

static void *faulty_resize(void *block, int size)
{
    return fails(FAULT_ALLOCATION) ? NULL : faults.memory.xRealloc(block, size);
}

static int faulty_write(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    if (fails(FAULT_FULL_DISK))
        return SQLITE_FULL;
    return fails(FAULT_WRITE) ? SQLITE_IOERR_WRITE
                              : faults.real_io.xWrite(file, data, size, offset);
}

/* No power fails here, so a sync that succeeds need do nothing. */
static int faulty_sync(sqlite3_file *file, int flags)
{
    (void)file, (void)flags;
    return fails(FAULT_SYNC) ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int faulty_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                       int *out_flags)
{
    int code = faults.real_vfs->xOpen(vfs, name, file, flags, out_flags);
    if (code != SQLITE_OK)
        return code;
    /* Databases have one set of methods, and journals another, with the same xWrite. */
    sqlite3_io_methods *methods =
        flags & SQLITE_OPEN_MAIN_DB ? &faults.database_io : &faults.journal_io;
    *methods = faults.real_io = *file->pMethods;
    methods->xWrite = faulty_write;
    methods->xSync = faulty_sync;
    file->pMethods = methods;
    return code;
}

static void faults_install(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &faults.memory);
    sqlite3_mem_methods memory = faults.memory;
    memory.xMalloc = faulty_allocate;
    memory.xRealloc = faulty_resize;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &memory);
    faults.real_vfs = sqlite3_vfs_find(NULL);
    faults.vfs = *faults.real_vfs;
    faults.vfs.zName = "faulty";
    faults.vfs.xOpen = faulty_open;
    sqlite3_vfs_register(&faults.vfs, true);
}

typedef struct error *operation(struct store_fixture *fixture);

static struct error *create(struct store_fixture *fixture)
{
    return fixture->store ? NULL : store_open(fixture->path, STORE_CREATE, &fixture->store);
}

/* A late snapshot with a new binary, which splits the stored process. */
static struct error *put(struct store_fixture *fixture)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct profile *heap = test_heap(&arena, 1, 1);
    test_profile_set_build(&arena, heap, "aa");
    struct origin origin = test_origin("a", "v1", AT(11) + 1);
    TRY(store_begin(fixture->store));
    struct error *error = store_put(fixture->store, &origin, heap, &(struct put_result){0});
    if (error)
        store_rollback(fixture->store);
    return error ? error : store_commit(fixture->store);
}

static struct error *prune(struct store_fixture *fixture)
{
    for (struct prune_progress progress = {0}; !progress.is_done;)
        TRY(store_prune_step(fixture->store, &(struct retention){12 * MINUTE_NS, 1}, AT(14),
                             &progress));
    return NULL;
}

/* No store is this small, so every eviction is made, and the file is rewritten in between. */
static struct error *shrink(struct store_fixture *fixture)
{
    for (struct prune_progress progress = {0}; !progress.is_done;)
        TRY(store_prune_step(fixture->store, &(struct retention){.max_bytes = 1}, AT(14),
                             &progress));
    return NULL;
}

/* Returns false once N is past the last call. */
static bool trial(struct store_fixture *fixture, operation *run, struct bytes start,
                  enum fault kind, int n, size_t wanted_count)
{
    store_close(&fixture->store);
    fixture_write(fixture->base, "history.db", start);
    if (run != create)
        assert_ok(create(fixture));
    faults.kind = kind;
    faults.countdown = n;
    struct error *error = run(fixture);
    faults.kind = FAULT_NONE;
    if (error) {
        assert_contains(error->message, "history.db");
        error_free(error);
        assert_ok(run(fixture));
    }
    SCOPED(arena_release) struct arena arena = {0};
    assert_sound(fixture->store, &arena);
    service_list services;
    assert_ok(store_list_services(fixture->store, &arena, &services));
    assert_int_equal(services.count ? services.items[0].snapshot_count : 0, wanted_count);
    return faults.countdown <= 0;
}

/* Allocations number thousands, and so do the writes of shrinking. Only $PPROF_DIFF_EVERY_FAULT
 * tries them all. */
static int stride_of(operation *run, enum fault kind)
{
    if (getenv("PPROF_DIFF_EVERY_FAULT") || kind == FAULT_SYNC)
        return 1;
    /* Each ALTER TABLE of a migration parses the whole schema again. */
    if (run == create && kind == FAULT_ALLOCATION)
        return 7919;
    return (kind == FAULT_ALLOCATION ? 37 : 1) * (run == shrink ? 13 : 1);
}

static void try_every_fault(struct store_fixture *fixture, operation *run, size_t wanted_count)
{
    struct bytes start = bytes_of("");
    if (run != create) {
        test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 14);
        store_close(&fixture->store);
        SCOPED(buffer_release) struct buffer content = {0};
        assert_ok(file_read(fixture->path, (size_t)GIB, &content));
        start =
            (struct bytes){arena_copy(fixture->arena, content.data, content.size), content.size};
    }
    int count = 0;
    for (enum fault kind = FAULT_ALLOCATION; kind < FAULT_END; kind++) {
        int stride = stride_of(run, kind), n = 1;
        for (; trial(fixture, run, start, kind, n, wanted_count); n += stride)
            count++;
        assert_true(n > 1);
    }
    print_message("%d faults injected\n", count);
}

static void migration_survives_every_fault(void **state)
{
    try_every_fault(*state, create, 0);
}

static void put_survives_every_fault(void **state)
{
    try_every_fault(*state, put, 15);
}

static void pruning_survives_every_fault(void **state)
{
    try_every_fault(*state, prune, 14);
}

static void shrinking_survives_every_fault(void **state)
{
    try_every_fault(*state, shrink, 14);
}

/* After some failures SQLite ends the transaction, and would go on with the newest state. */
static void view_never_moves_on_after_a_fault(void **state)
{
    struct store_fixture *fixture = *state;
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    for (int n = 1; n == 1 || faults.countdown <= 0; n++) {
        service_list before, after;
        assert_ok(store_begin_read(fixture->reader, 0));
        assert_ok(store_list_services(fixture->reader, fixture->arena, &before));
        test_put_minutes(fixture, test_origin("a", "v1", AT(0)), n);
        faults.kind = FAULT_ALLOCATION;
        faults.countdown = n;
        error_free(store_list_services(fixture->reader, fixture->arena, &after));
        faults.kind = FAULT_NONE;
        struct error *error = store_list_services(fixture->reader, fixture->arena, &after);
        if (!error && after.count)
            assert_int_equal(after.items[0].snapshot_count, n - 1);
        error_free(error);
        store_end_read(fixture->reader);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(migration_survives_every_fault),    STORE_TEST(put_survives_every_fault),
        STORE_TEST(pruning_survives_every_fault),      STORE_TEST(shrinking_survives_every_fault),
        STORE_TEST(view_never_moves_on_after_a_fault),
    };
    faults_install();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
