#include "diff/stats/trend.h"

#include "base/units.h"

#include <math.h>

/* Each candidate is at most this share of the length of the one before. */
static const double candidate_ratio = 0.75;

/* Wander is taken to be at most this share of the process. Beyond that, uneven steps are those of a
 * leak that comes in bursts. */
static const double widest_wander = 0.1;

/* The later half must keep this share of the whole's pace, and the last two steps the smaller. */
static const double late_share = 0.5, last_share = 0.25;

/* A step counts as rising from this share of the mean step. */
static const double rising_share = 0.2;

/* A rise is young before it has lasted this long, or this share of the course if that is less. */
static const int64_t grown_up_ns = 10 * MINUTE_NS;
static const double grown_up_share = 0.2;

static double square(double value)
{
    return value * value;
}

/* Without wander. Scatter is itself estimated, the less surely the fewer points there are. */
static double base_variance(const struct course *course, const struct stretch *stretch,
                            const struct trend_rule *rule)
{
    return stretch->sampling_variance +
           stretch->scatter_variance * (1 + 12 / (double)course->points.count) +
           square(rule->drift_share * stretch->parts[0].value) + square(rule->drift) +
           (rule->is_count ? stretch->parts[stretch->part_count - 1].value : 0);
}

double trend_variance(const struct course *course, const struct stretch *stretch,
                      const struct trend_rule *rule)
{
    if (!rule->has_noise)
        return 0;
    double size_before = fmax(0, course->size - stretch->rise);
    return base_variance(course, stretch, rule) +
           fmin(stretch->wander_variance, square(widest_wander * size_before));
}

static double chance_of(double rise, double variance)
{
    return variance > 0 ? erfc(rise / sqrt(2 * variance)) / 2 : rise <= 0;
}

static bool rises_in_steps(const struct stretch *stretch)
{
    size_t count = stretch->part_count - 1, rising_count = 0;
    double largest = 0, second = 0, whole = stretch_rise(stretch, 0, count);
    for (size_t i = 0; i < count; i++) {
        double step = stretch_rise(stretch, i, i + 1);
        rising_count +=
            step > rising_share * whole * stretch_hours(stretch, i, i + 1) / stretch->hours;
        second = fmax(second, fmin(largest, step));
        largest = fmax(largest, step);
    }
    if (count < 5)
        return rising_count == count && largest <= 0.6 * whole;
    return rising_count >= 4 && largest + second <= 0.8 * whole;
}

static bool still_rises(const struct stretch *stretch, const struct trend_rule *rule)
{
    size_t last = stretch->part_count - 1, middle = (last + 1) / 2;
    double pace = stretch->rise / stretch->hours, late = stretch_rise(stretch, middle, last);
    double scatter = rule->has_noise ? stretch->scatter_variance : 0;
    double late_variance =
        rule->has_noise ? fmax(stretch_sampling_variance(stretch, middle, last), scatter) : 0;
    return late >= late_share * pace * stretch_hours(stretch, middle, last) &&
           late >= 1.5 * sqrt(late_variance) &&
           stretch_rise(stretch, last - 2, last) + sqrt(scatter) >=
               last_share * pace * stretch_hours(stretch, last - 2, last);
}

/* A figure that comes and goes returns to heights that it had before. */
static bool reaches_new_heights(const struct course *course, size_t first,
                                const struct stretch *stretch)
{
    struct course before = course_part(course, 0, first);
    int64_t width_ns = (int64_t)(stretch->hours * HOUR_NS / 4);
    return stretch->parts[stretch->part_count - 1].value -
               course_extremes(&before, width_ns).peak >=
           stretch->rise / 2;
}

