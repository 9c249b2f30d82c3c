/* A stretch of a course, cut into up to eight parts of equal time: how fast it rises, and how much
 * of that noise could be. */
#pragma once

#include "diff/stats/course.h"

enum { STRETCH_PART_COUNT = 8 };

struct stretch {
    struct course_point parts[STRETCH_PART_COUNT];
    size_t part_count;
    double hours; /* from the first part to the last */
    double rise;  /* in that time, along the straight line that fits best */

    /* Of `rise`. */
    double sampling_variance;
    double scatter_variance; /* from readings that stray one by one */
    double wander_variance; /* from steps more uneven than those two explain, as in a random walk */

    double step_variance; /* how uneven the steps from part to part are */
};

/* The points from `first` on, of which there must be one. With one part, all figures are 0. */
struct stretch stretch_measure(const struct course *course, size_t first);

/* From one part to a later one: the rise, the hours, and the sampling variance of the rise. */
double stretch_rise(const struct stretch *stretch, size_t from, size_t to);
double stretch_hours(const struct stretch *stretch, size_t from, size_t to);
double stretch_sampling_variance(const struct stretch *stretch, size_t from, size_t to);

/* The share of the last part that more traffic than in the first part would explain. */
double stretch_traffic_share(const struct stretch *stretch);

/* The rise an hour, or that of the later half where it has clearly sped up. NAN with one part. */
double stretch_recent_pace(const struct stretch *stretch);
