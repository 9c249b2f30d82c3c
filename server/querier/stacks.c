/* The methods that answer with stacks: a flame graph, one of two sides, or a pprof profile. */
#include "base/text.h"
#include "profile/parse.h"
#include "profile/sample_types.h"
#include "server/querier/messages.h"
#include "server/querier/methods.h"
#include "server/querier/stack_tree.h"

enum { DEFAULT_MAX_NODE_COUNT = 8192 };

static size_t node_limit(int64_t asked, size_t usual)
{
    return asked > 0 ? (size_t)asked : asked < 0 ? SIZE_MAX : usual;
}

struct placed_node {
    uint32_t node, parent;
    const char *name;
    int64_t start[SIDE_COUNT];
};
typedef VECTOR(struct placed_node) placed_nodes;

static int compare_parents_then_names(const void *first, const void *second)
{
    const struct placed_node *a = first, *b = second;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent) : strcmp(a->name, b->name);
}

/* The children of each node lie together, from `first_children[node]`. */
static placed_nodes children_by_parent(const struct stack_tree *tree, size_t *first_children)
{
    placed_nodes children = {0};
    const struct stack_table *stack_table = &tree->stack_table;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        const char *name =
            stack_table->functions.items[stack_table->frames.items[node->frame].function].name;
        if (node->total[0] || node->total[1])
            VECTOR_PUSH(tree->arena, &children, (struct placed_node){i, node->parent, name});
    }
    VECTOR_SORT(&children, compare_parents_then_names);
    for (size_t i = children.count; i-- > 0;)
        first_children[children.items[i].parent] = i;
    return children;
}

/* Grafana rebuilds the tree from where the nodes lie, so each child must lie within its parent. */
static Querier__V1__FlameGraphDiff *flame_graph_of(const struct stack_tree *tree, size_t side_count)
{
    struct arena *arena = tree->arena;
    Querier__V1__FlameGraphDiff *graph =
        message_new(arena, &querier__v1__flame_graph_diff__descriptor);
    size_t *first_children = ARENA_ARRAY(arena, size_t, tree->nodes.count);
    placed_nodes children = children_by_parent(tree, first_children), queue = {0};
    struct interner names = {0};
    VECTOR(Querier__V1__Level *) levels = {0};
    VECTOR_PUSH(arena, &queue, (struct placed_node){.name = "total"});
    for (size_t first = 0, end = 1; first < end; first = end, end = queue.count) {
        Querier__V1__Level *level = message_new(arena, &querier__v1__level__descriptor);
        level->values = ARENA_ARRAY(arena, int64_t, (end - first) * (3 * side_count + 1));
        int64_t ends[SIDE_COUNT] = {0};
        for (size_t i = first; i < end; i++) {
            struct placed_node placed = queue.items[i];
            const struct tree_node *node = &tree->nodes.items[placed.node];
            for (size_t side = 0; side < side_count; side++) {
                level->values[level->n_values++] = placed.start[side] - ends[side];
                level->values[level->n_values++] = node->total[side];
                level->values[level->n_values++] = node->self[side];
                ends[side] = placed.start[side] + node->total[side];
                placed.start[side] += node->self[side];
                graph->max_self = MAX(graph->max_self, node->self[side]);
            }
            level->values[level->n_values++] = interner_add_text(arena, &names, placed.name);
            for (size_t j = first_children[placed.node];
                 j < children.count && children.items[j].parent == placed.node; j++) {
                struct placed_node child = children.items[j];
                for (size_t side = 0; side < side_count; side++) {
                    child.start[side] = placed.start[side];
                    placed.start[side] += tree->nodes.items[child.node].total[side];
                }
                VECTOR_PUSH(arena, &queue, child);
            }
        }
        VECTOR_PUSH(arena, &levels, level);
    }
    graph->names = (char **)interner_texts(arena, &names).items;
    graph->n_names = names.keys.count;
    graph->levels = levels.items;
    graph->n_levels = levels.count;
    graph->leftticks = tree->nodes.items[0].total[0];
    graph->rightticks = tree->nodes.items[0].total[1];
    graph->total = graph->leftticks + graph->rightticks;
    return graph;
}

static void add_sites(const struct stack_tree *tree, struct profile *profile)
{
    const struct tree_node *nodes = tree->nodes.items;
    profile->values = ARENA_ARRAY(tree->arena, int64_t, tree->nodes.count);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        if (!nodes[i].self[0])
            continue;
        uint32_t depth = 0;
        for (uint32_t node = i; node; node = nodes[node].parent)
            depth++;
        uint32_t *frames = ARENA_ARRAY(tree->arena, uint32_t, depth);
        for (uint32_t node = i, at = 0; node; node = nodes[node].parent)
            frames[at++] = nodes[node].frame;
        profile->values[profile->stack_table.sites.count] = nodes[i].self[0];
        VECTOR_PUSH(tree->arena, &profile->stack_table.sites,
                    (struct site){frames, depth, NO_INDEX});
    }
}

