#include "diff/stats/outliers.h"

#include "base/units.h"

#include <math.h>

/* Pooled buffers come and go, so a smaller gap than this share of the total is not worth a warning.
 */
static const double least_share = 0.15;

struct outlier {
    const struct process_stats *process;
    uint32_t key;
    struct estimate estimate; /* its peers against it */
};

static struct estimate compare_with_peers(const struct comparison *comparison, struct moments side,
                                          size_t count, const struct row_stats *row)
{
    double all = (double)count, others = all - 1, noise = row->sampling + row->fluctuation;
    struct moments own = {row->mean, row->mean * row->mean, noise};
    struct moments peers = {(side.mean * all - own.mean) / others,
                            (side.square * all - own.square) / others,
                            fmax(0, side.noise * all - noise) / others};
    struct noise_model model = comparison->model;
    model.deploy_spread = 0;
    model.traffic = (struct traffic_shift){0};
    model.base_count = count - 1;
    model.new_count = 1;
    return estimate_difference(&model, peers, own);
}

static struct outlier find_outlier(const struct comparison *comparison, bool is_new)
{
    const process_list *processes = is_new ? &comparison->new : &comparison->base;
    const struct key_comparison *rows = comparison->comparisons;
    double min_change =
        fmax(comparison->min_change,
             least_share * fabs(is_new ? rows[KEY_TOTAL].new.mean : rows[KEY_TOTAL].base.mean));
    /* Any row of any process may be the one. */
    double z = critical_z(erfc(comparison->row_z / M_SQRT2) / (double)processes->count);
    struct outlier best = {0};
    for (const struct process_stats *process = processes->items;
         process < processes->items + processes->count; process++) {
        for (const struct row_stats *row = process->rows.items;
             row < process->rows.items + process->rows.count; row++) {
            if (row->key == KEY_TOTAL || row->key == comparison->unjudged_key)
                continue;
            struct estimate gap =
                compare_with_peers(comparison, is_new ? rows[row->key].new : rows[row->key].base,
                                   processes->count, row);
            /* A row says more than the total, so it wins unless it is far smaller. */
            double size = fabs(gap.delta), weight = row->key == KEY_JUDGED ? size / 2 : size;
            if (size >= min_change && size >= z * gap.error &&
                weight > fabs(best.estimate.delta) / (best.key == KEY_JUDGED ? 2 : 1))
                best = (struct outlier){process, row->key, gap};
        }
    }
    return best;
}

void outliers_describe(const struct inputs *inputs, const struct verdict_details *details,
                       text_vector *warnings)
{
    const struct comparison *comparison = &details->comparison;
    const char *unit = inputs->measure.unit;
    for (size_t side = 0; side < 2 && comparison->model.is_on; side++) {
        if ((side ? comparison->new.count : comparison->base.count) < 3)
            continue;
        struct outlier outlier = find_outlier(comparison, side);
        if (outlier.process)
            ADD_MESSAGE(inputs->arena, warnings,
                        "instance %s of %s stands apart: %s has %s there, and %s in its peers",
                        outlier.process->data->series->instance,
                        inputs->sides[side].summary.selector,
                        outlier.key == KEY_JUDGED ? "the total"
                                                  : details->grouping.keys.items[outlier.key].name,
                        value_format(outlier.estimate.new, unit).text,
                        value_format(outlier.estimate.base, unit).text);
    }
}
