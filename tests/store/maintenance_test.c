#include "store/sqlite/files.h"
#include "tests/support/stores.h"

#include <pthread.h>
#include <unistd.h>

enum { ALLOC_SPACE = 1, INUSE_SPACE = 3 };

static struct series_range range_of(struct store_fixture *fixture, const char *release)
{
    return (struct series_range){
        test_series(fixture->store, fixture->arena, (struct store_filter){.release = release})
            .items};
}

static const char *sql(struct store_fixture *fixture, const char *script)
{
    return test_sql(fixture->arena, fixture->path, script);
}

static void thinning_spares_imports_and_keeps_the_mean_after_warm_up(void **state)
{
    struct store_fixture *fixture = *state;
    struct origin import = test_origin("b", "imported", AT(0));
    import.transport = TRANSPORT_IMPORT;
    test_put_minutes(fixture, import, 100);
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 600);
    struct prune_progress progress =
        test_prune(fixture->store, (struct retention){.keep_raw_ns = DAY_NS}, AT(9000));
    /* Left: the first, five from the start, and ten hours. */
    assert_int_equal(progress.downsampled_count, 600 - 16);
    assert_true(progress.freed_bytes > 0);
    struct series_range range = range_of(fixture, "v1");
    range.since_unix_ns = AT(10);
    struct series_data data =
        test_read(fixture->store, fixture->arena, range, (struct read_plan){false, 4});
    assert_int_equal(series_total(&data, INUSE_SPACE), (11 + 600) * 590 / 2 * KIB);
    assert_sound(fixture->store, fixture->arena);
}

static void expired_release_still_has_levels_and_rates(void **state)
{
    struct store_fixture *fixture = *state;
    struct origin import = test_origin("a", "v1", AT(0));
    import.transport = TRANSPORT_IMPORT;
    test_put_minutes(fixture, import, 1500);
    for (int i = 0; i < 20; i++)
        test_put_minutes(
            fixture, test_origin(arena_printf(fixture->arena, "pod-%d", i), "v2", AT(2000 + i)), 2);
    assert_int_equal(test_prune(fixture->store, (struct retention){DAY_NS}, AT(9000)).deleted_count,
                     1540);
    test_put_minutes(fixture, import, 1500);
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 0);
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1 v2:16");
    struct series_range range = range_of(fixture, "v1");
    struct series_data data =
        test_read(fixture->store, fixture->arena, range, (struct read_plan){false, 4});
    assert_true(data.observation_count >= 4);
    assert_int_equal(series_total(&data, INUSE_SPACE), 1501 * 750 * KIB);
    data = test_read(fixture->store, fixture->arena, range, (struct read_plan){true, 4});
    assert_int_equal(data.observation_count, 2);
    assert_int_equal(series_total(&data, ALLOC_SPACE), (11 + 1500) * MIB);
    assert_sound(fixture->store, fixture->arena);
}

/* Eight releases in turn, each with stacks of its own. */
static void put_releases(struct store_fixture *fixture)
{
    struct arena *arena = fixture->arena;
    assert_ok(store_begin(fixture->store));
    for (int release = 0; release < 8; release++) {
        struct profile *heap = test_profile_new(arena, "heap", 0);
        for (int site = 0; site < 200; site++)
            test_heap_add(arena, heap, arena_printf(arena, "main.f%d_%d", release, site),
                          site < 50 ? MIB : 0, MIB);
        for (int minute = 0; minute < 60; minute++) {
            for (size_t site = 0; site < 200; site++)
                heap->values[site * 4 + ALLOC_SPACE] += MIB;
            struct origin origin =
                test_origin("a", arena_printf(arena, "v%d", release), AT(release * 60 + minute));
            assert_ok(store_put(fixture->store, &origin, heap, &(struct put_result){0}));
        }
    }
    assert_ok(store_commit(fixture->store));
}

