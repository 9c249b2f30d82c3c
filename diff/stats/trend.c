#include "diff/stats/trend.h"

#include "base/units.h"
#include "diff/stats/comparison.h"

#include <math.h>
#include <string.h>

enum { PART_COUNT = LEAK_PART_COUNT, LATE_PART = 4, RISING_STEP_COUNT = 4 };

/* Late growth must be this share of the whole's pace, and this many standard errors. */
static const double late_share = 0.5, late_z = 2.0;

/* A step counts as rising from this share of the mean step. */
static const double rising_share = 0.2;

/* One process cut into parts of equally many observations. */
struct course {
    double hours[PART_COUNT];
    struct row_sum (*means)[PART_COUNT]; /* of each key */
    bool has_allocations;
};

/* Sums over processes. */
struct growth {
    double whole, whole_variance, late, late_variance;
    double steps[PART_COUNT - 1];
    double last, allocated;
};

struct fit {
    struct growth *of; /* each key */
    double hours, late_hours, quantum;
    size_t process_count;
};

static void follow_course(const struct grouping *grouping, size_t side,
                          const struct series_data *data, struct row_sums *row_sums,
                          struct course *course)
{
    const struct inputs *inputs = grouping->inputs;
    struct site_groups map = grouping_map(grouping, side);
    struct columns columns = columns_find(data, inputs->measure.metric);
    course->has_allocations = columns.allocated != NO_INDEX;
    for (size_t part = 0, next = 0; part < PART_COUNT; part++) {
        double count = 0, hours = 0;
        row_sums_clear(row_sums, false);
        for (;
             next < data->observation_count && next * PART_COUNT / data->observation_count == part;
             next++) {
            const struct observation *observation = &data->observations[next];
            row_sums_add(row_sums, inputs->name_table.sides[side].stack_table, data, next, &columns,
                         &map);
            count += (double)observation->snapshot_count;
            hours += (double)observation->snapshot_count *
                     (double)(observation->time_unix_ns - data->observations[0].time_unix_ns) /
                     HOUR_NS;
        }
        course->hours[part] = hours / count;
        for (size_t i = 0; i < row_sums->count; i++) {
            const struct row_sum *sum = &row_sums->of[row_sums->keys[i]];
            course->means[row_sums->keys[i]][part] =
                (struct row_sum){sum->value / count, sum->variance / count, 0,
                                 sum->allocated / count, sum->allocated_variance / count};
        }
    }
}

static double change_variance(const struct row_sum *earlier, const struct row_sum *later,
                              bool has_allocations)
{
    if (!has_allocations)
        return earlier->variance + later->variance;
    return shared_variance(earlier->variance, later->variance,
                           later->allocated_variance - earlier->allocated_variance);
}

static void add_growth(const struct row_sum means[PART_COUNT], bool has_allocations,
                       struct growth *growth)
{
    const struct row_sum *last = &means[PART_COUNT - 1];
    double whole = last->value - means[0].value, roughness = 0;
    for (size_t i = 0; i + 1 < PART_COUNT; i++) {
        double step = means[i + 1].value - means[i].value,
               departure = step - whole / (PART_COUNT - 1);
        growth->steps[i] += step;
        roughness += departure * departure / (PART_COUNT - 2);
    }
    growth->whole += whole;
    growth->whole_variance += change_variance(&means[0], last, has_allocations) + roughness;
    growth->late += last->value - means[LATE_PART].value;
    growth->late_variance +=
        fmax(change_variance(&means[LATE_PART], last, has_allocations), roughness);
    growth->last += last->value;
    growth->allocated += has_allocations ? last->allocated - means[0].allocated : NAN;
}

static bool is_still_growing_in_steps(const struct fit *fit, const struct growth *growth,
                                      bool has_noise)
{
    size_t rising_count = 0;
    for (size_t i = 0; i + 1 < PART_COUNT; i++)
        rising_count += growth->steps[i] > rising_share * growth->whole / (PART_COUNT - 1);
    return growth->late / fit->late_hours >= late_share * growth->whole / fit->hours &&
           (!has_noise || growth->late >= late_z * sqrt(growth->late_variance)) &&
           rising_count >= RISING_STEP_COUNT;
}

