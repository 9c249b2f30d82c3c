#include "diff/stats/verdict.h"

#include "diff/rows/location.h"
#include "diff/stats/gauges.h"

#include <math.h>

/* A row this close to significant, of at least half the size, shows that memory only moved. */
static const double offsetting_z = 2.5;

const struct estimate *judgement_total(const struct judgement *judgement)
{
    return judgement->gauge ? judgement->gauge : &judgement->total;
}

static bool could_matter(const struct contrast *contrast, uint32_t key, double least)
{
    const struct key_comparison *row = &contrast->comparisons[key];
    return key != contrast->unjudged_key && fabs(row->new.mean - row->base.mean) >= least;
}

static bool is_offset(const struct contrast *contrast, double change)
{
    for (uint32_t key = FIRST_ROW_KEY; key < contrast->key_count && contrast->model.is_on; key++) {
        if (!could_matter(contrast, key, fabs(change) / 2))
            continue;
        struct estimate row = contrast_estimate(contrast, key);
        if ((row.delta > 0) != (change > 0) && fabs(row.delta) >= offsetting_z * row.error)
            return true;
    }
    return false;
}

static enum verdict decide(const struct judgement *judgement)
{
    const struct estimate *total = judgement_total(judgement);
    if (!judgement->contrast.has_enough)
        return VERDICT_INSUFFICIENT;
    if (total->is_significant && total->delta > 0)
        return VERDICT_REGRESSED;
    if (judgement->rise > 0 && (judgement->fall > 0 || total->is_significant))
        return VERDICT_MIXED;
    if (total->is_significant)
        return VERDICT_IMPROVED;
    double change = judgement->rise - judgement->fall;
    if (change == 0)
        return VERDICT_NO_CHANGE;
    if (is_offset(&judgement->contrast, change))
        return VERDICT_MIXED;
    return change > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}

static void sum_significant_rows(struct judgement *judgement)
{
    const struct contrast *contrast = &judgement->contrast;
    double largest = 0;
    judgement->rise = judgement->fall = 0;
    judgement->mover_key = NO_INDEX;
    for (uint32_t key = FIRST_ROW_KEY; key < contrast->key_count; key++) {
        if (!could_matter(contrast, key, contrast->floor))
            continue;
        struct estimate row = contrast_estimate(contrast, key);
        if (!row.is_significant)
            continue;
        *(row.delta > 0 ? &judgement->rise : &judgement->fall) += fabs(row.delta);
        if (fabs(row.delta) > largest) {
            largest = fabs(row.delta);
            judgement->mover_key = key;
        }
    }
}

struct error *judgement_finish(const struct study *study, bool is_whole, struct judgement *out)
{
    const struct key_map maps[] = {keying_map(&out->keying, 0), keying_map(&out->keying, 1)};
    TRY(contrast_build(study, 1, maps, &out->contrast));
    out->total = contrast_total(&out->contrast);
    out->gauge =
        is_whole && out->contrast.has_enough ? gauges_compare(study, out->contrast.floor) : NULL;
    sum_significant_rows(out);
    out->verdict = decide(out);
    return NULL;
}

struct error *judgement_make(const struct study *study, struct judgement *out)
{
    keying_build(study, study->measure.by, DETAIL_FUNCTIONS, &out->keying);
    return judgement_finish(study, true, out);
}

struct diff_row judgement_row(const struct judgement *judgement, uint32_t key)
{
    const struct former_name *former = judgement->keying.keys.items[key].former;
    struct diff_row row = {.place = place_of_key(&judgement->keying, key),
                           .renamed_from = former ? former->name : NULL,
                           .estimate = contrast_estimate(&judgement->contrast, key),
                           .delta_objects = judgement->contrast.comparisons[key].delta_objects,
                           .is_outside_verdict = key == judgement->contrast.unjudged_key,
                           .baseline_percent = NAN};
    row.status = row.estimate.is_significant ? diff_row_section(&row) : ROW_UNCHANGED;
    return row;
}
