#include "diff/stats/verdict.h"

#include "diff/rows/location.h"
#include "diff/stats/gauges.h"

#include <math.h>

/* A row this close to significant, of at least half the size, shows that memory only moved. */
static const double offsetting_z = 2.5;

const struct estimate *verdict_total(const struct verdict_details *details)
{
    return details->gauge ? details->gauge : &details->total;
}

static bool could_matter(const struct comparison *comparison, uint32_t key, double least)
{
    const struct key_comparison *row = &comparison->comparisons[key];
    return key != comparison->unjudged_key && fabs(row->new.mean - row->base.mean) >= least;
}

static bool is_offset(const struct comparison *comparison, double change)
{
    for (uint32_t key = FIRST_ROW_KEY; key < comparison->key_count && comparison->model.is_on;
         key++) {
        if (!could_matter(comparison, key, fabs(change) / 2))
            continue;
        struct estimate row = comparison_estimate(comparison, key);
        if ((row.delta > 0) != (change > 0) && fabs(row.delta) >= offsetting_z * row.error)
            return true;
    }
    return false;
}

static enum verdict decide(const struct verdict_details *details)
{
    const struct estimate *total = verdict_total(details);
    if (!details->comparison.has_enough)
        return VERDICT_INSUFFICIENT;
    if (total->is_significant && total->delta > 0)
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
    double largest = 0;
    details->rise = details->fall = 0;
    details->mover_key = NO_INDEX;
    for (uint32_t key = FIRST_ROW_KEY; key < comparison->key_count; key++) {
        if (!could_matter(comparison, key, comparison->min_change))
            continue;
        struct estimate row = comparison_estimate(comparison, key);
        if (!row.is_significant)
            continue;
        *(row.delta > 0 ? &details->rise : &details->fall) += fabs(row.delta);
        if (fabs(row.delta) > largest) {
            largest = fabs(row.delta);
            details->mover_key = key;
        }
    }
}

struct error *verdict_decide_grouped(const struct inputs *inputs, bool is_whole,
                                     struct verdict_details *out)
{
    const struct site_groups maps[] = {grouping_map(&out->grouping, 0),
                                       grouping_map(&out->grouping, 1)};
    TRY(comparison_build(inputs, 1, maps, &out->comparison));
    out->total = comparison_total(&out->comparison);
    out->gauge = is_whole && out->comparison.has_enough
                     ? gauges_compare(inputs, out->comparison.min_change)
                     : NULL;
    sum_significant_rows(out);
    out->verdict = decide(out);
    return NULL;
}

struct error *verdict_decide(const struct inputs *inputs, struct verdict_details *out)
{
    grouping_build(inputs, inputs->measure.by, DETAIL_FUNCTIONS, &out->grouping);
    return verdict_decide_grouped(inputs, true, out);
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
    row.status = row.estimate.is_significant ? diff_row_section(&row) : ROW_UNCHANGED;
    return row;
}
