/* How snapshots become processes and releases. */
#include "tests/support/stores.h"

static struct put_result put_build(struct store_fixture *fixture, const char *build_id, int minute)
{
    struct profile *heap = test_heap(fixture->arena, MIB, (1 + minute) * MIB);
    test_profile_set_build(fixture->arena, heap, build_id);
    return test_put(fixture, test_origin("a", NULL, AT(minute)), heap);
}

static void each_sign_of_a_restart_begins_a_process(void **state)
{
    struct store_fixture *fixture = *state;
    struct origin origin = test_origin("a", "1.0", AT(0));
    origin.release_source = RELEASE_FROM_BUILD_INFO;
    origin.started_unix_ns = AT(-1);
    origin.session = "x";
    struct profile *heap = test_heap(fixture->arena, MIB, 9 * MIB);
    test_profile_set_build(fixture->arena, heap, "aa");
    assert_true(test_put(fixture, origin, heap).is_new_release);
    origin.started_unix_ns += SECOND_NS;
    origin.time_unix_ns++;
    assert_true(test_put(fixture, origin, heap).is_stale);

#define ASSERT_RESTART(change, cause) \
    (change), origin.time_unix_ns++;  \
    assert_string_equal(test_put(fixture, origin, heap).restart_cause, cause)
    ASSERT_RESTART(heap->values[1]--, "a counter fell");
    ASSERT_RESTART(origin.started_unix_ns += MINUTE_NS, "the start time changed");
    ASSERT_RESTART(origin.session = "y", "the session changed");
    ASSERT_RESTART(origin.release = "1.1", "the release changed");
    ASSERT_RESTART(heap->stack_table.mappings.items[0].start++, "the binary moved");
    origin.started_unix_ns = 0;
    ASSERT_RESTART(heap->stack_table.mappings.items[0].build_id = "bb", "the binary changed");
    assert_string_equal(test_releases(fixture->store, fixture->arena), "1.0:4 1.1:3");
}

/* A round of scrapes, the goroutines first, of a process that has allocated so many MiB at each of
 * `site_count` sites. */
static void put_round(struct store_fixture *fixture, const char *build_id, int minute,
                      int site_count, int64_t allocated)
{
    struct arena *arena = fixture->arena;
    struct profile *goroutines = test_profile_new(arena, "goroutine", 0);
    test_profile_add(arena, goroutines, "main.main", 0, (int64_t[]){1});
    struct profile *heap = test_heap(arena, MIB, allocated * MIB);
    for (int i = 1; i < site_count; i++)
        test_profile_add(arena, heap, arena_printf(arena, "main.main;main.site%d", i), 0,
                         (int64_t[]){allocated, allocated * MIB, 1, MIB});
    struct profile *const profiles[] = {goroutines, heap};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        test_profile_set_build(arena, profiles[i], build_id);
        test_put(fixture, test_origin("a", NULL, AT(minute)), profiles[i]);
    }
}

static void binary_replaced_on_disk_is_no_release_until_it_runs(void **state)
{
    struct store_fixture *fixture = *state;
    put_round(fixture, "aa", 0, 8, 5);
    put_round(fixture, "bb", 1, 8, 6);
    put_round(fixture, "cc", 2, 8, 6);
    put_round(fixture, "cc", 3, 8, 1);
    series_list all = test_series(fixture->store, fixture->arena, (struct store_filter){0});
    assert_int_equal(all.count, 4);
    for (size_t i = 0; i < all.count; i++) {
        assert_string_equal(all.items[i].binary, i < 2 ? "aa" : "cc");
        assert_int_equal(all.items[i].snapshot_count, i < 2 ? 3 : 1);
    }
    assert_sound(fixture->store, fixture->arena);
}

static void few_counters_do_not_outweigh_a_new_build_id(void **state)
{
    struct store_fixture *fixture = *state;
    put_round(fixture, "aa", 0, 7, 5);
    put_round(fixture, "bb", 1, 9, 6);
    series_list all = test_series(fixture->store, fixture->arena, (struct store_filter){0});
    assert_int_equal(all.count, 4);
    assert_string_equal(all.items[2].binary, "bb");
}

static void push(struct store_fixture *fixture, const char *session, int second)
{
    struct origin origin = test_origin("a", "v1", AT(0) + second * SECOND_NS);
    origin.transport = TRANSPORT_PUSH;
    origin.session = session;
    test_put(fixture, origin, test_heap(fixture->arena, second, second));
}

