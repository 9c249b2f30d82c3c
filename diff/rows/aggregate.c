#include "diff/rows/aggregate.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/side/metric.h"

#include <math.h>

static void find_sampling(const struct layout *layout, const struct metric *metric,
                          struct columns *columns)
{
    bool is_by_bytes = text_equal(layout->period_unit, "bytes");
    double period = (double)layout->period, unit_ns = unit_nanoseconds(metric->unit);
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
        double period_ns = period * unit_nanoseconds(layout->period_unit);
        if (unit_ns > 0 && period_ns > 0)
            columns->quantum = period_ns / unit_ns;
        else if (text_equal(metric->name, layout->period_type) && period > 1)
            columns->quantum = period;
        columns->sampling = SAMPLED_BY_TICKS;
        columns->period = columns->quantum;
    }
}

struct columns columns_find(const struct track *track, const char *metric)
{
    const struct layout *layout = track->series->layout;
    struct columns columns = {.value = layout_find_metric(layout, metric),
                              .objects = measure_find_objects(layout, metric),
                              .allocated = NO_INDEX};
    if (columns.value == NO_INDEX)
        return columns;
    columns.temporality = layout->metrics[columns.value].temporality;
    columns.is_filled =
        columns.temporality == TEMPORALITY_COUNTER ? track->has_counters : track->has_levels;
    uint32_t allocated = layout_find_metric(layout, "alloc_space");
    if (text_equal(metric, "inuse_space") && track->has_counters && allocated != NO_INDEX &&
        layout->metrics[allocated].temporality == TEMPORALITY_COUNTER)
        columns.allocated = allocated;
    find_sampling(layout, &layout->metrics[columns.value], &columns);
    return columns;
}

double observation_weight(const struct track *track, size_t index, const struct columns *columns,
                          bool is_rate)
{
    const struct observation *observation = &track->observations[index];
    if (columns_are_differenced(columns, is_rate))
        return index ? (double)(observation->time_unix_ns - observation[-1].time_unix_ns) / 1e9 : 0;
    return is_rate ? (double)observation->duration_ns / 1e9 : (double)observation->snapshot_count;
}

double track_weight(const struct track *track, const struct columns *columns, bool is_rate)
{
    double weight = 0;
    for (size_t i = 0; i < track->observation_count; i++)
        weight += observation_weight(track, i, columns, is_rate);
    return weight;
}

void track_add_site_means(const struct track *track, const char *metric, bool is_rate, double share,
                          double *means)
{
    struct columns columns = columns_find(track, metric);
    size_t width = track->series->layout->metric_count, last = track->observation_count - 1;
    double weight = track_weight(track, &columns, is_rate) / share;
    bool is_differenced = columns_are_differenced(&columns, is_rate);
    for (size_t i = 0; i <= last; i++) {
        if (is_differenced && i > 0 && i < last)
            continue;
        const struct observation *observation = &track->observations[i];
        double divisor = is_differenced && i == 0 ? -weight : weight;
        for (size_t row = 0; row < observation->row_count; row++)
            means[observation->sites ? observation->sites[row] : row] +=
                (double)observation->values[row * width + columns.value] / divisor;
    }
}

struct tallies tallies_new(struct arena *arena, size_t key_count)
{
    return (struct tallies){.of = ARENA_ARRAY(arena, struct tally, key_count),
                            .keys = ARENA_ARRAY(arena, uint32_t, key_count),
                            .is_listed = ARENA_ARRAY(arena, bool, key_count)};
}

void tallies_clear(struct tallies *tallies, bool forgets)
{
    for (size_t i = 0; i < tallies->count; i++) {
        tallies->of[tallies->keys[i]] = (struct tally){0};
        tallies->is_listed[tallies->keys[i]] = !forgets;
    }
    if (forgets)
        tallies->count = 0;
}

static void tally_add(struct tallies *tallies, uint32_t key, const struct tally *part)
{
    if (!tallies->is_listed[key]) {
        tallies->is_listed[key] = true;
        tallies->keys[tallies->count++] = key;
    }
    struct tally *tally = &tallies->of[key];
    tally->value += part->value;
    tally->variance += part->variance;
    tally->objects += part->objects;
    tally->allocated += part->allocated;
    tally->allocated_variance += part->allocated_variance;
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

void tallies_add(struct tallies *tallies, const struct catalog *catalog, const struct track *track,
                 size_t observation, const struct columns *columns, const struct key_map *map)
{
    const struct observation *rows = &track->observations[observation];
    size_t width = track->series->layout->metric_count;
    for (size_t row = 0; row < rows->row_count; row++) {
        const int64_t *values = rows->values + row * width;
        size_t site = rows->sites ? rows->sites[row] : row;
        uint32_t key = map->site_keys[site];
        struct tally part = {
            .value = (double)values[columns->value],
            .objects = columns->objects == NO_INDEX ? 0 : (double)values[columns->objects],
            .allocated = columns->allocated == NO_INDEX ? 0 : (double)values[columns->allocated]};
        if (key == NO_INDEX || (part.value == 0 && part.objects == 0 && part.allocated == 0))
            continue;
        double variance =
            unit_variance(columns, &catalog->sites.items[site], part.value, part.objects);
        part.variance = fabs(part.value) * variance;
        part.allocated_variance = fabs(part.allocated) * variance;
        tally_add(tallies, key, &part);
        tally_add(tallies, KEY_TOTAL, &part);
        if (key != map->unjudged_key)
            tally_add(tallies, KEY_JUDGED, &part);
    }
}
