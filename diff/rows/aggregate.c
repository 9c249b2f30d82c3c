#include "diff/rows/aggregate.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/side/metric.h"

#include <math.h>

static void find_sampling(const struct sample_types *sample_types, const struct metric *metric,
                          struct columns *columns)
{
    bool is_by_bytes = text_equal(sample_types->period_unit, "bytes");
    double period = (double)sample_types->period, unit_ns = unit_nanoseconds(metric->unit);
    columns->quantum = 1;
    if (is_by_bytes || text_equal(metric->unit, "bytes")) {
        if (!is_by_bytes || period <= 1)
            return;
        columns->sampling = text_equal(metric->unit, "bytes") ? SAMPLED_BY_BYTES : SAMPLED_OBJECTS;
        columns->period = period;
        columns->quantum = columns->sampling == SAMPLED_BY_BYTES ? period : 1;
    } else if (unit_ns > 0 && columns->objects != NO_INDEX) {
        columns->sampling = SAMPLED_WAITS;
    } else if (metric->temporality != TEMPORALITY_LEVEL) {
        double period_ns = period * unit_nanoseconds(sample_types->period_unit);
        if (unit_ns > 0 && period_ns > 0)
            columns->quantum = period_ns / unit_ns;
        else if (text_equal(metric->name, sample_types->period_type) && period > 1)
            columns->quantum = period;
        columns->sampling = SAMPLED_BY_TICKS;
        columns->period = columns->quantum;
    }
}

struct columns columns_find(const struct series_data *data, const char *metric)
{
    const struct sample_types *sample_types = data->series->sample_types;
    struct columns columns = {.value = sample_types_find_metric(sample_types, metric),
                              .objects = metric_find_objects(sample_types, metric),
                              .allocated = NO_INDEX};
    if (columns.value == NO_INDEX)
        return columns;
    columns.temporality = sample_types->metrics[columns.value].temporality;
    columns.is_filled =
        columns.temporality == TEMPORALITY_COUNTER ? data->has_counters : data->has_levels;
    uint32_t allocated = sample_types_find_metric(sample_types, "alloc_space");
    if (text_equal(metric, "inuse_space") && data->has_counters && allocated != NO_INDEX &&
        sample_types->metrics[allocated].temporality == TEMPORALITY_COUNTER)
        columns.allocated = allocated;
    find_sampling(sample_types, &sample_types->metrics[columns.value], &columns);
    return columns;
}

double observation_weight(const struct series_data *data, size_t index,
                          const struct columns *columns, bool is_rate)
{
    const struct observation *observation = &data->observations[index];
    if (columns_are_differenced(columns, is_rate))
        return index ? (double)(observation->time_unix_ns - observation[-1].time_unix_ns) / 1e9 : 0;
    return is_rate ? (double)observation->duration_ns / 1e9 : (double)observation->snapshot_count;
}

double series_weight(const struct series_data *data, const struct columns *columns, bool is_rate)
{
    double weight = 0;
    for (size_t i = 0; i < data->observation_count; i++)
        weight += observation_weight(data, i, columns, is_rate);
    return weight;
}

void series_add_site_means(const struct series_data *data, const char *metric, bool is_rate,
                           double share, double *means)
{
    struct columns columns = columns_find(data, metric);
    size_t width = data->series->sample_types->metric_count, last = data->observation_count - 1;
    double weight = series_weight(data, &columns, is_rate) / share;
    bool is_differenced = columns_are_differenced(&columns, is_rate);
    for (size_t i = 0; i <= last; i++) {
        if (is_differenced && i > 0 && i < last)
            continue;
        const struct observation *observation = &data->observations[i];
        double divisor = is_differenced && i == 0 ? -weight : weight;
        for (size_t row = 0; row < observation->row_count; row++)
            means[observation->sites ? observation->sites[row] : row] +=
                (double)observation->values[row * width + columns.value] / divisor;
    }
}