static struct error *profile_of(const struct querier_call *call,
                                const Querier__V1__StacksQuery *query, Pprof__Profile **out)
{
    struct stack_tree tree = {call->arena, .keeps_lines = true};
    struct profile_type type;
    struct window window;
    TRY(stack_tree_add(&tree, call, query, 0));
    TRY(stack_tree_settle(&tree, node_limit(query->max_nodes, SIZE_MAX)));
    TRY(profile_type_parse(call->arena, query->profile_typeid, &type));
    TRY(window_of_request(query->start, query->end, &window));
    struct metric metric = {type.sample_type, type.sample_unit};
    struct profile profile = {tree.stack_table,
                              {"", &metric, 1, 0, type.period_type, type.period_unit},
                              .time_unix_ns = MIN(window.until_unix_ns, call->now_unix_ns)};
    /* A duration makes a reader take the values for changes, which levels are not. */
    sample_types_guess(&profile.sample_types, 0);
    if (metric.temporality != TEMPORALITY_LEVEL)
        profile.duration_ns = MAX(profile.time_unix_ns - window.since_unix_ns, 0);
    sample_types_guess(&profile.sample_types, profile.duration_ns);
    add_sites(&tree, &profile);
    SCOPED(buffer_release) struct buffer encoded = {0};
    TRY(profile_encode(&profile, &encoded));
    return message_unpack(call->arena, &pprof__profile__descriptor, buffer_bytes(&encoded),
                          (ProtobufCMessage **)out);
}

struct error *querier_profile(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__ProfileQuery *own = request;
    Querier__V1__StacksQuery query = QUERIER__V1__STACKS_QUERY__INIT;
    query.profile_typeid = own->profile_typeid;
    query.label_selector = own->label_selector;
    query.start = own->start;
    query.end = own->end;
    query.max_nodes = own->max_nodes;
    query.stack_trace_selector = own->stack_trace_selector;
    query.profile_id_selector = own->profile_id_selector;
    query.n_profile_id_selector = own->n_profile_id_selector;
    Pprof__Profile *profile;
    TRY(profile_of(call, &query, &profile));
    *(Pprof__Profile *)out = *profile;
    return NULL;
}

struct error *querier_stacks(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__StacksQuery *query = request;
    Querier__V1__Stacks *answer = out;
    if (query->format == QUERIER__V1__FORMAT__PROFILE_FORMAT_PPROF) {
        answer->pprof = message_new(call->arena, &querier__v1__stacks__pprof__descriptor);
        return profile_of(call, query, &answer->pprof->profile);
    }
    if (query->format > QUERIER__V1__FORMAT__PROFILE_FORMAT_FLAMEGRAPH)
        return error_new(ERROR_UNSUPPORTED, "stacks are given as a flame graph or as pprof only");
    struct stack_tree tree = {call->arena};
    TRY(stack_tree_add(&tree, call, query, 0));
    TRY(stack_tree_settle(&tree, node_limit(query->max_nodes, DEFAULT_MAX_NODE_COUNT)));
    const Querier__V1__FlameGraphDiff *graph = flame_graph_of(&tree, 1);
    if (!graph->total)
        return NULL;
    answer->flamegraph = message_new(call->arena, &querier__v1__flame_graph__descriptor);
    answer->flamegraph->names = graph->names;
    answer->flamegraph->n_names = graph->n_names;
    answer->flamegraph->levels = graph->levels;
    answer->flamegraph->n_levels = graph->n_levels;
    answer->flamegraph->total = graph->total;
    answer->flamegraph->max_self = graph->max_self;
    return NULL;
}

struct error *querier_diff(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__DiffQuery *query = request;
    if (!query->left || !query->right)
        return error_new(ERROR_USAGE, "a diff needs a left and a right side");
    struct profile_type left, right;
    TRY(profile_type_parse(call->arena, query->left->profile_typeid, &left));
    TRY(profile_type_parse(call->arena, query->right->profile_typeid, &right));
    if (!text_equal(left.id, right.id))
        return error_new(ERROR_USAGE, "the two sides must be of one profile type");
    struct stack_tree tree = {call->arena};
    TRY_WRAP(stack_tree_add(&tree, call, query->left, 0), "left");
    TRY_WRAP(stack_tree_add(&tree, call, query->right, 1), "right");
    int64_t asked = query->left->max_nodes ? query->left->max_nodes : query->right->max_nodes;
    TRY(stack_tree_settle(&tree, node_limit(asked, DEFAULT_MAX_NODE_COUNT)));
    ((Querier__V1__Diff *)out)->flamegraph = flame_graph_of(&tree, SIDE_COUNT);
    return NULL;
}
