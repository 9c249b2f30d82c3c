#include "diff/stats/noise.h"
#include "tests/support/asking.h"
#include "tests/support/results.h"

#include <math.h>

static const struct diff_result *deploy(struct fixture *fixture, const char *before,
                                        const char *after, const char *flags)
{
    int number = (int)random_below(fixture, 1000000);
    const char *service = arena_printf(&fixture->arena, "s%d", number);
    fixture_run_replicas(fixture, (struct test_process){service, "old", NULL, 0, 12, before});
    fixture_run_replicas(fixture, (struct test_process){service, "new", NULL, HOUR_NS, 12, after});
    return ask(fixture, REQUEST_CHECK, "--service=%s %s", service, flags).diff;
}

/* The example of docs/statistics.md. */
static void the_error_of_a_difference_follows_the_documented_formula(void **state)
{
    (void)state;
    struct noise_model model = {
        .is_on = true, .spread = 0.05, .quantum = 0.5, .base_count = 3, .new_count = 3};
    struct estimate estimate =
        estimate_difference(&model, (struct moments){20, 400, 10}, (struct moments){40, 1600, 20});
    assert_near(estimate.error, sqrt((10 + 1 + 20 + 4) / 3.0), 1e-9);
    assert_near(estimate.low, 13.3, 0.05);
    assert_near(critical_z(0.01 / 2 / 25), 3.719, 0.001);
    /* Replicas that differ by more than expected widen it; one large object cannot narrow it to
     * nothing. */
    assert_near(estimate_difference(&model, (struct moments){20, 400 + 60, 10},
                                    (struct moments){40, 1600, 20})
                    .error,
                sqrt((90 + 24) / 3.0), 1e-9);
    model.spread = 0;
    assert_near(estimate_difference(&model, (struct moments){0}, (struct moments){6, 36, 0}).error,
                1, 1e-9);
}

