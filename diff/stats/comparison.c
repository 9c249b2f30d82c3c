#include "diff/stats/comparison.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

static const double memory_spread = 0.05, activity_spread = 0.10;
static const double floor_share = 0.01, floor_share_with_few = 0.10;

double measure_least_change(const struct measure *measure)
{
    bool is_rate = text_ends_with(measure->unit, "/second");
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
    return processes->count == 1 && processes->items[0].track->series->snapshot_count == 1;
}

static struct noise_model choose_model(const struct study *study, const process_list *base,
                                       const process_list *new)
{
    const struct diff_options *options = study->options;
    bool is_memory =
        study->temporality == TEMPORALITY_LEVEL && text_equal(study->measure.kind, "heap");
    struct noise_model model = {.is_on = options->has_noise_model,
                                .spread = is_memory ? memory_spread : activity_spread,
                                .base_count = base->count,
                                .new_count = new->count};
    /* The fluctuation that is assumed of a single snapshot covers this already. */
    if (is_one_snapshot(base) && is_one_snapshot(new))
        model.spread = 0;
    if (options->replica_spread.is_given)
        model.spread = options->replica_spread.value / 100;
    for (size_t i = 0; i < base->count; i++)
        model.quantum = fmax(model.quantum, base->items[i].quantum);
    for (size_t i = 0; i < new->count; i++) {
        model.quantum = fmax(model.quantum, new->items[i].quantum);
        model.new_few_share +=
            (new->items[i].observation_count < FEW_OBSERVATIONS) / (double)new->count;
    }
    return model;
}

static bool is_earlier_part_of(const struct series *first, const struct series *second)
{
    /* Each directory has a store of its own, so a number alone does not identify a process. */
    return first->process && first->process == second->process &&
           text_equal(first->service, second->service) &&
           first->first_unix_ns <= second->first_unix_ns;
}

static void cancel_within_process(struct process_cells *earlier, struct process_cells *later,
                                  size_t key_count)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct cell **before = ARENA_ARRAY(&scratch, struct cell *, key_count);
    for (size_t i = 0; i < earlier->cells.count; i++)
        before[earlier->cells.items[i].key] = &earlier->cells.items[i];
    for (struct cell *cell = later->cells.items; cell < later->cells.items + later->cells.count;
         cell++) {
        struct cell *old = before[cell->key];
        if (old && old->last_allocated_variance > 0 && cell->last_allocated_variance > 0)
            old->sampling = cell->sampling =
                shared_variance(old->sampling, cell->sampling,
                                cell->last_allocated_variance - old->first_allocated_variance) /
                2;
    }
}

/* Two snapshots or windows of the same processes mostly hold the same samples. */
static void cancel_shared_samples(struct contrast *contrast)
{
    for (size_t i = 0; i < contrast->base.count && contrast->base.count == contrast->new.count; i++)
        for (size_t other = 0; other < contrast->new.count; other++)
            if (is_earlier_part_of(contrast->base.items[i].track->series,
                                   contrast->new.items[other].track->series))
                cancel_within_process(&contrast->base.items[i], &contrast->new.items[other],
                                      contrast->key_count);
}

static void count_cells(const process_list *processes, uint32_t *counts)
{
    for (size_t i = 0; i < processes->count; i++)
        for (size_t cell = 0; cell < processes->items[i].cells.count; cell++)
            counts[processes->items[i].cells.items[cell].key]++;
}

/* Each key's cells fill its pairs from the last down, so `counts` ends as zeros. */
static void place_cells(const process_list *processes, bool is_new, const size_t *starts,
                        uint32_t *counts, struct cell_pair *pairs)
{
    double share = (is_new ? 1 : -1) / (double)MAX(processes->count, 1);
    for (const struct process_cells *process = processes->items;
         process < processes->items + processes->count; process++) {
        for (const struct cell *cell = process->cells.items;
             cell < process->cells.items + process->cells.count; cell++) {
            struct cell_pair *pair = &pairs[starts[cell->key] + --counts[cell->key]];
            pair->key = cell->key;
            *(is_new ? &pair->new : &pair->base) = cell->mean;
            *(is_new ? &pair->new_noise : &pair->base_noise) = cell->sampling + cell->fluctuation;
            pair->objects += cell->objects * share;
        }
    }
}

