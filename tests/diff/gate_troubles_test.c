/* What real fleets do to a gate: restarts, canaries that linger, late steps and pages that stop. */
#include "tests/support/gating.h"
#include "tests/support/results.h"

#include <math.h>

#define NOW "--max-age=100000h"

static const struct release_plan usual = {0};

static void run_replicas(struct fixture *fixture, const char *release, int count, int first_minute,
                         size_t minute_count, const char *sites)
{
    for (int i = 0; i < count; i++)
        fixture_run_process(
            fixture,
            (struct test_process){NULL, release, arena_printf(&fixture->arena, "%s-%d", release, i),
                                  first_minute * MINUTE_NS, minute_count, sites});
}

static void a_canary_that_never_took_over_is_no_baseline(void **state)
{
    run_replicas(*state, "v1", 3, 0, 80, "main.a=200");
    run_replicas(*state, "v2", 1, 30, 30, "main.a=200 main.extra=100");
    run_replicas(*state, "v3", 1, 60, 20, "main.a=200 main.extra=100");
    assert_gate(*state, NOW " --signals=heap", GATE_FAILED, "heap", "v1 → v3");
}

static void a_straggler_of_an_old_release_is_no_baseline(void **state)
{
    run_replicas(*state, "v1", 1, 0, 80, "main.a=200");
    run_replicas(*state, "v2", 3, 30, 30, "main.a=200");
    run_replicas(*state, "v3", 3, 60, 20, "main.a=200");
    assert_gate(*state, NOW, GATE_PASSED, "", "v2 → v3");
}

static void an_earlier_deployment_of_a_release_does_not_speak_for_it(void **state)
{
    struct deployment *deployment = deploy(*state, steady, 1, usual);
    deployment_release(deployment, "v1", usual);
    deployment_run(deployment, 20);
    deployment_release(deployment, "new", (struct release_plan){.extra_mib = 16});
    deployment_run(deployment, 4);
    assert_gate(*state, NOW, GATE_UNDECIDED, "", "the oldest that still runs");
    deployment_run(deployment, 16);
    assert_gate(*state, NOW, GATE_FAILED, "heap", "Cause: main.extra");
}

static void a_release_whose_processes_die_does_not_pass(void **state)
{
    struct deployment *deployment = deploy(*state, steady, 1, usual);
    deployment_release(deployment, "new", usual);
    deployment_run(deployment, 15);
    assert_gate(*state, NOW, GATE_UNDECIDED, "", "restarted with the same release");
    assert_gate(*state, "v1 new", GATE_UNDECIDED, "", "postmortem");
    deployment_run(deployment, 30);
    assert_contains(assert_gate(*state, NOW, GATE_PASSED, "", "PASSED")->warnings.items[0], "died");
}

static void a_late_step_is_not_averaged_away(void **state)
{
    static const struct release_plan steps[] = {
        {.extra_mib = 100}, {.goroutine_gain = 1}, {.outside_mib = 400}};
    struct fixture *fixture = *state;
    struct deployment *deployment = deployment_new(fixture, steady);
    deployment_release(deployment, "v1", usual);
    deployment_run(deployment, 50);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const char *words = arena_printf(
            &fixture->arena, "v1 late%zu --learn=off --signals=heap,goroutines,memory", i);
        deployment_release(deployment, arena_printf(&fixture->arena, "late%zu", i), usual);
        deployment_run(deployment, 48);
        assert_gate(fixture, words, GATE_PASSED, "", "PASSED");
        deployment_change(deployment, steps[i]);
        deployment_run(deployment, 2);
        assert_gate(fixture, words, GATE_UNDECIDED, "", "in the newest snapshots");
    }
}

static void a_baseline_that_ended_while_it_filled_fails_nothing(void **state)
{
    struct deployment *deployment = deployment_new(*state, steady);
    for (int release = 0; release < 2; release++) {
        deployment_release(deployment, release ? "new" : "v1", usual);
        for (int minute = 1; minute <= (release ? 30 : 11); minute++) {
            deployment_change(deployment, (struct release_plan){.extra_mib = 4 * MIN(minute, 22)});
            deployment_run(deployment, 1);
        }
    }
    assert_gate(*state, "v1 new --signals=heap", GATE_UNDECIDED, "", "was still growing");
}

