#include "diff/stats/comparison.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

static const double min_change_share = 0.01, min_change_share_with_few = 0.10;

double measure_least_change(const struct measure *measure)
{
    bool is_rate = text_ends_with(measure->unit, "/second");
    if (text_ends_with(measure->unit, "/request"))
        return 0;
    double unit_ns = unit_nanoseconds(measure->unit);
    if (unit_ns > 0) /* a thousandth of a core, or one tick of a CPU profile */
        return (is_rate ? 1e6 : 1e7) / unit_ns;
    double least = text_starts_with(measure->unit, "bytes") ? (double)MIB : 10;
    return is_rate ? least / 60 : least;
}

static size_t count_observations(const process_list *processes)
{
    size_t count = 0;
    for (size_t i = 0; i < processes->count; i++)
        count += processes->items[i].observation_count;
    return count;
}

static bool is_one_snapshot(const process_list *processes)
{
    return processes->count == 1 && processes->items[0].data->series->snapshot_count == 1;
}

static double few_share(const process_list *processes)
{
    double share = 0;
    for (size_t i = 0; i < processes->count; i++)
        share +=
            (processes->items[i].observation_count < FEW_OBSERVATIONS) / (double)processes->count;
    return share;
}

static void choose_models(const struct inputs *inputs, struct comparison *comparison)
{
    const process_list *base = &comparison->base, *new = &comparison->new;
    struct noise_model model = {.is_on = inputs->options->has_noise_model,
                                .spread = calibration_default_spread(inputs),
                                .base_count = base->count,
                                .new_count = new->count,
                                .base_few_share = few_share(base),
                                .new_few_share = few_share(new),
                                .traffic = calibration_row_shift(inputs)};
    /* The fluctuation that is assumed of a single snapshot covers this already. */
    if (is_one_snapshot(base) && is_one_snapshot(new) && !inputs->options->replica_spread.is_given)
        model.spread = 0;
    for (size_t i = 0; i < base->count; i++)
        model.quantum = fmax(model.quantum, base->items[i].quantum);
    for (size_t i = 0; i < new->count; i++)
        model.quantum = fmax(model.quantum, new->items[i].quantum);
    comparison->model = comparison->total_model = model;

    const struct calibration *calibration = inputs->calibration;
    if (!calibration || !calibration->total.release_count)
        return;
    comparison->total_model.spread = calibration->total.spread;
    comparison->total_model.deploy_spread = calibration->total.deploy_spread;
    comparison->model.spread = calibration->rows.spread;
    comparison->model.deploy_spread = calibration->rows.deploy_spread;
}

static bool is_earlier_part_of(const struct series *first, const struct series *second)
{
    /* Each directory has a store of its own, so a number alone does not identify a process. */
    return first->process && first->process == second->process &&
           text_equal(first->service, second->service) &&
           first->first_unix_ns <= second->first_unix_ns;
}

static void cancel_within_process(struct process_stats *earlier, struct process_stats *later,
                                  size_t key_count)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct row_stats **before = ARENA_ARRAY(&scratch, struct row_stats *, key_count);
    for (size_t i = 0; i < earlier->rows.count; i++)
        before[earlier->rows.items[i].key] = &earlier->rows.items[i];
    for (struct row_stats *row = later->rows.items; row < later->rows.items + later->rows.count;
         row++) {
        struct row_stats *old = before[row->key];
        if (old && old->last_allocated_variance > 0 && row->last_allocated_variance > 0)
            old->sampling = row->sampling =
                shared_variance(old->sampling, row->sampling,
                                row->last_allocated_variance - old->first_allocated_variance) /
                2;
    }
}

/* Two snapshots or windows of the same processes mostly hold the same samples. */
static void cancel_shared_samples(struct comparison *comparison)
{
    for (size_t i = 0;
         i < comparison->base.count && comparison->base.count == comparison->new.count; i++)
        for (size_t other = 0; other < comparison->new.count; other++)
            if (is_earlier_part_of(comparison->base.items[i].data->series,
                                   comparison->new.items[other].data->series))
                cancel_within_process(&comparison->base.items[i], &comparison->new.items[other],
                                      comparison->key_count);
}

static void count_rows(const process_list *processes, uint32_t *counts)
{
    for (size_t i = 0; i < processes->count; i++)
        for (size_t row = 0; row < processes->items[i].rows.count; row++)
            counts[processes->items[i].rows.items[row].key]++;
}