/* Any short stretch of a cache that fills ever more slowly looks straight. */
static bool is_tail_of_faster_rise(const struct course *course, size_t first,
                                   const struct stretch *stretch)
{
    const struct course_point *points = course->points.items;
    int64_t length_ns = course_last(course)->time_unix_ns - points[first].time_unix_ns;
    size_t earlier = course_find(course, points[first].time_unix_ns - length_ns);
    if (points[first].value - points[earlier].value <= stretch->rise * 1.25)
        return false;
    size_t last = stretch->part_count - 1, middle = (last + 1) / 2;
    return 2 * length_ns < course_span_ns(course) ||
           stretch_rise(stretch, middle, last) / stretch_hours(stretch, middle, last) <
               0.75 * stretch->rise / stretch->hours;
}

static bool is_grown_up(const struct course *course, size_t first, const struct stretch *stretch)
{
    struct course since = course_part(course, first, course->points.count);
    return course_reading_count(course) >= LEAK_COLLECTION_COUNT &&
           since.points.count >= STRETCH_PART_COUNT && stretch->part_count >= 6 &&
           (double)course_span_ns(&since) >=
               fmin((double)grown_up_ns, grown_up_share * (double)course_span_ns(course));
}

/* `penalty` is how many candidates share the chance of a false alarm with this one. */
static struct trend try_onset(const struct course *course, const struct trend_rule *rule,
                              size_t first, double penalty)
{
    struct trend trend = {.chance = 1,
                          .onset = first,
                          .onset_unix_ns = course->points.items[first].time_unix_ns,
                          .stretch = stretch_measure(course, first)};
    const struct stretch *stretch = &trend.stretch;
    double variance = trend_variance(course, stretch, rule);
    trend.per_hour = stretch->part_count > 1 ? stretch->rise / stretch->hours : NAN;
    trend.error_per_hour = sqrt(variance) / stretch->hours;
    if (stretch->part_count < GROWTH_COLLECTION_COUNT || stretch->rise <= 0 ||
        stretch->rise < rule->min_change || !reaches_new_heights(course, first, stretch))
        return trend;
    double jump_variance =
        rule->has_noise ? base_variance(course, stretch, rule) + stretch->step_variance : 0;
    trend.chance = penalty * chance_of(stretch->rise, fmin(variance, jump_variance));
    if (trend.chance > rule->chance)
        return trend;
    trend.shape = TREND_GREW;
    double own_rise = stretch->rise - stretch_traffic_share(stretch) *
                                          stretch->parts[stretch->part_count - 1].value;
    double own_chance = penalty * chance_of(own_rise, variance);
    if (own_chance > rule->chance || own_rise < rule->min_change) {
        trend.follows_traffic = own_rise < stretch->rise / 2;
    } else if (rises_in_steps(stretch) && still_rises(stretch, rule) &&
               !is_tail_of_faster_rise(course, first, stretch)) {
        trend.shape = is_grown_up(course, first, stretch) ? TREND_GROWING : TREND_YOUNG;
        trend.chance = own_chance;
    }
    return trend;
}

/* The sum of squares that a level, and from `onset_ns` on a straight rise, leave unexplained.
 * Points are weighted by the time that they stand for, since those near the end lie closer
 * together. */
static double hinge_misfit(const struct course *course, int64_t onset_unix_ns)
{
    const struct course_point *points = course->points.items;
    size_t last = course->points.count - 1;
    double weight = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i <= last; i++) {
        double share =
            (double)(points[MIN(i + 1, last)].time_unix_ns - points[i ? i - 1 : 0].time_unix_ns);
        double hours = (double)MAX(points[i].time_unix_ns - onset_unix_ns, 0) / HOUR_NS;
        double value = points[i].value - points[0].value;
        weight += share;
        x += share * hours;
        y += share * value;
        xx += share * hours * hours;
        xy += share * hours * value;
        yy += share * value * value;
    }
    double spread = xx - x * x / weight, product = xy - x * y / weight;
    return yy - y * y / weight - (spread > 0 && product > 0 ? product * product / spread : 0);
}

