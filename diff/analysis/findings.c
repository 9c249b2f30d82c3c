/* Patterns that experience says are worth a look, found on each side and listed as new, resolved or
 * persistent. They draw on every kind of profile that both sides have, and are no part of the
 * verdict. */
#include "diff/analysis/analysis.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/finding_rules.h"
#include "diff/stats/trend.h"

#include <math.h>

/* A pattern that is this near its threshold on the other side has not come or gone; it is only
 * noise. */
static const double persistent_score = 0.7;

static struct error *derive_if_there(const struct inputs *inputs, const char *kind,
                                     const char *metric, size_t observation_count,
                                     const struct inputs **out)
{
    *out = NULL;
    /* A lone file's kind is whatever it is asked for, so only its own may be. */
    for (size_t i = 0; i < 2; i++)
        if (!inputs->sides[i].side->has_known_kinds && !text_equal(kind, inputs->measure.kind))
            return NULL;
    struct inputs *derived = ARENA_NEW(inputs->arena, struct inputs);
    struct inputs_plan plan = INPUTS_PLAN_MEANS_ONLY;
    plan.observation_count = observation_count;
    plan.least_process_count = 1;
    struct error *error = inputs_derive(inputs, kind, metric, plan, derived);
    if (error && (error->kind == ERROR_NOT_FOUND || error->kind == ERROR_BAD_INPUT)) {
        error_free(error);
        return NULL;
    }
    TRY(error);
    *out =
        derived->sides[0].series_data.count && derived->sides[1].series_data.count ? derived : NULL;
    return NULL;
}

static const struct rule_match *find_match(const rule_match_list *matches,
                                           const struct rule_match *wanted)
{
    for (const struct rule_match *match = matches->items; match < matches->items + matches->count;
         match++)
        if (match->rule == wanted->rule &&
            (!wanted->rule->is_for_each_subject || text_equal(match->subject, wanted->subject)))
            return match;
    return NULL;
}

static void add_finding(struct arena *arena, const struct rule_match *match,
                        enum finding_state state, struct diff_result *result)
{
    const struct finding_rule *rule = match->rule;
    const char *summary = state == FINDING_RESOLVED
                              ? arena_printf(arena, "Before: %s", match->summary)
                              : match->summary;
    VECTOR_PUSH(
        arena, &result->findings,
        (struct finding){rule->id, rule->severity, state, match->subject, summary, rule->advice});
}

/* Only the rest of the program moved, which is no news about this part. */
static bool has_only_changed_share(const struct rule_match *clear, const struct rule_match *faint)
{
    return faint && faint->score < persistent_score &&
           faint->size > persistent_score * clear->size && clear->size > 0;
}

static void list_findings(struct arena *arena, const rule_match_list sides[2],
                          struct diff_result *result)
{
    for (const struct rule_match *now = sides[1].items; now < sides[1].items + sides[1].count;
         now++) {
        const struct rule_match *before = find_match(&sides[0], now);
        double earlier = before ? before->score : 0;
        if (find_match(&sides[1], now) != now || fmax(now->score, earlier) < 1 ||
            now->score < persistent_score || has_only_changed_share(now, before))
            continue;
        add_finding(arena, now, earlier >= persistent_score ? FINDING_PERSISTENT : FINDING_NEW,
                    result);
    }
    for (const struct rule_match *before = sides[0].items; before < sides[0].items + sides[0].count;
         before++) {
        const struct rule_match *now = find_match(&sides[1], before);
        if (find_match(&sides[0], before) == before && before->score >= 1 &&
            (!now || now->score < persistent_score) && !has_only_changed_share(before, now))
            add_finding(arena, before, FINDING_RESOLVED, result);
    }
}

static struct error *describe_waits(const struct inputs *delay, const char *id, const char *label,
                                    struct diff_result *result)
{
    const struct inputs *count = NULL;
    if (delay)
        TRY(derive_if_there(delay, delay->measure.kind, "contentions", 1, &count));
    if (!count)
        return NULL;
    struct arena *arena = delay->arena;
    double counts[2], means[2];
    for (size_t side = 0; side < 2; side++) {
        counts[side] = count->sides[side].summary.total;
        means[side] = counts[side] > 0 ? delay->sides[side].summary.total *
                                             unit_nanoseconds(delay->measure.unit) / counts[side]
                                       : NAN;
    }
    if (counts[0] == 0 && counts[1] == 0)
        return NULL;
    VECTOR_PUSH(arena, &result->context,
                (struct context_figure){arena_printf(arena, "%s_count", id),
                                        arena_printf(arena, "%s, count", label),
                                        count->measure.unit, counts[0], counts[1]});
    VECTOR_PUSH(arena, &result->context,
                (struct context_figure){arena_printf(arena, "%s_mean", id),
                                        arena_printf(arena, "%s, mean", label), "nanoseconds",
                                        means[0], means[1]});
    return NULL;
}

struct error *findings_collect(const struct inputs *inputs, struct diff_result *result)
{
    /* Only a mean or a rate is wanted of most, which the ends of a range give. */
    enum { FEWEST = 1, FOR_LEAKS = STRETCH_PART_COUNT };
    struct evidence evidence;
    const struct inputs *blocking;
    TRY(derive_if_there(inputs, "heap", "inuse_space", FOR_LEAKS, &evidence.in_use));
    TRY(derive_if_there(inputs, "heap", "alloc_space", FEWEST, &evidence.allocated));
    TRY(derive_if_there(inputs, "goroutine", "goroutine", FOR_LEAKS, &evidence.goroutines));
    TRY(derive_if_there(inputs, "cpu", "cpu", FEWEST, &evidence.cpu));
    TRY(derive_if_there(inputs, "mutex", "delay", FEWEST, &evidence.lock_delay));
    TRY(derive_if_there(inputs, "block", "delay", FEWEST, &blocking));
    rule_match_list sides[2] = {0};
    finding_rules_search(inputs->arena, &evidence, sides);
    list_findings(inputs->arena, sides, result);
    TRY(describe_waits(evidence.lock_delay, "lock_wait", "Lock waits", result));
    return describe_waits(blocking, "block_wait", "Blocking waits", result);
}
