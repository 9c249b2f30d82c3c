#include "diff/analysis/gate.h"

#include "base/regex.h"
#include "base/text.h"
#include "base/units.h"

/* Falls "about match" rises from this share of them. */
static const double matching_share = 0.8;

void gate_add(struct arena *arena, struct gate *gate, struct gate_rule rule)
{
    VECTOR_PUSH(arena, &gate->rules, rule);
    if (gate->outcome != GATE_FAILED && rule.outcome != GATE_PASSED)
        gate->outcome = rule.outcome;
}

/* Why passing would mean nothing; or NULL. */
static const char *find_missing_data(const struct study *study)
{
    /* A program may well never wait, but it always has a heap and runs. */
    bool may_be_empty = text_equal(study->measure.metric, "delay") ||
                        text_equal(study->measure.metric, "contentions");
    bool had_values = false, has_values = false;
    for (const struct study_side *side = study->sides; side < study->sides + study->side_count;
         side++) {
        if (!may_be_empty && !side->reading->data.catalog.sites.count)
            return arena_printf(study->arena, "%s holds no samples", side->summary.selector);
        had_values |= side->unfiltered_total != 0;
        has_values |= side->summary.total != 0;
    }
    return had_values && !has_values ? "the filters leave nothing to judge" : NULL;
}

void gate_need_data(const struct study *study, struct gate *gate)
{
    const char *reason = find_missing_data(study);
    if (reason)
        gate_add(study->arena, gate, (struct gate_rule){"data", GATE_UNDECIDED, reason});
}

static struct gate_rule judge_mixed(const struct study *study, const struct judgement *judgement)
{
    const struct estimate *total = judgement_total(judgement);
    const char *unit = study->measure.unit;
    if (total->is_significant)
        return (struct gate_rule){"verdict", GATE_PASSED, "some rows rose, but the total fell"};
    const char *sums = arena_printf(study->arena, "rows rose by %s and fell by %s",
                                    value_format(judgement->rise, unit).text,
                                    value_format(judgement->fall, unit).text);
    if (judgement->fall >= matching_share * judgement->rise)
        return (struct gate_rule){"verdict", GATE_PASSED, sums};
    return (struct gate_rule){
        "verdict", GATE_UNDECIDED,
        arena_printf(study->arena,
                     "%s beyond noise: a restart can do that, and so can a masked regression; "
                     "--fail-on any or total decides",
                     sums)};
}

static struct gate_rule judge_verdict(const struct study *study, const struct judgement *judgement,
                                      enum fail_rule rule)
{
    const struct estimate *total = judgement_total(judgement);
    const char *name = rule == FAIL_ON_VERDICT ? "verdict"
                       : rule == FAIL_ON_ANY   ? "--fail-on any"
                                               : "--fail-on total";
    if (total->is_significant && total->delta > 0)
        return (struct gate_rule){
            name, GATE_FAILED,
            arena_printf(study->arena, "the total rose by %s",
                         value_format(total->delta, study->measure.unit).text)};
    if (rule == FAIL_ON_TOTAL)
        return (struct gate_rule){name, GATE_PASSED, "the total did not rise beyond noise"};
    if (rule == FAIL_ON_VERDICT && judgement->verdict == VERDICT_MIXED)
        return judge_mixed(study, judgement);
    if (judgement->rise > 0)
        return (struct gate_rule){
            name, GATE_FAILED,
            arena_printf(study->arena, "rows rose by %s",
                         value_format(judgement->rise, study->measure.unit).text)};
    return (struct gate_rule){name, GATE_PASSED, "nothing rose beyond noise"};
}

