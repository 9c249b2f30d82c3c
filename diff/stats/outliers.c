#include "diff/stats/outliers.h"

#include "base/units.h"

#include <math.h>

/* Pooled buffers come and go, so a smaller gap than this share of the total is not worth a warning.
 */
static const double least_share = 0.15;

struct outlier {
    const struct process_cells *process;
    uint32_t key;
    struct estimate estimate; /* its peers against it */
};

static struct estimate compare_with_peers(const struct contrast *contrast, struct moments side,
                                          size_t count, const struct cell *cell)
{
    double all = (double)count, others = all - 1, noise = cell->sampling + cell->fluctuation;
    struct moments own = {cell->mean, cell->mean * cell->mean, noise};
    struct moments peers = {(side.mean * all - own.mean) / others,
                            (side.square * all - own.square) / others,
                            fmax(0, side.noise * all - noise) / others};
    struct noise_model model = contrast->model;
    model.base_count = count - 1;
    model.new_count = 1;
    return estimate_difference(&model, peers, own);
}

static struct outlier find_outlier(const struct contrast *contrast, bool is_new)
{
    const process_list *processes = is_new ? &contrast->new : &contrast->base;
    const struct key_comparison *rows = contrast->comparisons;
    double floor = fmax(contrast->floor, least_share * fabs(is_new ? rows[KEY_TOTAL].new.mean
                                                                   : rows[KEY_TOTAL].base.mean));
    /* Any row of any process may be the one. */
    double z = critical_z(erfc(contrast->row_z / M_SQRT2) / (double)processes->count);
    struct outlier best = {0};
    for (const struct process_cells *process = processes->items;
         process < processes->items + processes->count; process++) {
        for (const struct cell *cell = process->cells.items;
             cell < process->cells.items + process->cells.count; cell++) {
            if (cell->key == KEY_TOTAL || cell->key == contrast->unjudged_key)
                continue;
            struct estimate gap =
                compare_with_peers(contrast, is_new ? rows[cell->key].new : rows[cell->key].base,
                                   processes->count, cell);
            /* A row says more than the total, so it wins unless it is far smaller. */
            double size = fabs(gap.delta), weight = cell->key == KEY_JUDGED ? size / 2 : size;
            if (size >= floor && size >= z * gap.error &&
                weight > fabs(best.estimate.delta) / (best.key == KEY_JUDGED ? 2 : 1))
                best = (struct outlier){process, cell->key, gap};
        }
    }
    return best;
}

void outliers_describe(const struct study *study, const struct judgement *judgement,
                       text_vector *warnings)
{
    const struct contrast *contrast = &judgement->contrast;
    const char *unit = study->measure.unit;
    for (size_t side = 0; side < 2 && contrast->model.is_on; side++) {
        if ((side ? contrast->new.count : contrast->base.count) < 3)
            continue;
        struct outlier outlier = find_outlier(contrast, side);
        if (outlier.process)
            REMARK(study->arena, warnings,
                   "instance %s of %s stands apart: %s has %s there, and %s in its peers",
                   outlier.process->track->series->instance, study->sides[side].summary.selector,
                   outlier.key == KEY_JUDGED ? "the total"
                                             : judgement->keying.keys.items[outlier.key].name,
                   value_format(outlier.estimate.new, unit).text,
                   value_format(outlier.estimate.base, unit).text);
    }
}
