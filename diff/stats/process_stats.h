/* Each process of a side, reduced to a mean and its uncertainty for every row. */
#pragma once

#include "diff/rows/aggregate.h"
#include "diff/rows/inputs.h"
#include "store/compare.h"

struct row_stats {
    uint32_t key;
    double mean, objects;
    double sampling, fluctuation;                             /* variances of the mean */
    double first_allocated_variance, last_allocated_variance; /* see shared_variance() */
};

struct process_stats {
    const struct series_data *data;
    size_t observation_count; /* snapshots, or for a counter's rate the intervals between them */
    double quantum;           /* as in struct noise_model */
    VECTOR(struct row_stats) rows;
};
typedef VECTOR(struct process_stats) process_list;

process_list processes_aggregate(struct arena *arena, const struct inputs *inputs, size_t side,
                                 const struct site_groups *map);

/* Zeros if the process lacks the row. */
struct row_stats process_find_row(const struct process_stats *process, uint32_t key);

/* Of each key, over the processes. It is for a side by itself, where nothing is subtracted. */
const struct moments *processes_moments(struct arena *arena, const process_list *processes,
                                        size_t key_count);
