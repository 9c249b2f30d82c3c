#include "diff/stats/process_stats.h"

#include "diff/stats/noise.h"

#include <math.h>

/* Sums over a process's steps: its observations, or the intervals between them. */
struct sums {
    double amount, variance, objects;
    double weighted_square; /* amount^2 / weight */
    double first_allocated_variance;
};

struct aggregator {
    const struct inputs *inputs;
    const struct stack_table *stack_table;
    const struct site_groups *map;
    double scale;
    struct row_sums row_sums;
    struct sums *sums;
    struct row_sum *previous; /* for counters */
    bool has_started;         /* the first observation of a counter is only where it starts from */
};

static void add_step(struct aggregator *aggregator, double weight, bool is_differenced)
{
    for (size_t i = 0; i < aggregator->row_sums.count; i++) {
        uint32_t key = aggregator->row_sums.keys[i];
        struct row_sum step = aggregator->row_sums.of[key];
        if (is_differenced) {
            struct row_sum previous = aggregator->previous[key];
            aggregator->previous[key] = step;
            step.value -= previous.value;
            step.variance -= previous.variance;
            step.objects -= previous.objects;
        }
        if (is_differenced && !aggregator->has_started)
            continue;
        struct sums *sums = &aggregator->sums[key];
        if (!aggregator->has_started)
            sums->first_allocated_variance = step.allocated_variance;
        sums->amount += step.value;
        sums->variance += step.variance;
        sums->objects += step.objects;
        sums->weighted_square += weight > 0 ? step.value * step.value / weight : 0;
    }
    aggregator->has_started = true;
}

static struct row_stats row_from_sums(const struct aggregator *aggregator,
                                      const struct process_stats *process,
                                      const struct columns *columns, double weight, uint32_t key)
{
    const struct sums *sums = &aggregator->sums[key];
    size_t step_count = process->data->observation_count -
                        columns_are_differenced(columns, aggregator->inputs->is_rate);
    double steps = (double)step_count, mean = sums->amount / weight;
    double spread =
        step_count > 1 ? fmax(0, sums->weighted_square / weight - mean * mean) * steps / (steps - 1)
                       : 0;
    double sampling = fmax(0, sums->variance) / weight;
    /* Snapshots of a level hold the same samples. Intervals share none, so theirs average out, and
     * are already part of how the steps differ. */
    if (aggregator->inputs->is_rate || columns->temporality == TEMPORALITY_DELTA) {
        sampling /= weight;
        spread = fmax(0, spread - steps * sampling);
    }
    double scale = aggregator->scale;
    return (struct row_stats){
        .key = key,
        .mean = mean * scale,
        .objects = sums->objects / weight * scale,
        .sampling = sampling * scale * scale,
        .fluctuation = fluctuation_variance(mean, spread, step_count, process->observation_count) *
                       scale * scale,
        .first_allocated_variance = sums->first_allocated_variance,
        .last_allocated_variance = aggregator->row_sums.of[key].allocated_variance};
}

static struct process_stats aggregate_process(struct arena *arena, struct aggregator *aggregator,
                                              const struct series_data *data)
{
    bool is_rate = aggregator->inputs->is_rate;
    struct columns columns = columns_find(data, aggregator->inputs->measure.metric);
    bool is_differenced = columns_are_differenced(&columns, is_rate);
    double weight = series_weight(data, &columns, is_rate);
    struct process_stats process = {
        .data = data,
        .observation_count = MAX(data->fresh_count, 1U + is_differenced) - is_differenced,
        .quantum = columns.quantum * aggregator->scale /
                   (is_rate || columns.temporality == TEMPORALITY_DELTA ? weight : 1)};
    aggregator->has_started = false;
    for (size_t i = 0; i < data->observation_count; i++) {
        row_sums_clear(&aggregator->row_sums, false);
        row_sums_add(&aggregator->row_sums, aggregator->stack_table, data, i, &columns,
                     aggregator->map);
        add_step(aggregator, observation_weight(data, i, &columns, is_rate), is_differenced);
    }
    VECTOR_RESERVE(arena, &process.rows, aggregator->row_sums.count);
    for (size_t i = 0; i < aggregator->row_sums.count; i++) {
        uint32_t key = aggregator->row_sums.keys[i];
        if (aggregator->sums[key].amount != 0 || aggregator->sums[key].objects != 0)
            VECTOR_PUSH(arena, &process.rows,
                        row_from_sums(aggregator, &process, &columns, weight, key));
        aggregator->sums[key] = (struct sums){0};
        if (is_differenced)
            aggregator->previous[key] = (struct row_sum){0};
    }
    row_sums_clear(&aggregator->row_sums, true);
    return process;
}

process_list processes_aggregate(struct arena *arena, const struct inputs *inputs, size_t side,
                                 const struct site_groups *map)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct input_side *source = &inputs->sides[side];
    struct aggregator aggregator = {
        .inputs = inputs,
        .stack_table = &source->side_data->dataset.stack_table,
        .map = map,
        .scale = source->scale,
        .row_sums = row_sums_new(&scratch, map->key_count),
        .sums = ARENA_ARRAY(&scratch, struct sums, map->key_count),
        .previous = ARENA_ARRAY(&scratch, struct row_sum, inputs->is_rate ? map->key_count : 0)};
    process_list processes = {0};
    for (size_t i = 0; i < source->series_data.count; i++)
        VECTOR_PUSH(arena, &processes,
                    aggregate_process(arena, &aggregator, source->series_data.items[i]));
    return processes;
}

struct row_stats process_find_row(const struct process_stats *process, uint32_t key)
{
    for (size_t i = 0; i < process->rows.count; i++)
        if (process->rows.items[i].key == key)
            return process->rows.items[i];
    return (struct row_stats){.key = key};
}

const struct moments *processes_moments(struct arena *arena, const process_list *processes,
                                        size_t key_count)
{
    struct moments *moments = ARENA_ARRAY(arena, struct moments, key_count);
    /* In the order in which a comparison's SQL adds and divides, so that both round alike. */
    for (size_t i = processes->count; i-- > 0;) {
        const struct process_stats *process = &processes->items[i];
        for (const struct row_stats *row = process->rows.items;
             row < process->rows.items + process->rows.count; row++) {
            moments[row->key].mean += row->mean;
            moments[row->key].square += row->mean * row->mean;
            moments[row->key].noise += row->sampling + row->fluctuation;
        }
    }
    for (size_t key = 0; processes->count > 1 && key < key_count; key++) {
        moments[key].mean /= (double)processes->count;
        moments[key].square /= (double)processes->count;
        moments[key].noise /= (double)processes->count;
    }
    return moments;
}
