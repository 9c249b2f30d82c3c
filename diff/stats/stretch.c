#include "diff/stats/stretch.h"

#include "base/units.h"
#include "diff/stats/noise.h"

#include <math.h>

/* Scatter is measured on this many points if there are that many, also from before the stretch. */
enum { SCATTER_POINT_COUNT = 16 };

/* Steps must be this many times as uneven as expected before the rest counts as wander. */
static const double wander_threshold = 1.5;

struct line {
    double slope, spread; /* the slope's variance is that of a point of weight 1 over `spread` */
    double residual_sum;
};

static struct line line_fit(const double *x, const double *y, const double *weights, size_t count)
{
    double weight = 0, x_mean = 0, y_mean = 0, product = 0, y_spread = 0;
    for (size_t i = 0; i < count; i++) {
        weight += weights[i];
        x_mean += weights[i] * x[i];
        y_mean += weights[i] * y[i];
    }
    struct line line = {0};
    for (size_t i = 0; i < count; i++) {
        double dx = x[i] - x_mean / weight, dy = y[i] - y_mean / weight;
        line.spread += weights[i] * dx * dx;
        product += weights[i] * dx * dy;
        y_spread += weights[i] * dy * dy;
    }
    line.slope = line.spread > 0 ? product / line.spread : 0;
    line.residual_sum = fmax(0, y_spread - line.slope * product);
    return line;
}

double stretch_rise(const struct stretch *stretch, size_t from, size_t to)
{
    return stretch->parts[to].value - stretch->parts[from].value;
}

double stretch_hours(const struct stretch *stretch, size_t from, size_t to)
{
    return (double)(stretch->parts[to].time_unix_ns - stretch->parts[from].time_unix_ns) / HOUR_NS;
}

static double sampling_variance(const struct course_point *earlier,
                                const struct course_point *later)
{
    double allocated = later->allocated_variance - earlier->allocated_variance;
    return isnan(allocated) ? earlier->variance + later->variance
                            : shared_variance(earlier->variance, later->variance, allocated);
}

double stretch_sampling_variance(const struct stretch *stretch, size_t from, size_t to)
{
    return sampling_variance(&stretch->parts[from], &stretch->parts[to]);
}

static void cut_parts(const struct course *course, struct stretch *stretch)
{
    const struct course_point *points = course->points.items;
    size_t count = course->points.count;
    double span_ns = (double)course_span_ns(course);
    for (size_t first = 0, part = 1; first < count; part++) {
        size_t end = first;
        if (count <= STRETCH_PART_COUNT)
            end++;
        while (end < count && (count > STRETCH_PART_COUNT
                                   ? (double)(points[end].time_unix_ns - points[0].time_unix_ns) <=
                                         span_ns * (double)part / STRETCH_PART_COUNT
                                   : points[end].time_unix_ns == points[first].time_unix_ns))
            end++;
        struct course members = course_part(course, first, end);
        if (first < end)
            stretch->parts[stretch->part_count++] = course_mean(&members);
        first = end;
    }
}

/* The variance of one reading, from how far each point is off the line between its neighbours. */
static double reading_variance(const struct course *course, size_t first)
{
    size_t count = course->points.count, used = 0;
    double sum = 0;
    for (size_t i = MIN(first, count - MIN(count, SCATTER_POINT_COUNT)) + 1; i + 1 < count; i++) {
        const struct course_point *point = &course->points.items[i], *before = point - 1,
                                  *after = point + 1;
        if (after->time_unix_ns == before->time_unix_ns)
            continue;
        double late = (double)(point->time_unix_ns - before->time_unix_ns) /
                      (double)(after->time_unix_ns - before->time_unix_ns),
               early = 1 - late, off = point->value - early * before->value - late * after->value;
        sum += off * off /
               (1 / point->count + early * early / before->count + late * late / after->count);
        used++;
    }
    return used ? sum / (double)used : 0;
}

