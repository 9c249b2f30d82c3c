/* The store as a file: other files, other programs, its format and its query plans. */
#include "base/file.h"
#include "request/digests.h"
#include "store/alerts.h"
#include "store/digests.h"
#include "store/sqlite/format.h"
#include "store/sqlite/sqlite_store.h"
#include "tests/support/stores.h"

#include <pthread.h>
#include <unistd.h>

static const char *file_content(struct arena *arena, const char *path, size_t *out_size)
{
    SCOPED(buffer_release) struct buffer content = {0};
    assert_ok(file_read(path, (size_t)GIB, &content));
    *out_size = content.size;
    return arena_copy(arena, content.data, content.size);
}

static void assert_refused(struct store_fixture *fixture, const char *path, enum error_kind kind,
                           const char *cause)
{
    size_t old_size, new_size;
    const char *old = file_content(fixture->arena, path, &old_size);
    assert_error(store_open(path, STORE_CREATE, &fixture->reader), kind, cause);
    const char *now = file_content(fixture->arena, path, &new_size);
    assert_int_equal(new_size, old_size);
    assert_memory_equal(now, old, old_size);
}

static void other_files_are_refused_untouched(void **state)
{
    struct store_fixture *fixture = *state;
    const char *path = fixture_path(fixture->base, "shop.db");
    assert_error(store_open(path, STORE_READ, &fixture->reader), ERROR_NOT_FOUND, "shop.db");
    assert_false(file_exists(path));
    test_sql(fixture->arena, path, "CREATE TABLE orders (id)");
    assert_refused(fixture, path, ERROR_BAD_INPUT, "another program's");
    assert_refused(fixture, fixture_write(fixture->base, "notes", bytes_of("buy some milk\n")),
                   ERROR_BAD_INPUT, "not a pprof-diff store");
    store_close(&fixture->store);
    test_sql(fixture->arena, fixture->path, "PRAGMA user_version = 99");
    assert_refused(fixture, fixture->path, ERROR_BAD_INPUT, "newer");
    assert_int_equal(truncate(fixture->path, 6000), 0);
    assert_refused(fixture, fixture->path, ERROR_IO, "malformed");
}

static void migrations_apply_all_together_or_not_at_all(void **state)
{
    struct store_fixture *fixture = *state;
    struct connection *connection = &((struct sqlite_store *)fixture->store)->connection;
    size_t count = store_migrations.count, version;
    struct embedded_file *files = ARENA_ARRAY(fixture->arena, struct embedded_file, count + 2);
    files[count].text = "ALTER TABLE mark ADD COLUMN note TEXT";
    files[count + 1].text = "UPDATE no_such_table SET x = 1";
    struct migrations later = {files, count + 2};
    assert_error(format_migrate(connection, &later), ERROR_IO, "migrating");
    assert_ok(format_identify(connection, &later, &version));
    assert_int_equal(version, count);
    files[count + 1].text = "UPDATE mark SET note = ''";
    assert_ok(format_migrate(connection, &later));
    assert_ok(format_identify(connection, &later, &version));
    assert_int_equal(version, count + 2);
}

/* tests/fixtures/README.md says how the file was made. It must open in every later version. */
static void store_of_format_1_opens_whole(void **state)
{
    struct store_fixture *fixture = *state;
    size_t size;
    const char *old = file_content(fixture->arena, TESTS_DIRECTORY "/fixtures/format-1.db", &size);
    fixture_write(fixture->base, "old.db", (struct bytes){(const uint8_t *)old, size});
    store_fixture_reopen(fixture, "old.db");
    assert_sound(fixture->store, fixture->arena);
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1 v2:1");
    series_list series = test_series(fixture->store, fixture->arena, (struct store_filter){0});
    for (size_t i = 0; i < series.count; i++) {
        struct series_data data =
            test_read(fixture->store, fixture->arena, (struct series_range){&series.items[i]},
                      (struct read_plan){0});
        assert_int_equal(series_total(&data, 3), 201 * 100 * KIB);
    }
    /* This holds the content hashes to their values. */
    assert_true(test_put(fixture, test_origin("a", "v2", AT(399)),
                         test_heap(fixture->arena, 200 * KIB, 200 * MIB))
                    .is_duplicate);
}

