#include "diff/steps.h"

#include "diff/contrast.h"
#include "diff/ranking.h"

#include <math.h>

/* Sums, not means, of the releases before each position. */
struct prefix_sums {
    struct moments **of;    /* of each key that has any value: side_count + 1 */
    size_t *process_counts; /* side_count + 1 */
    size_t side_count;
};

static struct moments mean_between(const struct prefix_sums *sums, uint32_t key, size_t from,
                                   size_t to)
{
    const struct moments *first = &sums->of[key][from], *last = &sums->of[key][to];
    double count = (double)(sums->process_counts[to] - sums->process_counts[from]);
    return (struct moments){(last->mean - first->mean) / count,
                            (last->square - first->square) / count,
                            (last->noise - first->noise) / count};
}

static void add_process(struct arena *arena, struct prefix_sums *sums, size_t side,
                        const struct process_cells *process)
{
    for (const struct cell *cell = process->cells.items;
         cell < process->cells.items + process->cells.count; cell++) {
        if (!sums->of[cell->key])
            sums->of[cell->key] = ARENA_ARRAY(arena, struct moments, sums->side_count + 1);
        struct moments *sum = &sums->of[cell->key][side + 1];
        sum->mean += cell->mean;
        sum->square += cell->mean * cell->mean;
        sum->noise += cell->sampling + cell->fluctuation;
    }
}

/* From the sums of each release to those of all releases up to it. */
static void accumulate(struct moments *sums, size_t side_count)
{
    for (size_t side = 1; side <= side_count; side++) {
        sums[side].mean += sums[side - 1].mean;
        sums[side].square += sums[side - 1].square;
        sums[side].noise += sums[side - 1].noise;
    }
}

/* The split that explains most of the row's variation. Returns the first side after it, or 0. */
static size_t best_split(const struct prefix_sums *sums, struct noise_model model, uint32_t key,
                         struct estimate *out)
{
    size_t best = 0, all = sums->process_counts[sums->side_count];
    double best_fit = 0;
    for (size_t split = 1; split < sums->side_count; split++) {
        model.base_count = sums->process_counts[split];
        model.new_count = all - model.base_count;
        if (!model.base_count || !model.new_count)
            continue;
        struct estimate estimate =
            estimate_difference(&model, mean_between(sums, key, 0, split),
                                mean_between(sums, key, split, sums->side_count));
        double fit =
            estimate.delta * estimate.delta * (double)model.base_count * (double)model.new_count;
        if (fit > best_fit) {
            best_fit = fit;
            best = split;
            *out = estimate;
        }
    }
    return best;
}

struct error *steps_find(struct arena *arena, const struct keying *keying,
                         struct history_service *service)
{
    const struct study *study = keying->study;
    struct arena *scratch = study->arena;
    struct prefix_sums sums = {ARENA_ARRAY(scratch, struct moments *, keying->keys.count),
                               ARENA_ARRAY(scratch, size_t, study->side_count + 1),
                               study->side_count};
    process_list ends[2] = {0};
    for (size_t side = 0; side < study->side_count; side++) {
        struct key_map map = keying_map(keying, side);
        process_list processes = ends[side > 0] = processes_fold(scratch, study, side, &map);
        sums.process_counts[side + 1] = sums.process_counts[side] + processes.count;
        for (size_t i = 0; i < processes.count; i++)
            add_process(scratch, &sums, side, &processes.items[i]);
    }
    struct contrast contrast;
    struct key_map map = keying_map(keying, 0);
    TRY(contrast_processes(study, ends[0], ends[1], &map, &contrast));
    size_t searched_count = 0;
    for (size_t key = FIRST_ROW_KEY; key < keying->keys.count; key++) {
        if (!sums.of[key])
            continue;
        accumulate(sums.of[key], sums.side_count);
        searched_count++;
    }
    double z =
        critical_z(FALSE_ALARM_RATE / (double)(MAX(searched_count, 1) * (study->side_count - 1)));
    struct step *steps = ARENA_ARRAY(scratch, struct step, keying->keys.count);
    struct ranking ranking = {.limit = (size_t)study->options->top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < keying->keys.count; key++) {
        struct step *step = &steps[key];
        size_t split = sums.of[key] && key != keying->profiler_key
                           ? best_split(&sums, contrast.model, key, &step->estimate)
                           : 0;
        if (!split)
            continue;
        step->release = service->releases.items[split].info.name;
        estimate_judge(&contrast.model, z, contrast.floor, &step->estimate);
        if (step->estimate.is_significant)
            ranking_offer(
                scratch, &ranking,
                (struct ranked){key, 0, fabs(step->estimate.delta), keying->keys.items[key].name});
    }
    ranking_finish(&ranking);
    for (const struct ranked *row = ranking.rows.items;
         row < ranking.rows.items + ranking.rows.count; row++) {
        steps[row->key].name = arena_text(arena, row->name);
        VECTOR_PUSH(arena, &service->steps, steps[row->key]);
    }
    return NULL;
}