static struct error *compare_cells(struct arena *arena, struct contrast *contrast)
{
    SCOPED(arena_release) struct arena scratch = {0};
    cancel_shared_samples(contrast);
    uint32_t *base_counts = ARENA_ARRAY(&scratch, uint32_t, contrast->key_count);
    uint32_t *new_counts = ARENA_ARRAY(&scratch, uint32_t, contrast->key_count);
    count_cells(&contrast->base, base_counts);
    count_cells(&contrast->new, new_counts);
    size_t *starts = ARENA_ARRAY(&scratch, size_t, contrast->key_count), pair_count = 0;
    for (size_t key = 0; key < contrast->key_count; key++) {
        starts[key] = pair_count;
        pair_count += MAX(base_counts[key], new_counts[key]);
    }
    struct cell_pair *pairs = ARENA_ARRAY(&scratch, struct cell_pair, pair_count);
    place_cells(&contrast->base, false, starts, base_counts, pairs);
    place_cells(&contrast->new, true, starts, new_counts, pairs);
    struct key_comparison *comparisons =
        ARENA_ARRAY(arena, struct key_comparison, contrast->key_count);
    contrast->comparisons = comparisons;
    return store_compare(pairs, pair_count, contrast->base.count, contrast->new.count, comparisons);
}

static void set_thresholds(const struct study *study, struct contrast *contrast)
{
    double base_total = contrast->comparisons[KEY_TOTAL].base.mean;
    if (study->options->min_change.is_given)
        contrast->floor =
            amount_resolve(study->options->min_change, base_total, study->measure.unit);
    else if (contrast->model.is_on)
        contrast->floor =
            fmax(measure_least_change(&study->measure),
                 fabs(base_total) * (contrast->is_confident ? floor_share : floor_share_with_few));
    size_t tested_count = 0;
    for (size_t key = FIRST_ROW_KEY; key < contrast->key_count; key++) {
        const struct key_comparison *row = &contrast->comparisons[key];
        double size = fmax(fabs(row->base.mean), fabs(row->new.mean));
        tested_count += size > 0 && size >= contrast->floor;
    }
    if (contrast->model.is_on) {
        contrast->total_z = critical_z(FALSE_ALARM_RATE / 2);
        contrast->row_z = critical_z(FALSE_ALARM_RATE / 2 / (double)MAX(tested_count, 1));
    }
}

static bool has_enough_observations(const struct study *study, const process_list *processes)
{
    bool needs_intervals = study->is_rate && study->temporality == TEMPORALITY_COUNTER &&
                           study->options->has_noise_model;
    return processes->count && (!needs_intervals || processes->items[0].observation_count > 1);
}

struct error *contrast_processes(const struct study *study, process_list base, process_list new,
                                 const struct key_map *map, struct contrast *out)
{
    *out = (struct contrast){.model = choose_model(study, &base, &new),
                             .base = base,
                             .new = new,
                             .key_count = map->key_count,
                             .unjudged_key = map->unjudged_key,
                             .has_enough = has_enough_observations(study, &base) &&
                                           has_enough_observations(study, &new)};
    out->is_confident =
        out->has_enough && (!out->model.is_on || MIN(count_observations(&base),
                                                     count_observations(&new)) >= FEW_OBSERVATIONS);
    TRY(compare_cells(study->arena, out));
    set_thresholds(study, out);
    return NULL;
}

struct error *contrast_build(const struct study *study, size_t other, const struct key_map maps[2],
                             struct contrast *out)
{
    return contrast_processes(study, processes_fold(study->arena, study, 0, &maps[0]),
                              processes_fold(study->arena, study, other, &maps[1]), &maps[1], out);
}

struct error *contrast_alone(const struct study *study, const struct key_map *map,
                             struct contrast *out)
{
    return contrast_processes(study, (process_list){0}, processes_fold(study->arena, study, 0, map),
                              map, out);
}

struct estimate contrast_estimate(const struct contrast *contrast, uint32_t key)
{
    const struct key_comparison *row = &contrast->comparisons[key];
    struct estimate estimate = estimate_difference(&contrast->model, row->base, row->new);
    estimate_judge(&contrast->model, key < FIRST_ROW_KEY ? contrast->total_z : contrast->row_z,
                   contrast->floor, &estimate);
    estimate.is_significant &= contrast->has_enough && key != contrast->unjudged_key;
    return estimate;
}

struct estimate contrast_total(const struct contrast *contrast)
{
    struct estimate total = contrast_estimate(contrast, KEY_TOTAL),
                    judged = contrast_estimate(contrast, KEY_JUDGED);
    total.is_significant = judged.is_significant && (judged.delta > 0) == (total.delta > 0);
    if (!contrast->base.count)
        total.base = NAN;
    if (!contrast->new.count)
        total.new = NAN;
    if (!contrast->base.count || !contrast->new.count)
        total.delta = total.low = total.high = total.error = total.detectable = NAN;
    return total;
}
