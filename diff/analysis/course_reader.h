/* From a side to tables of courses.
 *
 * A process that has run for a week can begin to leak in its last ten minutes, and a new release is
 * held against the first minutes of the old. So a long life is read in a few pieces that get finer
 * towards one end, and costs about the same however long it is. */
#pragma once

#include "diff/stats/course_table.h"

/* Profiles are read of so many processes of a side, and gauges of the larger number. */
enum { DETAILED_PROCESS_COUNT = 12, GAUGED_PROCESS_COUNT = 400 };

/* The least number of points in a piece. */
enum { PIECE_POINT_COUNT = 24 };

struct course_source {
    struct arena *arena;
    const struct side *side;
    const struct diff_options *options; /* its kind and metric say which profiles */

    /* For the releases before some side: that side, whose names they take. They are read with their
     * warm-up, and finest at their start. Otherwise NULL. */
    const struct side *later;

    bool is_sketch;    /* of gauges, a sample of the hours will do */
    bool ends_exactly; /* the last snapshot is a point by itself, however fast they came by then */
};

MUST_USE struct error *course_read_gauges(const struct course_source *source,
                                          struct course_table *out);

/* The table has no rows if the side lacks such profiles. With `later`, its rows are those of
 * `later_table`. Among many processes, those whose total grew most are read, and some typical ones.
 */
MUST_USE struct error *course_read_profiles(const struct course_source *source,
                                            struct course_table *gauges,
                                            const struct course_table *later_table,
                                            struct course_table *out);

/* One process's readings, oldest first and finest at the end. */
MUST_USE struct error *course_read_gauge_points(struct arena *arena, struct store *store,
                                                const struct series *series, gauge_point_list *out);

/* The processes of the three releases that came before a stored side; there may be none. */
MUST_USE struct error *course_find_earlier(struct arena *arena, const struct side *side,
                                           struct side *out);
