/* The call graph of one side or of a difference, trimmed as pprof trims it. */
#pragma once

#include "diff/stats/node_sum.h"

/* The fractions are of the total, or of the net change in a difference. {0} keeps everything. */
struct graph_options {
    double node_fraction, edge_fraction;
    int64_t node_count;
};

struct graph_node {
    const char *name;
    struct node_sum flat, cum;
};

struct graph_edge {
    uint32_t caller, callee;
    struct node_sum weight;
    bool is_indirect; /* it stands for calls through nodes that were dropped */
};

struct graph {
    VECTOR(struct graph_node) nodes; /* the most telling first */
    VECTOR(struct graph_edge) edges; /* the heaviest first */
    size_t dropped_node_count, dropped_edge_count;
};

/* A recursive stack counts once for each node and edge. Lives as long as `arena` and `stacks`. */
struct graph graph_build(struct arena *arena, const struct stack_set *stacks,
                         const struct graph_options *options);