static void each_verdict_has_its_exit_status(void **state)
{
    static const struct {
        const char *before, *after;
        enum verdict verdict;
        enum gate_outcome outcome;
    } cases[] = {
        {"main.a=100 main.b=20", "main.a=103 main.b=19", VERDICT_NO_CHANGE, GATE_PASSED},
        {"main.a=300 main.b=20", "main.a=300 main.b=45", VERDICT_REGRESSED, GATE_FAILED},
        {"main.a=300 main.b=45", "main.a=300 main.b=20", VERDICT_IMPROVED, GATE_PASSED},
        {"main.a=300 main.b=30", "main.a=300 main.c=30", VERDICT_MIXED, GATE_PASSED},
        {"main.a=500 main.b=10", "main.a=500 main.c=40", VERDICT_MIXED, GATE_UNDECIDED},
        {"main.a=10 main.b=200", "main.a=10 main.c=20", VERDICT_MIXED, GATE_PASSED},
        {"main.a=10 main.b=20", "main.a=10 main.c=200", VERDICT_REGRESSED, GATE_FAILED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct diff_result *diff = deploy(*state, cases[i].before, cases[i].after, "");
        if (diff->verdict != cases[i].verdict || diff->gate->outcome != cases[i].outcome ||
            !diff->is_confident)
            fail_msg("%s gave %s and status %d", cases[i].after, verdict_name(diff->verdict),
                     diff->gate->outcome);
    }
}

static void no_change_says_what_could_have_been_seen(void **state)
{
    const struct diff_result *diff =
        deploy(*state, "main.a=100 main.b=20", "main.a=100 main.b=20", "");
    assert_string_equal(diff->largest_row_name, "main.a");
    assert_true(diff->new_row_detectable < diff->largest_row_detectable &&
                diff->largest_row_detectable < 50 * MIB);
    assert_contains(diff->advice, "More processes");
    assert_int_equal(diff->sides[0].warmup_count, 9);
    assert_int_equal(diff->sides[0].observation_count, 27);
    const char *grown = arena_printf(&((struct fixture *)*state)->arena, "main.a=%f main.b=20",
                                     100 + diff->largest_row_detectable / MIB);
    assert_int_equal(deploy(*state, "main.a=100 main.b=20", grown, "")->verdict, VERDICT_REGRESSED);
}

static void rules_and_budgets_replace_the_verdict(void **state)
{
    static const struct {
        const char *flags;
        enum gate_outcome outcome;
    } cases[] = {
        {"--fail-on=any", GATE_FAILED},
        {"--fail-on=total", GATE_PASSED},
        {"--max-growth=50%", GATE_PASSED},
        {"--max-growth=1MiB", GATE_UNDECIDED},
        {"--budget=main.c=10MiB", GATE_FAILED},
        {"--budget=main.[bc]=20MiB", GATE_PASSED},
        {"--budget=main.c=10MiB --max-growth=1MiB", GATE_FAILED},
        {"--budget=main.c=30MiB --max-growth=50%", GATE_UNDECIDED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (deploy(*state, "main.a=300 main.b=30", "main.a=300 main.c=30", cases[i].flags)
                ->gate->outcome != cases[i].outcome)
            fail_msg("%s did not give %d", cases[i].flags, cases[i].outcome);
    assert_true(any_contains(
        &deploy(*state, "main.a=9", "main.a=9", "--budget=mian=1MiB")->warnings, "no row"));
}

static void single_profiles_gate_only_without_noise(void **state)
{
    fixture_save_heap(*state, "before", "main.a=100");
    fixture_save_heap(*state, "after", "main.a=110");
    assert_int_equal(ask(*state, REQUEST_CHECK, "before before").diff->gate->outcome,
                     GATE_UNDECIDED);
    assert_int_equal(
        ask(*state, REQUEST_CHECK, "before before --max-growth=500%%").diff->gate->outcome,
        GATE_UNDECIDED);
    assert_int_equal(ask(*state, REQUEST_CHECK, "before before --noise=off").diff->gate->outcome,
                     GATE_PASSED);
    assert_int_equal(
        ask(*state, REQUEST_CHECK, "before after --noise=off --min-change=9%%").diff->gate->outcome,
        GATE_FAILED);
    assert_int_equal(ask(*state, REQUEST_CHECK, "before after --noise=off --min-change=10%%")
                         .diff->gate->outcome,
                     GATE_PASSED);
    struct result result;
    assert_error(try_asking(*state, REQUEST_CHECK, "before after --budget=main.a", &result),
                 ERROR_USAGE, "REGEX=SIZE");
}

static void the_profilers_own_memory_is_outside_the_verdict(void **state)
{
    const struct diff_result *diff =
        deploy(*state, "main.a=20", "main.a=20 main.route;runtime/pprof.writeHeap=80", "--all");
    assert_int_equal(diff->verdict, VERDICT_NO_CHANGE);
    assert_near(diff->total.delta, 80 * MIB, 1);
    assert_true(find_row(diff, "[profiler]")->is_outside_verdict);
}

static void a_replica_that_stands_apart_is_named(void **state)
{
    fixture_run_replicas(*state,
                         (struct test_process){NULL, "old", NULL, 0, 12, "main.a=50 main.b=5"});
    fixture_run_replicas(
        *state, (struct test_process){NULL, "new", NULL, HOUR_NS, 12, "main.a=50 main.b=5"});
    assert_false(
        any_contains(&ask(*state, REQUEST_DIFF, "old new").diff->warnings, "stands apart"));
    fixture_run_process(
        *state, (struct test_process){NULL, "new", "odd", HOUR_NS, 12, "main.a=50 main.b=90"});
    assert_true(any_contains(&ask(*state, REQUEST_DIFF, "old new").diff->warnings,
                             "instance odd of new stands apart: main.b"));
}

static void a_young_release_is_held_against_the_youth_of_an_old_one(void **state)
{
    fixture_run_replicas(*state,
                         (struct test_process){NULL, "old", NULL, 0, 400, "main.cache=20+0.5"});
    fixture_run_replicas(
        *state, (struct test_process){NULL, "new", NULL, 8 * HOUR_NS, 30, "main.cache=20+0.5"});
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "old new").diff;
    assert_int_equal(diff->verdict, VERDICT_NO_CHANGE);
    assert_near(diff->total.delta, 0, 1);
    assert_true(any_contains(&diff->notes, "first 29m"));
    diff = ask(*state, REQUEST_DIFF, "old new --match-ages=off").diff;
    assert_int_equal(diff->verdict, VERDICT_IMPROVED);
    assert_true(any_contains(&diff->warnings, "much older"));
}

static void samples_that_two_windows_of_a_process_share_are_no_noise(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", "a", 0, 30, "main.a=100"});
    fixture_run_process(*state, (struct test_process){NULL, "v1", "b", 0, 30, "main.a=100"});
    const char *question = "2026-01-01T00:10..2026-01-01T00:15{instance=a} "
                           "2026-01-01T00:16..2026-01-01T00:21{instance=%s} --replica-spread=0%%";
    /* 11 MiB were allocated meanwhile, against 100 MiB in use, and a byte's variance is 512 KiB. */
    assert_near(ask(*state, REQUEST_DIFF, question, "a").diff->total.error,
                sqrt(2 * 11 * 0.5) * MIB, 0.01 * MIB);
    assert_near(ask(*state, REQUEST_DIFF, question, "b").diff->total.error,
                sqrt(2 * 100 * 0.5) * MIB, 0.01 * MIB);
}

static void different_programs_get_a_warning(void **state)
{
    const char *shop = "main.main;a.A;a.B;a.C;a.D;a.E=9", *mail = "main.main;b.A;b.B;b.C;b.D;b.E=9";
    assert_true(any_contains(&deploy(*state, shop, mail, "")->warnings, "different programs"));
    assert_true(any_contains(&deploy(*state, shop, mail, "--by=stack")->warnings, "--by owner"));
    assert_false(any_contains(&deploy(*state, shop, shop, "")->warnings, "different programs"));
}

static void the_live_heap_gauge_sees_what_sampling_hides(void **state)
{
    fixture_run_replicas(*state,
                         (struct test_process){NULL, "old", NULL, 0, 12, "main.a=25", NULL, 25});
    fixture_run_replicas(
        *state, (struct test_process){NULL, "new", NULL, HOUR_NS, 12, "main.a=28", NULL, 28});
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "old new").diff;
    assert_false(diff->total.is_significant);
    assert_int_equal(diff->verdict, VERDICT_REGRESSED);
    assert_near(diff->gauge->delta, 3 * MIB, 1);
    assert_null(ask(*state, REQUEST_DIFF, "old new --focus=main").diff->gauge);
}

static void run_with_goal(struct fixture *fixture, const char *release, double goal_mib,
                          double gogc, double limit_mib)
{
    double gauges[GAUGE_COUNT];
    gauge_reading_clear(gauges);
    gauges[GAUGE_NEXT_GC_BYTES] = goal_mib * MIB;
    gauges[GAUGE_GOGC_PERCENT] = gogc;
    gauges[GAUGE_MEMORY_LIMIT_BYTES] = limit_mib * MIB;
    gauges[GAUGE_RSS_BYTES] = 100 * MIB;
    fixture_run_replicas(
        fixture, (struct test_process){NULL, release, NULL, 0, 12, "main.a=25", .gauges = gauges});
}

static void the_heap_goal_stands_in_for_the_gauge_minding_gogc_and_the_limit(void **state)
{
    run_with_goal(*state, "plain", 50, 100, NAN);
    run_with_goal(*state, "roomy", 100, 300, NAN);
    run_with_goal(*state, "squeezed", 38, 100, 40);
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "plain roomy").diff;
    assert_near(diff->gauge->new, 25 * MIB, 1);
    assert_int_equal(diff->verdict, VERDICT_NO_CHANGE);
    assert_true(any_contains(&diff->warnings, "GOGC went from 100 to 300"));
    assert_true(any_contains(&diff->notes, "25% of RSS"));
    assert_null(ask(*state, REQUEST_DIFF, "plain squeezed").diff->gauge);
}

