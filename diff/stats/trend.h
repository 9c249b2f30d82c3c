/* Growth within processes. Nothing is ever fitted across a restart. */
#pragma once

#include "diff/rows/grouping.h"

/* A process needs this many collections to show a leak, and the smaller number to show growth. */
enum { LEAK_COLLECTION_COUNT = 16, GROWTH_COLLECTION_COUNT = 6 };

/* The test cuts a process into this many parts, so a long one must be read in as many. */
enum { LEAK_PART_COUNT = 8 };

struct trend {
    bool has_grown, is_leak;
    double per_hour, error_per_hour; /* for each process */
    double now;
    double kept_share; /* or NAN */
};

struct trends {
    const struct trend *of; /* each key; NULL if no process has enough collections */
    int64_t window_ns;      /* the longest that one process was watched */
    double min_change;
};

/* Tests every row for a leak: growth beyond noise that goes on, and came in several steps. That
 * tells it from warm-up, a plateau and a single jump, but not from a cache that is still filling.
 */
struct trends trends_test(const struct grouping *grouping, size_t side);

/* For want of collections: the rows whose lowest value rose from each third of the time to the
 * next, in most processes. A cache that warms up does that too, so none is called a leak. */
struct trends trends_find_rising_minima(const struct grouping *grouping, size_t side);

/* The least growth that counts. */
double trend_min_change(const struct inputs *inputs, double total);
