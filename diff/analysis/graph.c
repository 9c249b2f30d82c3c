/* Edges are summed twice: without the nodes that are too small, to rank the rest; then over the
 * nodes that stay. Each sum is from the stacks, because a path through dropped nodes cannot be
 * recovered from edges. */
#include "diff/analysis/graph.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

struct builder {
    struct arena *arena;
    const struct stack_set *stacks;
    uint32_t *frame_nodes; /* NO_INDEX for a frame whose node was dropped */
    struct graph graph;
};

struct ranked_node {
    uint32_t index;
    const char *name;
    bool is_significant;
    double score;
};
typedef VECTOR(struct ranked_node) top_n;

static double magnitude(const struct node_sum *sum)
{
    return fabs(node_sum_change(sum));
}

static void sum_nodes(struct builder *builder)
{
    const struct stack_set *stacks = builder->stacks;
    struct interner names = {0};
    for (size_t i = 0; i < stacks->frames.count; i++) {
        const char *name = stacks->frames.items[i].name;
        builder->frame_nodes[i] = interner_add_text(builder->arena, &names, name);
        if (builder->frame_nodes[i] == builder->graph.nodes.count)
            VECTOR_PUSH(builder->arena, &builder->graph.nodes, (struct graph_node){.name = name});
    }
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        for (uint32_t depth = 0; depth < stack->depth; depth++) {
            struct graph_node *node =
                &builder->graph.nodes.items[builder->frame_nodes[stack->frames[depth]]];
            node_sum_add(&node->cum, stacks, i);
            node->cum.is_within_noise = stacks->frames.items[stack->frames[depth]].is_within_noise;
            if (depth == 0)
                node_sum_add(&node->flat, stacks, i);
        }
    }
}

static struct graph_edge *find_edge(struct builder *builder, struct map *edges, uint32_t caller,
                                    uint32_t callee)
{
    bool is_new;
    uint64_t *index = map_insert(builder->arena, edges, (uint64_t)caller << 32 | callee, &is_new);
    if (is_new) {
        *index = builder->graph.edges.count;
        VECTOR_PUSH(builder->arena, &builder->graph.edges,
                    (struct graph_edge){.caller = caller, .callee = callee});
    }
    return &builder->graph.edges.items[*index];
}

static void sum_edges(struct builder *builder)
{
    const struct stack_set *stacks = builder->stacks;
    struct map edges = {0};
    builder->graph.edges.count = 0;
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        uint32_t caller = NO_INDEX, caller_depth = 0;
        if (stack->new == 0 && stack->base == 0)
            continue;
        for (uint32_t depth = stack->depth; depth-- > 0;) {
            uint32_t callee = builder->frame_nodes[stack->frames[depth]];
            if (callee == NO_INDEX)
                continue;
            if (caller != NO_INDEX && caller != callee) {
                struct graph_edge *edge = find_edge(builder, &edges, caller, callee);
                node_sum_add(&edge->weight, stacks, i);
                edge->is_indirect |= caller_depth > depth + 1;
            }
            caller = callee;
            caller_depth = depth;
        }
    }
}

/* Leaves only these nodes, in this order. */
static void keep_nodes(struct builder *builder, const top_n *kept)
{
    struct graph *graph = &builder->graph;
    struct graph_node *nodes = ARENA_ARRAY(builder->arena, struct graph_node, kept->count);
    uint32_t *positions = ARENA_ARRAY(builder->arena, uint32_t, graph->nodes.count);
    for (size_t i = 0; i < graph->nodes.count; i++)
        positions[i] = NO_INDEX;
    for (uint32_t i = 0; i < kept->count; i++) {
        positions[kept->items[i].index] = i;
        nodes[i] = graph->nodes.items[kept->items[i].index];
    }
    for (size_t i = 0; i < builder->stacks->frames.count; i++)
        if (builder->frame_nodes[i] != NO_INDEX)
            builder->frame_nodes[i] = positions[builder->frame_nodes[i]];
    graph->nodes.items = nodes;
    graph->nodes.count = graph->nodes.capacity = kept->count;
    sum_edges(builder);
}

static void drop_small_nodes(struct builder *builder, double cutoff)
{
    top_n kept = {0};
    for (uint32_t i = 0; i < builder->graph.nodes.count; i++) {
        const struct graph_node *node = &builder->graph.nodes.items[i];
        /* In a difference, a node's own change can cancel that of its callees. */
        double size = fmax(magnitude(&node->cum), magnitude(&node->flat));
        if (size > 0 && size >= cutoff)
            VECTOR_PUSH(builder->arena, &kept, (struct ranked_node){.index = i});
        else
            builder->graph.dropped_node_count += size > 0;
    }
    keep_nodes(builder, &kept);
}

/* How a node's weight divides among its callers, or among its callees and itself. */
struct spread {
    size_t edge_count;
    double sum, sum_of_logs;
};

static void spread_add(struct spread *spread, double weight)
{
    spread->sum += weight;
    spread->sum_of_logs += weight > 0 ? weight * log2(weight) : 0;
}

/* Its entropy in bits. An end of the graph counts as one bit. */
static double spread_bits(const struct spread *spread)
{
    if (!spread->edge_count)
        return 1;
    return spread->sum > 0 ? fmax(log2(spread->sum) - spread->sum_of_logs / spread->sum, 0) : 0;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_node *a = left, *b = right;
    if (a->is_significant != b->is_significant)
        return COMPARE(b->is_significant, a->is_significant);
    return a->score != b->score ? COMPARE(b->score, a->score) : strcmp(a->name, b->name);
}

