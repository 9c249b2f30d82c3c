#include "diff/side/side_gauges.h"

#include "base/map.h"
#include "base/text.h"

#include <math.h>

enum { POINT_COUNT = 32 };

/* A process has a series for each kind of profile, and they share its gauges. */
static range_list one_range_each(struct arena *arena, const struct side *side,
                                 const struct side_query *query)
{
    range_list ranges = {0};
    struct map positions = {0};
    for (size_t i = 0; i < side->ranges.count; i++) {
        struct series_range range = side_settled_range(side, side->ranges.items[i], query);
        if (range.since_unix_ns > range.until_unix_ns)
            continue;
        bool is_new;
        uint64_t *position =
            map_insert(arena, &positions, (uint64_t)range.series->process, &is_new);
        if (is_new) {
            *position = ranges.count;
            VECTOR_PUSH(arena, &ranges, range);
        } else if (text_equal(range.series->sample_types->kind, "heap")) {
            ranges.items[*position] = range;
        }
    }
    return ranges;
}

/* A saved baseline has only a summary, so it gets the two points that have that summary. */
static gauge_point_list points_of_summary(struct arena *arena, const struct series_data *data,
                                          const struct gauge_set *gauges)
{
    struct gauge_point first = {data->observations[0].time_unix_ns},
                       last = {data->observations[data->observation_count - 1].time_unix_ns};
    /* Sums of snapshots stand at their mean times, from which no counter's rate follows. */
    bool has_ends = data->observation_count == data->fresh_count && !data->series->stale_count;
    size_t count = 0;
    for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        const struct gauge_summary *summary = &gauges->of[gauge];
        bool is_counter = gauge_table[gauge].is_counter,
             is_known = summary->count && (!is_counter || has_ends);
        double reach = sqrt(summary->variance / 2 / sqrt((double)MAX(summary->count, 2) / 2));
        first.of[gauge] = !is_known ? NAN : is_counter ? summary->minimum : summary->mean - reach;
        last.of[gauge] = !is_known ? NAN : is_counter ? summary->maximum : summary->mean + reach;
        count = MAX(count, summary->count);
    }
    first.reading_count = (count + 1) / 2;
    last.reading_count = count / 2;
    gauge_point_list points = {0};
    if (first.reading_count)
        VECTOR_PUSH(arena, &points, first);
    if (last.reading_count)
        VECTOR_PUSH(arena, &points, last);
    return points;
}

struct error *side_read_gauges(struct arena *arena, const struct side *side,
                               const struct side_query *query, size_t most_count, side_gauges *out)
{
    *out = (side_gauges){0};
    if (!side->store) {
        const struct side_data *saved = side->side_data[0];
        for (size_t i = 0; saved->gauges && i < saved->dataset.series_count; i++) {
            const struct series_data *data = &saved->dataset.series_data[i];
            VECTOR_PUSH(arena, out,
                        (struct process_gauges){data->series,
                                                points_of_summary(arena, data, &saved->gauges[i])});
        }
        return NULL;
    }
    SCOPED(arena_release) struct arena scratch = {0};
    range_list ranges = one_range_each(&scratch, side, query);
    ranges_keep_evenly(&ranges, most_count);
    gauge_point_list *points = ARENA_ARRAY(&scratch, gauge_point_list, ranges.count);
    TRY(store_read_gauge_points(side->store, arena, ranges.items, ranges.count, POINT_COUNT,
                                points));
    for (size_t i = 0; i < ranges.count; i++)
        VECTOR_PUSH(arena, out, (struct process_gauges){ranges.items[i].series, points[i]});
    return NULL;
}

void side_gauges_drop_stopped(side_gauges *gauges, int64_t max_age_ns)
{
    enum { MISSED_COUNT = 4 };
    for (struct process_gauges *process = gauges->items; process < gauges->items + gauges->count;
         process++) {
        gauge_point_list *points = &process->points;
        const struct series *series = process->series;
        if (points->count < 2)
            continue;
        int64_t last_ns = points->items[points->count - 1].time_unix_ns,
                spacing_ns =
                    (last_ns - points->items[0].time_unix_ns) / (int64_t)(points->count - 1),
                end_ns = max_age_ns
                             ? MIN(series->last_unix_ns, series->started_unix_ns + max_age_ns)
                             : series->last_unix_ns;
        if (end_ns - last_ns > MISSED_COUNT * spacing_ns)
            points->count = 0;
    }
}

void side_gauges_mean(const side_gauges *gauges, double out[GAUGE_COUNT])
{
    for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        double sum = 0, process_count = 0;
        for (const struct process_gauges *process = gauges->items;
             process < gauges->items + gauges->count; process++) {
            double own = 0, count = 0;
            for (const struct gauge_point *point = process->points.items;
                 point < process->points.items + process->points.count; point++) {
                if (isnan(point->of[gauge]))
                    continue;
                own += point->of[gauge] * (double)point->reading_count;
                count += (double)point->reading_count;
            }
            sum += count > 0 ? own / count : 0;
            process_count += count > 0;
        }
        out[gauge] = process_count > 0 ? sum / process_count : NAN;
    }
}

const char *side_gauges_request_counter(const side_gauges *side)
{
    for (size_t i = side->count; i-- > 0;)
        if (side->items[i].series->request_counter)
            return side->items[i].series->request_counter;
    return NULL;
}

void gauge_sets_mean(const struct gauge_set *sets, size_t set_count, double out[GAUGE_COUNT])
{
    for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        double sum = 0, count = 0;
        for (size_t i = 0; i < set_count; i++) {
            const struct gauge_summary *summary = &sets[i].of[gauge];
            sum += summary->count ? summary->mean : 0;
            count += summary->count > 0;
        }
        out[gauge] = count > 0 ? sum / count : NAN;
    }
}

void side_data_mean_reading(const struct side_data *side_data, double out[GAUGE_COUNT])
{
    gauge_sets_mean(side_data->gauges, side_data->gauges ? side_data->dataset.series_count : 0,
                    out);
}
