#include "tests/support/lifelike.h"

#include <math.h>

static void steady_growth_is_a_leak_with_its_pace_and_the_time_left(void **state)
{
    fixture_run_process(
        *state, (struct test_process){NULL, "v1", NULL, 0, 61, "main.cache=50 main.spans=0+1"});
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "--limit=230MiB").leaks;
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_int_equal(leaks->rows.count, 1);
    assert_string_equal(leaks->rows.items[0].location.name, "main.spans");
    assert_near(leaks->rows.items[0].per_hour, 60 * MIB, 1);
    assert_near(leaks->rows.items[0].kept_share, 0.5, 1e-6);
    assert_near(leaks->limit.seconds_left, 7200, 1);
    assert_int_equal(ask(*state, REQUEST_CHECK, "--leaks").leaks->gate->outcome, GATE_FAILED);
}

static void the_time_left_in_a_window_of_several_releases_is_that_of_the_newest(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", NULL, 0, 61, "main.cache=50"});
    fixture_run_process(*state, (struct test_process){NULL, "v2", NULL, 2 * HOUR_NS, 61,
                                                      "main.cache=50 main.spans=0+1"});
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "..now --limit=230MiB").leaks;
    assert_near(leaks->limit.seconds_left, 7200, 1);
    assert_true(any_contains(&leaks->warnings, "the leak is in v2"));
    fixture_run_process(*state,
                        (struct test_process){NULL, "v3", NULL, 4 * HOUR_NS, 61, "main.cache=50"});
    assert_true(
        isnan(ask(*state, REQUEST_LEAKS, "..now --limit=230MiB").leaks->limit.seconds_left));
}

static void a_leak_shows_in_a_history_of_days_too(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", NULL, 0, 3000,
                                                      "main.cache=50 main.spans=0+0.05"});
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "v1").leaks;
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_near(leaks->rows.items[0].per_hour, 3 * MIB, 0.01 * MIB);
}

static void a_higher_level_after_a_restart_is_no_growth(void **state)
{
    for (int life = 0; life < 4; life++)
        fixture_run_process(*state,
                            (struct test_process){NULL, "v1", NULL, life * HOUR_NS, 40,
                                                  arena_printf(&((struct fixture *)*state)->arena,
                                                               "main.cache=%d", 20 + 20 * life)});
    const struct leaks_result *leaks = ask(*state, REQUEST_CHECK, "--leaks").leaks;
    assert_int_equal(leaks->side.process_count, 4);
    assert_int_equal(leaks->verdict, VERDICT_NO_LEAK);
    assert_int_equal(leaks->gate->outcome, GATE_PASSED);
}

static const struct leaks_result *follow(struct fixture *fixture, const char *name, int count,
                                         double (*mib_at)(int minute))
{
    for (int minute = 0; minute < count; minute++) {
        struct profile *profile =
            test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS + minute * MINUTE_NS);
        int64_t bytes = llround(mib_at(minute) * MIB);
        test_heap_add(&fixture->arena, profile, "main.cache", bytes, bytes + minute * MIB);
        fixture_save(fixture, arena_printf(&fixture->arena, "%s/%d.pb.gz", name, minute), profile);
    }
    return ask(fixture, REQUEST_LEAKS, "%s", name).leaks;
}

static double fills_and_stays(int minute)
{
    return 4 * fmin(minute, 28);
}

static double jumps_once(int minute)
{
    return minute < 45 ? 10 : 90;
}

static void a_plateau_and_a_single_jump_grew_but_do_not_leak(void **state)
{
    const struct leaks_result *leaks = follow(*state, "plateau", 60, fills_and_stays);
    assert_int_equal(leaks->verdict, VERDICT_NO_LEAK);
    assert_int_equal(leaks->rows.count, 1);
    assert_int_equal(leaks->rows.items[0].status, GROWTH_GREW);
    assert_int_equal(follow(*state, "jump", 60, jumps_once)->verdict, VERDICT_NO_LEAK);
}

static void few_collections_call_no_leak_but_list_what_grew(void **state)
{
    const struct leaks_result *leaks = follow(*state, "short", 6, fills_and_stays);
    assert_int_equal(leaks->verdict, VERDICT_INSUFFICIENT);
    assert_non_null(leaks->advice);
    assert_int_equal(leaks->rows.count, 1);
    assert_near(leaks->rows.items[0].per_hour, 240 * MIB, 1);
    assert_int_equal(follow(*state, "flat", 9, jumps_once)->rows.count, 0);
    assert_int_equal(ask(*state, REQUEST_CHECK, "--leaks short").leaks->gate->outcome,
                     GATE_UNDECIDED);
    struct result result;
    assert_error(try_asking(*state, REQUEST_LEAKS, "short --metric=alloc_space", &result),
                 ERROR_USAGE, "cannot leak");
}

