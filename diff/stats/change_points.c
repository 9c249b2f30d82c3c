#include "diff/stats/change_points.h"

#include "base/top_n.h"

#include <math.h>

struct change_point_sums change_point_sums_new(struct arena *arena, size_t release_count)
{
    return (struct change_point_sums){
        arena, release_count, .process_counts = ARENA_ARRAY(arena, size_t, release_count + 1)};
}

static void add_row(struct change_point_sums *sums, size_t release, const struct row_stats *row)
{
    while (sums->of.count <= row->key)
        VECTOR_PUSH(sums->arena, &sums->of, NULL);
    struct moments **of_key = &sums->of.items[row->key];
    if (!*of_key)
        *of_key = ARENA_ARRAY(sums->arena, struct moments, sums->release_count + 1);
    struct moments *sum = &(*of_key)[release + 1];
    sum->mean += row->mean;
    sum->square += row->mean * row->mean;
    sum->noise += row->sampling + row->fluctuation;
}

void change_point_sums_add(struct change_point_sums *sums, size_t release,
                           const process_list *processes)
{
    sums->process_counts[release + 1] = sums->process_counts[release] + processes->count;
    for (size_t i = 0; i < processes->count; i++)
        for (size_t row = 0; row < processes->items[i].rows.count; row++)
            add_row(sums, release, &processes->items[i].rows.items[row]);
}

static struct moments mean_between(const struct change_point_sums *sums, uint32_t key, size_t from,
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
static size_t best_split(const struct change_point_sums *sums, struct noise_model model,
                         uint32_t key, struct estimate *out)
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

void change_points_find(struct change_point_sums *sums, const struct rename_history *rename_history,
                        const struct comparison *ends, size_t top_count,
                        struct history_service *service)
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
    struct change_point *change_points = ARENA_ARRAY(&scratch, struct change_point, sums->of.count);
    struct top_n top_n = {.limit = top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < sums->of.count; key++) {
        struct change_point *change_point = &change_points[key];
        size_t split =
            sums->of.items[key] ? best_split(sums, ends->model, key, &change_point->estimate) : 0;
        if (!split)
            continue;
        change_point->name = rename_history_name(rename_history, key);
        change_point->release = service->releases.items[split].info.name;
        estimate_judge(&ends->model, z, ends->min_change, &change_point->estimate);
        if (change_point->estimate.is_significant)
            top_n_offer(&scratch, &top_n,
                        (struct top_n_item){key, 0, fabs(change_point->estimate.delta),
                                            change_point->name});
    }
    top_n_finish(&top_n);
    for (size_t i = 0; i < top_n.rows.count; i++)
        VECTOR_PUSH(sums->arena, &service->change_points, change_points[top_n.rows.items[i].key]);
}
