#include "diff/stats/verdict.h"

#include "base/text.h"
#include "diff/rows/location.h"

#include <math.h>
#include <string.h>

/* A row this close to significant, of at least half the size, shows that memory only moved. */
static const double offsetting_z = 2.5;

/* How many of the comparison's keys, in its order, changed by at least this much. */
static size_t count_movers(const struct comparison *comparison, double least)
{
    size_t count = 0;
    while (count < comparison->order.count &&
           fabs(comparison->comparisons[comparison->order.items[count]].delta) >= least)
        count++;
    return count;
}

static bool is_judged_row(const struct comparison *comparison, uint32_t key)
{
    return key >= FIRST_ROW_KEY && key != comparison->unjudged_key;
}

static bool is_offset(const struct comparison *comparison, double change)
{
    for (size_t i = count_movers(comparison, fabs(change) / 2);
         comparison->model.is_on && i-- > 0;) {
        uint32_t key = comparison->order.items[i];
        struct estimate row = comparison_estimate(comparison, key);
        if (is_judged_row(comparison, key) && (row.adjusted.delta > 0) != (change > 0) &&
            fabs(row.adjusted.delta) >= offsetting_z * row.adjusted.error)
            return true;
    }
    return false;
}

static enum verdict decide(const struct verdict_details *details)
{
    const struct estimate *total = &details->judged_total;
    if (!details->comparison.has_enough)
        return VERDICT_INSUFFICIENT;
    if (total->is_significant && total->adjusted.delta > 0)
        return VERDICT_REGRESSED;
    if (details->rise > 0 && (details->fall > 0 || total->is_significant))
        return VERDICT_MIXED;
    if (total->is_significant)
        return VERDICT_IMPROVED;
    double change = details->rise - details->fall;
    if (change == 0)
        return VERDICT_NO_CHANGE;
    if (is_offset(&details->comparison, change))
        return VERDICT_MIXED;
    return change > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}

static void sum_significant_rows(struct verdict_details *details)
{
    const struct comparison *comparison = &details->comparison;
    details->rise = details->fall = 0;
    details->mover_key = NO_INDEX;
    for (size_t i = count_movers(comparison, comparison->min_change); i-- > 0;) {
        uint32_t key = comparison->order.items[i];
        struct estimate row = comparison_estimate(comparison, key);
        if (!is_judged_row(comparison, key) || !row.is_significant)
            continue;
        *(row.adjusted.delta > 0 ? &details->rise : &details->fall) += fabs(row.adjusted.delta);
        const struct key *keys = details->grouping.keys.items;
        uint32_t mover = details->mover_key;
        if (mover == NO_INDEX || fabs(row.delta) > fabs(comparison->comparisons[mover].delta) ||
            strcmp(keys[key].name, keys[mover].name) < 0)
            details->mover_key = key;
    }
}

static void calibrate_rows(const struct inputs *inputs, struct verdict_details *details)
{
    struct comparison *comparison = &details->comparison;
    /* What moves a whole deploy moves its rows, and the gauge shows that best. */
    if (details->gauge && details->gauge->learned_release_count)
        comparison->model.deploy_spread =
            fmax(comparison->model.deploy_spread, details->gauge->model.deploy_spread);
    if (!inputs->calibration || !inputs->calibration->unsteady_rows.count)
        return;
    double *variances = ARENA_ARRAY(inputs->arena, double, comparison->key_count);
    for (size_t key = FIRST_ROW_KEY; key < comparison->key_count; key++)
        variances[key] = calibration_row_variance(inputs, details->grouping.keys.items[key].name);
    comparison->step_variances = variances;
}

/* A rise that is spread over many small rows shows only in their caller. As more functions are
 * tested than rows, that one must stand out further. */
static void count_spread_rise(const struct function_sums *sums, struct verdict_details *details)
{
    const struct comparison *comparison = &details->comparison;
    if (details->rise > 0 || !details->causes.rises.count || !comparison->model.is_on)
        return;
    double z = critical_z(erfc(comparison->row_z / M_SQRT2) / (double)MAX(sums->names.count, 4));
    const struct adjusted_change *cause = &details->causes.rises.items[0].estimate.adjusted;
    if (cause->delta >= z * cause->error &&
        details->judged_total.adjusted.delta >= cause->delta / 2)
        details->rise = cause->delta;
}

