#include "diff/analysis/gate.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/check.h"
#include "diff/analysis/drift.h"
#include "diff/analysis/gate_holds.h"
#include "diff/analysis/gate_sides.h"
#include "diff/analysis/leak_signal.h"
#include "diff/analysis/second_look.h"
#include "diff/analysis/signals.h"
#include "diff/analysis/warnings.h"

#include <math.h>

/* A gate tests several signals, and is asked again and again while it waits, whether by --wait or
 * by a tool that polls. So each comparison gets this share of the 1% that the whole may have. Looks
 * at one deploy mostly agree, because its replicas and their samples stay the same. */
static const double signal_false_alarm_rate = 0.001;

struct gate_run {
    struct signal_context context;
    const struct gate_options *options;
    struct side *const *given; /* the sides as they were asked for */
    struct side sides[2];      /* of like age, and without processes that are too young */
    struct release_cache cache;
    acceptance_list acceptances;
    VECTOR(struct judged_signal) signals; /* by kind, and then the budgets */
    struct scorecard *card;
};

struct error *gate_request_check(const struct gate_request *request)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct gate_policy policy;
    budget_list budgets;
    if (!request->options->has_noise_model || request->options->normalizes)
        return error_new(
            ERROR_USAGE,
            "gate takes neither --noise off nor --normalize; for a plain threshold, use check");
    if (request->gate->expected_release && !*request->gate->expected_release)
        return error_new(ERROR_USAGE, "--expect is empty; is a variable not set?");
    TRY(budgets_parse(&scratch, &request->gate->budgets, &budgets));
    return gate_policy_of(request->gate, &policy);
}

static const struct side_summary *summarize(struct arena *arena, const struct side *side)
{
    struct side_summary *summary = ARENA_NEW(arena, struct side_summary);
    *summary = side_summarize(side);
    return summary;
}

struct scorecard gate_without_sides(struct arena *arena, const struct side *new, const char *reason)
{
    return (struct scorecard){GATE_UNDECIDED, reason, .new = new ? summarize(arena, new) : NULL,
                              .may_change = true};
}

static void cut_to_age(const struct gate_run *run, struct side *base)
{
    if (run->context.options->matches_ages)
        side_cut_to_age(base, &run->sides[1]);
}

static struct error *judge_drift(struct gate_run *run, struct judged_signal *out)
{
    struct arena *arena = run->context.arena;
    const struct side_summary *base = run->card->base, *new = run->card->new;
    *out = (struct judged_signal){
        {signal_name(SIGNAL_DRIFT), .reason = "no earlier release to start from"}};
    if (!new->release || !text_equal(new->service, base->service))
        return NULL;
    TRY(release_cache_list(&run->cache, run->sides[1].store, new->service));
    const release_list *releases = &run->cache.releases;
    size_t newest = 0;
    while (newest + 1 < releases->count && !text_equal(releases->items[newest].name, new->release))
        newest++;
    const struct release_info *anchor =
        &releases->items[drift_find_anchor(releases, newest, &run->acceptances)];
    if (text_equal(anchor->name, new->release) || text_equal(anchor->name, base->release)) {
        out->signal.reason = arena_printf(arena, "it starts from %s", anchor->name);
        return NULL;
    }
    struct side *whole = ARENA_NEW(arena, struct side), *side = ARENA_NEW(arena, struct side);
    TRY(release_cache_side(&run->cache, arena, &run->sides[0], anchor, whole));
    *side = side_without_young(arena, whole, run->options->min_age_ns);
    cut_to_age(run, side);
    struct signal_context context = run->context;
    context.first = NULL;
    context.calibration.conditions = NULL;
    TRY(signal_compare(&context, SIGNAL_DRIFT, (struct side *const[]){side, &run->sides[1]}, out));
    out->signal.reason = arena_printf(arena, "since %s, %s", anchor->name, out->signal.reason);
    return NULL;
}

static struct error *judge_budgets(struct gate_run *run)
{
    struct arena *arena = run->context.arena;
    budget_list budgets;
    TRY(budgets_parse(arena, &run->options->budgets, &budgets));
    for (const struct budget *budget = budgets.items; budget < budgets.items + budgets.count;
         budget++) {
        struct judged_signal basis =
            run->signals.items[budget->amount.is_time ? SIGNAL_CPU : SIGNAL_HEAP];
        struct judged_signal judged = {
            {arena_printf(arena, "--budget %s", budget->text), SIGNAL_UNDECIDED},
            .lacks_data = true};
        judged.signal.reason =
            basis.lacks_data ? basis.signal.reason : "the sides lack the profiles that it is for";
        if (basis.details && basis.details->comparison.is_confident) {
            struct budget_outcome outcome;
            TRY_WRAP(check_budget(basis.details, budget, &outcome), "--budget");
            judged.lacks_data = !outcome.has_matched;
            judged.signal.unit =
                outcome.has_matched ? basis.details->grouping.inputs->measure.unit : NULL;
            judged.signal.estimate = outcome.growth;
            judged.signal.reason =
                outcome.has_matched ? outcome.rule.reason : "no function on either side matches it";
            if (outcome.has_matched && outcome.rule.outcome != GATE_UNDECIDED)
                judged.signal.outcome =
                    outcome.rule.outcome == GATE_FAILED ? SIGNAL_FAILED : SIGNAL_PASSED;
        }
        VECTOR_PUSH(arena, &run->signals, judged);
    }
    return NULL;
}

