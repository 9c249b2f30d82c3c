/* The rules of `check` for Go benchmarks. */
#include "diff/analysis/check.h"

#include "base/text.h"

#include <math.h>

static struct gate_rule judge_benchmark(const struct inputs *inputs, struct amount limit,
                                        const struct benchmark *benchmark)
{
    /* What the runtime allocates once, for whichever benchmark comes first. */
    double least = text_equal(inputs->measure.unit, "bytes") ? KIB : 10;
    double delta = benchmark->new - benchmark->base;
    struct estimate growth = {.delta = delta, .adjusted = {delta, delta, delta}};
    struct gate_rule rule =
        check_growth(inputs, benchmark->name, &growth,
                     fmax(least, amount_resolve(limit, benchmark->base, inputs->measure.unit)));
    if (benchmark->base > 0)
        rule.reason =
            arena_printf(inputs->arena, "%+.0f%%: %s", 100 * delta / benchmark->base, rule.reason);
    return rule;
}

void check_benchmarks(const struct inputs *inputs, const struct benchmark_set *set,
                      const struct gate_options *options, struct diff_result *result)
{
    struct arena *arena = inputs->arena;
    struct amount limit = options->max_growth.is_given ? options->max_growth
                          : inputs->options->min_change.is_given
                              ? inputs->options->min_change
                              : (struct amount){true, true, .value = 1};
    size_t passed_count = 0, added_count = 0;
    for (const struct benchmark *benchmark = set->benchmarks.items;
         benchmark < set->benchmarks.items + set->benchmarks.count; benchmark++) {
        struct gate_rule rule = judge_benchmark(inputs, limit, benchmark);
        if (benchmark->base == 0 && !options->judges_new_benchmarks) {
            added_count++;
            ADD_MESSAGE(arena, &result->warnings,
                        "%s is not judged, because it was added, or allocated nothing before; if "
                        "none was added, use --new-benchmarks",
                        benchmark->name);
        } else if (rule.outcome == GATE_PASSED) {
            passed_count++;
        } else if (!benchmark->may_differ_in_iterations) {
            gate_add(arena, result->gate, rule);
        }
    }
    const char *doubt = benchmarks_describe_iterations(arena, set);
    struct gate_rule rest = judge_benchmark(inputs, limit, &set->goroutines);
    if (rest.outcome == GATE_FAILED && added_count)
        rest = (struct gate_rule){
            rest.name, GATE_UNDECIDED,
            arena_printf(arena, "%s, which may be the added benchmarks' doing", rest.reason)};
    if (rest.outcome != GATE_PASSED && !doubt)
        gate_add(arena, result->gate, rest);
    if (passed_count && !doubt)
        gate_add(arena, result->gate,
                 (struct gate_rule){"benchmarks", GATE_PASSED,
                                    arena_printf(arena,
                                                 "%zu of %zu did not grow by more than is allowed",
                                                 passed_count, set->benchmarks.count)});
    if (!result->gate->rules.count && !doubt)
        gate_add(arena, result->gate,
                 (struct gate_rule){"benchmarks", GATE_UNDECIDED,
                                    "none allocates on both sides, so there is nothing to judge"});
}