static struct error *find_causes(struct verdict_details *details)
{
    const struct comparison *comparison = &details->comparison;
    details->functions = NULL;
    details->causes = (struct causes){0};
    if (!comparison->has_enough ||
        (details->rise == 0 && details->judged_total.adjusted.delta < comparison->min_change))
        return NULL;
    struct function_sums *sums = ARENA_NEW(details->grouping.inputs->arena, struct function_sums);
    TRY(function_sums_build(&details->grouping, comparison, sums));
    details->functions = sums;
    details->causes = causes_find(sums);
    count_spread_rise(sums, details);
    return NULL;
}

/* Memory can fall as traffic rises, as a log does that is cut back more often. So after a large
 * change of traffic, only a fall that is large too is an improvement. */
static bool is_fall_unsupported(const struct inputs *inputs, const struct estimate *total)
{
    static const double large_ratio = 1.25, needed_share = 0.4;
    double change = inputs->calibration ? fabs(log(inputs->calibration->traffic_ratio)) : 0;
    return change > log(large_ratio) &&
           total->adjusted.high > -needed_share * fmin(change, 1.5) * fabs(total->base);
}

/* And so it can rise when traffic falls by more than half. A function that is all but new is no
 * such case. */
static bool is_rise_unsupported(const struct inputs *inputs, const struct verdict_details *details)
{
    static const double small_ratio = 0.45, needed_share = 0.4, new_factor = 10;
    const struct comparison *comparison = &details->comparison;
    const struct estimate *total = &details->judged_total;
    double ratio = inputs->calibration ? inputs->calibration->traffic_ratio : 1;
    if (ratio > small_ratio || inputs->temporality != TEMPORALITY_LEVEL ||
        !text_equal(inputs->measure.kind, "heap") ||
        total->low > needed_share * fmin(-log(ratio), 1.5) * fabs(total->base))
        return false;
    for (size_t i = count_movers(comparison, fmax(comparison->min_change, total->delta / 2));
         i-- > 0;) {
        uint32_t key = comparison->order.items[i];
        struct estimate row = comparison_estimate(comparison, key);
        if (is_judged_row(comparison, key) && row.is_significant && row.new > new_factor *row.base)
            return false;
    }
    return true;
}

static enum doubt find_doubt(const struct inputs *inputs, const struct verdict_details *details)
{
    /* A comparison that could miss a rise of this share has hardly seen anything. */
    static const double coarse_share = 0.75;
    const struct estimate *total = &details->judged_total;
    if (!details->comparison.is_confident)
        return DOUBT_FEW_OBSERVATIONS;
    if (details->verdict == VERDICT_IMPROVED && is_fall_unsupported(inputs, total))
        return DOUBT_TRAFFIC_FALL;
    if (details->verdict == VERDICT_REGRESSED)
        return is_rise_unsupported(inputs, details) ? DOUBT_TRAFFIC : DOUBT_NONE;
    if (total->may_be_traffic)
        return total->delta < 0 && inputs->calibration->traffic_ratio > 1 ? DOUBT_TRAFFIC_FALL
                                                                          : DOUBT_TRAFFIC;
    bool is_coarse = total->detectable >
                     fmax(coarse_share * fabs(total->base), 4 * details->comparison.min_change);
    return details->verdict == VERDICT_NO_CHANGE && is_coarse && details->comparison.model.is_on &&
                   total->base != 0
               ? DOUBT_COARSE
               : DOUBT_NONE;
}

