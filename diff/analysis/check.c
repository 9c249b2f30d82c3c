#include "diff/analysis/check.h"

#include "base/regex.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

/* Falls "about match" rises from this share of them. */
static const double matching_share = 0.8;

void gate_add(struct arena *arena, struct gate *gate, struct gate_rule rule)
{
    VECTOR_PUSH(arena, &gate->rules, rule);
    if (gate->outcome != GATE_FAILED && rule.outcome != GATE_PASSED)
        gate->outcome = rule.outcome;
}

const char *check_find_missing_data(const struct inputs *inputs)
{
    /* A program may well never wait, but it always has a heap and runs. */
    bool may_be_empty = text_equal(inputs->measure.metric, "delay") ||
                        text_equal(inputs->measure.metric, "contentions");
    bool had_values = false, has_values = false;
    for (const struct input_side *side = inputs->sides; side < inputs->sides + inputs->side_count;
         side++) {
        if (!may_be_empty && !side->side_data->dataset.stack_table.sites.count)
            return arena_printf(inputs->arena, "%s holds no samples", side->summary.selector);
        had_values |= side->unfiltered_total != 0;
        has_values |= side->summary.total != 0;
    }
    return had_values && !has_values ? "the filters leave nothing to judge" : NULL;
}

void gate_need_data(const struct inputs *inputs, struct gate *gate)
{
    const char *reason = check_find_missing_data(inputs);
    if (reason)
        gate_add(inputs->arena, gate, (struct gate_rule){"data", GATE_UNDECIDED, reason});
}

static struct gate_rule judge_mixed(const struct inputs *inputs,
                                    const struct verdict_details *details)
{
    const struct estimate *total = &details->judged_total;
    const char *unit = inputs->measure.unit;
    if (total->is_significant)
        return (struct gate_rule){"verdict", GATE_PASSED, "some rows rose, but the total fell"};
    const char *sums = arena_printf(inputs->arena, "rows rose by %s and fell by %s",
                                    value_format(details->rise, unit).text,
                                    value_format(details->fall, unit).text);
    if (details->fall >= matching_share * details->rise)
        return (struct gate_rule){"verdict", GATE_PASSED, sums};
    return (struct gate_rule){
        "verdict", GATE_UNDECIDED,
        arena_printf(inputs->arena,
                     "%s beyond noise: a restart can do that, and so can a masked regression; "
                     "--fail-on any or total decides",
                     sums)};
}

static struct gate_rule judge_verdict(const struct inputs *inputs,
                                      const struct verdict_details *details, enum fail_rule rule)
{
    const struct estimate *total = &details->judged_total;
    const char *name = rule == FAIL_ON_VERDICT ? "verdict"
                       : rule == FAIL_ON_ANY   ? "--fail-on any"
                                               : "--fail-on total";
    if (total->is_significant && total->adjusted.delta > 0)
        return (struct gate_rule){
            name, GATE_FAILED,
            arena_printf(inputs->arena, "the total rose by %s",
                         value_format(total->adjusted.delta, inputs->measure.unit).text)};
    if (rule == FAIL_ON_TOTAL)
        return (struct gate_rule){name, GATE_PASSED, "the total did not rise beyond noise"};
    if (rule == FAIL_ON_VERDICT && details->verdict == VERDICT_MIXED)
        return judge_mixed(inputs, details);
    if (details->rise > 0)
        return (struct gate_rule){
            name, GATE_FAILED,
            arena_printf(inputs->arena, "rows rose by %s",
                         value_format(details->rise, inputs->measure.unit).text)};
    return (struct gate_rule){name, GATE_PASSED, "nothing rose beyond noise"};
}

struct gate_rule check_growth(const struct inputs *inputs, const char *name,
                              const struct estimate *estimate, double budget)
{
    const struct adjusted_change *growth = &estimate->adjusted;
    const char *unit = inputs->measure.unit;
    enum gate_outcome outcome = growth->low > budget     ? GATE_FAILED
                                : growth->high <= budget ? GATE_PASSED
                                                         : GATE_UNDECIDED;
    const char *relation = outcome == GATE_FAILED   ? "is over"
                           : outcome == GATE_PASSED ? "is within"
                                                    : "may be on either side of";
    const char *interval = growth->error > 0 ? arena_printf(inputs->arena, " (%s to %s)",
                                                            change_format(growth->low, unit).text,
                                                            change_format(growth->high, unit).text)
                                             : "";
    return (struct gate_rule){
        name, outcome,
        arena_printf(inputs->arena, "%s%s%s %s the budget of %s",
                     change_format(growth->delta, unit).text, interval,
                     growth->delta != estimate->delta ? " at equal traffic" : "", relation,
                     value_format(budget, unit).text)};
}