static void goroutines_are_checked_beside_the_heap(void **state)
{
    struct fixture *fixture = *state;
    fixture_run_process(fixture, (struct test_process){NULL, "v1", NULL, 0, 40, "main.cache=50"});
    struct store *store;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_UPDATE, &store));
    assert_ok(store_begin(store));
    for (int64_t minute = 0; minute < 40; minute++) {
        struct origin origin = {TRANSPORT_SCRAPE, "api", "a",
                                .time_unix_ns = TEST_EPOCH_NS + minute * MINUTE_NS,
                                .release = "v1"};
        struct profile *profile =
            test_profile_new(&fixture->arena, "goroutine", origin.time_unix_ns);
        test_profile_add(&fixture->arena, profile, "main.watch;runtime.gopark", 0,
                         (const int64_t[]){5 * minute});
        struct put_result put_result;
        assert_ok(store_put(store, &origin, profile, &put_result));
    }
    assert_ok(store_commit(store));
    store_close(&store);
    const struct leaks_result *leaks = ask(fixture, REQUEST_CHECK, "--leaks").leaks;
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_int_equal(leaks->gate->outcome, GATE_FAILED);
    assert_non_null(strstr(leaks->summary, "main.watch grew by 300 goroutines an hour"));
    assert_true(any_contains(&leaks->warnings, "goroutines leak: main.watch"));
    assert_int_equal(ask(fixture, REQUEST_LEAKS, "--kind=goroutine").leaks->verdict, VERDICT_LEAK);
}

static void without_noise_any_steady_growth_past_the_least_change_is_a_leak(void **state)
{
    fixture_run_process(*state,
                        (struct test_process){NULL, "v1", NULL, 0, 61, "main.spans=50+0.03"});
    assert_int_equal(ask(*state, REQUEST_LEAKS, "v1").leaks->verdict, VERDICT_NO_LEAK);
    assert_int_equal(ask(*state, REQUEST_LEAKS, "v1 --noise=off").leaks->verdict, VERDICT_LEAK);
    assert_int_equal(ask(*state, REQUEST_CHECK, "--leaks --focus=mian").leaks->gate->outcome,
                     GATE_UNDECIDED);
}

static void growth_beyond_the_age_of_the_baseline_stops_the_gate(void **state)
{
    fixture_run_replicas(*state, (struct test_process){NULL, "short", NULL, 0, 15, "main.a=50"});
    fixture_run_replicas(*state,
                         (struct test_process){NULL, "leaky", NULL, HOUR_NS, 110, "main.a=50+0.5"});
    fixture_run_replicas(
        *state, (struct test_process){NULL, "steady", NULL, 3 * HOUR_NS, 110, "main.a=50"});
    const struct diff_result *diff = ask(*state, REQUEST_CHECK, "short leaky").diff;
    assert_int_equal(diff->verdict, VERDICT_NO_CHANGE);
    assert_int_equal(diff->gate->outcome, GATE_UNDECIDED);
    assert_true(any_contains(&diff->warnings, "main.a grew by 30.0 MiB an hour"));
    assert_true(any_contains(&ask(*state, REQUEST_HISTORY, "--until=leaky").history->warnings,
                             "leaky kept growing"));
    assert_int_equal(ask(*state, REQUEST_CHECK, "short steady").diff->gate->outcome, GATE_PASSED);
}

static void a_leak_that_begins_late_has_its_onset_pace_and_time_left(void **state)
{
    lifelike_run(*state,
                 (struct lifelike){.minute_count = 360,
                                   .heap_mib = 200,
                                   .wander = 0.02,
                                   .suspect = {.per_minute = 20, .from_minute = 240},
                                   .container_mib = 8192},
                 1);
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "current").leaks;
    const struct leak_row *row = &leaks->rows.items[0];
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_string_equal(leaks->cause, "main.suspect");
    assert_near((double)(row->onset_unix_ns - TEST_EPOCH_NS) / MINUTE_NS, 240, 8);
    assert_near(row->per_hour / MIB, 1200, 120);
    /* RSS is twice the heap of 2600 MiB, and gains twice its pace. */
    assert_string_equal(leaks->limit.source, "container");
    assert_true(any_contains(&leaks->notes, "The limit is held against RSS."));
    assert_near(leaks->limit.seconds_left / 60, (8192 - 5300) / 41., 15);
}

