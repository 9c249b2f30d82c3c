#include "diff/analysis/warnings.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/names/symbols.h"
#include "diff/rows/aggregate.h"
#include "diff/stats/outliers.h"

#include <math.h>

static void describe_side(const struct study *study, const struct study_side *side,
                          text_vector *warnings, text_vector *notes)
{
    const char *selector = side->summary.selector;
    size_t read_count = side->reading->data.track_count;
    if (side->reading->unread_count)
        REMARK(study->arena, notes, "%s has %zu processes; an even sample of %zu was read.",
               selector, side->summary.process_count, read_count);
    if (!side->tracks.count)
        REMARK(study->arena, warnings, NO_RATE_FORMAT, selector, study->measure.metric);
    else if (side->tracks.count < read_count)
        REMARK(
            study->arena, notes,
            "%zu of the %zu processes of %s have too few snapshots for a rate, and are left out.",
            read_count - side->tracks.count, read_count, selector);
    if (side->tracks.count && side->summary.total == 0 && side->unfiltered_total != 0)
        REMARK(study->arena, warnings, "the filters leave nothing of %s", selector);
}

void doubts_describe_measure(const struct study *study, text_vector *warnings, text_vector *notes)
{
    for (size_t i = 0; i < study->side_count; i++)
        describe_side(study, &study->sides[i], warnings, notes);
    if (study->measure.by == BY_TYPE)
        REMARK(study->arena, notes,
               "Profiles hold no type names: each type is a guess from the allocating call and the "
               "object's size.");
}

static void describe_ages(const struct study *study, struct diff_result *result)
{
    if (study->like_age_ns)
        REMARK(
            study->arena, &result->notes,
            "One side has run for much longer, so both are compared over their processes' first %s "
            "(--match-ages off takes all).",
            duration_format(study->like_age_ns).text);
    if (study->has_unlike_ages)
        REMARK(
            study->arena, &result->warnings,
            "the processes of one side are much older than the other's, and caches fill with age");
}

/* The one binary that all of a side's processes ran, or NULL. */
static const struct series *sole_binary(const struct study_side *side)
{
    const struct dataset *data = &side->reading->data;
    const struct series *first = data->tracks[0].series;
    for (size_t i = 1; i < data->track_count; i++)
        if (!text_equal(data->tracks[i].series->binary, first->binary))
            return NULL;
    return text_is_empty(first->binary) ? NULL : first;
}

static void describe_binaries(const struct study *study, struct diff_result *result)
{
    const struct series *base = sole_binary(&study->sides[0]), *new = sole_binary(&study->sides[1]);
    if (base != NULL && new != NULL && text_equal(base->binary, new->binary))
        REMARK(
            study->arena, &result->warnings,
            "both sides %s the same binary, so a difference comes from load, configuration or age, "
            "not from code",
            base->is_binary_certain && new->is_binary_certain ? "ran" : "seem to have run");
}

/* Even releases years apart share a third of their own functions; two programs share a few
 * libraries. */
static void describe_programs(const struct study *study, struct diff_result *result)
{
    enum { FEWEST_NAMES = 5, LEAST_SHARED_PERCENT = 10 };
    SCOPED(arena_release) struct arena scratch = {0};
    const struct naming *naming = &study->naming;
    uint8_t *presence = ARENA_ARRAY(&scratch, uint8_t, naming->names.keys.count);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < naming->sides[side].catalog->frames.count; i++)
            presence[naming->sides[side].frame_names[i]] |= (uint8_t)(1 + side);
    size_t counts[4] = {0};
    for (size_t name = 0; name < naming->names.keys.count; name++)
        if (!(naming->traits[name] & SYMBOL_STANDARD) &&
            !text_equal(interner_text(&naming->names, (uint32_t)name), "main.main"))
            counts[presence[name]]++;
    size_t smaller = MIN(counts[1], counts[2]) + counts[3];
    if (smaller >= FEWEST_NAMES && 100 * counts[3] < LEAST_SHARED_PERCENT * smaller)
        REMARK(study->arena, &result->warnings,
               "the sides look like different programs: only %zu of %zu functions are on both",
               counts[3], smaller);
}

static void describe_stack_match(const struct study *study, const struct contrast *contrast,
                                 struct diff_result *result)
{
    double matched = 0, whole = 0;
    for (size_t key = FIRST_ROW_KEY; key < contrast->key_count; key++) {
        whole += fabs(contrast->comparisons[key].new.mean);
        matched += contrast->comparisons[key].base.mean != 0
                       ? fabs(contrast->comparisons[key].new.mean)
                       : 0;
    }
    double base_total = fabs(contrast->comparisons[KEY_TOTAL].base.mean);
    /* What is new beyond the baseline's size could not have matched. */
    if (2 * matched < fmin(whole, base_total))
        REMARK(
            study->arena, &result->warnings,
            "only %.0f%% of the newer side is in stacks that the baseline has; one changed frame "
            "splits a stack, so try --by owner",
            100 * matched / whole);
}

