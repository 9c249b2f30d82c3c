#include "store/read_plan.h"

#include "base/units.h"

#include <string.h>

enum read_method read_method_choose(const struct read_plan *plan,
                                    const struct sample_types *sample_types,
                                    const struct time_stats *time_stats, bool is_downsampled)
{
    if (!time_stats->fresh_count)
        return READ_NEAREST;
    if (!is_downsampled &&
        (size_t)time_stats->fresh_count <= (plan->raw_count ?: STORE_RAW_SNAPSHOT_COUNT))
        return READ_EACH;
    if (plan->wants_counters && sample_types_has_temporality(sample_types, TEMPORALITY_COUNTER))
        return READ_POINTS;
    return READ_SLICES;
}

void series_set_method(struct series_data *data, enum read_method method)
{
    data->has_levels = method != READ_POINTS;
    data->has_counters = method != READ_SLICES;
}

static size_t wanted_count(const struct read_plan *plan)
{
    return MAX(plan->observation_count, 1);
}

struct sample_points sample_points_plan(const struct read_plan *plan, int64_t first_unix_ns,
                                        int64_t last_unix_ns)
{
    return (struct sample_points){
        .rest = {first_unix_ns, last_unix_ns - 1},
        .mark_unix_ns = first_unix_ns,
        .width_ns = (last_unix_ns - first_unix_ns) / (int64_t)wanted_count(plan),
        .left_count = wanted_count(plan),
    };
}

void sample_points_advance(struct sample_points *sample_points, int64_t point_unix_ns)
{
    sample_points->mark_unix_ns += sample_points->width_ns;
    sample_points->rest.since_unix_ns = --sample_points->left_count
                                            ? MAX(sample_points->mark_unix_ns, point_unix_ns + 1)
                                            : sample_points->rest.until_unix_ns + 1;
}

static int64_t slice_unit_ns(int64_t widest_ns)
{
    return widest_ns >= DAY_NS ? DAY_NS : widest_ns >= HOUR_NS ? HOUR_NS : 1;
}

size_t store_count_rollups(const struct read_plan *plan, int64_t length_ns)
{
    return (size_t)(length_ns /
                    MAX(slice_unit_ns(length_ns / (int64_t)wanted_count(plan)), HOUR_NS));
}

struct slices slices_plan(const struct read_plan *plan, const struct time_stats *time_stats)
{
    int64_t length_ns = time_stats->last_unix_ns - time_stats->first_unix_ns;
    int64_t widest_ns = MAX(length_ns / (int64_t)wanted_count(plan), 1);
    int64_t unit_ns = slice_unit_ns(widest_ns);
    int64_t width_ns = time_floor(widest_ns, unit_ns);
    return (struct slices){
        /* The nearest boundary, so that the first slice is no sliver. */
        .origin_unix_ns = time_floor(time_stats->first_unix_ns + unit_ns / 2, unit_ns),
        .width_ns = width_ns,
        .count = (size_t)MAX(length_ns / width_ns, 1),
    };
}

struct slices slices_at_most(size_t max_count, const struct time_stats *time_stats)
{
    int64_t length_ns = MAX(time_stats->last_unix_ns - time_stats->first_unix_ns, 0);
    int64_t least_ns = length_ns / (int64_t)max_count + 1;
    int64_t unit_ns = least_ns > DAY_NS / 2 ? DAY_NS : least_ns > HOUR_NS / 2 ? HOUR_NS : 1;
    return (struct slices){
        .origin_unix_ns = time_floor(time_stats->first_unix_ns + unit_ns / 2, unit_ns),
        .width_ns = time_floor(least_ns + unit_ns - 1, unit_ns),
        .count = max_count,
    };
}

static size_t slice_at(const struct slices *slices, int64_t time_unix_ns)
{
    if (!slices->count)
        return 0;
    int64_t index = MAX(time_unix_ns - slices->origin_unix_ns, 0) / slices->width_ns;
    return MIN((size_t)index, slices->count - 1);
}

size_t slices_find(const struct slices *slices, const struct time_stats *piece)
{
    return slice_at(slices, time_stats_mean_unix_ns(piece));
}

bool sum_fits(const struct time_stats *sum, struct window window, const struct slices *slices)
{
    return window_holds(window, sum->first_unix_ns) && window_holds(window, sum->last_unix_ns) &&
           slice_at(slices, sum->first_unix_ns) == slice_at(slices, sum->last_unix_ns);
}

bool downsampled_sum_counts(const struct time_stats *sum, struct window window)
{
    return window_holds(window, time_stats_mean_unix_ns(sum));
}

struct observation observation_of(const struct time_stats *time_stats)
{
    return (struct observation){time_stats_mean_unix_ns(time_stats), time_stats->duration_ns,
                                (size_t)time_stats->fresh_count};
}

struct error *observation_fill(struct observation *observation, struct arena *arena,
                               const struct rows *rows, site_finder *find, void *context)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += !values_are_zero(rows_at(rows, i) + 1, rows->width);
    uint32_t *sites = ARENA_ARRAY(arena, uint32_t, count);
    int64_t *values = ARENA_ARRAY(arena, int64_t, count * rows->width);
    for (size_t i = 0, taken = 0; i < rows->count; i++) {
        const int64_t *row = rows_at(rows, i);
        if (values_are_zero(row + 1, rows->width))
            continue;
        TRY(find(context, row[0], &sites[taken]));
        memcpy(values + taken++ * rows->width, row + 1, rows->width * sizeof *values);
    }
    observation->row_count = count;
    observation->sites = sites;
    observation->values = values;
    return NULL;
}
