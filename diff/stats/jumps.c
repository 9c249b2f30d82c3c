#include "diff/stats/jumps.h"

#include <math.h>

struct jumps jumps_find(const struct course *course, double least_height)
{
    const struct course_point *points = course->points.items;
    struct jumps jumps = {0};
    size_t later_end = 0;
    double lowest = course_last(course)->value; /* from point `i` on */
    for (size_t i = course->points.count - 1; i > 0; i--) {
        double step = lowest - points[i - 1].value;
        lowest = fmin(lowest, points[i - 1].value);
        if (step <= least_height)
            continue;
        /* Steep steps in a row are one jump. */
        if (!jumps.count || jumps.before_first != i) {
            if (jumps.count++)
                jumps.longest_pause_ns =
                    MAX(jumps.longest_pause_ns,
                        points[later_end].time_unix_ns - points[i].time_unix_ns);
            later_end = i;
        }
        jumps.before_first = i - 1;
        jumps.height += step;
        if (jumps.count == 1) {
            jumps.before_last = i - 1;
            jumps.after_last = later_end;
            jumps.last_height += step;
        }
    }
    return jumps;
}