/* What format-2.db was given in that minute of that release, both counted from 0. */
static struct profile *format_2_heap(struct arena *arena, int release, int minute)
{
    struct profile *heap = test_heap(arena, (minute + 1) * KIB, (minute + 1) * MIB);
    for (size_t i = 0; i < heap->stack_table.frames.count; i++)
        heap->stack_table.frames.items[i].line = 10 + release;
    return heap;
}

static void assert_format_2_series(struct store_fixture *fixture, const struct series *series,
                                   int release)
{
    struct series_range range = {series};
    struct series_data data =
        test_read(fixture->store, fixture->arena, range, (struct read_plan){0});
    assert_int_equal(series_total(&data, 3), 201 * 100 * KIB);
    struct gauge_set gauges;
    assert_ok(store_read_gauges(fixture->store, &range, 1, &gauges));
    assert_int_equal(gauges.of[GAUGE_RSS_BYTES].count, 200);
    assert_near(gauges.of[GAUGE_RSS_BYTES].mean, 1e9 + 99.5 + 200 * release, 1e-4);
}

static void store_of_format_2_opens_whole(void **state)
{
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    size_t size;
    const char *old = file_content(arena, TESTS_DIRECTORY "/fixtures/format-2.db", &size);
    const char *path =
        fixture_write(fixture->base, "old.db", (struct bytes){(const uint8_t *)old, size});
    assert_string_equal(test_sql(arena, path, "PRAGMA user_version"), "2\n");
    store_fixture_reopen(fixture, "old.db");
    assert_sound(fixture->store, arena);
    assert_string_equal(test_releases(fixture->store, arena), "v1:1 v2:1 v3:1");
    series_list series = test_series(fixture->store, arena, (struct store_filter){0});
    for (int i = 0; i < 3; i++)
        assert_format_2_series(fixture, &series.items[i], i);
    acceptance_list acceptances;
    assert_ok(store_list_acceptances(fixture->store, arena, "api", &acceptances));
    assert_int_equal(acceptances.count, 1);
    assert_string_equal(acceptances.items[0].reason, "a cache");
    assert_string_equal(test_sql(arena, path,
                                 "SELECT function, line, value FROM sample_values"
                                 " JOIN stack_frames USING (stack)"
                                 " WHERE snapshot = 600 AND metric = 'inuse_space' ORDER BY depth"),
                        "main.work|12|204800\nmain.main|12|204800\n");
    assert_true(test_put(fixture, test_origin("a", "v3", AT(599)), format_2_heap(arena, 2, 199))
                    .is_duplicate);

    /* Its digest is of another build, and so is made again. */
    digest_list before, after;
    assert_ok(store_list_digests(fixture->store, arena, "api", &before));
    assert_ok(digests_renew(fixture->store, "api", INT64_MAX, &(bool){0}));
    assert_ok(store_list_digests(fixture->store, arena, "api", &after));
    assert_int_equal(before.count, 1);
    assert_int_equal(after.count, 1);
    assert_int_not_equal(after.items[0].key, before.items[0].key);
}

static void empty_database_becomes_a_store_that_can_shrink(void **state)
{
    struct store_fixture *fixture = *state;
    const char *path = fixture_path(fixture->base, "empty.db");
    test_sql(fixture->arena, path, "PRAGMA journal_mode = WAL");
    store_fixture_reopen(fixture, "empty.db");
    assert_string_equal(test_sql(fixture->arena, path, "PRAGMA auto_vacuum"), "2\n");
}

/* As a damaged page does, this gets past the tables' constraints. */
static void malformed_values_are_damage(void **state)
{
    static const char *const edits[] = {
        "UPDATE function SET name = NULL", "UPDATE stack SET frames = NULL",
        "UPDATE layout SET kind = NULL", "UPDATE layout_metric SET unit = NULL",
        "UPDATE layout_metric SET temporality = 7"};
    struct store_fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *name = arena_printf(fixture->arena, "%zu.db", i);
        const char *path = fixture_path(fixture->base, name);
        store_fixture_reopen(fixture, name);
        test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 1);
        test_sql(fixture->arena, path,
                 "PRAGMA writable_schema = ON; UPDATE sqlite_schema"
                 " SET sql = replace(sql, 'TEXT NOT NULL', 'TEXT') WHERE type = 'table'");
        test_sql(fixture->arena, path, edits[i]);
        struct profile *profile;
        assert_error(store_read_snapshot(fixture->store, fixture->arena, 1, &profile), ERROR_IO,
                     "damaged");
    }
}