struct row_sums row_sums_new(struct arena *arena, size_t key_count)
{
    return (struct row_sums){.of = ARENA_ARRAY(arena, struct row_sum, key_count),
                             .keys = ARENA_ARRAY(arena, uint32_t, key_count),
                             .is_listed = ARENA_ARRAY(arena, bool, key_count)};
}

void row_sums_clear(struct row_sums *row_sums, bool forgets)
{
    for (size_t i = 0; i < row_sums->count; i++) {
        row_sums->of[row_sums->keys[i]] = (struct row_sum){0};
        row_sums->is_listed[row_sums->keys[i]] = !forgets;
    }
    if (forgets)
        row_sums->count = 0;
}

static void row_sum_add(struct row_sums *row_sums, uint32_t key, const struct row_sum *part)
{
    if (!row_sums->is_listed[key]) {
        row_sums->is_listed[key] = true;
        row_sums->keys[row_sums->count++] = key;
    }
    struct row_sum *row_sum = &row_sums->of[key];
    row_sum->value += part->value;
    row_sum->variance += part->variance;
    row_sum->objects += part->objects;
    row_sum->allocated += part->allocated;
    row_sum->allocated_variance += part->allocated_variance;
}

/* (1 - p) / p for the chance p that an object of this size is sampled. */
static double sampling_odds(double size, double period)
{
    double ratio = size / period;
    if (ratio < 0.01) /* nearly every object; the series spares a call to expm1 */
        return 1 / ratio - 0.5 + ratio / 12;
    return ratio > 40 ? 0 : 1 / expm1(ratio);
}

/* The sampling variance of one unit of a site's value. */
static double unit_variance(const struct columns *columns, const struct site *site, double value,
                            double objects)
{
    enum { ASSUMED_OBJECT_BYTES = 64 };
    double size = (double)site->object_bytes;
    if (size <= 0)
        size = value != 0 && objects != 0 ? fabs(value / objects) : ASSUMED_OBJECT_BYTES;
    switch (columns->sampling) {
    case SAMPLED_BY_BYTES:
        return size * sampling_odds(size, columns->period);
    case SAMPLED_OBJECTS:
        return sampling_odds(size, columns->period);
    case SAMPLED_BY_TICKS:
        return columns->period;
    case SAMPLED_WAITS: /* a Poisson count of exponential waits */
        return objects != 0 ? 2 * size : 0;
    default:
        return 0;
    }
}

void row_sums_add(struct row_sums *row_sums, const struct stack_table *stack_table,
                  const struct series_data *data, size_t observation, const struct columns *columns,
                  const struct site_groups *map)
{
    const struct observation *rows = &data->observations[observation];
    size_t width = data->series->sample_types->metric_count;
    for (size_t row = 0; row < rows->row_count; row++) {
        const int64_t *values = rows->values + row * width;
        size_t site = rows->sites ? rows->sites[row] : row;
        uint32_t key = map->site_keys[site];
        struct row_sum part = {
            .value = (double)values[columns->value],
            .objects = columns->objects == NO_INDEX ? 0 : (double)values[columns->objects],
            .allocated = columns->allocated == NO_INDEX ? 0 : (double)values[columns->allocated]};
        if (key == NO_INDEX || (part.value == 0 && part.objects == 0 && part.allocated == 0))
            continue;
        double variance =
            unit_variance(columns, &stack_table->sites.items[site], part.value, part.objects);
        part.variance = fabs(part.value) * variance;
        part.allocated_variance = fabs(part.allocated) * variance;
        row_sum_add(row_sums, key, &part);
        row_sum_add(row_sums, KEY_TOTAL, &part);
        if (key != map->unjudged_key)
            row_sum_add(row_sums, KEY_JUDGED, &part);
    }
    for (size_t i = 0, count = row_sums->count; map->enclosing_keys && i < count; i++) {
        uint32_t key = row_sums->keys[i];
        for (size_t at = 0; at < map->enclosing_keys[key].count; at++)
            row_sum_add(row_sums, map->enclosing_keys[key].items[at], &row_sums->of[key]);
    }
}
