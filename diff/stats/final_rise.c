#include "diff/stats/final_rise.h"

#include "diff/stats/noise.h"

#include <math.h>

/* The steady state is that of so many points before the onset. */
enum { STEADY_POINT_COUNT = 24 };

/* A rise counts from this many deviations, and a burst also needs this share of the level. */
static const double rise_z = 4, burst_share = 0.2;

struct level {
    double mean, deviation;
};

/* Of the points before `end`, of which there must be one. */
static struct level level_before(const struct course *course, size_t end)
{
    struct course steady = course_part(course, end - MIN(end, STEADY_POINT_COUNT), end);
    double mean = course_mean(&steady).value, squares = 0;
    for (size_t i = 0; i < steady.points.count; i++)
        squares += pow(steady.points.items[i].value - mean, 2);
    return (struct level){mean, sqrt(squares / (double)steady.points.count)};
}

struct final_rise final_rise_since(const struct course *course, struct trend_rule rule,
                                   int64_t onset_unix_ns)
{
    if (course->points.count < 2)
        return (struct final_rise){0};
    size_t end = MIN(MAX(course_find(course, onset_unix_ns + 1), 1), course->points.count - 1);
    struct level level = level_before(course, end);
    const struct course_point *last = course_last(course);
    double noise = hypot(hypot(level.deviation, sqrt(last->variance)),
                         hypot(rule.drift_share * level.mean, rule.drift) / 2);
    bool is_rise = last->value - level.mean >= fmax(rule.min_change, rise_z * noise);
    return (struct final_rise){is_rise ? onset_unix_ns : 0, level.mean, last->value};
}

/* The last few points, if they stand far above all that came before. 0 if they do not. */
static int64_t find_burst(const struct course *course)
{
    const struct course_point *points = course->points.items;
    double last = course_last(course)->value;
    int64_t onset_unix_ns = 0;
    for (size_t end = course->points.count - 1;
         end > 0 && end + STRETCH_PART_COUNT >= course->points.count; end--) {
        struct level level = level_before(course, end);
        double least = fmax(burst_share * level.mean, rise_z * level.deviation);
        if (onset_unix_ns && points[end].value < level.mean + least / 2)
            break;
        if (last >= level.mean + least && points[end].value >= level.mean + least / 2)
            onset_unix_ns = points[end - 1].time_unix_ns;
    }
    return onset_unix_ns;
}

struct final_rise final_rise_find(const struct course *course, struct trend_rule rule)
{
    if (course->points.count < 2)
        return (struct final_rise){0};
    rule.chance = FALSE_ALARM_RATE;
    rule.has_noise = true;
    struct trend trend = trend_find(course, &rule);
    int64_t onset_unix_ns = trend.shape >= TREND_YOUNG ? 0 : find_burst(course);
    if (!onset_unix_ns && trend.shape)
        onset_unix_ns = trend.onset_unix_ns;
    return onset_unix_ns ? final_rise_since(course, rule, onset_unix_ns) : (struct final_rise){0};
}
