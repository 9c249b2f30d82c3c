#include "diff/stats/trend.h"

#include "base/units.h"
#include "diff/stats/jumps.h"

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

/* A rise that no line fits, or that traffic may explain, counts from this share of the process. */
static const double large_share = 0.25;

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

enum height { HEIGHT_RECURRING, HEIGHT_LOWER, HEIGHT_NEW };

/* A figure that comes and goes returns to heights that it had before, by the way that it took
 * before. A spike, as at a process's start, is no such precedent. */
static enum height judge_height(const struct course *course, size_t first,
                                const struct stretch *stretch)
{
    struct course before = course_part(course, 0, first);
    const struct course_point *now = &stretch->parts[stretch->part_count - 1];
    struct extremes extremes = course_extremes(&before, (int64_t)(stretch->hours * HOUR_NS / 4));
    /* What has been freed since is sampled anew. */
    double near = now->value - stretch->rise / 2 -
                  (extremes.fall >= stretch->rise ? 2 * sqrt(now->variance) : 0);
    if (extremes.peak <= near)
        return HEIGHT_NEW;
    if (stretch->rise < widest_wander * course->size ||
        course_has_climbed(&before, now->value - stretch->rise, stretch->rise, stretch->hours))
        return HEIGHT_RECURRING;
    return course_hours_between(&before, near, INFINITY) < stretch->hours / 3 ? HEIGHT_NEW
                                                                              : HEIGHT_LOWER;
}

/* Memory for requests is soon freed, and is at most in proportion to them. */
static bool may_hide_behind_traffic(const struct course *course, const struct stretch *stretch,
                                    const struct trend_rule *rule)
{
    const struct course_point *first = stretch->parts, *last = first + stretch->part_count - 1;
    /* What is freed is sampled anew for each reading, so it scatters as much as sampling does. */
    bool is_kept = rule->is_lasting || stretch->scatter_variance * last->count < last->variance / 8;
    return stretch->rise >= large_share * course->size &&
           (is_kept || last->value * first->traffic > 1.5 * first->value * last->traffic);
}

/* For a rise whose later half fell short: whether it is at its highest, and the shortfall is one
 * that sampling alone could give. */
static bool may_hide_in_noise(const struct stretch *stretch, const struct trend_rule *rule)
{
    size_t last = stretch->part_count - 1, middle = (last + 1) / 2;
    double pace = stretch->rise / stretch->hours;
    for (size_t i = 0; i < last; i++)
        if (stretch_rise(stretch, i, last) <= 0)
            return false;
    return rule->has_noise &&
           stretch_rise(stretch, last - 2, last) >=
               late_share * pace * stretch_hours(stretch, last - 2, last) &&
           pace * stretch_hours(stretch, middle, last) - stretch_rise(stretch, middle, last) <
               2 * sqrt(stretch_sampling_variance(stretch, middle, last));
}

/* A leak for each request rests when no requests come. This tells whether it has risen in step
 * with those that came, and whether they have nearly ceased. */
