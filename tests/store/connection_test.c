/* A connection, while others move, replace, upgrade or write its file. */
#include "base/file.h"
#include "collector/ingest/import.h"
#include "store/sqlite/sqlite_store.h"
#include "tests/support/stores.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Root may write any file, so it acts as another user. */
static void become_reader(const struct store_fixture *fixture)
{
    assert_int_equal(chmod(fixture->base->directory, 0555), 0);
    assert_int_equal(chmod(fixture->path, 0444), 0);
    if (getuid() == 0 && seteuid(65534) != 0)
        skip_on_this_machine("root cannot act as another user");
}

static void become_owner(const struct store_fixture *fixture)
{
    assert_int_equal(seteuid(getuid()), 0);
    assert_int_equal(chmod(fixture->base->directory, 0755), 0);
    assert_int_equal(chmod(fixture->path, 0644), 0);
}

static int tear_down_as_owner(void **state)
{
    become_owner(*state);
    return store_fixture_tear_down(state);
}

#define READER_TEST(function) \
    cmocka_unit_test_setup_teardown(function, store_fixture_set_up, tear_down_as_owner)

/* One run of a collector. Two may fall within one tick of the clock that dates files. */
static void put_and_close(struct store_fixture *fixture, const char *release, int minute)
{
    become_owner(fixture);
    store_fixture_reopen(fixture, NULL);
    test_put_minutes(fixture, test_origin("a", release, AT(minute)), 1);
    store_close(&fixture->store);
    struct timespec times[] = {{AT(minute) / SECOND_NS}, {AT(minute) / SECOND_NS}};
    assert_int_equal(utimensat(AT_FDCWD, fixture->path, times, 0), 0);
    become_reader(fixture);
}

static void reader_that_may_not_write_sees_later_writes(void **state)
{
    struct store_fixture *fixture = *state;
    put_and_close(fixture, "v1", 0);
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    assert_string_equal(test_releases(fixture->reader, fixture->arena), "v1:1");
    put_and_close(fixture, "v2", 1);
    assert_string_equal(test_releases(fixture->reader, fixture->arena), "v1:1 v2:1");
}

static void reader_that_may_not_write_refuses_a_torn_answer(void **state)
{
    struct store_fixture *fixture = *state;
    put_and_close(fixture, "v1", 0);
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    assert_ok(store_begin_read(fixture->reader, 0));
    put_and_close(fixture, "v2", 1);
    assert_error(store_list_services(fixture->reader, fixture->arena, &(service_list){0}),
                 ERROR_BUSY, "changed while");
    assert_error(store_check(fixture->reader, fixture->arena, &(text_vector){0}), ERROR_BUSY,
                 "changed while");
    store_end_read(fixture->reader);
    become_owner(fixture);
    const char *copy = fixture_path(fixture->base, "copy.db");
    assert_error(store_backup(fixture->reader, copy), ERROR_BUSY, "changed while");
    assert_false(file_exists(copy));
}

static void log_without_its_index_is_explained(void **state)
{
    struct store_fixture *fixture = *state;
    store_close(&fixture->store);
    fixture_write(fixture->base, "history.db-wal", bytes_of(""));
    become_reader(fixture);
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    store_close(&fixture->reader);
    become_owner(fixture);
    fixture_write(fixture->base, "history.db-wal", bytes_of("the frames of a crashed writer"));
    become_reader(fixture);
    assert_error(store_open(fixture->path, STORE_READ, &fixture->reader), ERROR_IO,
                 "history.db-shm");
}

static void reader_follows_a_backup_that_is_replaced(void **state)
{
    struct store_fixture *fixture = *state;
    const char *copy = fixture_path(fixture->base, "copy.db");
    assert_ok(store_backup(fixture->store, copy));
    assert_ok(store_open(copy, STORE_READ, &fixture->reader));
    assert_int_equal(unlink(copy), 0);
    assert_error(store_begin_read(fixture->reader, 0), ERROR_NOT_FOUND, "copy.db");
    for (int count = 1; count <= 2; count++) {
        test_put_minutes(fixture, test_origin("a", "v1", AT(0)), count);
        assert_ok(store_backup(fixture->store, copy));
        assert_int_equal(test_snapshots(fixture->reader, fixture->arena).count, count);
    }
}

static void moved_store_is_left_whole_and_takes_no_more(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 3);
    assert_int_equal(rename(fixture->path, fixture_path(fixture->base, "aside.db")), 0);
    assert_error(store_begin(fixture->store), ERROR_IO, "moved or deleted");
    store_fixture_reopen(fixture, "aside.db");
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 3);
}

static void store_that_a_newer_version_upgrades_is_let_go(void **state)
{
    struct store_fixture *fixture = *state;
    test_sql(fixture->arena, fixture->path, "PRAGMA user_version = 99");
    assert_error(store_begin(fixture->store), ERROR_IO, "newer");
    assert_error(store_list_services(fixture->store, fixture->arena, &(service_list){0}), ERROR_IO,
                 "newer");
}

