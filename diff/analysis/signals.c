#include "diff/analysis/signals.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/check.h"
#include "diff/side/freshness.h"
#include "diff/stats/memory_parts.h"

#include <math.h>

static const struct signal_source {
    const char *kind, *metric;
    enum quantity quantity; /* that stands in for the profiles; QUANTITY_COUNT if none does */
} sources[SIGNAL_KIND_COUNT] = {
    [SIGNAL_HEAP] = {"heap", "inuse_space", QUANTITY_COUNT},
    [SIGNAL_ALLOC] = {"heap", "alloc_space", QUANTITY_ALLOCATION},
    [SIGNAL_CPU] = {"cpu", "cpu", QUANTITY_CPU},
    [SIGNAL_GOROUTINES] = {"goroutine", "goroutine", QUANTITY_GOROUTINES},
    [SIGNAL_MUTEX] = {"mutex", "delay", QUANTITY_COUNT},
    [SIGNAL_BLOCK] = {"block", "delay", QUANTITY_COUNT},
    [SIGNAL_DRIFT] = {"heap", "inuse_space", QUANTITY_COUNT},
};

/* What was measured of a signal, from profiles or from gauges. */
struct evidence {
    const char *label, *unit;
    struct estimate total;
    double rise;         /* beyond noise and traffic; or 0 */
    double least_change; /* that matters, whatever the total */
    const char *cause;
    size_t cause_count;     /* of which that is the largest */
    const char *discounted; /* what the estimate was adjusted for, if not for traffic */
    bool is_rise_of_rows;
    double hidden_rise; /* of rows, which falls offset that may be due to age */
};

static const char *percent_text(struct arena *arena, double share)
{
    return arena_printf(arena, fabs(share) < 0.0995 ? "%+.1f%%" : "%+.0f%%", 100 * share);
}

static const char *rise_text(struct arena *arena, double rise, double base, const char *unit)
{
    const char *amount = arena_text(arena, change_format(rise, unit).text);
    return base > 0 ? arena_printf(arena, "%s (%s)", amount, percent_text(arena, rise / base))
                    : amount;
}

/* "live heap +50.0 MiB (+25%), or +1.0 MiB (+0.4%) at equal traffic". */
static const char *describe(struct arena *arena, const struct evidence *evidence)
{
    const struct estimate *total = &evidence->total;
    const char *text = arena_printf(arena, "%s %s", evidence->label,
                                    rise_text(arena, total->delta, total->base, evidence->unit));
    if (evidence->is_rise_of_rows)
        return arena_printf(
            arena, "%s, and %s in the functions that changed", text,
            rise_text(arena, evidence->rise, total->adjusted.baseline, evidence->unit));
    if (fabs(total->adjusted.delta - total->delta) <= 0.02 * fabs(total->base) ||
        total->may_be_traffic)
        return text;
    if (total->adjusted.delta == 0 && !evidence->discounted)
        return arena_printf(arena, "%s, in line with traffic", text);
    return arena_printf(
        arena, "%s, or %s %s", text,
        rise_text(arena, total->adjusted.delta, total->adjusted.baseline, evidence->unit),
        evidence->discounted ?: "at equal traffic");
}

static const char *describe_remedy(const struct signal_context *context)
{
    static const double unlike_ratio = 1.25;
    double ratio = context->first->calibration->traffic_ratio;
    return fmax(ratio, 1 / ratio) > unlike_ratio
               ? arena_printf(context->arena,
                              " at %.2g times the traffic; sides with like traffic would tell",
                              ratio)
               : "; more replicas, or more time, would tell";
}

/* Why a rate that held for each process may still have risen for each request; or NULL. */
static const char *doubt_rate(const struct signal_context *context, const struct estimate *total,
                              double must_see_share)
{
    static const double many_more = 1.5;
    const struct inputs *inputs = context->first;
    const struct conditions *conditions = inputs->calibration->conditions;
    if (conditions->traffic.source || !context->options->discounts_traffic)
        return NULL;
    const char *counter = side_gauges_request_counter(&conditions->gauges[0]);
    if (counter && conditions->mean_readings[0][GAUGE_REQUESTS] > 0)
        return arena_printf(context->arena,
                            "the newer side does not count its requests in %s, as the baseline did",
                            counter);
    double base_count = inputs->sides[0].summary.replica_count,
           ratio = base_count > 0 ? inputs->sides[1].summary.replica_count / base_count : 1;
    if (ratio < many_more || ratio * total->new <= (1 + must_see_share) * total->base)
        return NULL;
    return arena_printf(
        context->arena,
        "%.1f times as many replicas run, and no request counter shows more traffic", ratio);
}