int64_t trend_fit_onset(const struct course *course)
{
    enum { TRIES_PER_POINT = 4 };
    const struct course_point *points = course->points.items;
    int64_t start = points[0].time_unix_ns, best = start, span_ns = course_span_ns(course);
    if (!span_ns)
        return start;
    double straight = hinge_misfit(course, start), least = straight;
    for (size_t i = 0; i + 1 < course->points.count; i++) {
        for (int64_t step = 0; step < TRIES_PER_POINT; step++) {
            int64_t onset =
                points[i].time_unix_ns +
                (points[i + 1].time_unix_ns - points[i].time_unix_ns) / TRIES_PER_POINT * step;
            double misfit = hinge_misfit(course, onset);
            if (misfit < least) {
                least = misfit;
                best = onset;
            }
        }
    }
    return least < straight / 2 && best - start > span_ns / 16 ? best : start;
}

/* The candidates are far apart, and the surest one need not begin where the rise does. */
static struct trend refine_onset(const struct course *course, const struct trend_rule *rule,
                                 const struct trend *found, double penalty)
{
    int64_t length_ns = course_last(course)->time_unix_ns - found->onset_unix_ns;
    size_t first = course_find(course, found->onset_unix_ns - 2 * length_ns);
    struct course around = course_part(course, first, course->points.count);
    int64_t onset_unix_ns = trend_fit_onset(&around);
    if (first && onset_unix_ns == around.points.items[0].time_unix_ns)
        onset_unix_ns = trend_fit_onset(course);
    size_t onset = course_find(course, onset_unix_ns + 1) - 1;
    struct trend refined = try_onset(course, rule, onset, onset ? penalty : 2);
    /* A candidate that takes in some of the level before a young rise makes it no older. */
    if (refined.shape < MIN(found->shape, TREND_YOUNG))
        return *found;
    refined.onset_unix_ns = onset_unix_ns;
    refined.chance = fmin(refined.chance, found->chance);
    return refined;
}

static size_t next_candidate(const struct course *course, size_t first)
{
    int64_t end = course_last(course)->time_unix_ns;
    double length_ns = candidate_ratio * (double)(end - course->points.items[first].time_unix_ns);
    size_t next = MAX(course_find(course, end - (int64_t)length_ns), first + 1);
    size_t shortest = course->points.count - MIN(course->points.count, GROWTH_COLLECTION_COUNT);
    return first < shortest ? MIN(next, shortest) : 0;
}

struct trend trend_find(const struct course *course, const struct trend_rule *rule)
{
    if (!course->points.count)
        return (struct trend){.chance = 1, .per_hour = NAN, .error_per_hour = NAN};
    /* The whole course gets half the chance, and the later onsets share the rest. */
    double penalty = 0;
    for (size_t first = 0; (first = next_candidate(course, first));)
        penalty += 2;
    struct trend best = try_onset(course, rule, 0, 2);
    for (size_t first = 0; (first = next_candidate(course, first));) {
        struct trend trend = try_onset(course, rule, first, penalty);
        if (trend.shape > best.shape ||
            (trend.shape && trend.shape == best.shape && trend.chance < best.chance))
            best = trend;
    }
    return best.shape ? refine_onset(course, rule, &best, fmax(penalty, 2)) : best;
}

bool trend_has_rising_minima(const struct course *course, double min_change)
{
    double lowest[3] = {INFINITY, INFINITY, INFINITY}, first_highest = 0;
    size_t count = course->points.count;
    for (size_t i = 0; i < count; i++) {
        size_t third = i * COUNT_OF(lowest) / count;
        lowest[third] = fmin(lowest[third], course->points.items[i].value);
        first_highest = third ? first_highest : fmax(first_highest, course->points.items[i].value);
    }
    return count >= 2 * COUNT_OF(lowest) && lowest[0] < lowest[1] && lowest[1] < lowest[2] &&
           lowest[2] - first_highest >= min_change;
}