static bool rests_with_traffic(const struct stretch *stretch)
{
    size_t last = stretch->part_count - 1;
    double served[STRETCH_PART_COUNT] = {0};
    for (size_t i = 0; i < last; i++)
        served[i + 1] =
            served[i] + stretch_hours(stretch, i, i + 1) *
                            (stretch->parts[i].traffic + stretch->parts[i + 1].traffic) / 2;
    for (size_t i = 1; i < last; i++)
        if (fabs(stretch_rise(stretch, 0, i) / stretch_rise(stretch, 0, last) -
                 served[i] / served[last]) > 0.15)
            return false;
    return stretch->parts[last].traffic < last_share * served[last] / stretch->hours;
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

static void raise_doubt(struct trend *trend, enum trend_doubt doubt)
{
    trend->shape = TREND_YOUNG;
    trend->doubt = doubt;
}

static struct trend measure_since(const struct course *course, const struct trend_rule *rule,
                                  size_t first)
{
    struct trend trend = {.chance = 1,
                          .onset = first,
                          .onset_unix_ns = course->points.items[first].time_unix_ns,
                          .stretch = stretch_measure(course, first)};
    const struct stretch *stretch = &trend.stretch;
    trend.per_hour = stretch->part_count > 1 ? stretch->rise / stretch->hours : NAN;
    trend.error_per_hour = sqrt(trend_variance(course, stretch, rule)) / stretch->hours;
    return trend;
}

/* `penalty` is how many candidates share the chance of a false alarm with this one. */
static struct trend try_onset(const struct course *course, const struct trend_rule *rule,
                              size_t first, double penalty)
{
    struct trend trend = measure_since(course, rule, first);
    const struct stretch *stretch = &trend.stretch;
    if (stretch->part_count < GROWTH_COLLECTION_COUNT || stretch->rise <= 0 ||
        stretch->rise < rule->min_change)
        return trend;
    enum height height = judge_height(course, first, stretch);
    if (height == HEIGHT_RECURRING)
        return trend;
    double variance = trend_variance(course, stretch, rule);
    double jump_variance =
        rule->has_noise ? base_variance(course, stretch, rule) + stretch->step_variance : 0;
    trend.chance = penalty * chance_of(stretch->rise, fmin(variance, jump_variance));
    if (trend.chance > rule->chance)
        return trend;
    trend.shape = TREND_GREW;
    double own_rise = stretch->rise - stretch_traffic_share(stretch) *
                                          stretch->parts[stretch->part_count - 1].value;
    double own_chance = penalty * chance_of(own_rise, variance);
    bool is_own = own_chance <= rule->chance && own_rise >= rule->min_change,
         is_stepwise = rises_in_steps(stretch) && !is_tail_of_faster_rise(course, first, stretch),
         is_old = is_grown_up(course, first, stretch);
    trend.follows_traffic = !is_own && own_rise < stretch->rise / 2;
    if (is_stepwise && still_rises(stretch, rule)) {
        if (is_own) {
            trend.shape = is_old ? TREND_GROWING : TREND_YOUNG;
            trend.chance = own_chance;
        } else if (is_old && own_rise < stretch->rise &&
                   may_hide_behind_traffic(course, stretch, rule)) {
            raise_doubt(&trend, RISE_DOUBT_TRAFFIC);
        }
    } else if (is_old && rests_with_traffic(stretch)) {
        raise_doubt(&trend, RISE_DOUBT_LULL);
    } else if (is_old && is_own && is_stepwise && may_hide_in_noise(stretch, rule)) {
        raise_doubt(&trend, RISE_DOUBT_NOISE);
    }
    if (height == HEIGHT_LOWER && trend.shape == TREND_GROWING)
        raise_doubt(&trend, RISE_DOUBT_HEIGHT);
    else if (height == HEIGHT_LOWER)
        trend.shape = TREND_FLAT;
    return trend;
}

/* Whether the value rose little more than the traffic did. False if the traffic is unknown. */
static bool is_within_traffic(const struct course_point *earlier, const struct course_point *later)
{
    return later->value * earlier->traffic < 1.25 * earlier->value * later->traffic;
}

/* Old points are means of many readings, in which a burst of this height shows as a bump. */
static bool may_hold_burst(const struct course *course, double height, double noise)
{
    const struct course_point *points = course->points.items;
    for (size_t i = 0; i + 2 < course->points.count; i++) {
        double fall = points[i].value - fmin(points[i + 1].value, points[i + 2].value);
        if (fall > noise && fall * points[i].count >= height / 2)
            return true;
    }
    return false;
}

/* Large jumps have ended only once the course has been level for longer than it was between them,
 * or than it was unseen before the last. Changes *trend if they have not. */
static void judge_jumps(const struct course *course, const struct trend_rule *rule,
                        struct trend *trend)
{
    enum { LEVEL_READING_COUNT = 4, STAIR_COUNT = 3 };
    static const double sure_z = 4, pause_ratio = 2.2;
    const struct course_point *points = course->points.items, *last = course_last(course);
    double noise = sqrt(2 * last->variance + square(rule->drift) + rule->is_count * last->value),
           large = fmax(fmax(rule->min_change, large_share * course->size), sure_z * noise);
    struct jumps jumps = jumps_find(course, fmax(large / 4, (last->value - points->value) / 12));
    if (jumps.height < large)
        return;
    int64_t level_ns = last->time_unix_ns - points[jumps.after_last].time_unix_ns,
            jump_ns =
                points[jumps.after_last].time_unix_ns - points[jumps.before_last].time_unix_ns;
    struct course before = course_part(course, 0, jumps.before_last + 1),
                  after = course_part(course, jumps.after_last, course->points.count);
    double above_peak = last->value - course_extremes(&before, 0).peak;
    bool is_fresh =
             (course_reading_count(&after) < LEVEL_READING_COUNT || level_ns < jump_ns / 2) &&
             above_peak >= large &&
             !may_hold_burst(&before, jumps.last_height, fmax(2 * noise, large / 4)),
         is_stairs = jumps.count >= STAIR_COUNT &&
                     jumps.last_height >= jumps.height / (double)jumps.count / 2 &&
                     (double)level_ns < pause_ratio * (double)jumps.longest_pause_ns &&
                     above_peak >= jumps.last_height / 2;
    if (!is_fresh && !is_stairs)
        return;
    struct trend found =
        measure_since(course, rule, is_stairs ? jumps.before_first : jumps.before_last);
    if (!(found.per_hour > 0) || is_within_traffic(&points[found.onset], last))
        return;
    *trend = found;
    trend->chance = chance_of(jumps.height, square(noise));
    raise_doubt(trend, is_stairs ? RISE_DOUBT_STAIRS : RISE_DOUBT_JUMP);
}

/* Work that comes and goes, such as an hourly job, can be so large that a leak beneath it is lost
 * in the scatter. Changes *trend if the lowest value rose from each third of the course to the
 * next. */
static void judge_floor(const struct course *course, const struct trend_rule *rule,
                        struct trend *trend)
{
    const struct course_point *lows[3];
    double least_fall = INFINITY;
    size_t first = 0;
    for (size_t i = 0; i < COUNT_OF(lows); i++) {
        size_t end = course_find(course, course->points.items[0].time_unix_ns + 1 +
                                             course_span_ns(course) * (int64_t)(i + 1) /
                                                 (int64_t)COUNT_OF(lows));
        if (end < first + GROWTH_COLLECTION_COUNT)
            return;
        struct course third = course_part(course, first, end);
        lows[i] = course_lowest(&third);
        least_fall = fmin(least_fall, course_extremes(&third, 0).fall);
        first = end;
    }
    double rise = lows[2]->value - lows[0]->value,
           least_step = fmin(lows[1]->value - lows[0]->value, lows[2]->value - lows[1]->value),
           noise = sqrt(lows[0]->variance + lows[2]->variance + square(rule->drift) +
                        rule->is_count * lows[2]->value);
    double size_at_floor = course->size - (course_last(course)->value - lows[2]->value);
    if (rise < fmax(rule->min_change, large_share * size_at_floor) || least_step < rise / 4 ||
        least_step < 3 * noise || least_fall < rise / 4 || is_within_traffic(lows[0], lows[2]))
        return;
    struct trend found = measure_since(course, rule, 0);
    if (!(found.per_hour > 0))
        return;
    *trend = found;
    trend->chance = chance_of(least_step, square(noise));
    raise_doubt(trend, RISE_DOUBT_FLOOR);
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
    if (best.shape)
        best = refine_onset(course, rule, &best, fmax(penalty, 2));
    if (best.shape < TREND_YOUNG && course->points.count >= STRETCH_PART_COUNT)
        judge_jumps(course, rule, &best);
    if (best.shape < TREND_YOUNG)
        judge_floor(course, rule, &best);
    return best;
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
