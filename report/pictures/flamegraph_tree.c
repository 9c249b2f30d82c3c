/* Most frames of a large profile are too narrow to see. So the tree is built from the top, by
 * sorting a frame's stacks on their next name, and a narrow frame is never opened. */
#include "report/pictures/flamegraph_tree.h"

#include "base/text.h"

#include <math.h>

struct member {
    const struct stack *stack;
    const char *next_name; /* below the frame being opened; NULL if the stack ends there */
};

/* The stacks that pass through a frame. */
struct group {
    struct member *members;
    size_t count;
};

struct builder {
    struct arena *arena;
    const struct stack_set *stacks;
    bool is_by_change;
    flame_tree nodes;
    VECTOR(struct group) groups; /* one for each node */
};

static int member_compare(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (!a->next_name || !b->next_name)
        return COMPARE(!b->next_name, !a->next_name);
    int order = a->next_name == b->next_name ? 0 : strcmp(a->next_name, b->next_name);
    return order ? order : COMPARE(a->stack, b->stack);
}

static struct flame_node group_sum(const struct builder *builder, struct group group)
{
    struct flame_node node = {0};
    for (size_t i = 0; i < group.count; i++) {
        const struct stack *stack = group.members[i].stack;
        node_sum_add(&node.total, builder->stacks, (size_t)(stack - builder->stacks->stacks.items));
        node.width += fabs(builder->is_by_change ? stack->new - stack->base : stack->new);
    }
    return node;
}

static void group_sort(const struct builder *builder, struct group group, uint32_t depth)
{
    const struct stack_frame *frames = builder->stacks->frames.items;
    for (size_t i = 0; i < group.count; i++) {
        const struct stack *stack = group.members[i].stack;
        group.members[i].next_name =
            depth < stack->depth ? frames[stack->frames[stack->depth - 1 - depth]].name : NULL;
    }
    qsort(group.members, group.count, sizeof *group.members, member_compare);
}

/* The leading members that share their next name. */
static struct group group_first_run(struct group group)
{
    size_t count = 1;
    while (count < group.count &&
           text_equal(group.members[count].next_name, group.members[0].next_name))
        count++;
    return (struct group){group.members, count};
}

static void node_open(struct builder *builder, uint32_t index, double least_width,
                      uint32_t max_depth)
{
    struct group rest = builder->groups.items[index];
    uint32_t depth = builder->nodes.items[index].depth;
    double start = builder->nodes.items[index].start;
    group_sort(builder, rest, depth);
    while (rest.count) {
        struct group run = group_first_run(rest);
        rest = (struct group){rest.members + run.count, rest.count - run.count};
        struct flame_node child = group_sum(builder, run);
        if (!run.members[0].next_name) {
            builder->nodes.items[index].own = child.total;
            continue;
        }
        const struct stack *first = run.members[0].stack;
        child.total.is_within_noise =
            builder->stacks->frames.items[first->frames[first->depth - 1 - depth]].is_within_noise;
        child.name = run.members[0].next_name;
        child.depth = depth + 1;
        child.start = start;
        start += child.width;
        if (child.width > 0 && child.width >= least_width && depth < max_depth) {
            VECTOR_PUSH(builder->arena, &builder->nodes, child);
            VECTOR_PUSH(builder->arena, &builder->groups, run);
        }
    }
}

flame_tree flame_tree_build(struct arena *arena, const struct stack_set *stacks,
                            enum flame_layout layout, double least_share, uint32_t max_depth)
{
    struct builder builder = {.arena = arena,
                              .stacks = stacks,
                              .is_by_change = stacks->has_base && layout == FLAME_BY_CHANGE};
    struct group all = {ARENA_ARRAY(arena, struct member, stacks->stacks.count),
                        stacks->stacks.count};
    for (size_t i = 0; i < all.count; i++)
        all.members[i].stack = &stacks->stacks.items[i];

    struct flame_node root = group_sum(&builder, all);
    root.name = "all";
    root.total.is_within_noise = stacks->is_total_within_noise;
    VECTOR_PUSH(arena, &builder.nodes, root);
    VECTOR_PUSH(arena, &builder.groups, all);
    for (uint32_t i = 0; i < builder.nodes.count; i++)
        node_open(&builder, i, root.width * least_share, max_depth);
    return builder.nodes;
}