static void a_page_that_stopped_is_missing(void **state)
{
    struct deployment *deployment = deploy(*state, steady, 1, usual);
    deployment_change(deployment, (struct release_plan){.outside_mib = 900, .loses_page = true});
    deployment_run(deployment, 10);
    assert_gate(*state, "v1 new --signals=heap,memory", GATE_UNDECIDED, "",
                "does not give RSS now");
}

static void rates_do_not_pass_once_the_request_counter_is_lost(void **state)
{
    deploy(*state, steady, 1,
           (struct release_plan){.cpu_gain = 0.9,
                                 .allocation_gain = 0.75,
                                 .traffic_gain = -0.5,
                                 .loses_request_counter = true});
    assert_gate(*state, "v1 new", GATE_UNDECIDED, "", "does not count its requests");
    assert_gate(*state, "v1 new --traffic=off", GATE_PASSED, "", "PASSED");
}

static void twice_the_replicas_need_a_request_counter(void **state)
{
    struct temperament blind = steady;
    blind.lacks_request_counter = true;
    deploy(*state, blind, 1, (struct release_plan){.replica_count = 6});
    assert_gate(*state, "v1 new", GATE_UNDECIDED, "", "2.0 times as many replicas");
}

static void a_signal_that_is_not_judged_explains_no_rss(void **state)
{
    deploy(*state, steady, 1, (struct release_plan){.extra_mib = 200});
    assert_gate(*state, "v1 new --signals=memory", GATE_FAILED, "memory", "RSS +");
}

static void sides_that_overlap_decide_nothing(void **state)
{
    deploy(*state, steady, 1, (struct release_plan){.extra_mib = 60});
    assert_gate(*state, "2000-01-01..now new", GATE_UNDECIDED, "", "sides that are apart");
}

static void a_fall_that_age_explains_hides_no_rise(void **state)
{
    for (int i = 0; i < 3; i++)
        fixture_run_process(*state,
                            (struct test_process){NULL, "v1", (const char *[]){"a", "b", "c"}[i], 0,
                                                  300, "main.a=200 main.cache=300"});
    run_replicas(*state, "v2", 3, 300, 20, "main.a=200 main.cache=30 main.extra=100");
    assert_gate(*state, "v1 v2 --match-ages=off --signals=heap", GATE_UNDECIDED, "",
                "younger than the baseline");
}

static void drift_does_not_start_from_a_release_that_was_rolled_back(void **state)
{
    struct deployment *deployment =
        deploy(*state, steady, 1, (struct release_plan){.extra_mib = 90});
    deployment_accept(deployment, "new");
    deployment_release(deployment, "v1", usual);
    deployment_run(deployment, 20);
    deployment_release(deployment, "v2", (struct release_plan){.extra_mib = 80});
    deployment_run(deployment, 20);
    deployment_release(deployment, "v3", (struct release_plan){.extra_mib = 80});
    deployment_run(deployment, 20);
    assert_gate(*state, "v2 v3", GATE_FAILED, "drift", "since v1");
}

static void a_rise_in_every_release_is_not_learned_as_noise(void **state)
{
    struct fixture *fixture = *state;
    struct deployment *deployment = deployment_new(fixture, steady);
    for (int i = 1; i <= 10; i++) {
        deployment_release(deployment, arena_printf(&fixture->arena, "v%d", i),
                           (struct release_plan){.heap_gain = pow(1.09, i - 1) - 1});
        deployment_run(deployment, 12);
    }
    assert_gate(fixture, "v9 v10 --signals=heap", GATE_FAILED, "heap", "over the tolerance");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_canary_that_never_took_over_is_no_baseline),
        TEST(a_straggler_of_an_old_release_is_no_baseline),
        TEST(an_earlier_deployment_of_a_release_does_not_speak_for_it),
        TEST(a_release_whose_processes_die_does_not_pass),
        TEST(a_late_step_is_not_averaged_away),
        TEST(a_baseline_that_ended_while_it_filled_fails_nothing),
        TEST(a_page_that_stopped_is_missing),
        TEST(rates_do_not_pass_once_the_request_counter_is_lost),
        TEST(twice_the_replicas_need_a_request_counter),
        TEST(a_signal_that_is_not_judged_explains_no_rss),
        TEST(sides_that_overlap_decide_nothing),
        TEST(a_fall_that_age_explains_hides_no_rise),
        TEST(drift_does_not_start_from_a_release_that_was_rolled_back),
        TEST(a_rise_in_every_release_is_not_learned_as_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
