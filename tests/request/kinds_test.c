/* Sides that hold other kinds of profile than the heap, or several. */
#include "tests/support/asking.h"

#include <math.h>

/* A mutex, block or CPU profile, of ten seconds if it is CPU. */
static struct profile *busy_for(struct fixture *fixture, const char *kind, int minute,
                                int64_t seconds)
{
    struct profile *profile =
        test_profile_new(&fixture->arena, kind, TEST_EPOCH_NS + minute * MINUTE_NS);
    profile->duration_ns = text_equal(kind, "cpu") ? 10 * SECOND_NS : 0;
    test_profile_add(&fixture->arena, profile, "main.main;main.work", 0,
                     (const int64_t[]){100 * seconds, seconds * SECOND_NS});
    return profile;
}

static void store_cpu(struct fixture *fixture, const char *release, int first_minute, int count)
{
    SCOPED(store_close) struct store *store = NULL;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    assert_ok(store_begin(store));
    for (int minute = first_minute; minute < first_minute + count; minute++) {
        struct put_result put_result;
        struct origin origin = {.transport = TRANSPORT_SCRAPE,
                                .service = "api",
                                .instance = "a",
                                .release = release,
                                .time_unix_ns = TEST_EPOCH_NS + minute * MINUTE_NS};
        assert_ok(store_put(store, &origin, busy_for(fixture, "cpu", minute, 4), &put_result));
    }
    assert_ok(store_commit(store));
}

static void a_directory_keeps_mutex_and_block_apart(void **state)
{
    fixture_save(*state, "dump/mutex.pb.gz", busy_for(*state, "mutex", 0, 3));
    fixture_save(*state, "dump/block.pb.gz", busy_for(*state, "block", 0, 50));
    assert_near(ask(*state, REQUEST_TOP, "dump --kind=mutex").top->side.total, 3e9, 0);
    assert_near(ask(*state, REQUEST_TOP, "dump --kind=block").top->side.total, 50e9, 0);
}

static void a_file_says_which_kind_of_a_release_it_is_compared_with(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", "a", 0, 8, "main.a=1"});
    store_cpu(*state, "v1", 0, 8);
    fixture_save(*state, "cpu", busy_for(*state, "cpu", 0, 1));
    assert_near(ask(*state, REQUEST_DIFF, "cpu v1").diff->total.delta, 0.3e9, 1);
    assert_near(ask(*state, REQUEST_DIFF, "v1 cpu").diff->total.delta, -0.3e9, 1);
}

static void a_history_has_one_unit_though_a_release_has_one_profile(void **state)
{
    store_cpu(*state, "v1", 0, 8);
    store_cpu(*state, "v2", 10, 1);
    store_cpu(*state, "v3", 20, 1);
    const struct history_service *service =
        ask(*state, REQUEST_HISTORY, "--kind=cpu").history->services.items;
    assert_string_equal(service->measure.unit, "nanoseconds/second");
    for (size_t i = 0; i < 3; i++)
        assert_near(service->releases.items[i].total, 0.4e9, 1);
}

static void a_side_without_a_rate_is_never_shown_as_zero(void **state)
{
    struct result result;
    fixture_run_process(*state, (struct test_process){NULL, "v1", "a", 0, 8, "main.a=1"});
    fixture_run_process(*state, (struct test_process){NULL, "v2", "a", HOUR_NS, 1, "main.a=1"});
    assert_true(isnan(ask(*state, REQUEST_HISTORY, "--metric=alloc_space")
                          .history->services.items->releases.items[1]
                          .total));
    assert_error(try_asking(*state, REQUEST_WHY, "main.a v1 v2 --metric=alloc_space", &result),
                 ERROR_NOT_FOUND, "v2 gives no rate");
    assert_error(try_asking(*state, REQUEST_SOURCE, "main.a v1 v2 --metric=alloc_space", &result),
                 ERROR_NOT_FOUND, "v2 gives no rate");
}

static void an_amount_must_fit_the_metric(void **state)
{
    struct result result;
    store_cpu(*state, "v1", 0, 8);
    fixture_save_heap(*state, "heap", "main.a=1");
    const char *const misfits[] = {"v1 v1 --max-growth=1MiB", "v1 v1 --budget=work=1MiB",
                                   "heap heap --min-change=5ms"};
    for (size_t i = 0; i < COUNT_OF(misfits); i++)
        assert_error(try_asking(*state, REQUEST_CHECK, misfits[i], &result), ERROR_USAGE,
                     "does not fit");
    assert_contains(
        ask(*state, REQUEST_CHECK, "v1 v1 --max-growth=900ms/s").diff->gate->rules.items->reason,
        "within the budget of 900.0 ms/s");
}

static void changes_are_never_mixed_with_levels(void **state)
{
    struct fixture *fixture = *state;
    struct profile *changes = test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS);
    changes->duration_ns = 30 * SECOND_NS;
    for (size_t i = 0; i < changes->sample_types.metric_count; i++)
        changes->sample_types.metrics[i].temporality = TEMPORALITY_DELTA;
    test_heap_add(&fixture->arena, changes, "main.a", MIB, MIB);
    fixture_save(fixture, "changes", changes);
    fixture_save_heap(fixture, "levels", "main.a=50");
    assert_true(any_contains(&ask(fixture, REQUEST_DIFF, "levels changes").diff->warnings,
                             "do not compare"));
    fixture_save_heap(fixture, "both/a/levels", "main.a=50");
    fixture_save(fixture, "both/b/changes", changes);
    assert_near(ask(fixture, REQUEST_TOP, "both").top->side.total, 50 * MIB, 0);
    assert_false(any_contains(&ask(fixture, REQUEST_DIFF, "changes changes").diff->warnings,
                              "do not compare"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_directory_keeps_mutex_and_block_apart),
        TEST(a_file_says_which_kind_of_a_release_it_is_compared_with),
        TEST(a_history_has_one_unit_though_a_release_has_one_profile),
        TEST(a_side_without_a_rate_is_never_shown_as_zero),
        TEST(an_amount_must_fit_the_metric),
        TEST(changes_are_never_mixed_with_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