static bool is_needed(const struct gate_run *run, enum signal_kind kind)
{
    const struct signal_limits *of = run->context.policy->of;
    return of[kind].is_wanted || (kind == SIGNAL_HEAP && of[SIGNAL_MEMORY].is_wanted) ||
           ((kind == SIGNAL_HEAP || kind == SIGNAL_CPU) && run->options->budgets.count);
}

static struct error *judge_signals(struct gate_run *run)
{
    struct signal_context *context = &run->context;
    struct side *const sides[] = {&run->sides[0], &run->sides[1]};
    for (enum signal_kind kind = 0; kind < SIGNAL_KIND_COUNT; kind++) {
        struct judged_signal judged = {{signal_name(kind)}};
        if (!is_needed(run, kind)) {
            /* It stays absent, and is not listed. */
        } else if (kind == SIGNAL_MEMORY) {
            TRY(signal_compare_memory(context, sides, &run->signals.items[SIGNAL_HEAP].signal,
                                      &run->signals.items[SIGNAL_GOROUTINES].signal, &judged));
        } else if (kind == SIGNAL_LEAK) {
            TRY(leak_signal_judge(context->arena, run->given[0], run->given[1], context->options,
                                  context->policy->of[kind].tolerance, &judged.signal));
        } else if (kind == SIGNAL_DRIFT) {
            TRY(judge_drift(run, &judged));
        } else {
            TRY(signal_compare(context, kind, sides, &judged));
        }
        VECTOR_PUSH(context->arena, &run->signals, judged);
    }
    TRY(second_look_take(context, run->sides, run->signals.items));
    return judge_budgets(run);
}

static void accept_rise(struct arena *arena, const struct acceptance *acceptance, bool is_leak,
                        struct judged_signal *judged)
{
    struct signal *signal = &judged->signal;
    if (!acceptance || signal->outcome <= SIGNAL_PASSED || judged->lacks_data ||
        (is_leak && !acceptance->excuses_leaks))
        return;
    signal->outcome = SIGNAL_PASSED;
    signal->reason = arena_printf(arena, "%s; accepted: %s", signal->reason, acceptance->reason);
}

/* With one release on both sides, the change is one of configuration. What was accepted before that
 * began was about something else. */
static const struct acceptance *find_acceptance(const struct gate_run *run)
{
    const struct side_summary *base = run->card->base, *new = run->card->new;
    const struct acceptance *acceptance = acceptance_find(&run->acceptances, new->release);
    return acceptance && text_equal(base->release, new->release) &&
                   acceptance->time_unix_ns < side_summarize(&run->sides[1]).first_unix_ns
               ? NULL
               : acceptance;
}

static void list_signals(struct gate_run *run, const struct holds *holds)
{
    struct arena *arena = run->context.arena;
    const struct acceptance *acceptance = find_acceptance(run);
    run->card->acceptance = acceptance ? acceptance->reason : NULL;
    for (size_t i = 0; i < run->signals.count; i++) {
        struct judged_signal judged = run->signals.items[i];
        struct signal *signal = &judged.signal;
        accept_rise(arena, acceptance, i == SIGNAL_LEAK, &judged);
        bool may_be_start_up = holds->youth && !(i == SIGNAL_LEAK && holds->was_ever_old);
        if (may_be_start_up && signal->outcome == SIGNAL_FAILED && !judged.is_gross) {
            signal->outcome = SIGNAL_UNDECIDED;
            signal->reason = arena_printf(arena, "%s, but that may be start-up", signal->reason);
        }
        if (signal->outcome == SIGNAL_UNDECIDED &&
            (i == SIGNAL_MUTEX || i == SIGNAL_BLOCK || i == SIGNAL_DRIFT))
            signal->outcome = SIGNAL_ABSENT;
        if (i >= SIGNAL_KIND_COUNT || run->context.policy->of[i].is_wanted)
            VECTOR_PUSH(arena, &run->card->signals, *signal);
    }
}

static double relative_rise(const struct signal *signal)
{
    const struct adjusted_change *change = &signal->estimate.adjusted;
    return signal->unit && change->baseline > 0 ? change->delta / change->baseline : -INFINITY;
}

/* A leak explains the rises beside it. Of a pass, a rise that was let through is the news. */
static bool leads_before(const struct signal *signal, const struct signal *earlier)
{
    if (signal->outcome == SIGNAL_PASSED)
        return signal->estimate.is_significant && relative_rise(signal) > 0 &&
               (!earlier->estimate.is_significant ||
                relative_rise(signal) > relative_rise(earlier));
    return signal->outcome == SIGNAL_FAILED && text_equal(signal->name, signal_name(SIGNAL_LEAK));
}

