#include "diff/stats/node_sum.h"

#include "diff/stats/noise.h"

#include <math.h>

void node_sum_add(struct node_sum *sum, const struct stack_set *stacks, size_t index)
{
    const struct stack *stack = &stacks->stacks.items[index];
    if (sum->last_stack == index + 1)
        return;
    sum->last_stack = index + 1;
    sum->base += stack->base;
    sum->new += stack->new;
    sum->base_noise += stack->base_noise;
    sum->new_noise += stack->new_noise;
    for (size_t i = 0; i < stacks->group_counts[0] + stacks->group_counts[1]; i++)
        sum->groups[i] += stack->groups[i];
}

void node_sum_merge(struct node_sum *sum, const struct node_sum *more)
{
    sum->base += more->base;
    sum->new += more->new;
    sum->base_noise += more->base_noise;
    sum->new_noise += more->new_noise;
    for (size_t i = 0; i < COUNT_OF(sum->groups); i++)
        sum->groups[i] += more->groups[i];
}

static struct moments side_moments(double mean, double noise, const double *groups,
                                   size_t group_count, size_t process_count, double few_share)
{
    struct moments moments = {mean, mean * mean, .minimum = group_count ? INFINITY : 0};
    double squares = 0;
    for (size_t i = 0; i < group_count; i++) {
        squares += pow(groups[i] - mean, 2);
        moments.minimum = fmin(moments.minimum, groups[i]);
        moments.maximum = fmax(moments.maximum, groups[i]);
    }
    /* The mean of a group varies less than its processes do, by their number. */
    if (group_count)
        moments.square +=
            squares / (double)(group_count - 1) * (double)(process_count - 1) / (double)group_count;
    moments.noise = noise + few_share * ASSUMED_FLUCTUATION * ASSUMED_FLUCTUATION * moments.square;
    return moments;
}

bool node_sum_is_significant(const struct node_sum *sum, const struct stack_set *stacks)
{
    const struct noise_model *model = &stacks->model;
    if (!stacks->has_base || stacks->has_no_verdict || sum->is_within_noise)
        return false;
    struct estimate estimate = estimate_difference(
        model,
        side_moments(sum->base, sum->base_noise, sum->groups, stacks->group_counts[0],
                     model->base_count, model->base_few_share),
        side_moments(sum->new, sum->new_noise, sum->groups + stacks->group_counts[0],
                     stacks->group_counts[1], model->new_count, model->new_few_share));
    estimate_judge(model, stacks->critical_z, stacks->min_change, &estimate);
    return estimate.is_significant;
}
