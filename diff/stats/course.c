#include "diff/stats/course.h"

#include "base/units.h"

#include <math.h>

struct course course_part(const struct course *course, size_t first, size_t end)
{
    struct course part = *course;
    part.points.items = first < end ? course->points.items + first : NULL;
    part.points.count = part.points.capacity = first < end ? end - first : 0;
    return part;
}

size_t course_find(const struct course *course, int64_t time_unix_ns)
{
    size_t index = 0;
    while (index < course->points.count && course->points.items[index].time_unix_ns < time_unix_ns)
        index++;
    return index;
}

const struct course_point *course_last(const struct course *course)
{
    return &course->points.items[course->points.count - 1];
}

int64_t course_span_ns(const struct course *course)
{
    return course_last(course)->time_unix_ns - course->points.items[0].time_unix_ns;
}

double course_reading_count(const struct course *course)
{
    double count = 0;
    for (size_t i = 0; i < course->points.count; i++)
        count += course->points.items[i].count;
    return count;
}

/* Times are added as distances from the sum's own, which keeps them exact enough. */
static void point_add(struct course_point *sum, double *later_ns, const struct course_point *point,
                      double share)
{
    *later_ns += share * (double)(point->time_unix_ns - sum->time_unix_ns);
    sum->value += share * point->value;
    sum->variance += share * point->variance;
    sum->allocated += share * point->allocated;
    sum->allocated_variance += share * point->allocated_variance;
    sum->traffic += share * point->traffic;
}

struct course_point course_mean(const struct course *course)
{
    struct course_point mean = {course->points.items[0].time_unix_ns, course_reading_count(course)};
    double later_ns = 0;
    for (size_t i = 0; i < course->points.count; i++)
        point_add(&mean, &later_ns, &course->points.items[i],
                  course->points.items[i].count / mean.count);
    mean.time_unix_ns += llround(later_ns);
    return mean;
}

struct extremes course_extremes(const struct course *course, int64_t width_ns)
{
    struct extremes extremes = {0};
    const struct course_point *points = course->points.items;
    double sum = 0, count = 0;
    for (size_t first = 0, end = 0; end < course->points.count; first++) {
        for (; end < course->points.count &&
               (end <= first || points[end].time_unix_ns - points[first].time_unix_ns < width_ns);
             end++) {
            sum += points[end].count * points[end].value;
            count += points[end].count;
        }
        extremes.peak = fmax(extremes.peak, sum / count);
        extremes.fall = fmax(extremes.fall, extremes.peak - sum / count);
        sum -= points[first].count * points[first].value;
        count -= points[first].count;
    }
    return extremes;
}

const struct course_point *course_lowest(const struct course *course)
{
    const struct course_point *lowest = course->points.items;
    for (size_t i = 1; i < course->points.count; i++)
        lowest = course->points.items[i].value < lowest->value ? &course->points.items[i] : lowest;
    return lowest;
}

double course_hours_between(const struct course *course, double low, double high)
{
    const struct course_point *points = course->points.items;
    int64_t twice_ns = 0;
    for (size_t i = 0; i < course->points.count; i++)
        if (points[i].value >= low && points[i].value <= high)
            twice_ns += points[MIN(i + 1, course->points.count - 1)].time_unix_ns -
                        points[i ? i - 1 : 0].time_unix_ns;
    return (double)twice_ns / 2 / HOUR_NS;
}

bool course_has_climbed(const struct course *course, double from, double rise, double hours)
{
    /* A like rise spends half its time in the middle half of its height. A spike jumps over it. */
    return course_hours_between(course, from + rise / 4, from + 3 * rise / 4) >= hours / 6;
}

struct course course_pool(struct arena *arena, const struct course *courses, size_t count)
{
    double share = 1 / (double)count, started_ns = 0;
    struct course pool = {.started_unix_ns = courses[0].started_unix_ns};
    size_t point_count = SIZE_MAX;
    for (const struct course *course = courses; course < courses + count; course++) {
        point_count = MIN(point_count, course->points.count);
        started_ns += share * (double)(course->started_unix_ns - pool.started_unix_ns);
        pool.quantum = fmax(pool.quantum, share * course->quantum);
        pool.size += share * course->size;
    }
    pool.started_unix_ns += llround(started_ns);
    for (size_t at = 0; at < point_count; at++) {
        struct course_point sum = {.time_unix_ns = pool.started_unix_ns};
        double later_ns = 0;
        for (const struct course *course = courses; course < courses + count; course++) {
            struct course part = course_part(course, at * course->points.count / point_count,
                                             (at + 1) * course->points.count / point_count);
            struct course_point mean = course_mean(&part);
            /* Processes are sampled apart, so their errors average out. */
            mean.variance *= share;
            mean.allocated_variance *= share;
            point_add(&sum, &later_ns, &mean, share);
            sum.count += share * mean.count;
        }
        sum.time_unix_ns += llround(later_ns);
        VECTOR_PUSH(arena, &pool.points, sum);
    }
    return pool;
}