static const struct signal *find_leading(const struct scorecard *card, enum signal_outcome outcome)
{
    const struct signal *found = NULL;
    for (const struct signal *signal = card->signals.items;
         signal < card->signals.items + card->signals.count; signal++)
        if (signal->outcome == outcome && (!found || leads_before(signal, found)))
            found = signal;
    return found;
}

static void conclude(struct arena *arena, const struct holds *holds, struct scorecard *card)
{
    const struct signal *failed = find_leading(card, SIGNAL_FAILED),
                        *undecided = find_leading(card, SIGNAL_UNDECIDED),
                        *passed = find_leading(card, SIGNAL_PASSED);
    const struct signal *leading = failed ?: undecided ?: passed;
    const char *hold = failed ? NULL : holds->missing ?: holds->deaths ?: holds->youth;
    card->outcome = failed                         ? GATE_FAILED
                    : hold || undecided || !passed ? GATE_UNDECIDED
                                                   : GATE_PASSED;
    card->reason = hold
                       ?: leading
                          ? arena_printf(arena, "%s: %s", leading->name, leading->reason)
                          : "no signal could be judged: the baseline has none of those that count";
    card->leading_signal = leading && !hold ? leading->name : NULL;
    card->is_provisional = holds->missing || holds->deaths || holds->youth;
    card->cause = failed ? failed->cause : NULL;
    for (size_t i = 0; failed && !card->cause && i < card->signals.count; i++)
        card->cause =
            card->signals.items[i].outcome == SIGNAL_FAILED ? card->signals.items[i].cause : NULL;
}

static void warn_of_missing_pages(struct arena *arena, const side_gauges *gauges,
                                  struct scorecard *card)
{
    size_t count = 0;
    const char *instance = NULL;
    for (size_t i = 0; i < gauges->count; i++) {
        count += !gauges->items[i].points.count;
        instance = gauges->items[i].points.count ? instance : gauges->items[i].series->instance;
    }
    if (count && count < gauges->count)
        ADD_MESSAGE(
            arena, &card->warnings,
            "The metrics page is missing or has stopped for %zu of %zu newer processes, such "
            "as %s, so their RSS is unseen.",
            count, gauges->count, instance);
}

static void describe_conditions(struct gate_run *run)
{
    struct arena *arena = run->context.arena;
    struct scorecard *card = run->card;
    const struct inputs *inputs = run->context.first;
    if (!inputs)
        return;
    card->base = &inputs->sides[0].summary;
    card->new = &inputs->sides[1].summary;
    card->traffic = traffic_if_known(&inputs->calibration->conditions->traffic);
    if (run->sides[0].max_age_ns)
        ADD_MESSAGE(arena, &card->notes,
                    "The baseline ran for longer, so only the first %s of its processes count.",
                    duration_format(run->sides[0].max_age_ns).text);
    warn_of_missing_pages(arena, &inputs->calibration->conditions->gauges[1], card);
    const struct verdict_details *heap = run->signals.items[SIGNAL_HEAP].details;
    if (!heap)
        return;
    card->learned_release_count = verdict_learned_release_count(heap);
    warnings_describe_grounds(heap, &card->warnings, &card->notes);
    for (const struct move *move = heap->causes.moves.items;
         move < heap->causes.moves.items + heap->causes.moves.count; move++)
        ADD_MESSAGE(arena, &card->notes, "%s moved from %s to %s, under %s.",
                    value_format(move->amount, "bytes").text, move->from, move->to, move->caller);
}

struct error *gate_decide(struct arena *arena, struct side *const sides[2],
                          const struct gate_request *request, struct scorecard *out)
{
    struct gate_policy *policy = ARENA_NEW(arena, struct gate_policy);
    TRY(gate_policy_of(request->gate, policy));
    *out = (struct scorecard){.base = summarize(arena, sides[0]),
                              .new = summarize(arena, sides[1]),
                              .may_change = sides[1]->is_stored};
    struct gate_run *run = ARENA_NEW(arena, struct gate_run);
    *run =
        (struct gate_run){.context = {arena,
                                      request->options,
                                      policy,
                                      {&run->cache, .false_alarm_rate = signal_false_alarm_rate},
                                      request->now_unix_ns,
                                      request->gate->max_age_ns},
                          .options = request->gate,
                          .given = sides,
                          .sides = {side_without_young(arena, sides[0], request->gate->min_age_ns),
                                    side_as_deployed(arena, sides[1], request->gate->min_age_ns)},
                          .cache = {arena},
                          .card = out};
    struct holds holds;
    TRY(holds_find(arena, sides, request->options, request->gate, request->now_unix_ns, &holds));
    out->warnings = holds.warnings;
    if (holds.wrong_data) {
        out->outcome = GATE_UNDECIDED;
        out->reason = holds.wrong_data;
        return NULL;
    }
    if (out->new->service)
        TRY(store_list_acceptances(sides[1]->store, arena, out->new->service, &run->acceptances));
    cut_to_age(run, &run->sides[0]);
    TRY(judge_signals(run));
    list_signals(run, &holds);
    conclude(arena, &holds, out);
    describe_conditions(run);
    return NULL;
}