/* A node that only passes its weight on tells little, however heavy; one where paths meet or part
 * tells much. */
static void keep_telling_nodes(struct builder *builder, size_t most_count)
{
    struct graph *graph = &builder->graph;
    struct spread *callers = ARENA_ARRAY(builder->arena, struct spread, graph->nodes.count);
    struct spread *callees = ARENA_ARRAY(builder->arena, struct spread, graph->nodes.count);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        callers[edge->callee].edge_count++;
        callees[edge->caller].edge_count++;
        spread_add(&callers[edge->callee], magnitude(&edge->weight));
        spread_add(&callees[edge->caller], magnitude(&edge->weight));
    }
    top_n ranks = {0};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];
        spread_add(&callees[i], magnitude(&node->flat));
        double bits = spread_bits(&callers[i]) + spread_bits(&callees[i]);
        VECTOR_PUSH(builder->arena, &ranks,
                    (struct ranked_node){
                        i, node->name, node_sum_is_significant(&node->flat, builder->stacks),
                        round(bits * 1e6) / 1e6 * magnitude(&node->cum) + magnitude(&node->flat)});
    }
    VECTOR_SORT(&ranks, compare_ranks);
    if (most_count && ranks.count > most_count) {
        graph->dropped_node_count += ranks.count - most_count;
        ranks.count = most_count;
    }
    keep_nodes(builder, &ranks);
}

static int compare_edges(const void *left, const void *right)
{
    const struct graph_edge *a = left, *b = right;
    if (magnitude(&a->weight) != magnitude(&b->weight))
        return COMPARE(magnitude(&b->weight), magnitude(&a->weight));
    return a->caller != b->caller ? COMPARE(a->caller, b->caller) : COMPARE(a->callee, b->callee);
}

static void drop_light_edges(struct graph *graph, double cutoff)
{
    VECTOR_SORT(&graph->edges, compare_edges);
    while (graph->edges.count) {
        double size = magnitude(&graph->edges.items[graph->edges.count - 1].weight);
        if (size > 0 && size >= cutoff)
            break;
        graph->edges.count--;
        graph->dropped_edge_count += size > 0;
    }
}

/* For finding other ways between two nodes. */
struct search {
    const struct graph *graph;
    index_vector *edges_from; /* of each node */
    bool *is_dropped;         /* of each edge */
    size_t *visits;           /* of each node: one more than the edge that was last searched for */
    uint32_t *queue;
};

static bool has_detour(const struct search *search, size_t edge_index)
{
    const struct graph_edge *edges = search->graph->edges.items;
    size_t count = 1;
    search->queue[0] = edges[edge_index].caller;
    search->visits[search->queue[0]] = edge_index + 1;
    for (size_t next = 0; next < count; next++) {
        const index_vector *leaving = &search->edges_from[search->queue[next]];
        for (size_t i = 0; i < leaving->count; i++) {
            uint32_t edge = leaving->items[i], callee = edges[edge].callee;
            if (edge == edge_index || search->is_dropped[edge] ||
                search->visits[callee] == edge_index + 1)
                continue;
            if (callee == edges[edge_index].callee)
                return true;
            search->visits[callee] = edge_index + 1;
            search->queue[count++] = callee;
        }
    }
    return false;
}

/* An indirect edge goes if its ends stay connected, unless a lighter direct edge reaches its
 * callee.
 */
static void drop_redundant_edges(struct arena *arena, struct graph *graph)
{
    struct search search = {
        .graph = graph,
        .edges_from = ARENA_ARRAY(arena, index_vector, graph->nodes.count),
        .is_dropped = ARENA_ARRAY(arena, bool, graph->edges.count),
        .visits = ARENA_ARRAY(arena, size_t, graph->nodes.count),
        .queue = ARENA_ARRAY(arena, uint32_t, graph->nodes.count),
    };
    bool *has_direct_caller = ARENA_ARRAY(arena, bool, graph->nodes.count);
    for (uint32_t i = 0; i < graph->edges.count; i++)
        VECTOR_PUSH(arena, &search.edges_from[graph->edges.items[i].caller], i);
    for (size_t i = graph->edges.count; i-- > 0;) {
        const struct graph_edge *edge = &graph->edges.items[i];
        has_direct_caller[edge->callee] |= !edge->is_indirect;
        search.is_dropped[i] = !has_direct_caller[edge->callee] && has_detour(&search, i);
    }
    size_t count = 0;
    for (size_t i = 0; i < graph->edges.count; i++)
        if (!search.is_dropped[i])
            graph->edges.items[count++] = graph->edges.items[i];
    graph->dropped_edge_count += graph->edges.count - count;
    graph->edges.count = count;
}

struct graph graph_build(struct arena *arena, const struct stack_set *stacks,
                         const struct graph_options *options)
{
    struct builder builder = {arena, stacks, ARENA_ARRAY(arena, uint32_t, stacks->frames.count)};
    double net = 0;
    for (size_t i = 0; i < stacks->stacks.count; i++)
        net += stacks->stacks.items[i].new - stacks->stacks.items[i].base;
    sum_nodes(&builder);
    drop_small_nodes(&builder, fabs(net) * options->node_fraction);
    keep_telling_nodes(&builder, (size_t)options->node_count);
    drop_light_edges(&builder.graph, fabs(net) * options->edge_fraction);
    drop_redundant_edges(arena, &builder.graph);
    return builder.graph;
}