static struct gate_rule judge_budget(const struct study *study, const char *name,
                                     const struct estimate *growth, double budget)
{
    const char *unit = study->measure.unit;
    enum gate_outcome outcome = growth->low > budget     ? GATE_FAILED
                                : growth->high <= budget ? GATE_PASSED
                                                         : GATE_UNDECIDED;
    const char *relation = outcome == GATE_FAILED   ? "is over"
                           : outcome == GATE_PASSED ? "is within"
                                                    : "may be on either side of";
    const char *interval = growth->error > 0 ? arena_printf(study->arena, " (%s to %s)",
                                                            change_format(growth->low, unit).text,
                                                            change_format(growth->high, unit).text)
                                             : "";
    return (struct gate_rule){name, outcome,
                              arena_printf(study->arena, "%s%s %s the budget of %s",
                                           change_format(growth->delta, unit).text, interval,
                                           relation, value_format(budget, unit).text)};
}

/* Whether each row's name, old or new, matches. */
static const bool *match_keys(const struct keying *keying, struct regex *pattern)
{
    bool *matches = ARENA_ARRAY(keying->study->arena, bool, keying->keys.count);
    for (size_t i = FIRST_ROW_KEY; i < keying->keys.count; i++) {
        const struct key *key = &keying->keys.items[i];
        matches[i] = regex_matches(pattern, key->name) ||
                     (key->former && regex_matches(pattern, key->former->name));
    }
    return matches;
}

static struct error *judge_row_budget(const struct study *study, const struct judgement *judgement,
                                      const char *text, struct diff_result *result,
                                      struct gate_rule *out)
{
    struct arena *arena = study->arena;
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text)
        return error_new(ERROR_USAGE, "'%s' is not REGEX=SIZE", text);
    struct amount budget;
    struct regex *pattern;
    TRY(amount_parse(equals + 1, &budget));
    TRY(amount_check(budget, study->measure.unit));
    TRY(regex_compile(arena, arena_text_span(arena, text, (size_t)(equals - text)), REGEX_ANYWHERE,
                      &pattern));
    struct keying matching = judgement->keying;
    if (!keying_keep(&matching, match_keys(&matching, pattern), NULL))
        REMARK(arena, &result->warnings, "no row by %s matches --budget '%s'",
               row_key_name(matching.by), text);
    TRY(regex_check(pattern));
    struct contrast contrast;
    TRY(contrast_build(study, 1,
                       (const struct key_map[]){keying_map(&matching, 0), keying_map(&matching, 1)},
                       &contrast));
    struct estimate growth = contrast_estimate(&contrast, KEY_TOTAL);
    *out = judge_budget(study, arena_printf(arena, "--budget %s", text), &growth,
                        amount_resolve(budget, judgement->total.base, study->measure.unit));
    return NULL;
}

struct error *gate_judge(const struct study *study, const struct judgement *judgement,
                         const struct gate_options *options, struct diff_result *result)
{
    struct arena *arena = study->arena;
    struct gate *gate = ARENA_NEW(arena, struct gate);
    result->gate = gate;
    for (size_t i = 0; i < options->budgets.count; i++) {
        struct gate_rule rule;
        TRY_WRAP(judge_row_budget(study, judgement, options->budgets.items[i], result, &rule),
                 "--budget");
        gate_add(arena, gate, rule);
    }
    if (options->max_growth.is_given) {
        TRY_WRAP(amount_check(options->max_growth, study->measure.unit), "--max-growth");
        struct estimate growth = judgement->gauge
                                     ? *judgement->gauge
                                     : contrast_estimate(&judgement->contrast, KEY_JUDGED);
        gate_add(arena, gate,
                 judge_budget(study, "--max-growth", &growth,
                              amount_resolve(options->max_growth, judgement_total(judgement)->base,
                                             study->measure.unit)));
    }
    if (!gate->rules.count)
        gate_add(arena, gate, judge_verdict(study, judgement, options->fail_on));
    else if (options->fail_on != FAIL_ON_VERDICT)
        REMARK(arena, &result->warnings, "budgets replace --fail-on; for both, run two checks");
    if (!judgement->contrast.is_confident) {
        *gate = (struct gate){0};
        gate_add(arena, gate,
                 (struct gate_rule){
                     "data", GATE_UNDECIDED,
                     "a side has fewer than 5 observations, which is too few to gate on"});
    }
    gate_need_data(study, gate);
    return NULL;
}