/* A size limit that leaves so much room besides what an empty store takes. */
static int64_t limit_with(struct store_fixture *fixture, int64_t room_kib)
{
    SCOPED(store_close) struct store *empty = NULL;
    assert_ok(store_open(fixture_path(fixture->base, "empty.db"), STORE_CREATE, &empty));
    return strtoll(
               test_sql(fixture->arena, fixture_path(fixture->base, "empty.db"),
                        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
               NULL, 10) +
           room_kib * KIB;
}

static struct prune_progress shrink_to(struct store_fixture *fixture, int64_t max_bytes)
{
    struct prune_progress progress =
        test_prune(fixture->store, (struct retention){.max_bytes = max_bytes}, AT(500));
    assert_false(progress.is_over_size);
    struct store_info info;
    assert_ok(store_describe(fixture->store, fixture->arena, &info));
    assert_in_range(info.size_bytes, max_bytes / 2, max_bytes);
    assert_sound(fixture->store, fixture->arena);
    return progress;
}

/* Expiry makes no checkpoints for a process that it is about to drop, and must guess right. */
static void every_process_in_a_summary_has_its_rate(void **state)
{
    struct store_fixture *fixture = *state;
    for (int i = 0; i < 60; i++)
        test_put_minutes(fixture,
                         test_origin(arena_printf(fixture->arena, "pod-%d", i), "v1",
                                     AT(random_below(fixture->base, 100))),
                         4 + (int)random_below(fixture->base, 4));
    test_prune(fixture->store, (struct retention){DAY_NS}, AT(9000));
    series_list series = test_series(fixture->store, fixture->arena, (struct store_filter){0});
    assert_int_equal(series.count, 16);
    for (size_t i = 0; i < series.count; i++)
        assert_int_equal(test_read(fixture->store, fixture->arena,
                                   (struct series_range){&series.items[i]},
                                   (struct read_plan){true, 4})
                             .observation_count,
                         2);
}

static void process_left_out_of_a_summary_keeps_its_younger_snapshots(void **state)
{
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    for (int i = 0; i < 20; i++)
        test_put_minutes(fixture, test_origin(arena_printf(arena, "pod-%d", i), "v1", AT(0)), 5);
    test_put_minutes(fixture, test_origin("brief", "v1", AT(8)), 2);
    test_put(fixture, test_origin("brief", "v1", AT(11)), test_profile_new(arena, "goroutine", 0));
    test_put_minutes(fixture, test_origin("late", "v1", AT(20)), 1);
    assert_string_equal(test_releases(fixture->store, arena), "v1:22");
    test_prune(fixture->store, (struct retention){HOUR_NS}, AT(70));
    snapshot_list left = test_snapshots(fixture->store, arena);
    assert_int_equal(left.count, 2);
    assert_int_equal(left.items[0].time_unix_ns, AT(11));
    assert_sound(fixture->store, arena);
}

static void file_that_is_mostly_free_shrinks_in_a_few_steps(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 100);
    sql(fixture, "PRAGMA secure_delete = OFF;"
                 "CREATE TABLE ballast AS SELECT zeroblob(40000000); DROP TABLE ballast");
    struct prune_progress progress = {0};
    for (int step = 0; !progress.is_done; step++) {
        assert_in_range(step, 0, 8);
        assert_ok(store_prune_step(fixture->store, &(struct retention){0}, AT(500), &progress));
    }
    assert_in_range(progress.freed_bytes, 40000000, 41000000);
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 100);
}

static void size_limit_takes_old_detail_then_pins_then_summaries(void **state)
{
    struct store_fixture *fixture = *state;
    put_releases(fixture);
    assert_false(shrink_to(fixture, limit_with(fixture, 540)).has_cost_pins);
    snapshot_list left = test_snapshots(fixture->store, fixture->arena);
    assert_true(left.items[0].is_pinned && left.items[0].time_unix_ns == AT(57));
    assert_int_equal(left.items[left.count - 60].time_unix_ns, AT(420));
    assert_true(shrink_to(fixture, limit_with(fixture, 180)).has_cost_pins);
    assert_contains(test_releases(fixture->store, fixture->arena), "v0:1");
    shrink_to(fixture, limit_with(fixture, 62));
    assert_lacks(test_releases(fixture->store, fixture->arena), "v0:1");
    assert_true(
        test_prune(fixture->store, (struct retention){.max_bytes = 1}, AT(500)).is_over_size);
    assert_contains(test_releases(fixture->store, fixture->arena), "v6:1 v7:1");
}

