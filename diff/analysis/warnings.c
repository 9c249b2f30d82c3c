#include "diff/analysis/warnings.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/names/symbols.h"
#include "diff/rows/aggregate.h"
#include "diff/stats/outliers.h"

#include <math.h>

static void describe_side(const struct inputs *inputs, const struct input_side *side,
                          text_vector *warnings, text_vector *notes)
{
    const char *selector = side->summary.selector;
    size_t read_count = side->side_data->dataset.series_count;
    if (side->side_data->unread_count)
        ADD_MESSAGE(inputs->arena, notes, "%s has %zu processes; an even sample of %zu was read.",
                    selector, side->summary.process_count, read_count);
    if (!side->series_data.count)
        ADD_MESSAGE(inputs->arena, warnings, NO_RATE_FORMAT, selector, inputs->measure.metric);
    else if (side->series_data.count < read_count)
        ADD_MESSAGE(
            inputs->arena, notes,
            "%zu of the %zu processes of %s have too few snapshots for a rate, and are left out.",
            read_count - side->series_data.count, read_count, selector);
    if (side->series_data.count && side->summary.total == 0 && side->unfiltered_total != 0)
        ADD_MESSAGE(inputs->arena, warnings, "the filters leave nothing of %s", selector);
}

void warnings_describe_measure(const struct inputs *inputs, text_vector *warnings,
                               text_vector *notes)
{
    for (size_t i = 0; i < inputs->warnings.count; i++)
        VECTOR_PUSH(inputs->arena, warnings, inputs->warnings.items[i]);
    for (size_t i = 0; i < inputs->side_count; i++)
        describe_side(inputs, &inputs->sides[i], warnings, notes);
    if (inputs->measure.by == BY_TYPE)
        ADD_MESSAGE(
            inputs->arena, notes,
            "Profiles hold no type names: each type is a guess from the allocating call and the "
            "object's size.");
}

static void describe_ages(const struct inputs *inputs, text_vector *warnings, text_vector *notes)
{
    if (inputs->like_age_ns)
        ADD_MESSAGE(
            inputs->arena, notes,
            "One side has run for much longer, so both are compared over their processes' first %s "
            "(--match-ages off takes all).",
            duration_format(inputs->like_age_ns).text);
    if (inputs->has_unlike_ages)
        ADD_MESSAGE(
            inputs->arena, warnings,
            "the processes of one side are much older than the other's, and caches fill with age");
}

/* The one binary that all of a side's processes ran, or NULL. */
static const struct series *sole_binary(const struct input_side *side)
{
    const struct dataset *dataset = &side->side_data->dataset;
    const struct series *first = dataset->series_data[0].series;
    for (size_t i = 1; i < dataset->series_count; i++)
        if (!text_equal(dataset->series_data[i].series->binary, first->binary))
            return NULL;
    return text_is_empty(first->binary) ? NULL : first;
}

static void describe_binaries(const struct inputs *inputs, struct diff_result *result)
{
    const struct series *base = sole_binary(&inputs->sides[0]),
                        *new = sole_binary(&inputs->sides[1]);
    if (base != NULL && new != NULL && text_equal(base->binary, new->binary))
        ADD_MESSAGE(
            inputs->arena, &result->warnings,
            "both sides %s the same binary, so a difference comes from load, configuration or age, "
            "not from code",
            base->is_binary_certain && new->is_binary_certain ? "ran" : "seem to have run");
}

/* Even releases years apart share a third of their own functions; two programs share a few
 * libraries. */
