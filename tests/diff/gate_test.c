/* Deploys with known truth, through `gate`, `check`, `diff` and `history`. */
#include "tests/support/gating.h"
#include "tests/support/results.h"

static void each_signal_fails_alone_and_names_its_cause(void **state)
{
    static const struct {
        struct release_plan plan;
        const char *failed, *part;
    } cases[] = {
        {{.extra_mib = 40}, "heap", "Cause: main.extra"},
        {{.plugin_gain = 1.5}, "heap", "Cause: main.loadPlugins"},
        {{.handler_gain = 3}, "alloc", "Cause: main.handler0"},
        {{.cpu_gain = 0.6}, "cpu", "CPU time +"},
        {{.goroutine_gain = 1}, "goroutines", "goroutines +"},
        {{.gogc = 400}, "memory", "GOGC went from 100 to 400"},
        {{.outside_mib = 300}, "memory", "outside the Go heap"},
        {{.allocation_gain = 1, .traffic_gain = -0.5, .replica_count = 6},
         "alloc",
         "at equal traffic"},
        {{.extra_mib = 40, .traffic_gain = 1.3}, "heap", "Cause: main.extra"},
    };
    struct fixture *fixture = *state;
    struct deployment *deployment = deployment_new(fixture, steady);
    deployment_repeat(deployment, 1, (struct release_plan){0});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        deployment_release(deployment, arena_printf(&fixture->arena, "bad%zu", i), cases[i].plan);
        deployment_run(deployment, 20);
        assert_gate(fixture, arena_printf(&fixture->arena, "v1 bad%zu --learn=off", i), GATE_FAILED,
                    cases[i].failed, cases[i].part);
    }
    assert_gate(fixture, "v1 bad3 --learn=off --tolerance=cpu=90%", GATE_PASSED, "",
                "api, v1 → bad3");
    assert_gate(fixture, "v1 bad3 --learn=off --signals=heap,alloc", GATE_PASSED, "", "PASSED");
    const struct gate *check = ask(fixture, REQUEST_CHECK, "v1 bad3 --learn=off").diff->gate;
    assert_int_equal(check->outcome, GATE_PASSED);
    assert_contains(check->other_rises, "'pprof-diff gate' fails these sides on cpu");
}

static void more_traffic_is_no_regression(void **state)
{
    deploy(*state, steady, 4, (struct release_plan){.traffic_gain = 1.3});
    assert_gate(*state, "v4 new", GATE_PASSED, "", "PASSED");
    assert_gate(*state, "v4 new --traffic=off --signals=alloc,cpu", GATE_FAILED, "alloc,cpu",
                "FAILED");
    struct result result = ask(*state, REQUEST_DIFF, "v4 new --metric=alloc_space");
    assert_int_equal(result.diff->verdict, VERDICT_NO_CHANGE);
    assert_near(result.diff->traffic->ratio, 2.3, 0.25);
    assert_contains(
        test_render(&((struct fixture *)*state)->arena, result, (struct report_options){0}),
        "times the traffic explains");
    const struct diff_result *each =
        ask(*state, REQUEST_DIFF, "v4 new --metric=alloc_space --per=request").diff;
    assert_string_equal(each->measure.unit, "bytes/request");
    assert_near(each->total.base, 736.0 * MIB / 12000, 3000);
}

static void uncounted_traffic_is_never_a_pass(void **state)
{
    struct temperament blind = steady;
    blind.lacks_request_counter = true;
    deploy(*state, blind, 1, (struct release_plan){.allocation_gain = 1});
    assert_gate(*state, "v1 new", GATE_UNDECIDED, "", "may or may not explain it");
}

static void memory_that_moved_passes(void **state)
{
    deploy(*state, steady, 1, (struct release_plan){.moved_mib = 40});
    assert_gate(*state, "v1 new", GATE_PASSED, "", "PASSED");
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "v1 new").diff;
    assert_int_equal(diff->moves.count, 1);
    assert_string_equal(diff->moves.items[0].caller, "main.openIndex");
    assert_int_equal(diff->causes.count, 0);
}

static void a_budget_reaches_callers_and_must_match(void **state)
{
    deploy(*state, steady, 1, (struct release_plan){.plugin_gain = 1.5});
    assert_int_equal(
        ask(*state, REQUEST_CHECK, "v1 new --budget=loadPlugins=5MiB").diff->gate->outcome,
        GATE_FAILED);
    assert_gate(*state, "v1 new --signals=cpu --budget=loadPlugins=5MiB", GATE_FAILED,
                "--budget loadPlugins=5MiB", "over the budget");
    assert_gate(*state, "v1 new --signals=cpu --budget=misspelt=5MiB", GATE_UNDECIDED, "",
                "no function on either side matches");
}