/* A lock of an open file conflicts with those of SQLite, even within one program. */
static bool is_locked(int descriptor)
{
    struct flock whole = {.l_type = F_WRLCK};
    assert_int_equal(fcntl(descriptor, F_OFD_GETLK, &whole), 0);
    return whole.l_type != F_UNLCK;
}

static void import_of_the_stores_own_directory_keeps_its_locks(void **state)
{
    struct store_fixture *fixture = *state;
    fixture_write(fixture->base, "cpu.folded", bytes_of("main;work 5\n"));
    const char *paths[] = {fixture->base->directory, fixture->path};
    struct import_options options = {.skips_bad_files = true};
    struct import_summary summary;
    int descriptor = open(fixture->path, O_RDONLY | O_CLOEXEC);
    assert_ok(import_paths(fixture->arena, fixture->store, &(text_vector){paths, 1, 1}, &options,
                           &summary));
    assert_true(is_locked(descriptor));
    assert_int_equal(summary.stored_count, 1);
    assert_int_equal(summary.bad_count, 0);
    assert_error(import_paths(fixture->arena, fixture->store, &(text_vector){paths, 2, 2}, &options,
                              &summary),
                 ERROR_BAD_INPUT, "belongs to a store");
    store_close(&fixture->store);
    close(descriptor);
}

static void *open_and_close(void *path)
{
    SCOPED(store_close) struct store *store = NULL;
    return store_open(path, STORE_UPDATE, &store);
}

static void writers_can_open_a_restored_backup_at_once(void **state)
{
    struct store_fixture *fixture = *state;
    for (int round = 0; round < 20; round++) {
        const char *copy = fixture_path(fixture->base, arena_printf(fixture->arena, "%d", round));
        assert_ok(store_backup(fixture->store, copy));
        pthread_t threads[4];
        void *errors[COUNT_OF(threads)];
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, open_and_close, (void *)copy), 0);
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            pthread_join(threads[i], &errors[i]);
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_ok(errors[i]);
    }
}

/* Two readers, of which one is always reading. */
struct relay {
    struct store *stores[2];
    atomic_bool is_stopping;
};

static struct error *relay_work(struct relay *relay)
{
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t step = 0; !relay->is_stopping; step ^= 1, usleep(2000)) {
        TRY(store_begin_read(relay->stores[step], 0));
        TRY(store_list_services(relay->stores[step], &arena, &(service_list){0}));
        store_end_read(relay->stores[step ^ 1]);
    }
    return NULL;
}

static void *relay_run(void *relay)
{
    return relay_work(relay);
}

static void log_stays_small_under_readers_that_overlap(void **state)
{
    struct store_fixture *fixture = *state;
    struct sqlite_store *db = (struct sqlite_store *)fixture->store;
    db->log_limit_bytes = 256 * KIB;
    db->lock_wait_ns = HOUR_NS;
    struct relay relay = {0};
    for (size_t i = 0; i < COUNT_OF(relay.stores); i++)
        assert_ok(store_open(fixture->path, STORE_READ, &relay.stores[i]));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, relay_run, &relay), 0);
    for (int i = 0; i < 40; i++)
        test_put(fixture, test_origin("a", "v1", AT(i)), test_heap(fixture->arena, i, i));
    struct stat log = {0};
    stat(fixture_path(fixture->base, "history.db-wal"), &log);
    relay.is_stopping = true;
    void *error;
    pthread_join(thread, &error);
    for (size_t i = 0; i < COUNT_OF(relay.stores); i++)
        store_close(&relay.stores[i]);
    assert_ok(error);
    assert_in_range(log.st_size, 0, 256 * KIB);
}

static void reader_that_never_ends_stops_no_writer(void **state)
{
    struct store_fixture *fixture = *state;
    struct sqlite_store *db = (struct sqlite_store *)fixture->store;
    db->log_limit_bytes = KIB;
    db->lock_wait_ns = MILLISECOND_NS;
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    assert_ok(store_begin_read(fixture->reader, 0));
    for (int i = 0; i < 5; i++)
        test_put(fixture, test_origin("a", "v1", AT(i)), test_heap(fixture->arena, i, i));
    assert_int_equal(test_snapshots(fixture->reader, fixture->arena).count, 0);
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        READER_TEST(reader_that_may_not_write_sees_later_writes),
        READER_TEST(reader_that_may_not_write_refuses_a_torn_answer),
        READER_TEST(log_without_its_index_is_explained),
        STORE_TEST(reader_follows_a_backup_that_is_replaced),
        STORE_TEST(moved_store_is_left_whole_and_takes_no_more),
        STORE_TEST(store_that_a_newer_version_upgrades_is_let_go),
        STORE_TEST(import_of_the_stores_own_directory_keeps_its_locks),
        STORE_TEST(writers_can_open_a_restored_backup_at_once),
        STORE_TEST(log_stays_small_under_readers_that_overlap),
        STORE_TEST(reader_that_never_ends_stops_no_writer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
