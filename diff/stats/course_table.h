/* The courses of some processes: one row for each figure, with one course for each process. */
#pragma once

#include "base/map.h"
#include "diff/rows/grouping.h"
#include "diff/stats/trend.h"

struct course_row {
    struct location location;
    const char *unit;
    struct course *courses; /* one for each process; it may have no points */
    struct trend_rule rule; /* but for what depends on the options and on the other rows */
    bool is_judged;

    /* Another measure of the same memory, which a rise must show in too; or NULL. */
    const struct course *witnesses;
};

struct course_table {
    struct arena *arena;
    const struct series **processes;
    size_t process_count;
    size_t typical_count;   /* so many of the first were chosen without a look at their growth */
    size_t candidate_count; /* the processes that all were chosen from */
    VECTOR(struct course_row) rows;
    struct map rows_by_name, processes_by_series;
};

/* Rows of profiles begin with the total. */
enum { COURSE_TOTAL };

/* Rows of gauges are these. The first five add up to RSS. */
enum {
    COURSE_LIVE,
    COURSE_GARBAGE,
    COURSE_STACKS,
    COURSE_RUNTIME,
    COURSE_OTHER,
    COURSE_SLACK, /* of the garbage, what lies far beyond the collector's goal */
    COURSE_RSS,
    COURSE_UNSPLIT_RSS, /* only of processes whose page does not give the parts */
    COURSE_GOROUTINES,
    GAUGE_COURSE_COUNT,
};

/* Keeps the pointer to `processes`. */
struct course_table course_table_new(struct arena *arena, const struct series **processes,
                                     size_t count);

/* Says that data of `series` are of that process too. */
void course_table_alias(struct course_table *table, const struct series *series, size_t process);

/* The least growth that counts in a process of that size. */
double course_min_change(const struct diff_options *options, const char *unit, double size);

/* Makes rows of the total, and of all that are large enough to have grown by the end of these data.
 */
void course_table_choose_rows(struct course_table *table, const struct grouping *grouping,
                              size_t side);

/* Makes the rows that another table has. */
void course_table_copy_rows(struct course_table *table, const struct course_table *other);

/* Adds a point to each row for each observation. Data may come in any order of time. */
void course_table_add_profiles(struct course_table *table, const struct grouping *grouping,
                               size_t side);

void course_table_add_gauge_rows(struct course_table *table);

/* Requests a second since the point before, or for the first, until the next; or NAN. */
double gauge_points_traffic(const gauge_point_list *points, size_t at);

/* `points` are oldest first. */
void course_table_add_gauges(struct course_table *table, size_t process,
                             const gauge_point_list *points);

/* Gives profiles the traffic that the gauges saw. Their total is then the witness of a live heap
 * that is only derived, if `is_heap`. */
void course_table_join(struct course_table *profiles, struct course_table *gauges, bool is_heap);

/* NO_INDEX if the table lacks that process. */
uint32_t course_table_find_process(const struct course_table *table, const struct series *series);

/* Whether it was still seen when the last of the processes was. */
bool course_table_is_running(const struct course_table *table, size_t process);