static int64_t compact_size(struct store_fixture *fixture)
{
    sql(fixture, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    struct store_info info;
    assert_ok(store_describe(fixture->store, fixture->arena, &info));
    return info.size_bytes;
}

/* An hour at a time, as a collector does it, so that the file is never rewritten whole. */
static void downsampling_gives_its_room_back(void **state)
{
    enum { POD_COUNT = 4, SITE_COUNT = 200, HOUR_COUNT = 48, MINUTES_APART = 5 };
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    struct profile *heaps[POD_COUNT];
    for (size_t pod = 0; pod < POD_COUNT; pod++) {
        heaps[pod] = test_profile_new(arena, "heap", 0);
        for (int site = 0; site < SITE_COUNT; site++)
            test_heap_add(arena, heaps[pod], arena_printf(arena, "main.f%d", site),
                          site < 40 ? MIB : 0, MIB);
    }
    assert_ok(store_begin(fixture->store));
    for (int minute = 0; minute < 60 * HOUR_COUNT; minute += MINUTES_APART) {
        for (size_t pod = 0; pod < POD_COUNT; pod++) {
            for (int i = 0; i < 30; i++)
                heaps[pod]->values[random_below(fixture->base, SITE_COUNT) * 4 + ALLOC_SPACE] +=
                    MIB;
            struct origin origin =
                test_origin(arena_printf(arena, "pod%zu", pod), "v1", AT(minute));
            assert_ok(store_put(fixture->store, &origin, heaps[pod], &(struct put_result){0}));
        }
    }
    assert_ok(store_commit(fixture->store));
    for (int hour = 2; hour <= HOUR_COUNT; hour++)
        test_prune(fixture->store, (struct retention){.keep_raw_ns = HOUR_NS}, AT(60 * hour));
    assert_sound(fixture->store, arena);
    struct store_info info;
    assert_ok(store_describe(fixture->store, arena, &info));
    int64_t compact_bytes = compact_size(fixture);
    assert_in_range(info.size_bytes, compact_bytes + 1, compact_bytes * 6 / 5);
}

/* Forty restarts, in each life of which half of the sites change from minute to minute. */
static void put_brief_processes(struct store_fixture *fixture, int life_minutes)
{
    struct arena *arena = fixture->arena;
    assert_ok(store_begin(fixture->store));
    for (int life = 0; life < 40; life++) {
        struct profile *heap = test_profile_new(arena, "heap", 0);
        for (int site = 0; site < 300; site++)
            test_heap_add(arena, heap, arena_printf(arena, "main.f%d", site), site < 20 ? MIB : 0,
                          MIB);
        for (int minute = 0; minute < life_minutes; minute++) {
            for (size_t site = 0; site < 150; site++)
                heap->values[site * 4 + ALLOC_SPACE] += MIB;
            struct origin origin = test_origin("a", arena_printf(arena, "v%d", life / 4),
                                               AT(life * life_minutes + minute));
            assert_ok(store_put(fixture->store, &origin, heap, &(struct put_result){0}));
        }
    }
    assert_ok(store_commit(fixture->store));
}

static void size_limit_leaves_brief_processes_their_newest_snapshots(void **state)
{
    struct store_fixture *fixture = *state;
    for (int life_minutes = 4; life_minutes <= 16; life_minutes *= 2) {
        store_fixture_reopen(fixture, arena_printf(fixture->arena, "%d.db", life_minutes));
        put_brief_processes(fixture, life_minutes);
        int64_t max_bytes = compact_size(fixture) * 98 / 100;
        shrink_to(fixture, max_bytes);
        assert_in_range(compact_size(fixture), max_bytes * 95 / 100, max_bytes);
        snapshot_list left = test_snapshots(fixture->store, fixture->arena);
        assert_in_range(left.count, 20 * (size_t)life_minutes, 40 * (size_t)life_minutes - 1);
        assert_int_equal(left.items[left.count - 1].time_unix_ns, AT(40 * life_minutes - 1));
        assert_contains(test_releases(fixture->store, fixture->arena), "v0:4");
    }
}

/* A pass to a limit, before each step of which `target_count` scrapes arrive. Returns its steps. */
static int count_steps(struct store_fixture *fixture, int64_t max_bytes, int target_count)
{
    enum { MOST_STEPS = 2000 };
    struct prune_progress progress = {0};
    int step = 0;
    for (; !progress.is_done; step++) {
        assert_in_range(step, 0, MOST_STEPS);
        for (int target = 0; target < target_count; target++)
            test_put(fixture,
                     test_origin(arena_printf(fixture->arena, "live-%d", target), "v7",
                                 AT(500) + step * SECOND_NS),
                     test_heap(fixture->arena, step, step));
        assert_ok(store_prune_step(fixture->store, &(struct retention){.max_bytes = max_bytes},
                                   AT(500), &progress));
    }
    assert_false(progress.is_over_size);
    return step;
}

static void size_limit_is_met_though_scrapes_keep_arriving(void **state)
{
    struct store_fixture *fixture = *state;
    put_releases(fixture);
    count_steps(fixture, limit_with(fixture, 210), 1);
    assert_false(test_snapshots(fixture->store, fixture->arena).items[0].time_unix_ns == AT(57));
    assert_contains(test_releases(fixture->store, fixture->arena), "v0:1");
    assert_sound(fixture->store, fixture->arena);
}

static void scrapes_that_arrive_during_a_pass_cost_no_pins(void **state)
{
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    struct profile *heap = test_profile_new(arena, "heap", 0);
    for (int site = 0; site < 1000; site++)
        test_heap_add(arena, heap, arena_printf(arena, "main.f%d", site), MIB, MIB);
    test_put_minutes(fixture, test_origin("a", "v0", AT(0)), 3);
    struct prune_progress progress = {0};
    for (int step = -30; !progress.is_done; step++) {
        assert_true(step < 1000);
        for (size_t site = 0; site < 1000; site++)
            heap->values[site * 4 + ALLOC_SPACE] += MIB;
        test_put(fixture, test_origin("a", "v1", AT(40) + step * SECOND_NS), heap);
        if (step >= 0)
            assert_ok(store_prune_step(fixture->store,
                                       &(struct retention){.max_bytes = limit_with(fixture, 330)},
                                       AT(500), &progress));
    }
    assert_false(progress.has_cost_pins || progress.is_over_size);
    assert_true(progress.is_behind);
    assert_false(shrink_to(fixture, limit_with(fixture, 330)).has_cost_pins);
}

static void pins_from_long_ago_do_not_slow_the_size_limit(void **state)
{
    struct store_fixture *fixture = *state;
    put_releases(fixture);
    int usual_count = count_steps(fixture, limit_with(fixture, 540), 0);
    store_fixture_reopen(fixture, "old.db");
    test_put_minutes(fixture, test_origin("a", "old", AT(-10)), 1);
    sql(fixture, "UPDATE meta SET last_snapshot = 500000000");
    put_releases(fixture);
    assert_in_range(count_steps(fixture, limit_with(fixture, 540), 0), 1, 2 * usual_count);
}

/* Nobody says that these have ended: each pushed under a name of its own, as pods do. */
static void size_limit_takes_the_last_snapshots_of_the_long_silent(void **state)
{
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    struct profile *heap = test_profile_new(arena, "heap", 0);
    for (int site = 0; site < 300; site++)
        test_heap_add(arena, heap, arena_printf(arena, "main.f%d", site), MIB, MIB);
    for (int pod = -100; pod <= 0; pod++) {
        struct origin origin =
            test_origin(arena_printf(arena, "pod%d", pod), "v1", pod ? AT(pod) - DAY_NS : AT(0));
        origin.transport = TRANSPORT_PUSH;
        test_put(fixture, origin, heap);
    }
    shrink_to(fixture, limit_with(fixture, 230));
    snapshot_list left = test_snapshots(fixture->store, arena);
    assert_int_equal(left.items[left.count - 1].time_unix_ns, AT(0));
}

/* Every other scrape fails, so each failure is a gap of its own. */
static void note_flapping(struct store_fixture *fixture, int gap_count)
{
    assert_ok(store_begin(fixture->store));
    for (int i = 0; i < 2 * gap_count; i++)
        assert_ok(store_note_scrape(
            fixture->store,
            &(struct scrape_outcome){"api", "a", "heap", "http://a/", AT(0) + i * SECOND_NS,
                                     i % 2 ? "cannot connect: Connection refused" : NULL}));
    assert_ok(store_commit(fixture->store));
}

static void size_limit_spares_gaps_up_to_a_share_of_it(void **state)
{
    struct store_fixture *fixture = *state;
    put_releases(fixture);
    note_flapping(fixture, 5);
    shrink_to(fixture, limit_with(fixture, 230));
    assert_string_equal(sql(fixture, "SELECT count(*) FROM gap"), "5\n");
    note_flapping(fixture, 10000);
    shrink_to(fixture, limit_with(fixture, 230));
    assert_string_equal(
        sql(fixture, "SELECT count(*) FROM gap"),
        arena_printf(fixture->arena, "%d\n", (int)(limit_with(fixture, 230) / (4 * KIB))));
    assert_contains(test_releases(fixture->store, fixture->arena), "v0:1");
    test_prune(fixture->store, (struct retention){.keep_ns = DAY_NS}, AT(9000));
    assert_string_equal(sql(fixture, "SELECT count(*) FROM gap"), "0\n");
}

static void reader_that_never_ends_cannot_fill_the_disk(void **state)
{
    struct store_fixture *fixture = *state;
    struct sqlite_store *db = (struct sqlite_store *)fixture->store;
    db->lock_wait_ns = MILLISECOND_NS;
    put_releases(fixture);
    struct retention limit = {.max_bytes = compact_size(fixture) * 3 / 4};
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    assert_ok(store_begin_read(fixture->reader, 0));
    size_t put_off_count = 0;
    for (int pass = 0; pass < 20; pass++, limit.max_bytes -= 16 * KIB)
        put_off_count += test_prune(fixture->store, limit, AT(500)).is_put_off;
    assert_in_range(put_off_count, 15, 20);
    assert_in_range(files_log_bytes(db), 4 * MIB, 8 * MIB);

    db->log_limit_bytes = MIB;
    store_cap_log(fixture->store, limit.max_bytes);
    assert_error(store_begin(fixture->store), ERROR_BUSY, "past the limit of 2.0 MiB");
    store_close(&fixture->reader);
    test_put_minutes(fixture, test_origin("a", "v8", AT(500)), 1);
    shrink_to(fixture, limit.max_bytes);
}

static void *end_read_soon(void *reader)
{
    usleep(200000);
    store_end_read(reader);
    return NULL;
}

static void brief_reader_does_not_put_the_size_limit_off(void **state)
{
    struct store_fixture *fixture = *state;
    ((struct sqlite_store *)fixture->store)->lock_wait_ns = HOUR_NS;
    put_releases(fixture);
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
    assert_ok(store_begin_read(fixture->reader, 0));
    sql(fixture, "CREATE TABLE ballast AS SELECT zeroblob(5000000); DROP TABLE ballast");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, end_read_soon, fixture->reader), 0);
    struct prune_progress progress = test_prune(
        fixture->store, (struct retention){.max_bytes = limit_with(fixture, 540)}, AT(500));
    pthread_join(thread, NULL);
    assert_false(progress.is_put_off);
}

