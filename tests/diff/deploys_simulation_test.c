/* False alarms and power over long runs of releases, with real regressions among them. For the
 * figures of docs/statistics.md, set PPROF_DIFF_SIMULATED_SERVICES to run more services of each
 * kind. */
#include "diff/scorecard.h"
#include "tests/support/deploys.h"
#include "tests/support/results.h"

#include <math.h>
#include <unistd.h>

enum {
    LEARNING_COUNT = 2,
    SETTLING_COUNT = 10, /* a small rise counts once this many releases have taught their noise */
    JUDGED_COUNT = 30,
    FIRST_LOOK_MINUTE = 11,
    LOOK_COUNT = 4,
    LOOK_MINUTES = 4
};

enum change { NOTHING, HEAP, ALLOCATION, CPU, GROSS, CHANGE_COUNT };

static const char *const metrics[] = {
    [HEAP] = "inuse_space", [ALLOCATION] = "alloc_space", [CPU] = "cpu"};

struct score {
    int counts[CHANGE_COUNT];
    int found_counts[CHANGE_COUNT]; /* by `diff`, of the metric that changed */
    int alarm_count; /* of `diff`, on each of the three metrics, where nothing changed */
    int failed_count,
        passed_count;     /* of the good deploys: at any look of `gate`, and at some look */
    int wrong_pass_count; /* of the gross regressions, at any look */
};

struct history {
    struct fixture *fixture;
    struct deployment *deployment;
    int release_count;
    struct release_plan plan;
};

static struct release_plan apply(struct release_plan plan, enum change change)
{
    static const double factors[] = {
        [HEAP] = 1.05, [ALLOCATION] = 1.10, [CPU] = 1.10, [GROSS] = 1.35};
    double *gain = change == ALLOCATION ? &plan.allocation_gain
                   : change == CPU      ? &plan.cpu_gain
                                        : &plan.heap_gain;
    *gain = change ? (1 + *gain) * factors[change] - 1 : *gain;
    return plan;
}

static struct result compare(const struct history *history, enum change change)
{
    return ask(history->fixture, REQUEST_DIFF, "v%d v%d --metric=%s --findings=off",
               history->release_count - 1, history->release_count, metrics[change]);
}

/* Shows the start of the report, and returns true. */
static bool report_false_alarm(const struct history *history, struct result result)
{
    print_message("A false alarm: %.900s\n",
                  test_render(&history->fixture->arena, result, (struct report_options){0}));
    return true;
}

/* Runs the release as a pipeline that polls would see it, but looks on after a decision. */
static void run_with_gate(const struct history *history, enum change change, struct score *score)
{
    bool has_failed = false, has_passed = false;
    for (int look = 0; look < LOOK_COUNT; look++) {
        deployment_run(history->deployment, look ? LOOK_MINUTES : FIRST_LOOK_MINUTE);
        struct result result = ask(history->fixture, REQUEST_GATE, "v%d v%d",
                                   history->release_count - 1, history->release_count);
        if (change == NOTHING && result.scorecard->outcome == GATE_FAILED)
            has_failed = report_false_alarm(history, result);
        has_passed |= result.scorecard->outcome == GATE_PASSED;
    }
    score->failed_count += has_failed;
    score->passed_count += change == NOTHING && has_passed;
    score->wrong_pass_count += change == GROSS && has_passed;
}

/* `score` is NULL for a release that is only history. */
static void release(struct history *history, enum change change, struct score *score)
{
    const char *name = arena_printf(&history->fixture->arena, "v%d", ++history->release_count);
    history->plan = apply(history->plan, change);
    deployment_skip(history->deployment, (int)random_below(history->fixture, 240));
    deployment_release(history->deployment, name, history->plan);
    if (score && (change == NOTHING || change == GROSS))
        run_with_gate(history, change, score);
    else
        deployment_run(history->deployment, FIRST_LOOK_MINUTE + (LOOK_COUNT - 1) * LOOK_MINUTES);
    if (change)
        deployment_accept(history->deployment, name);
    bool is_small = change != NOTHING && change != GROSS;
    if (!score || (is_small && history->release_count <= SETTLING_COUNT))
        return;
    score->counts[change]++;
    for (enum change metric = HEAP; change == NOTHING && metric <= CPU; metric++) {
        struct result result = compare(history, metric);
        score->alarm_count +=
            result.diff->verdict != VERDICT_NO_CHANGE && report_false_alarm(history, result);
    }
    if (change)
        score->found_counts[change] +=
            compare(history, change == GROSS ? HEAP : change).diff->verdict == VERDICT_REGRESSED;
}

/* One release in four is a regression, which the team accepts, so that it stays. */
static void run_service(struct fixture *fixture, struct temperament temperament,
                        struct score *score)
{
    struct fixture own = {.directory = fixture->directory,
                          .random_state = random_below(fixture, INT64_MAX)};
    struct history history = {&own, deployment_new(&own, temperament)};
    for (int i = 0; i < LEARNING_COUNT + JUDGED_COUNT; i++)
        release(&history, i % 4 == 3 ? HEAP + (enum change)(i / 4 % 4) : NOTHING,
                i < LEARNING_COUNT ? NULL : score);
    assert_int_equal(unlink(fixture_path(fixture, "history.db")), 0);
    arena_release(&own.arena);
}

static struct score simulate(struct fixture *fixture, struct temperament temperament)
{
    struct score score = {0};
    for (long i = strtol(getenv("PPROF_DIFF_SIMULATED_SERVICES") ?: "1", NULL, 10); i > 0; i--)
        run_service(fixture, temperament, &score);
    const int *counts = score.counts, *found = score.found_counts;
    print_message("diff: %d false alarms in %d; found heap +5%% %d of %d, allocation +10%% %d of "
                  "%d, CPU +10%% %d of %d, heap +35%% %d of %d\n",
                  score.alarm_count, 3 * counts[NOTHING], found[HEAP], counts[HEAP],
                  found[ALLOCATION], counts[ALLOCATION], found[CPU], counts[CPU], found[GROSS],
                  counts[GROSS]);
    print_message(
        "gate: of %d good deploys %d failed and %d passed; of %d with heap +35%%, %d passed\n",
        counts[NOTHING], score.failed_count, score.passed_count, counts[GROSS],
        score.wrong_pass_count);
    assert_in_range(score.alarm_count, 0, 3 * counts[NOTHING] / 100);
    assert_in_range(score.failed_count, 0, counts[NOTHING] / 100);
    assert_int_equal(score.wrong_pass_count, 0);
    return score;
}

static void a_steady_service_shows_small_rises(void **state)
{
    struct score score =
        simulate(*state, (struct temperament){.replica_spread = 0.01, .deploy_spread = 0.005});
    assert_true(score.passed_count >= 0.9 * score.counts[NOTHING]);
    assert_true(2 * score.found_counts[HEAP] >= score.counts[HEAP]);
    assert_true(2 * score.found_counts[ALLOCATION] >= score.counts[ALLOCATION]);
}

static void a_rough_service_raises_no_more_alarms(void **state)
{
    simulate(*state, (struct temperament){.replica_spread = 0.03,
                                          .deploy_spread = 0.01,
                                          .has_heavy_tails = true,
                                          .leader_gain = 0.3,
                                          .daily_swing = 0.5,
                                          .crowding = 0.5});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_steady_service_shows_small_rises),
        TEST(a_rough_service_raises_no_more_alarms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