static void missing_young_stale_and_coarse_data_do_not_pass(void **state)
{
    struct deployment *deployment = deployment_new(*state, steady);
    deployment_repeat(deployment, 1, (struct release_plan){0});
    assert_gate(*state, "", GATE_UNDECIDED, "", "there is no baseline");
    assert_gate(*state, "--expect=v2", GATE_UNDECIDED, "", "waiting for v2");
    deployment_release(deployment, "v2", (struct release_plan){0});
    deployment_run(deployment, 8);
    assert_gate(*state, "v1 v2", GATE_UNDECIDED, "", "--min-age");
    deployment_run(deployment, 12);
    assert_gate(*state, "v1 v2", GATE_PASSED, "", "PASSED");
    assert_gate(*state, "", GATE_UNDECIDED, "", "--max-age");
    assert_gate(*state, "--max-age=100000h --expect=v3", GATE_UNDECIDED, "", "waiting for v3");
    assert_gate(*state, "--max-age=100000h --expect=v2", GATE_PASSED, "", "v1 → v2");
    assert_gate(*state, "v2 v2", GATE_UNDECIDED, "", "both sides are v2");
    assert_gate(*state, "v1 v2 --replica-spread=40%", GATE_UNDECIDED, "", "is not ruled out");
    assert_false(ask(*state, REQUEST_DIFF, "v1 v2 --replica-spread=40%%").diff->is_confident);
}

static void an_accepted_rise_passes_with_its_reason(void **state)
{
    struct deployment *deployment =
        deploy(*state, steady, 1, (struct release_plan){.extra_mib = 60});
    deployment_accept(deployment, "new");
    assert_gate(*state, "v1 new", GATE_PASSED, "", "it is meant");
    assert_gate(*state, "v1 new --min-age=1h", GATE_UNDECIDED, "", "--min-age");
}

static void drift_fails_until_a_release_is_accepted(void **state)
{
    struct fixture *fixture = *state;
    struct deployment *deployment = deployment_new(fixture, steady);
    for (int i = 0; i < 16; i++) {
        deployment_release(deployment, arena_printf(&fixture->arena, "v%d", i + 1),
                           (struct release_plan){.extra_mib = 10 + 4.5 * i});
        deployment_run(deployment, 12);
    }
    assert_gate(fixture, "v15 v16", GATE_FAILED, "drift", "Cause: main.extra");
    const struct drift *drift =
        ask(fixture, REQUEST_HISTORY, "--service=api").history->services.items[0].drift;
    assert_string_equal(drift->since, "v1");
    assert_string_equal(drift->cause, "main.extra");
    assert_near(drift->change.estimate.delta, 67.5 * MIB, 8 * MIB);
    deployment_accept(deployment, "v14");
    assert_gate(fixture, "v15 v16", GATE_PASSED, "", "PASSED");
}

static void history_compares_with_the_release_that_was_replaced(void **state)
{
    struct release_plan bad = {.extra_mib = 60};
    struct deployment *deployment = deploy(*state, steady, 1, bad);
    deployment_repeat(deployment, 1, (struct release_plan){0});
    deployment_release(deployment, "v3", bad);
    deployment_run(deployment, 20);
    const struct history_release *last =
        &ask(*state, REQUEST_HISTORY, "--service=api").history->services.items[0].releases.items[2];
    assert_string_equal(last->replaced, "v1");
    assert_int_equal(last->verdict, VERDICT_REGRESSED);
}

static void a_leader_in_every_release_does_not_blind_the_verdict(void **state)
{
    struct temperament led = steady;
    led.leader_gain = 1;
    deploy(*state, led, 8, (struct release_plan){.heap_gain = 0.15});
    assert_int_equal(ask(*state, REQUEST_DIFF, "v8 new").diff->verdict, VERDICT_REGRESSED);
    assert_int_equal(ask(*state, REQUEST_DIFF, "v8 new --learn=off").diff->verdict,
                     VERDICT_NO_CHANGE);
    assert_int_equal(ask(*state, REQUEST_DIFF, "v7 v8").diff->verdict, VERDICT_NO_CHANGE);
}

static void a_row_that_only_the_newer_processes_have_is_new_however_they_differ(void **state)
{
    static const char *const instances[] = {"a", "b", "c", "d", "e", "f"},
                             *const sites[] = {"main.a=200 main.leak=27", "main.a=200 main.leak=32",
                                               "main.a=200 main.leak=70"};
    for (size_t i = 0; i < COUNT_OF(instances); i++)
        fixture_run_process(*state,
                            (struct test_process){NULL, "old", instances[i], 0, 12, "main.a=200"});
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        fixture_run_process(
            *state, (struct test_process){NULL, "new", instances[i], HOUR_NS, 12, sites[i]});
    assert_int_equal(find_row(ask(*state, REQUEST_DIFF, "old new --all").diff, "main.leak")->status,
                     ROW_NEW);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_signal_fails_alone_and_names_its_cause),
        TEST(more_traffic_is_no_regression),
        TEST(uncounted_traffic_is_never_a_pass),
        TEST(memory_that_moved_passes),
        TEST(a_budget_reaches_callers_and_must_match),
        TEST(missing_young_stale_and_coarse_data_do_not_pass),
        TEST(an_accepted_rise_passes_with_its_reason),
        TEST(drift_fails_until_a_release_is_accepted),
        TEST(history_compares_with_the_release_that_was_replaced),
        TEST(a_leader_in_every_release_does_not_blind_the_verdict),
        TEST(a_row_that_only_the_newer_processes_have_is_new_however_they_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