static void judge(const struct signal_context *context, enum signal_kind kind,
                  const struct evidence *evidence, struct judged_signal *out)
{
    struct arena *arena = context->arena;
    const struct signal_limits *limits = &context->policy->of[kind];
    const struct estimate *total = &evidence->total;
    const struct adjusted_change *adjusted = &total->adjusted;
    double tolerated = limits->tolerance * adjusted->baseline,
           must_see = fmax(limits->must_see * adjusted->baseline, evidence->least_change);
    /* A fall that is only noise must not make coarse data look sharp. */
    double largest_rise =
        adjusted->high + (total->is_significant ? 0 : fmax(0, adjusted->baseline - total->new));
    struct signal *signal = &out->signal;
    const char *figure = describe(arena, evidence);
    const char *doubt = kind == SIGNAL_ALLOC || kind == SIGNAL_CPU
                            ? doubt_rate(context, total, limits->must_see)
                            : NULL;
    signal->unit = evidence->unit;
    signal->estimate = *total;
    signal->outcome = SIGNAL_UNDECIDED;
    if (evidence->rise > tolerated) {
        signal->outcome = SIGNAL_FAILED;
        signal->cause = evidence->cause;
        signal->reason =
            arena_printf(arena, "%s, over the tolerance of %g%%", figure, 100 * limits->tolerance);
        if (evidence->cause_count > 1)
            signal->reason = arena_printf(arena, "%s; %zu functions share the rise", signal->reason,
                                          evidence->cause_count);
        if ((kind == SIGNAL_ALLOC || kind == SIGNAL_CPU) && context->options->discounts_traffic &&
            !context->first->calibration->conditions->traffic.source && !evidence->cause)
            signal->reason = arena_printf(
                arena, "%s; if traffic rose, name its counter with --requests", signal->reason);
        out->is_gross = adjusted->low > must_see;
    } else if ((total->may_be_traffic || total->is_significant) &&
               total->new - adjusted->baseline > fmax(tolerated, evidence->least_change)) {
        signal->reason =
            arena_printf(arena, "%s at %.1f times the traffic, which may or may not explain it",
                         figure, context->first->calibration->traffic_ratio);
    } else if (largest_rise > must_see) {
        signal->reason =
            arena_printf(arena, "%s, but a rise of %s is not ruled out%s", figure,
                         rise_text(arena, largest_rise, adjusted->baseline, evidence->unit),
                         describe_remedy(context));
    } else if (doubt) {
        signal->reason =
            arena_printf(arena, "%s, but %s; name a counter with --requests, or pass --traffic off",
                         figure, doubt);
    } else if (evidence->hidden_rise > tolerated) {
        signal->cause = evidence->cause;
        signal->reason = arena_printf(
            arena,
            "%s, but some functions rose by %s, and what fell may only be younger than the "
            "baseline",
            figure, rise_text(arena, evidence->hidden_rise, adjusted->baseline, evidence->unit));
    } else {
        signal->outcome = SIGNAL_PASSED;
        signal->reason =
            evidence->rise > 0 ? arena_printf(arena, "%s, within the tolerance of %g%%", figure,
                                              100 * limits->tolerance)
            : adjusted->delta > tolerated ? arena_printf(arena, "%s, within noise", figure)
                                          : figure;
    }
}

static void wait_for_data(struct judged_signal *out, const char *reason)
{
    out->signal.outcome = SIGNAL_UNDECIDED;
    out->signal.reason = reason;
    out->lacks_data = true;
}

static struct evidence evidence_of_gauge(const struct gauge_change *change, double least_change)
{
    const struct estimate *total = &change->estimate;
    return (struct evidence){quantities[change->quantity].label, quantities[change->quantity].unit,
                             *total, total->is_significant ? fmax(0, total->adjusted.delta) : 0,
                             least_change};
}

static struct evidence evidence_of_profiles(const struct verdict_details *details)
{
    const struct inputs *inputs = details->grouping.inputs;
    const struct estimate *total = &details->judged_total;
    struct evidence evidence = {details->gauge ? quantities[details->gauge->quantity].label
                                               : inputs->measure.metric,
                                inputs->measure.unit,
                                *total,
                                total->is_significant ? fmax(0, total->adjusted.delta) : 0,
                                measure_least_change(&inputs->measure),
                                verdict_cause(details),
                                details->causes.rises.count};
    /* Rows are often known better than the total. They count as far as the total leaves room. */
    double rows_rise = fmin(details->rise - details->fall, total->adjusted.high);
    bool has_only_moved =
        details->verdict == VERDICT_MIXED && (details->fall == 0 || !details->causes.rises.count);
    if (!total->is_significant && rows_rise > 0 && !has_only_moved &&
        details->rise - details->fall <= total->adjusted.high + total->adjusted.error) {
        evidence.rise = rows_rise;
        evidence.is_rise_of_rows = true;
    }
    if (details->verdict == VERDICT_NO_CHANGE && details->doubt == DOUBT_TRAFFIC)
        evidence.rise = 0;
    if (inputs->has_unlike_ages && inputs->temporality == TEMPORALITY_LEVEL &&
        !details->causes.moves.count &&
        side_oldest_age_ns(inputs->sides[0].side, NULL, NULL) >
            side_oldest_age_ns(inputs->sides[1].side, NULL, NULL))
        evidence.hidden_rise = details->rise;
    return evidence;
}

