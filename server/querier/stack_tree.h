/* The stacks of many processes as one call tree, with a value for each of up to two sides. */
#pragma once

#include "base/map.h"
#include "proto/querier.pb-c.h"
#include "server/querier/selection.h"

enum { SIDE_COUNT = 2 };

/* The root is node 0, and a parent comes before its children. */
struct tree_node {
    uint32_t parent, frame;
    double amount[SIDE_COUNT];
    int64_t self[SIDE_COUNT], total[SIDE_COUNT]; /* set by stack_tree_settle() */
};

/* Set `arena` and `keeps_lines`, and leave the rest zero. */
struct stack_tree {
    struct arena *arena;
    bool keeps_lines;               /* otherwise a frame is only its function's name */
    struct stack_table stack_table; /* its functions and frames; valid UTF-8 */
    VECTOR(struct tree_node) nodes;
    struct interner functions, frames;
    struct map children;
};

/* Adds what the query selects, as the given side: for a level its mean over the query's window, and
 * otherwise the amount within it. */
MUST_USE struct error *stack_tree_add(struct stack_tree *tree, const struct querier_call *call,
                                      const Querier__V1__StacksQuery *query, size_t side);

/* Rounds the values and adds them up. If there are more nodes than `max_node_count`, the smallest
 * under each parent become one that is called "other". A node whose totals are 0 is to be left out.
 */
MUST_USE struct error *stack_tree_settle(struct stack_tree *tree, size_t max_node_count);

/* Fails with ERROR_UNSUPPORTED for a filter that is not known. Accepts NULL. */
MUST_USE struct error *stack_selector_check(const Querier__V1__StackSelector *selector);

/* Accepts NULL. */
bool stack_selector_matches(const Querier__V1__StackSelector *selector,
                            const struct stack_table *stack_table, const struct site *site);