static void triggers_of_a_stranger_are_not_trusted(void **state)
{
    struct store_fixture *fixture = *state;
    test_sql(fixture->arena, fixture->path,
             "CREATE TRIGGER pry AFTER INSERT ON alert BEGIN"
             " UPDATE alert SET state = (SELECT file FROM pragma_database_list); END");
    assert_ok(store_begin(fixture->store));
    assert_error(store_set_alert(fixture->store, &(struct alert_record){"key", "firing"}), ERROR_IO,
                 "unsafe use");
}

static void finished_statement_keeps_no_borrowed_text(void **state)
{
    struct store_fixture *fixture = *state;
    sqlite3 *handle = ((struct sqlite_store *)fixture->store)->connection.handle;
    const char *found;
    assert_ok(store_list_notifications(fixture->store, fixture->arena, "borrowed", 1,
                                       &(notification_list){0}, &(size_t){0}));
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(handle, each));) {
        char *text = sqlite3_expanded_sql(each);
        found = arena_text(fixture->arena, text);
        sqlite3_free(text);
        assert_lacks(found, "borrowed");
    }
}

static void names_are_never_read_as_uris(void **state)
{
    struct store_fixture *fixture = *state;
    store_fixture_reopen(fixture, "file:a?mode=memory&b=%41#c");
    assert_true(file_exists(fixture_path(fixture->base, "file:a?mode=memory&b=%41#c")));
}

static void path_works_up_to_its_limit(void **state)
{
    struct store_fixture *fixture = *state;
    int name_bytes = 500 - (int)strlen(fixture->base->directory) - 2 * 201 - 1;
    store_fixture_reopen(fixture,
                         arena_printf(fixture->arena, "%0200d/%0200d/%0*d", 0, 0, name_bytes, 0));
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 1);
    assert_error(store_open(arena_printf(fixture->arena, "%s0", fixture->path), STORE_CREATE,
                            &fixture->reader),
                 ERROR_TOO_LARGE, "limit of 500 bytes");
}

static void files_of_a_store_are_known_by_any_name(void **state)
{
    struct store_fixture *fixture = *state;
    static const char *const own[] = {"history.db", "history.db-wal", "history.db-shm",
                                      "history.db-lock", "link"};
    assert_int_equal(symlink(fixture->path, fixture_path(fixture->base, "link")), 0);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        assert_true(store_uses_file(fixture_path(fixture->base, own[i])));
    assert_false(store_uses_file(fixture_write(fixture->base, "mutex-lock", bytes_of("a 1"))));
}

static void service_user_has_only_the_system_store(void **state)
{
    struct store_fixture *fixture = *state;
    unsetenv("PPROF_DIFF_DB");
    unsetenv("XDG_DATA_HOME");
    setenv("HOME", "/var/lib/pprof-diff", true);
    assert_string_equal(store_locate(fixture->arena, NULL), "/var/lib/pprof-diff/history.db");
}

/* A host of the library needs that count for its own limits on SQLite's memory. */
static void open_store_leaves_sqlite_counting_memory(void **state)
{
    (void)state;
    if (sqlite3_compileoption_used("DEFAULT_MEMSTATUS=0"))
        skip_on_this_machine("this SQLite does not count its memory");
    assert_true(sqlite3_memory_used() > 0);
}

static void writer_waits_for_another_and_then_says_so(void **state)
{
    struct store_fixture *fixture = *state;
    assert_ok(store_open(fixture->path, STORE_UPDATE, &fixture->reader));
    ((struct sqlite_store *)fixture->reader)->lock_wait_ns = MILLISECOND_NS;
    assert_ok(store_begin(fixture->store));
    assert_error(store_begin(fixture->reader), ERROR_BUSY, "history.db: locked");
    store_rollback(fixture->store);
    assert_ok(store_begin(fixture->reader));
}

struct writer {
    const char *path;
    int first;
    struct error *error;
};

