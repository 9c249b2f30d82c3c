/* The rule for growth in processes with too few collections to fit; see diff/stats/trend.h. */
#include "base/units.h"
#include "diff/stats/trend.h"

#include <math.h>
#include <string.h>

enum { THIRD_COUNT = 3 };

struct third {
    double lowest, highest;
    struct row_sum sum;
    size_t seen_count; /* observations since the row first appeared */
};

struct rise {
    double growth, variance, allocated, last;
    size_t process_count; /* in which its minimum rose */
};

struct survey {
    const struct grouping *grouping;
    size_t side;
    struct row_sums row_sums;
    struct third (*thirds)[THIRD_COUNT]; /* of each key, in one process */
    struct rise *rises;
    double hours;
    size_t process_count;
};

static void third_add(struct third *third, const struct row_sum *row_sum, double snapshot_count)
{
    double value = row_sum->value / snapshot_count;
    third->lowest = third->seen_count ? fmin(third->lowest, value) : value;
    third->highest = fmax(third->highest, value);
    third->sum.value += value;
    third->sum.variance += row_sum->variance / snapshot_count;
    third->sum.allocated += row_sum->allocated;
    third->seen_count++;
}

static void add_rise(struct third thirds[THIRD_COUNT], const size_t counts[THIRD_COUNT],
                     double min_change, struct rise *rise)
{
    for (size_t i = 0; i < THIRD_COUNT; i++)
        if (thirds[i].seen_count < counts[i])
            thirds[i].lowest = 0;
    const struct third *first = &thirds[0], *last = &thirds[2];
    double first_count = (double)counts[0], last_count = (double)counts[2];
    rise->process_count += first->lowest < thirds[1].lowest && thirds[1].lowest < last->lowest &&
                           last->lowest - first->highest >= min_change;
    rise->growth += last->sum.value / last_count - first->sum.value / first_count;
    rise->variance += last->sum.variance / last_count + first->sum.variance / first_count;
    rise->allocated += last->sum.allocated / last_count - first->sum.allocated / first_count;
}

static void survey_process(struct survey *survey, const struct series_data *data, double min_change)
{
    const struct inputs *inputs = survey->grouping->inputs;
    struct site_groups map = grouping_map(survey->grouping, survey->side);
    struct columns columns = columns_find(data, inputs->measure.metric);
    struct row_sums *row_sums = &survey->row_sums;
    size_t counts[THIRD_COUNT] = {0};
    double hours[THIRD_COUNT] = {0}, snapshot_count = 1;
    for (size_t at = 0; at < data->observation_count; at++) {
        size_t third = at * THIRD_COUNT / data->observation_count;
        snapshot_count = (double)data->observations[at].snapshot_count;
        row_sums_clear(row_sums, false);
        row_sums_add(row_sums, inputs->name_table.sides[survey->side].stack_table, data, at,
                     &columns, &map);
        for (size_t i = 0; i < row_sums->count; i++)
            third_add(&survey->thirds[row_sums->keys[i]][third], &row_sums->of[row_sums->keys[i]],
                      snapshot_count);
        counts[third]++;
        hours[third] +=
            (double)(data->observations[at].time_unix_ns - data->observations[0].time_unix_ns) /
            HOUR_NS;
    }
    for (size_t i = 0; i < row_sums->count; i++) {
        uint32_t key = row_sums->keys[i];
        add_rise(survey->thirds[key], counts, min_change, &survey->rises[key]);
        survey->rises[key].last += row_sums->of[key].value / snapshot_count;
        memset(survey->thirds[key], 0, sizeof *survey->thirds);
    }
    row_sums_clear(row_sums, true);
    survey->hours += hours[2] / (double)counts[2] - hours[0] / (double)counts[0];
    survey->process_count++;
}

struct trends trends_find_rising_minima(const struct grouping *grouping, size_t side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct input_side *source = &grouping->inputs->sides[side];
    size_t key_count = grouping->keys.count;
    struct survey survey = {.grouping = grouping,
                            .side = side,
                            .row_sums = row_sums_new(&scratch, key_count),
                            .thirds = arena_allocate(&scratch, key_count, sizeof *survey.thirds),
                            .rises = ARENA_ARRAY(&scratch, struct rise, key_count)};
    struct trends trends = {.min_change =
                                trend_min_change(grouping->inputs, source->summary.total)};
    for (size_t i = 0; i < source->series_data.count; i++) {
        const struct series_data *data = source->series_data.items[i];
        trends.window_ns = MAX(trends.window_ns, series_length_ns(data));
        if (data->observation_count >= GROWTH_COLLECTION_COUNT && series_length_ns(data) > 0)
            survey_process(&survey, data, trends.min_change);
    }
    if (!survey.process_count)
        return trends;
    struct trend *of = ARENA_ARRAY(grouping->inputs->arena, struct trend, key_count);
    for (uint32_t key = 0; key < key_count; key++) {
        const struct rise *rise = &survey.rises[key];
        of[key] = (struct trend){
            .has_grown =
                2 * rise->process_count > survey.process_count && key != grouping->profiler_key,
            .per_hour = rise->growth / survey.hours,
            .error_per_hour = sqrt(rise->variance) / survey.hours,
            .now = rise->last / (double)survey.process_count,
            .kept_share =
                rise->allocated > 0 ? fmax(0, fmin(1, rise->growth / rise->allocated)) : NAN};
    }
    trends.of = of;
    return trends;
}