static void describe_programs(const struct inputs *inputs, struct diff_result *result)
{
    enum { FEWEST_NAMES = 5, LEAST_SHARED_PERCENT = 10 };
    SCOPED(arena_release) struct arena scratch = {0};
    const struct name_table *name_table = &inputs->name_table;
    uint8_t *presence = ARENA_ARRAY(&scratch, uint8_t, name_table->names.keys.count);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < name_table->sides[side].stack_table->frames.count; i++)
            presence[name_table->sides[side].frame_names[i]] |= (uint8_t)(1 + side);
    size_t counts[4] = {0};
    for (size_t name = 0; name < name_table->names.keys.count; name++)
        if (!(name_table->classes[name] & SYMBOL_STANDARD) &&
            !text_equal(interner_text(&name_table->names, (uint32_t)name), "main.main"))
            counts[presence[name]]++;
    size_t smaller = MIN(counts[1], counts[2]) + counts[3];
    if (smaller >= FEWEST_NAMES && 100 * counts[3] < LEAST_SHARED_PERCENT * smaller)
        ADD_MESSAGE(inputs->arena, &result->warnings,
                    "the sides look like different programs: only %zu of %zu functions are on both",
                    counts[3], smaller);
}

static void describe_stack_match(const struct inputs *inputs, const struct comparison *comparison,
                                 struct diff_result *result)
{
    double matched = 0, whole = 0;
    for (size_t key = FIRST_ROW_KEY; key < comparison->key_count; key++) {
        whole += fabs(comparison->comparisons[key].new.mean);
        matched += comparison->comparisons[key].base.mean != 0
                       ? fabs(comparison->comparisons[key].new.mean)
                       : 0;
    }
    double base_total = fabs(comparison->comparisons[KEY_TOTAL].base.mean);
    /* What is new beyond the baseline's size could not have matched. */
    if (2 * matched < fmin(whole, base_total))
        ADD_MESSAGE(
            inputs->arena, &result->warnings,
            "only %.0f%% of the newer side is in stacks that the baseline has; one changed frame "
            "splits a stack, so try --by owner",
            100 * matched / whole);
}

/* As a heap profile fetched with ?seconds=30 is beside a plain one. */
static void describe_unlike_sums(const struct inputs *inputs, struct diff_result *result)
{
    enum temporality of[2];
    for (size_t side = 0; side < 2; side++)
        of[side] =
            columns_find(inputs->sides[side].side_data->dataset.series_data, inputs->measure.metric)
                .temporality;
    bool are_both_rates =
        inputs->is_rate && of[0] != TEMPORALITY_LEVEL && of[1] != TEMPORALITY_LEVEL;
    size_t partial = of[1] == TEMPORALITY_DELTA;
    if (of[partial] == TEMPORALITY_DELTA && of[!partial] != TEMPORALITY_DELTA && !are_both_rates)
        ADD_MESSAGE(
            inputs->arena, &result->warnings,
            "%s holds only what changed while it was taken, and %s the whole, so they do not "
            "compare",
            inputs->sides[partial].summary.selector, inputs->sides[!partial].summary.selector);
}

static void describe_accumulation(const struct inputs *inputs, struct diff_result *result)
{
    const char *metric = inputs->measure.metric;
    if (inputs->is_rate && text_equal(inputs->measure.kind, "heap") &&
        !inputs->calibration->conditions->traffic.source)
        ADD_MESSAGE(inputs->arena, &result->notes,
                    "A rate follows traffic, and no request counter was found to allow for that; "
                    "--requests names one.");
    if (inputs->is_rate || inputs->temporality == TEMPORALITY_LEVEL)
        return;
    if (inputs->temporality == TEMPORALITY_COUNTER) {
        ADD_MESSAGE(
            inputs->arena, &result->notes,
            "%s counts from the start of a process, so this includes any difference in age; "
            "several snapshots a side give a rate.",
            metric);
        return;
    }
    int64_t base_ns =
        inputs->sides[0].side_data->dataset.series_data[0].observations[0].duration_ns;
    int64_t new_ns = inputs->sides[1].side_data->dataset.series_data[0].observations[0].duration_ns;
    if (base_ns > 0 && new_ns > 0 && fabs((double)new_ns / (double)base_ns - 1) > 0.1 &&
        !inputs->options->normalizes)
        ADD_MESSAGE(inputs->arena, &result->warnings,
                    "the profiles cover %s and %s; --normalize compares their shares",
                    duration_format(base_ns).text, duration_format(new_ns).text);
}