/* Each key's values fill its pairs from the last down, so `counts` ends as zeros. */
static void place_rows(const process_list *processes, bool is_new, const size_t *starts,
                       uint32_t *counts, struct row_pair *pairs)
{
    double share = (is_new ? 1 : -1) / (double)MAX(processes->count, 1);
    for (const struct process_stats *process = processes->items;
         process < processes->items + processes->count; process++) {
        for (const struct row_stats *row = process->rows.items;
             row < process->rows.items + process->rows.count; row++) {
            struct row_pair *pair = &pairs[starts[row->key] + --counts[row->key]];
            pair->key = row->key;
            *(is_new ? &pair->new : &pair->base) = row->mean;
            *(is_new ? &pair->new_noise : &pair->base_noise) = row->sampling + row->fluctuation;
            pair->objects += row->objects * share;
        }
    }
}

/* The minimum stays 0 for a key that some process lacks, which `counts` tells. */
static void find_extremes(const process_list *processes, bool is_new, const uint32_t *counts,
                          struct key_comparison *comparisons)
{
    for (size_t i = 0; i < processes->count; i++) {
        for (const struct row_stats *row = processes->items[i].rows.items;
             row < processes->items[i].rows.items + processes->items[i].rows.count; row++) {
            struct moments *side =
                is_new ? &comparisons[row->key].new : &comparisons[row->key].base;
            side->maximum = fmax(side->maximum, row->mean);
            if (counts[row->key] == processes->count)
                side->minimum = i ? fmin(side->minimum, row->mean) : row->mean;
        }
    }
}

static struct error *compare_rows(struct arena *arena, struct comparison *comparison)
{
    SCOPED(arena_release) struct arena scratch = {0};
    uint32_t *base_counts = ARENA_ARRAY(&scratch, uint32_t, comparison->key_count);
    uint32_t *new_counts = ARENA_ARRAY(&scratch, uint32_t, comparison->key_count);
    count_rows(&comparison->base, base_counts);
    count_rows(&comparison->new, new_counts);
    size_t *starts = ARENA_ARRAY(&scratch, size_t, comparison->key_count), pair_count = 0;
    for (size_t key = 0; key < comparison->key_count; key++) {
        starts[key] = pair_count;
        pair_count += MAX(base_counts[key], new_counts[key]);
    }
    struct key_comparison *comparisons =
        ARENA_ARRAY(arena, struct key_comparison, comparison->key_count);
    comparison->comparisons = comparisons;
    find_extremes(&comparison->base, false, base_counts, comparisons);
    find_extremes(&comparison->new, true, new_counts, comparisons);
    struct row_pair *pairs = ARENA_ARRAY(&scratch, struct row_pair, pair_count);
    place_rows(&comparison->base, false, starts, base_counts, pairs);
    place_rows(&comparison->new, true, starts, new_counts, pairs);
    comparison->order.items = ARENA_ARRAY(arena, uint32_t, comparison->key_count);
    return store_compare(pairs, pair_count, comparison->base.count, comparison->new.count,
                         comparisons, comparison->order.items, &comparison->order.count);
}

static void set_thresholds(const struct inputs *inputs, struct comparison *comparison)
{
    double base_total = comparison->comparisons[KEY_TOTAL].base.mean;
    if (inputs->options->min_change.is_given)
        comparison->min_change =
            amount_resolve(inputs->options->min_change, base_total, inputs->measure.unit);
    else if (comparison->model.is_on)
        comparison->min_change =
            fmax(measure_least_change(&inputs->measure),
                 fabs(base_total) *
                     (comparison->is_confident ? min_change_share : min_change_share_with_few));
    size_t tested_count = 0;
    for (size_t key = FIRST_ROW_KEY; key < comparison->key_count; key++) {
        const struct key_comparison *row = &comparison->comparisons[key];
        double size = fmax(fabs(row->base.mean), fabs(row->new.mean));
        tested_count += size > 0 && size >= comparison->min_change;
    }
    if (comparison->model.is_on) {
        double rate =
            inputs->calibration ? inputs->calibration->false_alarm_rate : FALSE_ALARM_RATE;
        comparison->total_z = critical_z(rate / 2);
        comparison->row_z = critical_z(rate / 2 / (double)MAX(tested_count, 1));
    }
}

