/* A course is one figure of one process through time: a row of its profiles, or a gauge. Nothing is
 * ever fitted across a restart. */
#pragma once

#include "base/vector.h"

/* The mean of one or more consecutive readings. */
struct course_point {
    int64_t time_unix_ns;
    double count; /* of readings */
    double value;
    double variance;                      /* from sampling */
    double allocated, allocated_variance; /* since the process began; NAN where unknown */
    double traffic;                       /* requests a second, or NAN */
};

struct course {
    VECTOR(struct course_point) points; /* oldest first */
    int64_t started_unix_ns;
    double quantum; /* the least that sampling can see; 0 for an exact figure */
    double size;    /* of the whole process at the end, in the course's unit */
};

/* The points from `first` up to, but not including, `end`. */
struct course course_part(const struct course *course, size_t first, size_t end);

/* The index of the first point at that time or later; the count if there is none. */
size_t course_find(const struct course *course, int64_t time_unix_ns);

/* These need a point. */
const struct course_point *course_last(const struct course *course);
const struct course_point *course_lowest(const struct course *course);
int64_t course_span_ns(const struct course *course);
struct course_point course_mean(const struct course *course);

double course_reading_count(const struct course *course);

/* The highest mean over any `width_ns`, and the deepest fall from such a mean to a later one. */
struct extremes {
    double peak, fall;
};
struct extremes course_extremes(const struct course *course, int64_t width_ns);

/* For how long its value was from `low` to `high`. */
double course_hours_between(const struct course *course, double low, double high);

/* Whether it may have gone through such a rise, at a pace that is anything like it. */
bool course_has_climbed(const struct course *course, double from, double rise, double hours);

/* The mean of courses that have points and about the same length, point by point. */
struct course course_pool(struct arena *arena, const struct course *courses, size_t count);