static void one_replica_of_twenty_that_leaks_is_named(void **state)
{
    struct lifelike process = {.minute_count = 45, .heap_mib = 100, .gomemlimit_mib = 1000};
    lifelike_run(*state, process, 19);
    process.instance = "odd";
    process.suspect.per_minute = 3;
    lifelike_run(*state, process, 1);
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "current").leaks;
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_int_equal(leaks->rows.items[0].instances.count, 1);
    assert_string_equal(leaks->rows.items[0].instances.items[0], "odd");
    assert_string_equal(leaks->limit.source, "GOMEMLIMIT");
    assert_near(leaks->limit.seconds_left / 60, (1000 - 245) / 3., 80);
}

static void a_cache_is_filling_if_an_earlier_release_stopped(void **state)
{
    struct lifelike process = {.release = "v2",
                               .start_minute = 200,
                               .minute_count = 30,
                               .heap_mib = 100,
                               .suspect = {.per_minute = 4, .until_minute = 50}};
    lifelike_run(*state, process, 2);
    assert_int_equal(ask(*state, REQUEST_LEAKS, "v2").leaks->verdict, VERDICT_LEAK);
    process.release = "v1";
    process.start_minute = 0;
    process.minute_count = 120;
    lifelike_run(*state, process, 2);
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "v2").leaks;
    assert_int_equal(leaks->verdict, VERDICT_NO_LEAK);
    assert_int_equal(leaks->rows.items[0].status, GROWTH_FILLING);
    assert_near(leaks->rows.items[0].ends_at / MIB, 200, 40);

    /* RSS is about 480 MiB, and the cache has 80 MiB to go. */
    assert_int_equal(ask(*state, REQUEST_LEAKS, "v2 --limit=1GiB").leaks->verdict, VERDICT_NO_LEAK);
    leaks = ask(*state, REQUEST_CHECK, "--leaks v2 --limit=500MiB").leaks;
    assert_int_equal(leaks->gate->outcome, GATE_UNDECIDED);
    assert_contains(leaks->summary, "reaches the limit of 500.0 MiB first");
}

static void a_live_heap_that_gomemlimit_hides_is_not_listed_as_it_once_was(void **state)
{
    lifelike_run(*state,
                 (struct lifelike){.minute_count = 100,
                                   .heap_mib = 100,
                                   .suspect.per_minute = 4,
                                   .gomemlimit_mib = 600,
                                   .lacks_live_heap = true},
                 1);
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "v1").leaks;
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_near(leaks->total.now / MIB, 500, 60);
    for (size_t i = 0; i < leaks->others.count; i++)
        assert_string_not_equal(leaks->others.items[i].location.name, "live heap");
}

static void memory_outside_go_is_judged_where_a_limit_is_known(void **state)
{
    lifelike_run(
        *state, (struct lifelike){.minute_count = 60, .heap_mib = 100, .outside.per_minute = 8}, 1);
    const struct leaks_result *leaks = ask(*state, REQUEST_CHECK, "--leaks --limit=1GiB").leaks;
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_int_equal(leaks->gate->outcome, GATE_FAILED);
    assert_non_null(strstr(leaks->memory_change, "cgo or mmap"));
    assert_non_null(strstr(ask(*state, REQUEST_LEAKS, "v1").leaks->unjudged, "outside Go"));
    leaks = ask(*state, REQUEST_LEAKS, "--metric=rss").leaks;
    assert_string_equal(leaks->rows.items[0].location.name, "memory outside Go");
    assert_near(leaks->rows.items[0].per_hour / MIB, 480, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(steady_growth_is_a_leak_with_its_pace_and_the_time_left),
        TEST(the_time_left_in_a_window_of_several_releases_is_that_of_the_newest),
        TEST(a_leak_shows_in_a_history_of_days_too),
        TEST(a_higher_level_after_a_restart_is_no_growth),
        TEST(a_plateau_and_a_single_jump_grew_but_do_not_leak),
        TEST(few_collections_call_no_leak_but_list_what_grew),
        TEST(goroutines_are_checked_beside_the_heap),
        TEST(without_noise_any_steady_growth_past_the_least_change_is_a_leak),
        TEST(growth_beyond_the_age_of_the_baseline_stops_the_gate),
        TEST(a_leak_that_begins_late_has_its_onset_pace_and_time_left),
        TEST(one_replica_of_twenty_that_leaks_is_named),
        TEST(a_cache_is_filling_if_an_earlier_release_stopped),
        TEST(a_live_heap_that_gomemlimit_hides_is_not_listed_as_it_once_was),
        TEST(memory_outside_go_is_judged_where_a_limit_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
