/* How often the verdict cries wolf, and how often its intervals hold the truth, on programs whose
 * truth is known. Each draws its own sizes, replica counts and noise. Nothing here uses the model's
 * formulas: profiles are made by sampling, as the Go runtime makes them. */
#include "diff/analysis/analysis.h"
#include "tests/support/asking.h"

#include <math.h>

enum { SITE_COUNT = 20, SNAPSHOT_COUNT = 10, COMPARISON_COUNT = 500, MOST_PROCESSES = 4 };

struct scenario {
    const char *kind, *metric;
    double least, most;     /* a site's true size, between these on a log scale */
    double between, within; /* how much a site differs between processes, and between snapshots */
    void (*observe)(struct fixture *fixture, const double truth[SNAPSHOT_COUNT],
                    int64_t object_bytes, int64_t values[SNAPSHOT_COUNT][4]);
};

static double sampled_share(int64_t object_bytes)
{
    return -expm1(-(double)object_bytes / (512 * KIB));
}

/* The long-lived part keeps its samples; only what comes and goes is drawn anew. */
static void observe_heap(struct fixture *fixture, const double truth[SNAPSHOT_COUNT],
                         int64_t object_bytes, int64_t values[SNAPSHOT_COUNT][4])
{
    double lasting = INFINITY, each = (double)object_bytes / sampled_share(object_bytes);
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++)
        lasting = fmin(lasting, truth[i]);
    double kept = random_poisson(fixture, lasting / each);
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++) {
        values[i][3] =
            llround((kept + random_poisson(fixture, (truth[i] - lasting) / each)) * each);
        values[i][2] = values[i][3] / object_bytes;
    }
}

static void observe_allocations(struct fixture *fixture, const double truth[SNAPSHOT_COUNT],
                                int64_t object_bytes, int64_t values[SNAPSHOT_COUNT][4])
{
    double count = 0, each = (double)object_bytes / sampled_share(object_bytes);
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++) {
        count += random_poisson(fixture, truth[i] * 60 / each);
        values[i][1] = llround(count * each);
        values[i][0] = values[i][1] / object_bytes;
    }
}

static void observe_cpu(struct fixture *fixture, const double truth[SNAPSHOT_COUNT],
                        int64_t object_bytes, int64_t values[SNAPSHOT_COUNT][4])
{
    (void)object_bytes;
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++) {
        values[i][0] = llround(random_poisson(fixture, truth[i] * 10 / 1e7));
        values[i][1] = values[i][0] * 10 * MILLISECOND_NS;
    }
}

static void observe_goroutines(struct fixture *fixture, const double truth[SNAPSHOT_COUNT],
                               int64_t object_bytes, int64_t values[SNAPSHOT_COUNT][4])
{
    (void)object_bytes;
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++)
        values[i][0] = llround(random_poisson(fixture, truth[i]));
}

static void observe_waits(struct fixture *fixture, const double truth[SNAPSHOT_COUNT],
                          int64_t object_bytes, int64_t values[SNAPSHOT_COUNT][4])
{
    (void)object_bytes;
    double count = 0, delay = 0, mean_wait = 50e6;
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++) {
        int64_t waits = llround(random_poisson(fixture, truth[i] * 60 / mean_wait));
        for (int64_t wait = 0; wait < waits; wait++)
            delay -= mean_wait * log(random_uniform(fixture));
        values[i][0] = llround(count += (double)waits);
        values[i][1] = llround(delay);
    }
}

static double scatter(struct fixture *fixture, double share)
{
    return exp(share * random_normal(fixture) - share * share / 2);
}

static struct series_data run_process(struct fixture *fixture, struct arena *arena,
                                      const struct scenario *scenario,
                                      const struct profile *program, const double *sizes)
{
    size_t width = program->sample_types.metric_count;
    struct observation *observations = ARENA_ARRAY(arena, struct observation, SNAPSHOT_COUNT);
    int64_t *rows = ARENA_ARRAY(arena, int64_t, SNAPSHOT_COUNT * SITE_COUNT * width);
    double load = scatter(fixture, scenario->between /
                                       M_SQRT2); /* half the variance is shared by all sites */
    for (size_t site = 0; site < SITE_COUNT; site++) {
        double truth[SNAPSHOT_COUNT],
            level = sizes[site] * load * scatter(fixture, scenario->between / M_SQRT2),
            drift = random_normal(fixture);
        int64_t values[SNAPSHOT_COUNT][4] = {{0}};
        for (size_t i = 0; i < SNAPSHOT_COUNT; i++) {
            drift = 0.5 * drift + sqrt(0.75) * random_normal(fixture);
            truth[i] =
                level * exp(scenario->within * drift - scenario->within * scenario->within / 2);
        }
        scenario->observe(fixture, truth, program->stack_table.sites.items[site].object_bytes,
                          values);
        for (size_t i = 0; i < SNAPSHOT_COUNT; i++)
            memcpy(rows + (i * SITE_COUNT + site) * width, values[i], width * sizeof(int64_t));
    }
    for (size_t i = 0; i < SNAPSHOT_COUNT; i++)
        observations[i] = (struct observation){
            (int64_t)i * MINUTE_NS,       program->duration_ns, 1, SITE_COUNT, NULL,
            rows + i * SITE_COUNT * width};
    struct series *series = ARENA_NEW(arena, struct series);
    *series = (struct series){.instance = "",
                              .binary = "",
                              .sample_types = &program->sample_types,
                              .last_unix_ns = 9 * MINUTE_NS,
                              .snapshot_count = SNAPSHOT_COUNT};
    return (struct series_data){series, observations, SNAPSHOT_COUNT, SNAPSHOT_COUNT, true, true};
}

