/* Sums over stacks, for the reports that group them by frame, call or line. A process's stacks move
 * together, so their variances do not add up. Their values are added within each process instead,
 * and the sum is judged as a row is. */
#pragma once

#include "diff/result.h"

struct node_sum {
    double base, new;
    double base_noise, new_noise;
    double groups[2 * MOST_PROCESS_GROUPS];
    size_t last_stack;    /* one more than the index of the last stack that was added */
    bool is_within_noise; /* as the function is whose value, or part of whose value, it is */
};

/* Adding the same stack again, as recursion would, changes nothing. */
void node_sum_add(struct node_sum *sum, const struct stack_set *stacks, size_t index);

/* For sums that share no stack. */
void node_sum_merge(struct node_sum *sum, const struct node_sum *more);

/* The change, which for one side is its value. */
static inline double node_sum_change(const struct node_sum *sum)
{
    return sum->new - sum->base;
}

bool node_sum_is_significant(const struct node_sum *sum, const struct stack_set *stacks);