static void pages_that_cannot_be_given_back_cost_no_snapshots(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 100);
    sql(fixture, "PRAGMA auto_vacuum = NONE; VACUUM; PRAGMA secure_delete = OFF;"
                 "CREATE TABLE ballast AS SELECT zeroblob(40000000); DROP TABLE ballast");
    struct prune_progress progress =
        test_prune(fixture->store, (struct retention){.max_bytes = 35 * MIB}, AT(500));
    assert_int_equal(progress.deleted_count, 0);
}

static void only_the_size_limit_drops_what_is_not_shipped(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 100);
    sql(fixture, "INSERT INTO shipment (destination, revision, snapshot) VALUES ('x', 0, 30)");
    test_prune(fixture->store, (struct retention){DAY_NS, HOUR_NS}, AT(9000));
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 70);
    assert_int_equal(
        test_prune(fixture->store, (struct retention){.max_bytes = 1}, AT(9000)).unshipped_count,
        69);
}

static void deleting_leaves_no_trace_even_in_another_writers_memory(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 300);
    assert_ok(store_open(fixture->path, STORE_UPDATE, &fixture->reader));
    struct series_range whole = range_of(fixture, "v1");
    struct series_range parts[] = {{whole.series, AT(50), AT(199)},
                                   {whole.series, .snapshot = 300}};
    size_t count;
    assert_ok(store_delete(fixture->reader, parts, 2, &count));
    assert_int_equal(count, 151);
    struct series_data data =
        test_read(fixture->store, fixture->arena, whole, (struct read_plan){false, 4});
    assert_int_equal(series_total(&data, INUSE_SPACE), (51 * 25 + 500 * 99 / 2) * KIB);
    assert_sound(fixture->store, fixture->arena);
    assert_ok(store_delete(fixture->reader, &whole, 1, &count));
    assert_string_equal(
        sql(fixture,
            "SELECT 1 FROM function UNION SELECT 1 FROM instance UNION SELECT 1 FROM release"),
        "");
    test_put_minutes(fixture, test_origin("a", "v2", AT(0)), 2);
    assert_sound(fixture->store, fixture->arena);
}

