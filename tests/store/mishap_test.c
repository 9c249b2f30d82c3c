/* What a user is told, and left with, when the store's file meets with an accident. */
#include "base/file.h"
#include "base/text.h"
#include "store/maintenance.h"
#include "tests/support/stores.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *backup_of_hours(struct store_fixture *fixture)
{
    const char *copy = fixture_path(fixture->base, "copy.db");
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 600);
    assert_ok(store_backup(fixture->store, copy));
    return copy;
}

static void a_backup_removes_what_a_killed_one_left(void **state)
{
    struct store_fixture *fixture = *state;
    const char *left = fixture_path(fixture->base, "copy.db.unfinished"),
               *journal = fixture_path(fixture->base, "copy.db.unfinished-journal");
    assert_ok(file_write(left, (struct bytes){(const uint8_t *)"half", 4}));
    assert_ok(file_write(journal, (struct bytes){(const uint8_t *)"half", 4}));
    int writer = open(left, O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(writer, LOCK_EX), 0);
    assert_error(store_backup(fixture->store, fixture_path(fixture->base, "copy.db")), ERROR_BUSY,
                 "another backup");
    assert_true(file_exists(left));
    close(writer);
    assert_true(file_exists(backup_of_hours(fixture)));
    assert_false(file_exists(left) || file_exists(journal));
}

static void a_store_that_was_cut_short_names_the_next_step(void **state)
{
    struct store_fixture *fixture = *state;
    const char *copy = backup_of_hours(fixture);
    assert_int_equal(truncate(copy, 64 * KIB), 0);
    assert_error(store_open(copy, STORE_READ, &fixture->reader), ERROR_IO, "restore a backup");
}

static void each_finding_of_a_check_is_one_line(void **state)
{
    struct store_fixture *fixture = *state;
    const char *copy = backup_of_hours(fixture);
    long page_end = strtol(
        test_sql(
            fixture->arena, copy,
            "SELECT rootpage * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'mark'"),
        NULL, 10);
    long page_bytes = strtol(test_sql(fixture->arena, copy, "PRAGMA page_size"), NULL, 10);
    int descriptor = open(copy, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(descriptor, "garbage", 7, page_end - page_bytes), 7);
    close(descriptor);
    text_vector problems;
    assert_ok(store_open(copy, STORE_READ, &fixture->reader));
    assert_ok(store_check(fixture->reader, fixture->arena, &problems));
    assert_true(problems.count > 0);
    for (size_t i = 0; i < problems.count; i++)
        assert_null(strpbrk(problems.items[i], "\n*"));
}

static void a_limit_on_the_size_of_files_is_named(void **state)
{
    struct store_fixture *fixture = *state;
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    struct origin origin = test_origin("a", "v1", AT(0));
    assert_ok(store_begin(fixture->store));
    assert_ok(store_put(fixture->store, &origin, test_heap(fixture->arena, 1, 1),
                        &(struct put_result){0}));
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){8 * KIB, old.rlim_max}), 0);
    struct error *error = store_commit(fixture->store);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
    assert_error(error, ERROR_IO, "limit of 8.0 KiB; raise it (ulimit -f)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_backup_removes_what_a_killed_one_left),
        STORE_TEST(a_store_that_was_cut_short_names_the_next_step),
        STORE_TEST(each_finding_of_a_check_is_one_line),
        STORE_TEST(a_limit_on_the_size_of_files_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