static bool side_has(const struct side *side, const struct signal_source *source)
{
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series_range *range = &side->ranges.items[i];
        if (text_equal(range->series->sample_types->kind, source->kind) &&
            side_range_has(side, range, NULL, source->metric))
            return true;
    }
    return false;
}

static struct error *open_inputs(struct signal_context *context, const struct signal_source *source,
                                 struct side *const sides[2], const struct inputs **out)
{
    struct diff_options *options = arena_copy(context->arena, context->options, sizeof *options);
    options->kind = source->kind;
    options->metric = source->metric;
    /* An amount is in the unit of the heap. */
    if (!options->min_change.is_percent && !text_equal(source->metric, "inuse_space"))
        options->min_change = (struct amount){0};
    struct inputs *inputs = ARENA_NEW(context->arena, struct inputs);
    TRY(inputs_open_calibrated(context->arena, sides, 2, options, (struct inputs_plan){BY_OWNER},
                               context->calibration, inputs));
    if (!context->first) {
        context->first = inputs;
        context->calibration.conditions = inputs->calibration->conditions;
    }
    *out = inputs;
    return NULL;
}

/* Opens context->first, if no signal has. */
static struct error *signal_context_open(struct signal_context *context,
                                         struct side *const sides[2])
{
    const struct inputs *inputs;
    const struct signal_source *heap = &sources[SIGNAL_HEAP];
    return context->first ? NULL
                          : open_inputs(context,
                                        side_has(sides[0], heap) && side_has(sides[1], heap)
                                            ? heap
                                            : &(struct signal_source){0},
                                        sides, &inputs);
}

static struct error *compare_profiles(struct signal_context *context, enum signal_kind kind,
                                      struct side *const sides[2], struct judged_signal *out)
{
    struct arena *arena = context->arena;
    const struct signal_source *source = &sources[kind];
    const char *staleness = side_find_staleness(arena, sides[1], source->kind, context->now_unix_ns,
                                                context->max_age_ns);
    if (staleness || !side_has(sides[1], source)) {
        wait_for_data(out, staleness
                               ?: arena_printf(arena, "%s has no %s profiles yet",
                                               sides[1]->description, source->kind));
        return NULL;
    }
    const struct inputs *inputs;
    struct verdict_details *details = ARENA_NEW(arena, struct verdict_details);
    TRY(open_inputs(context, source, sides, &inputs));
    TRY(verdict_decide(inputs, details));
    out->details = details;
    const char *missing = check_find_missing_data(inputs);
    if (!missing && details->comparison.is_confident) {
        struct evidence evidence = evidence_of_profiles(details);
        judge(context, kind, &evidence, out);
        return NULL;
    }
    bool is_stale = inputs->sides[0].summary.stale_count + inputs->sides[1].summary.stale_count > 0;
    wait_for_data(
        out,
        missing
            ?: arena_printf(arena,
                            "%d %s profiles a side are needed after the warm-up, and there are %zu "
                            "and %zu%s",
                            FEW_OBSERVATIONS + (inputs->temporality == TEMPORALITY_COUNTER),
                            source->kind, inputs->sides[0].summary.observation_count,
                            inputs->sides[1].summary.observation_count,
                            is_stale
                                ? "; only those after a garbage collection count, which --gc forces"
                                : ""));
    return NULL;
}

static bool has_gauge(const struct inputs *inputs, size_t side, enum quantity quantity)
{
    return inputs->calibration->conditions->mean_readings[side][quantities[quantity].gauge] > 0;
}

static void wait_for_gauge(const struct signal_context *context, enum quantity quantity,
                           struct judged_signal *out)
{
    bool has_some = has_gauge(context->first, 1, quantity);
    wait_for_data(
        out,
        arena_printf(
            context->arena,
            has_some ? "too few of the newer processes, or of their readings, give %s yet"
                     : "the newer side's metrics page does not give %s now, as the baseline's did",
            quantities[quantity].label));
}