double trend_min_change(const struct inputs *inputs, double total)
{
    if (inputs->options->min_change.is_given)
        return amount_resolve(inputs->options->min_change, total, inputs->measure.unit);
    return fmax(measure_least_change(&inputs->measure), total / 100);
}

static void judge_growth(const struct grouping *grouping, const struct fit *fit, struct trends *out)
{
    double count = (double)fit->process_count;
    bool has_noise = grouping->inputs->options->has_noise_model;
    out->min_change = trend_min_change(grouping->inputs, fit->of[KEY_TOTAL].last / count);
    size_t tested_count = 0;
    for (size_t key = KEY_JUDGED; key < grouping->keys.count; key++)
        tested_count += fit->of[key].last / count >= out->min_change && fit->of[key].last > 0;
    double z = critical_z(2 * FALSE_ALARM_RATE / (double)MAX(tested_count, 1)); /* one-sided */
    struct trend *trends = ARENA_ARRAY(grouping->inputs->arena, struct trend, grouping->keys.count);
    for (uint32_t key = 0; key < grouping->keys.count; key++) {
        const struct growth *growth = &fit->of[key];
        double error =
            has_noise ? sqrt(fmax(growth->whole_variance, fabs(growth->whole) * fit->quantum)) : 0;
        bool has_grown = growth->whole > 0 && growth->whole >= z * error &&
                         growth->whole / count >= out->min_change && key != grouping->profiler_key;
        trends[key] = (struct trend){
            .has_grown = has_grown,
            .is_leak = has_grown && is_still_growing_in_steps(fit, growth, has_noise),
            .per_hour = growth->whole / fit->hours,
            .error_per_hour = error / fit->hours,
            .now = growth->last / count,
            .kept_share =
                growth->allocated > 0 ? fmax(0, fmin(1, growth->whole / growth->allocated)) : NAN};
    }
    out->of = trends;
}

static bool can_show_leak(const struct series_data *data)
{
    return data->fresh_count >= LEAK_COLLECTION_COUNT && data->observation_count >= PART_COUNT &&
           series_length_ns(data) > 0;
}

struct trends trends_test(const struct grouping *grouping, size_t side)
{
    const struct input_side *source = &grouping->inputs->sides[side];
    struct trends trends = {0};
    for (size_t i = 0; i < source->series_data.count; i++)
        if (can_show_leak(source->series_data.items[i]))
            trends.window_ns =
                MAX(trends.window_ns, series_length_ns(source->series_data.items[i]));
    if (!trends.window_ns)
        return trends;
    SCOPED(arena_release) struct arena scratch = {0};
    struct row_sums row_sums = row_sums_new(&scratch, grouping->keys.count);
    struct course course = {
        .means = arena_allocate(&scratch, grouping->keys.count, sizeof *course.means)};
    struct fit fit = {.of = ARENA_ARRAY(&scratch, struct growth, grouping->keys.count)};
    for (size_t i = 0; i < source->series_data.count; i++) {
        const struct series_data *data = source->series_data.items[i];
        if (!can_show_leak(data))
            continue;
        follow_course(grouping, side, data, &row_sums, &course);
        for (size_t at = 0; at < row_sums.count; at++) {
            add_growth(course.means[row_sums.keys[at]], course.has_allocations,
                       &fit.of[row_sums.keys[at]]);
            memset(course.means[row_sums.keys[at]], 0, sizeof *course.means);
        }
        row_sums_clear(&row_sums, true);
        fit.hours += course.hours[PART_COUNT - 1] - course.hours[0];
        fit.late_hours += course.hours[PART_COUNT - 1] - course.hours[LATE_PART];
        fit.quantum =
            fmax(fit.quantum, columns_find(data, grouping->inputs->measure.metric).quantum);
        fit.process_count++;
    }
    judge_growth(grouping, &fit, &trends);
    return trends;
}