/* A pace that changes evenly, as that of a cache does, is not uneven. */
static double step_variance(const struct stretch *stretch)
{
    size_t count = stretch->part_count - 1;
    if (count < 3)
        return 0;
    double middles[STRETCH_PART_COUNT], paces[STRETCH_PART_COUNT], lengths[STRETCH_PART_COUNT];
    for (size_t i = 0; i < count; i++) {
        lengths[i] = stretch_hours(stretch, i, i + 1);
        middles[i] = stretch_hours(stretch, 0, i) + lengths[i] / 2;
        paces[i] = stretch_rise(stretch, i, i + 1) / lengths[i];
    }
    return line_fit(middles, paces, lengths, count).residual_sum / (double)(count - 2) *
           stretch->hours / (double)count;
}

/* Samples that stay in a profile do not average out. Where they are most of the noise, the first
 * and last points give a surer pace than the line, because they are further apart. */
static void prefer_ends(const struct course *points, double variance, struct stretch *stretch)
{
    const struct course_point *first = points->points.items, *last = course_last(points);
    double share = stretch->hours * HOUR_NS / (double)course_span_ns(points),
           rise = last->value - first->value;
    double sampling =
               share * share * fmax(sampling_variance(first, last), fabs(rise) * points->quantum),
           scatter = share * share * variance * (1 / first->count + 1 / last->count);
    bool is_kept = last->allocated - first->allocated <= 1.25 * rise;
    if (!is_kept || scatter > sampling / 4)
        return;
    stretch->rise = share * rise;
    stretch->sampling_variance = sampling;
    stretch->scatter_variance = scatter;
}

struct stretch stretch_measure(const struct course *course, size_t first)
{
    struct stretch stretch = {0};
    struct course points = course_part(course, first, course->points.count);
    cut_parts(&points, &stretch);
    size_t last = stretch.part_count - 1;
    if (!last)
        return stretch;
    double hours[STRETCH_PART_COUNT], values[STRETCH_PART_COUNT], ones[STRETCH_PART_COUNT];
    double part_variance = 0, variance = reading_variance(course, first);
    for (size_t i = 0; i <= last; i++) {
        hours[i] = stretch_hours(&stretch, 0, i);
        values[i] = stretch.parts[i].value;
        ones[i] = 1;
        part_variance += variance / stretch.parts[i].count / (double)stretch.part_count;
    }
    struct line line = line_fit(hours, values, ones, stretch.part_count);
    stretch.hours = hours[last];
    stretch.rise = line.slope * stretch.hours;
    stretch.sampling_variance =
        fmax(stretch_sampling_variance(&stretch, 0, last), fabs(stretch.rise) * course->quantum);
    stretch.scatter_variance = part_variance * stretch.hours * stretch.hours / line.spread;
    stretch.step_variance = step_variance(&stretch);
    /* Averaging within parts leaves two thirds of the variance of a random walk's steps. */
    double expected = 2 * part_variance + stretch.sampling_variance / (double)last;
    stretch.wander_variance =
        1.5 * (double)last * fmax(0, stretch.step_variance - wander_threshold * expected);
    prefer_ends(&points, variance, &stretch);
    return stretch;
}

double stretch_traffic_share(const struct stretch *stretch)
{
    size_t count = stretch->part_count;
    if (count < 3)
        return 0;
    double hours[STRETCH_PART_COUNT], traffic[STRETCH_PART_COUNT], ones[STRETCH_PART_COUNT];
    for (size_t i = 0; i < count; i++) {
        hours[i] = stretch_hours(stretch, 0, i);
        traffic[i] = stretch->parts[i].traffic;
        ones[i] = 1;
    }
    struct line line = line_fit(hours, traffic, ones, count);
    double error = sqrt(line.residual_sum / (double)(count - 2) / line.spread);
    return line.slope > INTERVAL_Z * error ? fmax(0, 1 - traffic[0] / traffic[count - 1]) : 0;
}

double stretch_recent_pace(const struct stretch *stretch)
{
    size_t last = stretch->part_count - 1, middle = stretch->part_count / 2;
    double pace = stretch->rise / stretch->hours;
    if (middle >= last)
        return pace;
    double hours = stretch_hours(stretch, middle, last), late = stretch_rise(stretch, middle, last);
    double error = sqrt(stretch_sampling_variance(stretch, middle, last) + stretch->step_variance +
                        stretch->scatter_variance);
    return late - pace * hours > INTERVAL_Z * error ? late / hours : pace;
}
