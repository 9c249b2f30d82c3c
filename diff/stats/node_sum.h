/* Sums over stacks, for the views that group them by node, edge or line. */
#pragma once

#include "diff/result.h"

struct node_sum {
    double base, new, variance;
    size_t last_stack; /* one more than the index of the last stack that was added */
};

/* Adding the same stack again, as recursion would, changes nothing. */
static inline void node_sum_add(struct node_sum *sum, const struct stack_set *stacks, size_t index)
{
    if (sum->last_stack == index + 1)
        return;
    sum->last_stack = index + 1;
    sum->base += stacks->stacks.items[index].base;
    sum->new += stacks->stacks.items[index].new;
    sum->variance += stacks->stacks.items[index].variance;
}

/* The change, which for one side is its value. */
static inline double node_sum_change(const struct node_sum *sum)
{
    return sum->new - sum->base;
}

static inline bool node_sum_is_significant(const struct node_sum *sum,
                                           const struct stack_set *stacks)
{
    double change = node_sum_change(sum);
    return stacks->has_base && change != 0 && MAX(change, -change) >= stacks->min_change &&
           change * change >= stacks->critical_z * stacks->critical_z * sum->variance;
}