struct error *verdict_decide_grouped(const struct inputs *inputs, bool is_whole,
                                     struct verdict_details *out)
{
    const struct site_groups maps[] = {grouping_map(&out->grouping, 0),
                                       grouping_map(&out->grouping, 1)};
    TRY(comparison_build(inputs, 1, maps, &out->comparison));
    out->total = comparison_total(&out->comparison);
    out->gauge_refusal = NULL;
    out->gauge = is_whole && out->comparison.has_enough
                     ? gauges_compare_total(inputs, &out->comparison, &out->gauge_refusal)
                     : NULL;
    out->judged_total = out->gauge ? out->gauge->estimate
                        : isnan(out->total.delta)
                            ? out->total
                            : comparison_estimate(&out->comparison, KEY_JUDGED);
    calibrate_rows(inputs, out);
    sum_significant_rows(out);
    TRY(find_causes(out));
    out->verdict = decide(out);
    out->doubt = find_doubt(inputs, out);
    if ((out->verdict == VERDICT_IMPROVED || out->verdict == VERDICT_REGRESSED) &&
        (out->doubt == DOUBT_TRAFFIC_FALL || out->doubt == DOUBT_TRAFFIC))
        out->verdict = VERDICT_NO_CHANGE;
    if (out->verdict != VERDICT_REGRESSED && out->verdict != VERDICT_MIXED)
        out->causes = (struct causes){0};
    return NULL;
}

struct deciding_change verdict_deciding_change(const struct verdict_details *details)
{
    bool has_moved = details->verdict == VERDICT_REGRESSED || details->verdict == VERDICT_IMPROVED;
    if (!has_moved || details->judged_total.is_significant)
        return (struct deciding_change){details->gauge ? quantities[details->gauge->quantity].label
                                                       : details->grouping.inputs->measure.metric,
                                        details->judged_total, .is_of_gauge = details->gauge};
    if (details->causes.rises.count)
        return (struct deciding_change){details->causes.rises.items[0].name,
                                        details->causes.rises.items[0].estimate,
                                        .is_of_rows = true};
    return (struct deciding_change){details->grouping.keys.items[details->mover_key].name,
                                    comparison_estimate(&details->comparison, details->mover_key),
                                    .is_of_rows = true};
}

const char *verdict_cause(const struct verdict_details *details)
{
    if (details->causes.rises.count)
        return details->causes.rises.items[0].name;
    bool has_risen = details->mover_key != NO_INDEX &&
                     details->comparison.comparisons[details->mover_key].delta > 0;
    return has_risen && !details->causes.moves.count
               ? details->grouping.keys.items[details->mover_key].name
               : NULL;
}

struct error *verdict_decide(const struct inputs *inputs, struct verdict_details *out)
{
    grouping_build(inputs, inputs->measure.by, DETAIL_FUNCTIONS, &out->grouping);
    return verdict_decide_grouped(inputs, true, out);
}

bool verdict_row_is_significant(const struct verdict_details *details, uint32_t key)
{
    const struct comparison *comparison = &details->comparison;
    if (fabs(comparison->comparisons[key].delta) < comparison->min_change)
        return false;
    /* A fall that the verdict does not believe is no row's either. */
    bool is_doubted = details->verdict == VERDICT_NO_CHANGE && details->doubt != DOUBT_NONE;
    return !is_doubted && comparison_estimate(comparison, key).is_significant;
}

struct diff_row verdict_row(const struct verdict_details *details, uint32_t key)
{
    const struct former_name *former = details->grouping.keys.items[key].former;
    struct diff_row row = {.location = location_of_key(&details->grouping, key),
                           .renamed_from = former ? former->name : NULL,
                           .estimate = comparison_estimate(&details->comparison, key),
                           .delta_objects = details->comparison.comparisons[key].delta_objects,
                           .is_outside_verdict = key == details->comparison.unjudged_key,
                           .baseline_percent = NAN};
    row.estimate.is_significant = verdict_row_is_significant(details, key);
    row.status = row.estimate.is_significant ? diff_row_section(&row) : ROW_UNCHANGED;
    return row;
}

size_t verdict_learned_release_count(const struct verdict_details *details)
{
    const struct calibration *calibration = details->grouping.inputs->calibration;
    return details->gauge ? details->gauge->learned_release_count
           : calibration  ? calibration->total.release_count
                          : 0;
}