static void counters_become_rates_and_need_intervals(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "old", NULL, 0, 200, "main.a=10"});
    fixture_run_process(*state,
                        (struct test_process){NULL, "new", NULL, 4 * HOUR_NS, 150, "main.a=10+5"});
    fixture_run_process(*state,
                        (struct test_process){NULL, "brief", NULL, 8 * HOUR_NS, 1, "main.a=10"});
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "old new --metric=alloc_space").diff;
    assert_string_equal(diff->measure.unit, "bytes/second");
    assert_near(diff->total.base, MIB / 60.0, 1e-6);
    assert_near(diff->total.new, 6 * MIB / 60.0, 1e-6);
    assert_int_equal(diff->verdict, VERDICT_REGRESSED);
    diff = ask(*state, REQUEST_CHECK, "old brief --metric=alloc_space").diff;
    assert_int_equal(diff->verdict, VERDICT_INSUFFICIENT);
    assert_int_equal(diff->gate->outcome, GATE_UNDECIDED);
    assert_true(isnan(diff->total.delta));
}

static void a_gate_does_not_pass_on_nothing(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(deploy(fixture, "main.a=10", "main.a=90", "--focus=mian")->gate->outcome,
                     GATE_UNDECIDED);
    assert_int_equal(deploy(fixture, "main.a=10", "main.b=10", "--focus=main.a")->gate->outcome,
                     GATE_PASSED);
    fixture_save_heap(fixture, "full", "main.a=10");
    fixture_save(fixture, "empty", test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS));
    assert_int_equal(ask(fixture, REQUEST_CHECK, "full empty --noise=off").diff->gate->outcome,
                     GATE_UNDECIDED);
    assert_int_equal(ask(fixture, REQUEST_CHECK, "empty full --noise=off").diff->gate->outcome,
                     GATE_FAILED);
}