/* As a heap profile fetched with ?seconds=30 is beside a plain one. */
static void describe_unlike_sums(const struct study *study, struct diff_result *result)
{
    enum temporality of[2];
    for (size_t side = 0; side < 2; side++)
        of[side] = columns_find(study->sides[side].reading->data.tracks, study->measure.metric)
                       .temporality;
    bool are_both_rates =
        study->is_rate && of[0] != TEMPORALITY_LEVEL && of[1] != TEMPORALITY_LEVEL;
    size_t partial = of[1] == TEMPORALITY_DELTA;
    if (of[partial] == TEMPORALITY_DELTA && of[!partial] != TEMPORALITY_DELTA && !are_both_rates)
        REMARK(study->arena, &result->warnings,
               "%s holds only what changed while it was taken, and %s the whole, so they do not "
               "compare",
               study->sides[partial].summary.selector, study->sides[!partial].summary.selector);
}

static void describe_accumulation(const struct study *study, struct diff_result *result)
{
    const char *metric = study->measure.metric;
    if (study->is_rate && text_equal(study->measure.kind, "heap"))
        REMARK(study->arena, &result->notes,
               "A rate follows traffic: it says something about the code only under like load.");
    if (study->is_rate || study->temporality == TEMPORALITY_LEVEL)
        return;
    if (study->temporality == TEMPORALITY_COUNTER) {
        REMARK(study->arena, &result->notes,
               "%s counts from the start of a process, so this includes any difference in age; "
               "several snapshots a side give a rate.",
               metric);
        return;
    }
    int64_t base_ns = study->sides[0].reading->data.tracks[0].observations[0].duration_ns;
    int64_t new_ns = study->sides[1].reading->data.tracks[0].observations[0].duration_ns;
    if (base_ns > 0 && new_ns > 0 && fabs((double)new_ns / (double)base_ns - 1) > 0.1 &&
        !study->options->normalizes)
        REMARK(study->arena, &result->warnings,
               "the profiles cover %s and %s; --normalize compares their shares",
               duration_format(base_ns).text, duration_format(new_ns).text);
}

static const char *choose_advice(const struct study *study, const struct judgement *judgement)
{
    const struct side_summary *base = &study->sides[0].summary, *new = &study->sides[1].summary;
    bool is_heap = text_equal(study->measure.kind, "heap");
    if (!judgement->contrast.has_enough)
        return "A rate needs three snapshots of a process on each side; collect for longer.";
    if (!judgement->contrast.model.is_on)
        return NULL;
    if (base->snapshot_count == 1 && new->snapshot_count == 1)
        return "Two profiles cannot tell a change from a passing moment: compare five snapshots a "
               "side or more, or use --noise off if the profiles are exact.";
    if (!judgement->contrast.is_confident)
        return base->stale_count + new->stale_count > 0
                   ? "A side has fewer than 5 observations, since a heap profile changes only when "
                     "the garbage collector runs: collect for longer, or with --gc."
                   : "A side has fewer than 5 observations: collect for longer.";
    if (judgement->verdict != VERDICT_NO_CHANGE)
        return NULL;
    if (!is_heap || study->is_rate)
        return "More processes a side, and a longer time under steady load, would show smaller "
               "changes.";
    return judgement->gauge || !study->sides[1].side->is_stored
               ? "More processes a side, or a lower MemProfileRate, would show smaller changes; "
                 "more snapshots would not."
               : "More processes a side, a lower MemProfileRate, or the Go runtime's gauges on "
                 "/metrics would show smaller changes; more snapshots would not.";
}

void doubts_describe(const struct study *study, const struct judgement *judgement,
                     struct diff_result *result)
{
    doubts_describe_measure(study, &result->warnings, &result->notes);
    describe_unlike_sums(study, result);
    result->advice = choose_advice(study, judgement);
    if (!judgement->contrast.base.count || !judgement->contrast.new.count)
        return;
    describe_ages(study, result);
    describe_binaries(study, result);
    describe_programs(study, result);
    describe_accumulation(study, result);
    if (study->measure.by == BY_STACK)
        describe_stack_match(study, &judgement->contrast, result);
    outliers_describe(study, judgement, &result->warnings);
}