static const char *choose_advice(const struct inputs *inputs, const struct verdict_details *details)
{
    const struct side_summary *base = &inputs->sides[0].summary, *new = &inputs->sides[1].summary;
    bool is_heap = text_equal(inputs->measure.kind, "heap");
    if (!details->comparison.has_enough)
        return "A rate needs three snapshots of a process on each side; collect for longer.";
    if (!details->comparison.model.is_on)
        return NULL;
    if (base->snapshot_count == 1 && new->snapshot_count == 1)
        return "Two profiles cannot tell a change from a passing moment: compare five snapshots a "
               "side or more, or use --noise off if the profiles are exact.";
    if (!details->comparison.is_confident)
        return base->stale_count + new->stale_count > 0
                   ? "A side has fewer than 5 observations, since a heap profile changes only when "
                     "the garbage collector runs: collect for longer, or with --gc."
                   : "A side has fewer than 5 observations: collect for longer.";
    if (details->doubt == DOUBT_TRAFFIC_FALL)
        return "After so large a change of traffic, a fall may be the traffic's doing; compare at "
               "like load.";
    if (details->doubt == DOUBT_TRAFFIC)
        return inputs->calibration->conditions->traffic.source
                   ? "Traffic may or may not explain this: the service has not shown how it "
                     "behaves at that load. Compare at like load, as with a canary."
                   : "Traffic may or may not explain this. A request counter on the metrics page "
                     "would tell.";
    if (details->verdict != VERDICT_NO_CHANGE)
        return NULL;
    if (!is_heap || inputs->is_rate)
        return "More processes a side, and a longer time under steady load, would show smaller "
               "changes.";
    return details->gauge || !inputs->sides[1].side->is_stored
               ? "More processes a side, or a lower MemProfileRate, would show smaller changes; "
                 "more snapshots would not."
               : "More processes a side, a lower MemProfileRate, or the Go runtime's gauges on "
                 "/metrics would show smaller changes; more snapshots would not.";
}

static void describe_counters(const struct inputs *inputs, text_vector *warnings)
{
    const side_gauges *gauges = inputs->calibration->conditions->gauges;
    const char *base = side_gauges_request_counter(&gauges[0]),
               *new = side_gauges_request_counter(&gauges[1]);
    if (base && !text_equal(base, new))
        ADD_MESSAGE(inputs->arena, warnings,
                    "the baseline counts requests as %s and the newer side %s%s, so their traffic "
                    "does not compare",
                    base, new ? "as " : "does not", new ?: "");
}

void warnings_describe_grounds(const struct verdict_details *details, text_vector *warnings,
                               text_vector *notes)
{
    const struct inputs *inputs = details->grouping.inputs;
    describe_ages(inputs, warnings, notes);
    describe_counters(inputs, warnings);
    if (details->gauge_refusal)
        ADD_MESSAGE(inputs->arena, notes,
                    "The runtime's gauge is not used, so the profiles decide: %s.",
                    details->gauge_refusal);
    outliers_describe(inputs, details, warnings);
}

void warnings_describe(const struct inputs *inputs, const struct verdict_details *details,
                       struct diff_result *result)
{
    warnings_describe_measure(inputs, &result->warnings, &result->notes);
    describe_unlike_sums(inputs, result);
    result->advice = choose_advice(inputs, details);
    if (!details->comparison.base.count || !details->comparison.new.count)
        return;
    warnings_describe_grounds(details, &result->warnings, &result->notes);
    describe_binaries(inputs, result);
    describe_programs(inputs, result);
    describe_accumulation(inputs, result);
    if (inputs->measure.by == BY_STACK)
        describe_stack_match(inputs, &details->comparison, result);
}