struct error *signal_compare(struct signal_context *context, enum signal_kind kind,
                             struct side *const sides[2], struct judged_signal *out)
{
    const struct signal_source *source = &sources[kind];
    *out = (struct judged_signal){{signal_name(kind), .reason = "not collected"}};
    if (side_has(sides[0], source))
        TRY(compare_profiles(context, kind, sides, out));
    if (source->quantity == QUANTITY_COUNT ||
        (out->signal.outcome != SIGNAL_ABSENT && !out->lacks_data))
        return NULL;
    TRY(signal_context_open(context, sides));
    if (!has_gauge(context->first, 0, source->quantity))
        return NULL;
    double least_change =
        measure_least_change(&(struct measure){.unit = quantities[source->quantity].unit});
    const struct gauge_change *change =
        gauges_compare(context->first, source->quantity, least_change);
    if (change && change->is_confident) {
        struct evidence evidence = evidence_of_gauge(change, least_change);
        out->lacks_data = false;
        judge(context, kind, &evidence, out);
    } else if (!out->lacks_data) {
        wait_for_gauge(context, source->quantity, out);
    }
    return NULL;
}

/* How much RSS follows from the rise of the heap and of the goroutines. `base` may be NULL. */
static double rss_explained(const double *reading, const struct memory_parts *base,
                            const struct signal *heap, const struct signal *goroutines)
{
    double heap_factor = base && base->live > 0 ? 1 + base->garbage / base->live : 2;
    double stack_bytes =
        base && reading[GAUGE_GOROUTINES] > 0 ? base->stacks / reading[GAUGE_GOROUTINES] : 0;
    return heap_factor *
           fmax(0, (heap->unit ? heap->estimate.delta : 0) +
                       (goroutines->unit ? goroutines->estimate.delta * stack_bytes : 0));
}

static struct judged_signal judge_memory(const struct signal_context *context,
                                         const struct signal *heap, const struct signal *goroutines)
{
    /* RSS counts the pages of the binary that happen to be mapped, which can differ by this much.
     */
    static const double mapped_file_bytes = 64 * MIB;
    static const double explained_doubt = 0.15;
    const struct inputs *inputs = context->first;
    struct judged_signal out = {{signal_name(SIGNAL_MEMORY), .reason = "not collected"}};
    if (!has_gauge(inputs, 0, QUANTITY_RSS))
        return out;
    const struct gauge_change *anonymous = gauges_compare(inputs, QUANTITY_ANONYMOUS_RSS, MIB);
    const struct gauge_change *rss = anonymous ?: gauges_compare(inputs, QUANTITY_RSS, MIB);
    if (!rss || !rss->is_confident) {
        wait_for_gauge(context, QUANTITY_RSS, &out);
        return out;
    }
    const double(*readings)[GAUGE_COUNT] = inputs->calibration->conditions->mean_readings;
    struct memory_parts parts[2];
    bool has_parts =
        memory_parts_of(readings[0], heap->unit ? heap->estimate.base : NAN, &parts[0]) &&
        memory_parts_of(readings[1], heap->unit ? heap->estimate.new : NAN, &parts[1]);
    double explained = rss_explained(
        readings[0], has_parts ? parts : NULL,
        context->policy->of[SIGNAL_HEAP].is_wanted ? heap : &(struct signal){0}, goroutines);
    bool has_new_gogc =
        fabs(readings[1][GAUGE_GOGC_PERCENT] - readings[0][GAUGE_GOGC_PERCENT]) >= 1;
    double outside = has_parts      ? parts[1].other - parts[0].other
                     : has_new_gogc ? 0
                                    : rss->estimate.delta - explained;
    double excused = !anonymous && outside <= mapped_file_bytes ? fmax(0, outside) : 0;

    struct gauge_change change = *rss;
    double least = fmin(explained + excused, fmax(0, rss->estimate.delta)) / rss->base.mean;
    change.model.traffic = (struct traffic_shift){least, fmax(least, rss->model.traffic.most),
                                                  explained_doubt * explained / rss->base.mean};
    change.estimate = estimate_difference(&change.model, change.base, change.new);
    estimate_judge(&change.model, critical_z(context->calibration.false_alarm_rate / 2), MIB,
                   &change.estimate);
    struct evidence evidence = evidence_of_gauge(&change, MIB);
    evidence.discounted = "beyond what the other signals explain";
    judge(context, SIGNAL_MEMORY, &evidence, &out);
    if (has_parts &&
        rss->estimate.delta > context->policy->of[SIGNAL_MEMORY].tolerance * rss->base.mean)
        out.signal.reason = arena_printf(
            context->arena, "%s; %s", out.signal.reason,
            memory_parts_explain(context->arena, &parts[0], &parts[1], readings[0], readings[1]));
    return out;
}

struct error *signal_compare_memory(struct signal_context *context, struct side *const sides[2],
                                    const struct signal *heap, const struct signal *goroutines,
                                    struct judged_signal *out)
{
    TRY(signal_context_open(context, sides));
    *out = judge_memory(context, heap, goroutines);
    return NULL;
}