static void backup_is_whole_and_check_finds_each_damage(void **state)
{
    static const char *const damages[][2] = {
        {"UPDATE change SET packed = x'1A1F' WHERE snapshot = 7", "snapshot 7 lacks"},
        {"UPDATE rollup SET v3 = 1", "not the sum"},
        {"DELETE FROM function", "missing function"},
        {"DELETE FROM frame", "missing frame"},
        {"UPDATE series SET stale_count = 1", "miscounts"},
        {"UPDATE process SET snapshot_count = 1", "disagrees"},
    };
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 130);
    assert_error(store_backup(fixture->store, fixture->path), ERROR_USAGE, "itself");
    const char *copy = fixture_path(fixture->base, "copy.db");
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        assert_ok(store_backup(fixture->store, copy));
        assert_ok(store_open(copy, STORE_READ, &fixture->reader));
        assert_int_equal(test_snapshots(fixture->reader, fixture->arena).count, 130);
        assert_sound(fixture->reader, fixture->arena);
        test_sql(fixture->arena, copy, damages[i][0]);
        text_vector problems;
        assert_ok(store_check(fixture->reader, fixture->arena, &problems));
        assert_contains(text_join(fixture->arena, problems.items, problems.count, "\n"),
                        damages[i][1]);
        store_close(&fixture->reader);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(thinning_spares_imports_and_keeps_the_mean_after_warm_up),
        STORE_TEST(expired_release_still_has_levels_and_rates),
        STORE_TEST(downsampling_gives_its_room_back),
        STORE_TEST(every_process_in_a_summary_has_its_rate),
        STORE_TEST(process_left_out_of_a_summary_keeps_its_younger_snapshots),
        STORE_TEST(file_that_is_mostly_free_shrinks_in_a_few_steps),
        STORE_TEST(size_limit_takes_old_detail_then_pins_then_summaries),
        STORE_TEST(size_limit_leaves_brief_processes_their_newest_snapshots),
        STORE_TEST(size_limit_is_met_though_scrapes_keep_arriving),
        STORE_TEST(scrapes_that_arrive_during_a_pass_cost_no_pins),
        STORE_TEST(pins_from_long_ago_do_not_slow_the_size_limit),
        STORE_TEST(size_limit_takes_the_last_snapshots_of_the_long_silent),
        STORE_TEST(size_limit_spares_gaps_up_to_a_share_of_it),
        STORE_TEST(reader_that_never_ends_cannot_fill_the_disk),
        STORE_TEST(brief_reader_does_not_put_the_size_limit_off),
        STORE_TEST(pages_that_cannot_be_given_back_cost_no_snapshots),
        STORE_TEST(only_the_size_limit_drops_what_is_not_shipped),
        STORE_TEST(deleting_leaves_no_trace_even_in_another_writers_memory),
        STORE_TEST(backup_is_whole_and_check_finds_each_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
