/* Stacks merged into the tree that a flame graph draws. report/web/flame_tree.js follows the same
 * rules for the interactive graph. */
#pragma once

#include "diff/stats/node_sum.h"
#include "report/options.h"

struct flame_node {
    const char *name;
    uint32_t depth;
    struct node_sum total, own;

    /* In the stacks' unit. A stack is as wide as its newer value or its change, without the sign,
     * so children always fit in their parent. */
    double start, width;
};

/* The root comes first, and a parent before its children. Siblings lie in the order of their names.
 */
typedef VECTOR(struct flame_node) flame_tree;

/* Keeps the root, and the frames at least `least_share` of its width and at most `max_depth` below
 * it. */
flame_tree flame_tree_build(struct arena *arena, const struct stack_set *stacks,
                            enum flame_layout layout, double least_share, uint32_t max_depth);