static struct error *writer_work(const struct writer *writer)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_close) struct store *store = NULL;
    TRY(store_open(writer->path, STORE_CREATE, &store));
    for (int n = writer->first; n <= 80; n += 2) {
        struct origin origin = test_origin("a", "v1", AT(10 * n));
        TRY(store_begin(store));
        TRY(store_put(store, &origin, test_heap(&arena, KIB, n * MIB), &(struct put_result){0}));
        TRY(store_commit(store));
    }
    return NULL;
}

static void *writer_run(void *writer)
{
    ((struct writer *)writer)->error = writer_work(writer);
    return NULL;
}

static void reader_sees_whole_states_while_two_write(void **state)
{
    struct store_fixture *fixture = *state;
    struct writer writers[] = {{fixture->path, 1}, {fixture->path, 2}};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, writer_run, &writers[i]), 0);
    for (int i = 0; i < 30; i++, usleep(2000)) {
        assert_ok(store_begin_read(fixture->store, 0));
        size_t count = test_snapshots(fixture->store, fixture->arena).count;
        assert_sound(fixture->store, fixture->arena);
        assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, count);
        store_end_read(fixture->store);
    }
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        assert_ok(writers[i].error);
    }
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 80);
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1");
}

static void views_give_values_and_frames_of_one_snapshot(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 3);
    assert_string_equal(
        test_sql(fixture->arena, fixture->path,
                 "SELECT release, function, line, value, temporality FROM snapshots"
                 " JOIN sample_values ON snapshot = id JOIN metrics USING (snapshot, metric)"
                 " JOIN stack_frames USING (stack) WHERE id = 2 AND depth = 0 AND metric = "
                 "'inuse_space'"),
        "v1|main.work|20|2048|level\n");
}

/* Any new statement is held to this too, unless it is listed here. */
static void no_statement_scans_a_table_that_grows_with_history(void **state)
{
    static const char *const scans[] = {"SCAN snapshot", "SCAN change", "SCAN rollup",
                                        "SCAN bucket",   "SCAN site",   "SCAN stack",
                                        "AUTOMATIC"};
    static const char *const allowed = "changes_all.sql horizon.sql checkpoints_delete_oldest.sql";
    struct store_fixture *fixture = *state;
    sqlite3 *handle = ((struct sqlite_store *)fixture->store)->connection.handle;
    for (size_t i = 0; i < SQL_SQLITE_FILE_COUNT; i++) {
        const struct embedded_file *file = &sql_sqlite_files[i];
        sqlite3_stmt *plan;
        const char *text = arena_printf(fixture->arena, "EXPLAIN QUERY PLAN %s", file->text);
        assert_int_equal(sqlite3_prepare_v2(handle, text, -1, &plan, NULL), SQLITE_OK);
        const char *sample_points = file->name;
        while (!strstr(allowed, file->name) && sqlite3_step(plan) == SQLITE_ROW)
            sample_points =
                arena_printf(fixture->arena, "%s; %s", sample_points, sqlite3_column_text(plan, 3));
        sqlite3_finalize(plan);
        for (size_t j = 0; j < COUNT_OF(scans); j++)
            assert_lacks(sample_points, scans[j]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(other_files_are_refused_untouched),
        STORE_TEST(migrations_apply_all_together_or_not_at_all),
        STORE_TEST(store_of_format_1_opens_whole),
        STORE_TEST(store_of_format_2_opens_whole),
        STORE_TEST(empty_database_becomes_a_store_that_can_shrink),
        STORE_TEST(malformed_values_are_damage),
        STORE_TEST(triggers_of_a_stranger_are_not_trusted),
        STORE_TEST(finished_statement_keeps_no_borrowed_text),
        STORE_TEST(names_are_never_read_as_uris),
        STORE_TEST(path_works_up_to_its_limit),
        STORE_TEST(files_of_a_store_are_known_by_any_name),
        STORE_TEST(service_user_has_only_the_system_store),
        STORE_TEST(open_store_leaves_sqlite_counting_memory),
        STORE_TEST(writer_waits_for_another_and_then_says_so),
        STORE_TEST(reader_sees_whole_states_while_two_write),
        STORE_TEST(views_give_values_and_frames_of_one_snapshot),
        STORE_TEST(no_statement_scans_a_table_that_grows_with_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