static bool has_enough_observations(const struct inputs *inputs, const process_list *processes)
{
    bool needs_intervals = inputs->is_rate && inputs->temporality == TEMPORALITY_COUNTER &&
                           inputs->options->has_noise_model;
    return processes->count && (!needs_intervals || processes->items[0].observation_count > 1);
}

static void comparison_begin(const struct inputs *inputs, process_list base, process_list new,
                             const struct site_groups *map, struct comparison *out)
{
    *out = (struct comparison){.base = base,
                               .new = new,
                               .key_count = map->key_count,
                               .unjudged_key = map->unjudged_key,
                               .has_enough = has_enough_observations(inputs, &base) &&
                                             has_enough_observations(inputs, &new)};
    choose_models(inputs, out);
    out->is_confident =
        out->has_enough && (!out->model.is_on || MIN(count_observations(&base),
                                                     count_observations(&new)) >= FEW_OBSERVATIONS);
    cancel_shared_samples(out);
}

struct error *comparison_processes(const struct inputs *inputs, process_list base, process_list new,
                                   const struct site_groups *map, struct comparison *out)
{
    comparison_begin(inputs, base, new, map, out);
    TRY(compare_rows(inputs->arena, out));
    set_thresholds(inputs, out);
    return NULL;
}

struct error *comparison_build(const struct inputs *inputs, size_t other,
                               const struct site_groups maps[2], struct comparison *out)
{
    return comparison_processes(inputs, processes_aggregate(inputs->arena, inputs, 0, &maps[0]),
                                processes_aggregate(inputs->arena, inputs, other, &maps[1]),
                                &maps[1], out);
}

struct error *comparison_alone(const struct inputs *inputs, const struct site_groups *map,
                               struct comparison *out)
{
    return comparison_processes(inputs, (process_list){0},
                                processes_aggregate(inputs->arena, inputs, 0, map), map, out);
}

void comparison_means(const struct inputs *inputs, size_t other, const struct site_groups maps[2],
                      struct comparison *out)
{
    process_list base =
        other ? processes_aggregate(inputs->arena, inputs, 0, &maps[0]) : (process_list){0};
    comparison_begin(inputs, base, processes_aggregate(inputs->arena, inputs, other, &maps[1]),
                     &maps[1], out);
    struct key_comparison *comparisons =
        ARENA_ARRAY(inputs->arena, struct key_comparison, out->key_count);
    for (int is_new = 0; is_new < 2; is_new++) {
        const process_list *processes = is_new ? &out->new : &out->base;
        SCOPED(arena_release) struct arena scratch = {0};
        const struct moments *moments = processes_moments(&scratch, processes, out->key_count);
        for (size_t key = 0; key < out->key_count; key++)
            *(is_new ? &comparisons[key].new : &comparisons[key].base) = moments[key];
        uint32_t *counts = ARENA_ARRAY(&scratch, uint32_t, out->key_count);
        count_rows(processes, counts);
        find_extremes(processes, is_new, counts, comparisons);
    }
    out->comparisons = comparisons;
    set_thresholds(inputs, out);
}

struct estimate comparison_estimate(const struct comparison *comparison, uint32_t key)
{
    const struct key_comparison *row = &comparison->comparisons[key];
    bool is_total = key < FIRST_ROW_KEY;
    const struct noise_model *model = is_total ? &comparison->total_model : &comparison->model;
    struct moments base = row->base;
    if (comparison->step_variances)
        base.noise += comparison->step_variances[key] * (double)model->base_count;
    struct estimate estimate = estimate_difference(model, base, row->new);
    estimate_judge(model, is_total ? comparison->total_z : comparison->row_z,
                   comparison->min_change, &estimate);
    estimate.is_significant &= comparison->has_enough && key != comparison->unjudged_key;
    return estimate;
}

struct estimate comparison_total(const struct comparison *comparison)
{
    struct estimate total = comparison_estimate(comparison, KEY_TOTAL),
                    judged = comparison_estimate(comparison, KEY_JUDGED);
    total.is_significant = judged.is_significant && (judged.delta > 0) == (total.delta > 0);
    if (!comparison->base.count)
        total.base = NAN;
    if (!comparison->new.count)
        total.new = NAN;
    if (!comparison->base.count || !comparison->new.count)
        total.delta = total.low = total.high = total.error = total.detectable = NAN;
    return total;
}
