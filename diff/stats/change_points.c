#include "diff/stats/change_points.h"

#include "base/top_n.h"

#include <math.h>

struct step_sums step_sums_new(struct arena *arena, size_t release_count)
{
    return (struct step_sums){arena, release_count,
                              .process_counts = ARENA_ARRAY(arena, size_t, release_count + 1)};
}

static void add_cell(struct step_sums *sums, size_t release, const struct cell *cell)
{
    while (sums->of.count <= cell->key)
        VECTOR_PUSH(sums->arena, &sums->of, NULL);
    struct moments **row = &sums->of.items[cell->key];
    if (!*row)
        *row = ARENA_ARRAY(sums->arena, struct moments, sums->release_count + 1);
    struct moments *sum = &(*row)[release + 1];
    sum->mean += cell->mean;
    sum->square += cell->mean * cell->mean;
    sum->noise += cell->sampling + cell->fluctuation;
}

void step_sums_add(struct step_sums *sums, size_t release, const process_list *processes)
{
    sums->process_counts[release + 1] = sums->process_counts[release] + processes->count;
    for (size_t i = 0; i < processes->count; i++)
        for (size_t cell = 0; cell < processes->items[i].cells.count; cell++)
            add_cell(sums, release, &processes->items[i].cells.items[cell]);
}

static struct moments mean_between(const struct step_sums *sums, uint32_t key, size_t from,
                                   size_t to)
{
    const struct moments *first = &sums->of.items[key][from], *last = &sums->of.items[key][to];
    double count = (double)(sums->process_counts[to] - sums->process_counts[from]);
    return (struct moments){(last->mean - first->mean) / count,
                            (last->square - first->square) / count,
                            (last->noise - first->noise) / count};
}

/* From the sums of each release to those of all releases up to it. */
static void accumulate(struct moments *sums, size_t release_count)
{
    for (size_t release = 1; release <= release_count; release++) {
        sums[release].mean += sums[release - 1].mean;
        sums[release].square += sums[release - 1].square;
        sums[release].noise += sums[release - 1].noise;
    }
}

/* The split that explains most of the row's variation. Returns the first release after it, or 0. */
static size_t best_split(const struct step_sums *sums, struct noise_model model, uint32_t key,
                         struct estimate *out)
{
    size_t best = 0, all = sums->process_counts[sums->release_count];
    double best_fit = 0;
    for (size_t split = 1; split < sums->release_count; split++) {
        model.base_count = sums->process_counts[split];
        model.new_count = all - model.base_count;
        if (!model.base_count || !model.new_count)
            continue;
        struct estimate estimate =
            estimate_difference(&model, mean_between(sums, key, 0, split),
                                mean_between(sums, key, split, sums->release_count));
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

void steps_find(struct step_sums *sums, const struct lineage *lineage, const struct contrast *ends,
                size_t top_count, struct history_service *service)
{
    SCOPED(arena_release) struct arena scratch = {0};
    size_t searched_count = 0;
    for (size_t key = FIRST_ROW_KEY; key < sums->of.count; key++) {
        if (!sums->of.items[key])
            continue;
        accumulate(sums->of.items[key], sums->release_count);
        searched_count++;
    }
    double z =
        critical_z(FALSE_ALARM_RATE / (double)(MAX(searched_count, 1) * (sums->release_count - 1)));
    struct step *steps = ARENA_ARRAY(&scratch, struct step, sums->of.count);
    struct ranking ranking = {.limit = top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < sums->of.count; key++) {
        struct step *step = &steps[key];
        size_t split =
            sums->of.items[key] ? best_split(sums, ends->model, key, &step->estimate) : 0;
        if (!split)
            continue;
        step->name = lineage_name(lineage, key);
        step->release = service->releases.items[split].info.name;
        estimate_judge(&ends->model, z, ends->floor, &step->estimate);
        if (step->estimate.is_significant)
            ranking_offer(&scratch, &ranking,
                          (struct ranked){key, 0, fabs(step->estimate.delta), step->name});
    }
    ranking_finish(&ranking);
    for (size_t i = 0; i < ranking.rows.count; i++)
        VECTOR_PUSH(sums->arena, &service->steps, steps[ranking.rows.items[i].key]);
}
