#include "diff/stats/process_stats.h"

#include "diff/stats/noise.h"

#include <math.h>

/* Sums over a process's steps: its observations, or the intervals between them. */
struct sums {
    double amount, variance, objects;
    double weighted_square; /* amount^2 / weight */
    double first_allocated_variance;
};

struct folder {
    const struct study *study;
    const struct catalog *catalog;
    const struct key_map *map;
    double scale;
    struct tallies tallies;
    struct sums *sums;
    struct tally *previous; /* for counters */
    bool has_started;       /* the first observation of a counter is only where it starts from */
};

static void add_step(struct folder *folder, double weight, bool is_differenced)
{
    for (size_t i = 0; i < folder->tallies.count; i++) {
        uint32_t key = folder->tallies.keys[i];
        struct tally step = folder->tallies.of[key];
        if (is_differenced) {
            struct tally previous = folder->previous[key];
            folder->previous[key] = step;
            step.value -= previous.value;
            step.variance -= previous.variance;
            step.objects -= previous.objects;
        }
        if (is_differenced && !folder->has_started)
            continue;
        struct sums *sums = &folder->sums[key];
        if (!folder->has_started)
            sums->first_allocated_variance = step.allocated_variance;
        sums->amount += step.value;
        sums->variance += step.variance;
        sums->objects += step.objects;
        sums->weighted_square += weight > 0 ? step.value * step.value / weight : 0;
    }
    folder->has_started = true;
}

static struct cell cell_from_sums(const struct folder *folder, const struct process_cells *process,
                                  const struct columns *columns, double weight, uint32_t key)
{
    const struct sums *sums = &folder->sums[key];
    size_t step_count = process->track->observation_count -
                        columns_are_differenced(columns, folder->study->is_rate);
    double steps = (double)step_count, mean = sums->amount / weight;
    double spread =
        step_count > 1 ? fmax(0, sums->weighted_square / weight - mean * mean) * steps / (steps - 1)
                       : 0;
    double sampling = fmax(0, sums->variance) / weight;
    /* Snapshots of a level hold the same samples. Intervals share none, so theirs average out, and
     * are already part of how the steps differ. */
    if (folder->study->is_rate || columns->temporality == TEMPORALITY_DELTA) {
        sampling /= weight;
        spread = fmax(0, spread - steps * sampling);
    }
    double scale = folder->scale;
    return (struct cell){
        .key = key,
        .mean = mean * scale,
        .objects = sums->objects / weight * scale,
        .sampling = sampling * scale * scale,
        .fluctuation = fluctuation_variance(mean, spread, step_count, process->observation_count) *
                       scale * scale,
        .first_allocated_variance = sums->first_allocated_variance,
        .last_allocated_variance = folder->tallies.of[key].allocated_variance};
}

static struct process_cells fold_process(struct arena *arena, struct folder *folder,
                                         const struct track *track)
{
    bool is_rate = folder->study->is_rate;
    struct columns columns = columns_find(track, folder->study->measure.metric);
    bool is_differenced = columns_are_differenced(&columns, is_rate);
    double weight = track_weight(track, &columns, is_rate);
    struct process_cells process = {
        .track = track,
        .observation_count = MAX(track->fresh_count, 1U + is_differenced) - is_differenced,
        .quantum = columns.quantum * folder->scale /
                   (is_rate || columns.temporality == TEMPORALITY_DELTA ? weight : 1)};
    folder->has_started = false;
    for (size_t i = 0; i < track->observation_count; i++) {
        tallies_clear(&folder->tallies, false);
        tallies_add(&folder->tallies, folder->catalog, track, i, &columns, folder->map);
        add_step(folder, observation_weight(track, i, &columns, is_rate), is_differenced);
    }
    VECTOR_RESERVE(arena, &process.cells, folder->tallies.count);
    for (size_t i = 0; i < folder->tallies.count; i++) {
        uint32_t key = folder->tallies.keys[i];
        if (folder->sums[key].amount != 0 || folder->sums[key].objects != 0)
            VECTOR_PUSH(arena, &process.cells,
                        cell_from_sums(folder, &process, &columns, weight, key));
        folder->sums[key] = (struct sums){0};
        if (is_differenced)
            folder->previous[key] = (struct tally){0};
    }
    tallies_clear(&folder->tallies, true);
    return process;
}

process_list processes_fold(struct arena *arena, const struct study *study, size_t side,
                            const struct key_map *map)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct study_side *source = &study->sides[side];
    struct folder folder = {
        .study = study,
        .catalog = &source->reading->data.catalog,
        .map = map,
        .scale = source->scale,
        .tallies = tallies_new(&scratch, map->key_count),
        .sums = ARENA_ARRAY(&scratch, struct sums, map->key_count),
        .previous = ARENA_ARRAY(&scratch, struct tally, study->is_rate ? map->key_count : 0)};
    process_list processes = {0};
    for (size_t i = 0; i < source->tracks.count; i++)
        VECTOR_PUSH(arena, &processes, fold_process(arena, &folder, source->tracks.items[i]));
    return processes;
}

struct cell process_find_cell(const struct process_cells *process, uint32_t key)
{
    for (size_t i = 0; i < process->cells.count; i++)
        if (process->cells.items[i].key == key)
            return process->cells.items[i];
    return (struct cell){.key = key};
}