/* The seconds of the pinned snapshots. */
static const char *pins(struct store_fixture *fixture)
{
    snapshot_list all = test_snapshots(fixture->store, fixture->arena);
    const char *text = "";
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].is_pinned)
            text = arena_printf(fixture->arena, "%s%d ", text,
                                (int)((all.items[i].time_unix_ns - AT(0)) / SECOND_NS));
    return text;
}

static void of_sessions_side_by_side_only_the_silent_one_is_pinned(void **state)
{
    struct store_fixture *fixture = *state;
    push(fixture, "lives", 10);
    push(fixture, "lives", 20);
    push(fixture, "dies", 23);
    assert_string_equal(pins(fixture), "");
    push(fixture, "lives", 30);
    push(fixture, "dies", 33);
    push(fixture, "lives", 40);
    push(fixture, "heir", 45);
    assert_string_equal(pins(fixture), "23 33 ");
    assert_sound(fixture->store, fixture->arena);
}

static void session_that_goes_on_loses_its_pins(void **state)
{
    struct store_fixture *fixture = *state;
    push(fixture, "x", 10);
    push(fixture, "y", 11);
    push(fixture, "x", 20);
    assert_string_equal(pins(fixture), "");
}

static void quick_restart_is_pinned_through_a_late_last_push(void **state)
{
    struct store_fixture *fixture = *state;
    push(fixture, "old", 10);
    push(fixture, "old", 20);
    push(fixture, "new", 26);
    push(fixture, "new", 36);
    assert_string_equal(pins(fixture), "10 20 ");
    push(fixture, "old", 25);
    assert_string_equal(pins(fixture), "10 20 25 ");
    push(fixture, "old", 22);
    assert_string_equal(pins(fixture), "20 22 25 ");
    push(fixture, "next", 50);
    push(fixture, "new", 21);
    assert_string_equal(pins(fixture), "20 21 22 25 26 36 ");
}

static void kinds_of_one_round_share_a_process_in_any_order(void **state)
{
    struct store_fixture *fixture = *state;
    struct profile *goroutines = test_profile_new(fixture->arena, "goroutine", 0);
    test_profile_add(fixture->arena, goroutines, "main.main", 0, (int64_t[]){1});
    struct origin origin = test_origin("a", NULL, AT(0));
    origin.started_unix_ns = AT(-1);
    test_put_minutes(fixture, origin, 3);
    origin.started_unix_ns = AT(4);
    origin.time_unix_ns = AT(5) + 19000;
    int64_t process = test_put(fixture, origin, goroutines).process;
    origin.time_unix_ns = AT(5);
    assert_int_equal(test_put(fixture, origin, test_heap(fixture->arena, 1, 1)).process, process);
    assert_string_equal(test_releases(fixture->store, fixture->arena), "unnamed:2");
}

static void two_profiles_of_one_time_are_kept_and_a_repeat_is_not(void **state)
{
    struct store_fixture *fixture = *state;
    for (int i = 0; i < 4; i++) {
        struct profile *heap = test_heap(fixture->arena, MIB, (2 - i % 2) * MIB);
        assert_int_equal(test_put(fixture, test_origin("a", "v1", AT(0)), heap).is_duplicate,
                         i >= 2);
    }
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1");
}

static void clock_set_back_is_no_restart(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 10);
    for (int i = 0; i < 3; i++)
        test_put(fixture, test_origin("a", "v1", AT(2 + i) + 1),
                 test_heap(fixture->arena, 1, (11 + i) * MIB));
    assert_string_equal(test_releases(fixture->store, fixture->arena), "v1:1");
    assert_sound(fixture->store, fixture->arena);
}

