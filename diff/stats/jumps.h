/* Growth in jumps, which no line fits: a map that doubles, a burst in the last readings, or a rise
 * while nothing was collected. */
#pragma once

#include "diff/stats/course.h"

/* Only jumps that were never taken back count. */
struct jumps {
    size_t count;
    size_t before_first, before_last, after_last; /* indexes of points */
    double height, last_height;                   /* of all, and of the last */
    int64_t longest_pause_ns;                     /* from the end of one to the end of the next */
};

/* The course must have a point. */
struct jumps jumps_find(const struct course *course, double least_height);
