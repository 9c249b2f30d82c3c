/* A wrong clock costs no history, and what it stamped is put right. */
#include "store/maintenance.h"
#include "tests/support/stores.h"

#define YEAR_NS (365 * DAY_NS)

static const struct retention ninety_days = {.keep_ns = 90 * DAY_NS, .keep_raw_ns = 7 * DAY_NS};

static size_t count_after_pruning(struct store_fixture *fixture, int64_t now_unix_ns)
{
    test_prune(fixture->store, ninety_days, now_unix_ns);
    assert_sound(fixture->store, fixture->arena);
    return test_snapshots(fixture->store, fixture->arena).count;
}

/* Returns how far it moved earlier scrapes. */
static int64_t scrape(struct store_fixture *fixture, const char *instance, const char *release,
                      int64_t unix_ns, int64_t target_unix_ns, int64_t alloc_mib)
{
    int64_t shift_ns;
    struct origin origin = test_origin(instance, release, unix_ns);
    assert_ok(store_begin(fixture->store));
    assert_ok(store_correct_times(fixture->store, unix_ns, target_unix_ns, &shift_ns));
    assert_ok(store_put(fixture->store, &origin, test_heap(fixture->arena, KIB, alloc_mib * MIB),
                        &(struct put_result){0}));
    assert_ok(store_commit(fixture->store));
    return shift_ns;
}

static int64_t time_of(struct store_fixture *fixture, int64_t id)
{
    return test_series(fixture->store, fixture->arena, (struct store_filter){.snapshot = id})
        .items[0]
        .last_unix_ns;
}

static void a_long_jump_holds_what_came_before_until_it_is_trusted(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 30);
    int64_t later_ns = AT(30) + YEAR_NS;
    assert_ok(store_note_start(fixture->store, later_ns));
    test_put_minutes(fixture, test_origin("b", "v2", later_ns), 30);
    store_fixture_reopen(fixture, NULL);
    assert_ok(store_note_start(fixture->store, later_ns + HOUR_NS));
    assert_int_equal(count_after_pruning(fixture, later_ns + HOUR_NS), 60);
    /* What came after the gap ages as usual. */
    assert_int_equal(count_after_pruning(fixture, later_ns + 91 * DAY_NS), 30);
    int64_t held_ns;
    assert_ok(store_find_hold(fixture->store, later_ns + 91 * DAY_NS, &held_ns));
    assert_int_equal(held_ns, AT(29));
    assert_ok(store_trust_clock(fixture->store, later_ns + 91 * DAY_NS));
    assert_int_equal(count_after_pruning(fixture, later_ns + 91 * DAY_NS), 0);
}

static void a_short_jump_counts_towards_no_age(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 30);
    assert_ok(store_note_clock_jump(fixture->store, AT(30), AT(30) + 10 * DAY_NS));
    assert_int_equal(count_after_pruning(fixture, AT(0) + 17 * DAY_NS), 30);
    assert_in_range(count_after_pruning(fixture, AT(60) + 17 * DAY_NS), 2, 8);
    assert_in_range(count_after_pruning(fixture, AT(0) + 100 * DAY_NS), 2, 8);
    assert_int_equal(count_after_pruning(fixture, AT(60) + 100 * DAY_NS), 0);
}

static void a_jump_that_is_undone_holds_nothing_later(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 30);
    assert_ok(store_note_clock_jump(fixture->store, AT(30), AT(30) + YEAR_NS));
    assert_int_equal(count_after_pruning(fixture, AT(30) + YEAR_NS), 30);
    assert_int_equal(count_after_pruning(fixture, AT(30) + YEAR_NS / 3), 30);
    assert_int_equal(count_after_pruning(fixture, AT(31)), 30);
    assert_int_equal(count_after_pruning(fixture, AT(31) + 91 * DAY_NS), 0);
}

static void scrapes_from_a_measured_jump_get_their_true_times(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 30);
    assert_ok(store_note_clock_jump(fixture->store, AT(29), AT(29) + YEAR_NS));
    /* Long enough to be rolled up, and with a restart among them. */
    for (int i = 30; i < 200; i++)
        scrape(fixture, "a", "v1", AT(i) + YEAR_NS, 0, i < 150 ? i + 1 : i - 100);
    store_fixture_reopen(fixture, NULL);
    assert_int_equal(scrape(fixture, "b", "v2", AT(3000), 0, 1), YEAR_NS);
    for (int i = 0; i < 200; i++)
        assert_int_equal(time_of(fixture, i + 1), AT(i));
    scrape(fixture, "a", "v1", AT(3001), 0, 500);
    assert_int_equal(time_of(fixture, 202), AT(3001));
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:2 v2:1");
    assert_sound(fixture->store, fixture->arena);
}

static void a_store_begun_under_a_wrong_clock_believes_the_targets(void **state)
{
    struct store_fixture *fixture = *state;
    for (int i = 0; i < 3; i++)
        scrape(fixture, "a", "v1", AT(i) + YEAR_NS, AT(i), i + 1);
    scrape(fixture, "a", "v2", AT(3), AT(3), 1);
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1 v2:1");
    assert_in_range(time_of(fixture, 3), AT(2), AT(3) - 1);
    assert_sound(fixture->store, fixture->arena);
}

static void a_clock_that_falls_behind_moves_nothing(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 30);
    assert_int_equal(scrape(fixture, "a", "v1", AT(30) - YEAR_NS, AT(30), 31), 0);
    scrape(fixture, "a", "v1", AT(31), AT(31), 32);
    /* Nor does one that the target shares, if much is stored. */
    scrape(fixture, "a", "v1", AT(3000), AT(3000), 33);
    scrape(fixture, "a", "v1", AT(3001) - YEAR_NS, AT(3001) - YEAR_NS, 34);
    assert_int_equal(time_of(fixture, 1), AT(0));
    assert_int_equal(time_of(fixture, 32), AT(31));
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1");
    assert_sound(fixture->store, fixture->arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_long_jump_holds_what_came_before_until_it_is_trusted),
        STORE_TEST(a_short_jump_counts_towards_no_age),
        STORE_TEST(a_jump_that_is_undone_holds_nothing_later),
        STORE_TEST(scrapes_from_a_measured_jump_get_their_true_times),
        STORE_TEST(a_store_begun_under_a_wrong_clock_believes_the_targets),
        STORE_TEST(a_clock_that_falls_behind_moves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