static void marks_name_later_processes_and_renaming_follows_the_binary(void **state)
{
    struct store_fixture *fixture = *state;
    const char *first = put_build(fixture, "aa", 0).release;
    assert_contains(first, "build-");
    put_build(fixture, "bb", 10);
    assert_ok(store_begin(fixture->store));
    assert_ok(store_rename_release(fixture->store, "api", first, "v1"));
    assert_error(store_rename_release(fixture->store, "api", first, "v1"), ERROR_NOT_FOUND, first);
    assert_ok(store_commit(fixture->store));
    assert_string_equal(put_build(fixture, "aa", 20).release, "v1");
    assert_ok(store_begin(fixture->store));
    assert_ok(store_mark(fixture->store, NULL, "v2", AT(5)));
    assert_ok(store_mark(fixture->store, "api", "rollback", AT(15)));
    assert_ok(store_mark(fixture->store, "other", "no", AT(16)));
    assert_ok(store_commit(fixture->store));
    test_put_minutes(fixture, test_origin("b", "labelled", AT(30)), 1);
    assert_string_equal(test_releases(fixture->store, fixture->arena),
                        "v1:1 v2:1 rollback:1 labelled:1");
}

static void refusal_and_rollback_leave_nothing_behind(void **state)
{
    struct store_fixture *fixture = *state;
    struct origin origin = test_origin("a", "v1", AT(0));
    struct put_result put_result;
    struct profile *heap = test_heap(fixture->arena, 5, 5);
    assert_error(store_put(fixture->store, &origin, heap, &put_result), ERROR_IO, "no batch");
    assert_ok(store_begin(fixture->store));
    assert_error(
        store_put(fixture->store, &origin, test_heap(fixture->arena, INT64_MAX, 0), &put_result),
        ERROR_TOO_LARGE, "limit");
    assert_ok(store_put(fixture->store, &origin, heap, &put_result));
    store_rollback(fixture->store);
    assert_int_equal(test_snapshots(fixture->store, fixture->arena).count, 0);
    test_put_minutes(fixture, origin, 2);
    assert_sound(fixture->store, fixture->arena);
}

static void sum_that_overflows_is_refused_when_read(void **state)
{
    struct store_fixture *fixture = *state;
    assert_ok(store_begin(fixture->store));
    for (int i = 0; i < 130; i++) {
        struct origin origin = test_origin("a", "v1", AT(i));
        assert_ok(store_put(fixture->store, &origin, test_heap(fixture->arena, GIB * GIB, i),
                            &(struct put_result){0}));
    }
    assert_ok(store_commit(fixture->store));
    struct series_range range = {
        test_series(fixture->store, fixture->arena, (struct store_filter){0}).items};
    assert_error(store_read(fixture->store, fixture->arena, &range, 1, &(struct read_plan){0},
                            &(struct dataset){0}),
                 ERROR_TOO_LARGE, "limit");
}

static void sum_of_hours_that_overflows_is_refused_when_read(void **state)
{
    struct store_fixture *fixture = *state;
    /* Each hour's rollup fits. Three of them pass 2^62, and four 2^63. */
    for (int i = 0; i < 60 * 6; i++)
        test_put(fixture, test_origin("a", "v1", AT(i)),
                 test_heap(fixture->arena, GIB * GIB / 27, i));
    const struct series *series =
        test_series(fixture->store, fixture->arena, (struct store_filter){0}).items;
    struct series_range one_hour = {series, AT(60), AT(120) - 1};
    assert_int_equal(
        test_read(fixture->store, fixture->arena, one_hour, (struct read_plan){0}).fresh_count, 60);
    for (int end = 4; end <= 5; end++)
        assert_error(store_read(fixture->store, fixture->arena,
                                &(struct series_range){series, AT(60), AT(60 * end) - 1}, 1,
                                &(struct read_plan){0}, &(struct dataset){0}),
                     ERROR_TOO_LARGE, "limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(each_sign_of_a_restart_begins_a_process),
        STORE_TEST(binary_replaced_on_disk_is_no_release_until_it_runs),
        STORE_TEST(few_counters_do_not_outweigh_a_new_build_id),
        STORE_TEST(of_sessions_side_by_side_only_the_silent_one_is_pinned),
        STORE_TEST(session_that_goes_on_loses_its_pins),
        STORE_TEST(quick_restart_is_pinned_through_a_late_last_push),
        STORE_TEST(kinds_of_one_round_share_a_process_in_any_order),
        STORE_TEST(two_profiles_of_one_time_are_kept_and_a_repeat_is_not),
        STORE_TEST(clock_set_back_is_no_restart),
        STORE_TEST(marks_name_later_processes_and_renaming_follows_the_binary),
        STORE_TEST(refusal_and_rollback_leave_nothing_behind),
        STORE_TEST(sum_that_overflows_is_refused_when_read),
        STORE_TEST(sum_of_hours_that_overflows_is_refused_when_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
