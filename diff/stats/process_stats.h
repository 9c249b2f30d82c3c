/* Each process of a side, reduced to a mean and its uncertainty for every row. */
#pragma once

#include "diff/rows/aggregate.h"
#include "diff/rows/inputs.h"

struct cell {
    uint32_t key;
    double mean, objects;
    double sampling, fluctuation;                             /* variances of the mean */
    double first_allocated_variance, last_allocated_variance; /* see shared_variance() */
};

struct process_cells {
    const struct track *track;
    size_t observation_count; /* snapshots, or for a counter's rate the intervals between them */
    double quantum;           /* as in struct noise_model */
    VECTOR(struct cell) cells;
};
typedef VECTOR(struct process_cells) process_list;

process_list processes_fold(struct arena *arena, const struct study *study, size_t side,
                            const struct key_map *map);

/* Zeros if the process lacks the row. */
struct cell process_find_cell(const struct process_cells *process, uint32_t key);