static struct side *run_side(struct fixture *fixture, struct arena *arena,
                             const struct scenario *scenario, const struct profile *program,
                             const double *sizes, size_t count)
{
    struct side_data *side_data = ARENA_NEW(arena, struct side_data);
    *side_data = (struct side_data){
        .dataset = {program->stack_table, ARENA_ARRAY(arena, struct series_data, count), count},
        .summary.selector = "side"};
    for (size_t i = 0; i < count; i++)
        side_data->dataset.series_data[i] = run_process(fixture, arena, scenario, program, sizes);
    struct side *side = ARENA_NEW(arena, struct side);
    side_from_data(arena, side_data, side_data, side);
    return side;
}

struct score {
    int alarm_count, found_count, covered_count, interval_count;
};

static void score_intervals(const struct diff_result *diff, double true_change, struct score *score)
{
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        double truth = text_equal(row->location.name, "main.site0") ? true_change : 0;
        score->covered_count += row->estimate.low <= truth && truth <= row->estimate.high;
        score->interval_count++;
    }
}

/* One unchanged comparison, then one with the first site grown by what was said to be detectable.
 */
static void run_round(struct fixture *fixture, const struct scenario *scenario, struct score *score)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct profile *program = test_profile_new(&arena, scenario->kind, 0);
    double sizes[SITE_COUNT];
    for (size_t site = 0; site < SITE_COUNT; site++) {
        sizes[site] = scenario->least *
                      pow(scenario->most / scenario->least, site ? random_uniform(fixture) : 1);
        test_profile_add(&arena, program, arena_printf(&arena, "main.site%zu", site),
                         text_equal(scenario->kind, "heap") ? 16 << random_below(fixture, 12) : 0,
                         (const int64_t[4]){0});
    }
    struct diff_options options = request_new(&arena, REQUEST_DIFF)->diff;
    options.metric = scenario->metric;
    options.lists_all = true;
    options.top_count = 0;
    options.has_findings = false;
    size_t base_count = 1 + random_below(fixture, MOST_PROCESSES),
           new_count = 2 + random_below(fixture, MOST_PROCESSES - 1);
    new_count = random_below(fixture, 4) ? new_count : 1;
    struct side *sides[] = {run_side(fixture, &arena, scenario, program, sizes, base_count),
                            run_side(fixture, &arena, scenario, program, sizes, new_count)};
    struct diff_result diff;
    assert_ok(diff_compare(&arena, sides, 2, &(struct compare_request){&options}, &diff));
    score->alarm_count += diff.verdict != VERDICT_NO_CHANGE;
    score_intervals(&diff, 0, score);
    double rise = find_row(&diff, "main.site0")->estimate.detectable;
    sizes[0] += rise;
    sides[1] = run_side(fixture, &arena, scenario, program, sizes, new_count);
    assert_ok(diff_compare(&arena, sides, 2, &(struct compare_request){&options}, &diff));
    score->found_count += find_row(&diff, "main.site0")->status == ROW_REGRESSED;
    score_intervals(&diff, rise, score);
}

static void simulate(struct fixture *fixture, const struct scenario *scenario)
{
    struct score score = {0};
    for (int round = 0; round < COMPARISON_COUNT; round++)
        run_round(fixture, scenario, &score);
    double coverage = 100.0 * score.covered_count / score.interval_count;
    print_message(
        "%s: %d false alarms in %d, intervals cover %.1f%%, a detectable rise is found %d times\n",
        scenario->metric, score.alarm_count, COMPARISON_COUNT, coverage, score.found_count);
    assert_in_range(score.alarm_count, 0, COMPARISON_COUNT / 100); /* as the README says */
    assert_near(coverage, 96, 2.5);
    assert_in_range(score.found_count, COMPARISON_COUNT * 70 / 100, COMPARISON_COUNT);
}

static void memory_in_use(void **state)
{
    simulate(*state, &(struct scenario){"heap", "inuse_space", 1 * MIB, 60 * MIB, 0.05, 0.05,
                                        observe_heap});
}

static void allocation_rates(void **state)
{
    simulate(*state, &(struct scenario){"heap", "alloc_space", 20 * KIB, 5 * MIB, 0.10, 0.10,
                                        observe_allocations});
}

static void cpu_time(void **state)
{
    simulate(*state, &(struct scenario){"cpu", "cpu", 2e6, 4e8, 0.10, 0.10, observe_cpu});
}

static void goroutines(void **state)
{
    simulate(*state,
             &(struct scenario){"goroutine", "goroutine", 5, 2000, 0.10, 0.10, observe_goroutines});
}

static void lock_waits(void **state)
{
    simulate(*state, &(struct scenario){"mutex", "delay", 2e6, 1e8, 0.10, 0.10, observe_waits});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(memory_in_use), TEST(allocation_rates), TEST(cpu_time),
        TEST(goroutines),    TEST(lock_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