/* Whether each row's name, old or new, matches. */
static const bool *match_keys(const struct grouping *grouping, struct regex *pattern)
{
    bool *matches = ARENA_ARRAY(grouping->inputs->arena, bool, grouping->keys.count);
    for (size_t i = FIRST_ROW_KEY; i < grouping->keys.count; i++) {
        const struct key *key = &grouping->keys.items[i];
        matches[i] = regex_matches(pattern, key->name) ||
                     (key->former && regex_matches(pattern, key->former->name));
    }
    return matches;
}

struct error *check_budget(const struct verdict_details *details, const struct budget *budget,
                           struct budget_outcome *out)
{
    const struct inputs *inputs = details->grouping.inputs;
    struct regex *pattern;
    TRY(amount_check(budget->amount, inputs->measure.unit));
    TRY(grouping_compile_pattern(inputs->arena, &details->grouping, budget->pattern, &pattern));
    struct grouping matching = details->grouping;
    out->has_matched = grouping_keep(&matching, match_keys(&matching, pattern), NULL);
    if (!out->has_matched) {
        matching = details->grouping;
        out->has_matched = grouping_keep_callers(&matching, pattern);
    }
    TRY(regex_check(pattern));
    struct comparison comparison;
    TRY(comparison_build(
        inputs, 1,
        (const struct site_groups[]){grouping_map(&matching, 0), grouping_map(&matching, 1)},
        &comparison));
    comparison.total_model = details->comparison.model;
    out->growth = comparison_estimate(&comparison, KEY_TOTAL);
    out->rule =
        check_growth(inputs, arena_printf(inputs->arena, "--budget %s", budget->text), &out->growth,
                     amount_resolve(budget->amount, details->total.base, inputs->measure.unit));
    return NULL;
}

/* A budget has its interval for this. A verdict only says that nothing was seen. */
static void mind_doubt(const struct inputs *inputs, const struct verdict_details *details,
                       struct gate *gate)
{
    const struct estimate *total = &details->judged_total;
    const char *reason = details->doubt == DOUBT_TRAFFIC
                             ? "traffic changed, and may or may not account for the difference"
                         : details->doubt == DOUBT_COARSE
                             ? arena_printf(inputs->arena, "these data could miss a rise of %.0f%%",
                                            100 * total->detectable / fabs(total->base))
                             : NULL;
    if (reason)
        gate_add(inputs->arena, gate, (struct gate_rule){"data", GATE_UNDECIDED, reason});
}

struct error *gate_judge(const struct inputs *inputs, const struct verdict_details *details,
                         const struct benchmark_set *benchmarks, const struct gate_options *options,
                         struct diff_result *result)
{
    if (inputs->options->normalizes &&
        (options->max_growth.is_given || options->fail_on == FAIL_ON_TOTAL))
        return error_new(
            ERROR_USAGE,
            "--normalize makes the totals equal, so %s would always pass; drop one of them",
            options->max_growth.is_given ? "--max-growth" : "--fail-on total");
    struct arena *arena = inputs->arena;
    struct gate *gate = ARENA_NEW(arena, struct gate);
    result->gate = gate;
    budget_list budgets;
    TRY(budgets_parse(arena, &options->budgets, &budgets));
    for (size_t i = 0; i < budgets.count; i++) {
        struct budget_outcome outcome;
        TRY_WRAP(check_budget(details, &budgets.items[i], &outcome), "--budget");
        if (!outcome.has_matched)
            ADD_MESSAGE(arena, &result->warnings,
                        "no row by %s matches --budget '%s', nor does any caller",
                        row_key_name(details->grouping.by), budgets.items[i].text);
        gate_add(arena, gate, outcome.rule);
    }
    if (options->max_growth.is_given)
        TRY_WRAP(amount_check(options->max_growth, inputs->measure.unit), "--max-growth");
    if (benchmarks->benchmarks.count && !details->comparison.model.is_on &&
        (options->max_growth.is_given || !budgets.count)) {
        check_benchmarks(inputs, benchmarks, options, result);
    } else if (options->max_growth.is_given) {
        const struct estimate *growth = &details->judged_total;
        double base = details->gauge ? growth->base : details->total.base;
        gate_add(arena, gate,
                 check_growth(inputs, "--max-growth", growth,
                              amount_resolve(options->max_growth, base, inputs->measure.unit)));
    }
    const char *iterations = benchmarks_describe_iterations(arena, benchmarks);
    if (iterations)
        gate_add(arena, gate, (struct gate_rule){"data", GATE_UNDECIDED, iterations});
    if (!gate->rules.count) {
        gate_add(arena, gate, judge_verdict(inputs, details, options->fail_on));
        mind_doubt(inputs, details, gate);
    } else if (options->fail_on != FAIL_ON_VERDICT) {
        ADD_MESSAGE(arena, &result->warnings,
                    "budgets replace --fail-on; for both, run two checks");
    }
    if (!details->comparison.is_confident) {
        *gate = (struct gate){0};
        gate_add(arena, gate,
                 (struct gate_rule){
                     "data", GATE_UNDECIDED,
                     "a side has fewer than 5 observations, which is too few to gate on"});
    }
    gate_need_data(inputs, gate);
    return NULL;
}
