/* Fits the reading of a side to a budget of rows, so that its time and memory depend neither on the
 * number of processes nor on the number of snapshots.
 *
 * Detail goes first: a process with many snapshots is read as a few sums of them, which gives the
 * same mean. If that is not enough, only some processes are read, evenly spread through time. The
 * choice depends on the data alone, so every engine makes the same one. */
#pragma once

#include "store/store.h"

struct read_budget {
    size_t row_count; /* a row is one site in one observation, and takes about 36 bytes */
    size_t process_count;
    size_t least_process_count; /* these are read whatever they cost */
};

/* The rows of the snapshot that was measured last, so that another reading need not. {0} is none.
 */
struct measured_snapshot {
    int64_t series, time_unix_ns;
    size_t row_count;
};

/* Adjusts the plan, and moves the ranges to be read to the front; *count becomes their number. */
MUST_USE struct error *sampling_fit(struct store *store, struct read_budget budget,
                                    struct measured_snapshot *measured, struct read_plan *plan,
                                    struct series_range *ranges, size_t *count);
