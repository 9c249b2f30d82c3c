/* What grows in a table of courses. Each process is judged by itself, since one of six that leaks
 * is a leak. The processes of a release are also pooled, for a leak that is too slow to show in
 * one. */
#pragma once

#include "diff/stats/course_table.h"
#include "diff/stats/precedent.h"

/* A rise of one row in one process, or in a pool. */
struct rise {
    uint32_t process;     /* NO_INDEX for a pool */
    index_vector members; /* the processes that rise: that one, or those of the pool */
    struct course course;
    struct trend_rule rule;
    struct trend trend;
    struct precedent precedent;
    double test_count; /* how many tests share the chance of a false alarm with this one */
    enum growth_status status;
};

struct growth {
    const struct course_table *table;
    const struct course_row *row;
    VECTOR(struct rise) rises;
    enum growth_status status; /* the worst of them */
    const struct rise *worst;  /* the fastest with that status; or NULL */

    /* In the processes that have that status, or without a rise, in all. */
    index_vector processes;
    double per_hour, error_per_hour, now, kept_share;
};

/* One growth for each row of the table, in its arena. */
struct growth *growth_find(const struct course_table *table, const struct diff_options *options);

/* For want of readings: rows whose minima rise in most processes count as grown. */
void growth_add_rising_minima(struct growth *growths, const struct diff_options *options);

/* Whether growth_hold_against() could change anything. */
bool growth_is_rising(const struct growth *growths, size_t count);

/* `earlier` has the same rows, of the processes of earlier releases. */
void growth_hold_against(struct growth *growths, const struct course_table *earlier);

/* The rise of most concern that a process has or takes part in; or NULL. */
const struct rise *growth_rise_in(const struct growth *growth, uint32_t process);

/* The row of a table of profiles that makes up most of a rise; or NULL. */
const struct course_row *growth_find_cause(const struct growth *growth, const struct rise *rise,
                                           const struct course_table *profiles);
