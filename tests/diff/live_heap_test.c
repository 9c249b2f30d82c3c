/* The live heap that is derived from the collector's goal neither invents a change nor hides one.
 */
#include "tests/support/asking.h"

#include <math.h>

/* In MiB. GOGC and the limit are left off the page where they are 0. */
struct runtime {
    double live, stacks, gogc, stated_gogc, limit;
};

static void run(struct fixture *fixture, const char *release, int64_t start_ns,
                struct runtime runtime)
{
    double gauges[GAUGE_COUNT],
        goal = runtime.live + (runtime.live + runtime.stacks) * runtime.gogc / 100;
    goal = runtime.limit > 0 ? fmin(goal, 0.95 * (runtime.limit - runtime.stacks)) : goal;
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        gauges[i] = NAN;
    gauges[GAUGE_NEXT_GC_BYTES] = goal * MIB;
    gauges[GAUGE_STACK_INUSE_BYTES] = runtime.stacks * MIB;
    gauges[GAUGE_SYS_BYTES] = gauges[GAUGE_RSS_BYTES] = (goal + runtime.stacks) * MIB;
    gauges[GAUGE_HEAP_RELEASED_BYTES] = 0;
    gauges[GAUGE_GOGC_PERCENT] = runtime.stated_gogc > 0 ? runtime.stated_gogc : NAN;
    gauges[GAUGE_MEMORY_LIMIT_BYTES] = runtime.limit > 0 ? runtime.limit * MIB : NAN;
    fixture_run_replicas(
        fixture, (struct test_process){NULL, release, NULL, start_ns, 12,
                                       arena_printf(&fixture->arena, "main.a=%g", runtime.live),
                                       .gauges = gauges});
}

/* `refusal` is part of the note on why the gauge was not used. */
static const struct diff_result *assert_by_profiles(struct fixture *fixture, struct runtime old,
                                                    struct runtime new, enum verdict verdict,
                                                    const char *refusal)
{
    run(fixture, "old", 0, old);
    run(fixture, "new", HOUR_NS, new);
    const struct diff_result *diff = ask(fixture, REQUEST_DIFF, "old new").diff;
    assert_int_equal(diff->verdict, verdict);
    assert_null(diff->gauge);
    assert_true(any_contains(&diff->notes, refusal));
    return diff;
}

static void a_limit_that_binds_the_goal_hides_no_rise(void **state)
{
    assert_by_profiles(*state, (struct runtime){300, 4, 100, 100, 560},
                       (struct runtime){450, 4, 100, 100, 560}, VERDICT_REGRESSED,
                       "GOMEMLIMIT holds");
}

static void larger_stacks_are_no_larger_heap(void **state)
{
    assert_by_profiles(*state, (struct runtime){300, 4, 100, 100},
                       (struct runtime){300, 250, 100, 100}, VERDICT_NO_CHANGE, "stacks");
}

static void an_unstated_change_of_gogc_is_garbage(void **state)
{
    const struct diff_result *diff =
        assert_by_profiles(*state, (struct runtime){300, 4, 100}, (struct runtime){300, 4, 400},
                           VERDICT_NO_CHANGE, "the profiles contradict");
    assert_near(diff->memory[1].live, 300 * MIB, MIB);
    assert_near(diff->memory[1].garbage, 1216 * MIB, MIB);
    const struct history_service *history =
        ask(*state, REQUEST_HISTORY, "--since=old").history->services.items;
    assert_near(history->releases.items[0].live_heap_bytes, 300 * MIB, 2 * MIB);
    assert_true(isnan(history->releases.items[1].live_heap_bytes));
}

static void an_unstated_gogc_is_taken_as_unchanged(void **state)
{
    run(*state, "old", 0, (struct runtime){300, 4, 100});
    run(*state, "new", HOUR_NS, (struct runtime){336, 4, 100});
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "old new").diff;
    assert_int_equal(diff->verdict, VERDICT_REGRESSED);
    assert_near(diff->gauge->delta, 36 * MIB, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_limit_that_binds_the_goal_hides_no_rise),
        TEST(larger_stacks_are_no_larger_heap),
        TEST(an_unstated_change_of_gogc_is_garbage),
        TEST(an_unstated_gogc_is_taken_as_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