static void a_verdict_by_the_gauge_shows_the_change_of_the_gauge(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    fixture_run_replicas(*state,
                         (struct test_process){NULL, "old", NULL, 0, 12, "main.a=14", NULL, 12});
    fixture_run_replicas(
        *state, (struct test_process){NULL, "new", NULL, HOUR_NS, 12, "main.a=13", NULL, 15});
    assert_contains(
        test_render(arena, ask(*state, REQUEST_DIFF, "old new"), (struct report_options){0}),
        "REGRESSED: api, old → new: live heap +3.0 MiB");
    const char *history =
        test_render(arena, ask(*state, REQUEST_HISTORY, "--since=old"), (struct report_options){0});
    assert_contains(history, "* +3.0 MiB");
    assert_lacks(history, "-1.0 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_error_of_a_difference_follows_the_documented_formula),
        TEST(each_verdict_has_its_exit_status),
        TEST(no_change_says_what_could_have_been_seen),
        TEST(rules_and_budgets_replace_the_verdict),
        TEST(single_profiles_gate_only_without_noise),
        TEST(the_profilers_own_memory_is_outside_the_verdict),
        TEST(a_replica_that_stands_apart_is_named),
        TEST(a_young_release_is_held_against_the_youth_of_an_old_one),
        TEST(samples_that_two_windows_of_a_process_share_are_no_noise),
        TEST(different_programs_get_a_warning),
        TEST(the_live_heap_gauge_sees_what_sampling_hides),
        TEST(the_heap_goal_stands_in_for_the_gauge_minding_gogc_and_the_limit),
        TEST(counters_become_rates_and_need_intervals),
        TEST(a_gate_does_not_pass_on_nothing),
        TEST(a_verdict_by_the_gauge_shows_the_change_of_the_gauge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
