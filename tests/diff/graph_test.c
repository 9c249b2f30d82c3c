#include "diff/analysis/graph.h"
#include "tests/support/stacks.h"
#include "tests/support/test.h"

/* "a=FLAT/CUM ... a>b=WEIGHT ...", with ">>" for an indirect edge; values are changes. */
static const char *describe(struct arena *arena, const struct stack_set *set,
                            struct graph_options options)
{
    struct graph graph = graph_build(arena, set, &options);
    const struct graph_node *nodes = graph.nodes.items;
    const char *text = " ";
    for (size_t i = 0; i < graph.nodes.count; i++)
        text = arena_printf(arena, "%s%s=%g/%g ", text, nodes[i].name,
                            node_sum_change(&nodes[i].flat), node_sum_change(&nodes[i].cum));
    for (size_t i = 0; i < graph.edges.count; i++) {
        const struct graph_edge *edge = &graph.edges.items[i];
        text = arena_printf(arena, "%s%s%s%s=%g ", text, nodes[edge->caller].name,
                            edge->is_indirect ? ">>" : ">", nodes[edge->callee].name,
                            node_sum_change(&edge->weight));
    }
    return text;
}

static void recursion_counts_once(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, false);
    test_stacks_add(arena, set, "a;b;a;b;b", 0, 10, 0);
    assert_string_equal(describe(arena, set, (struct graph_options){0}),
                        " b=10/10 a=0/10 b>a=10 a>b=10 ");
}

static void small_node_is_bridged_by_an_indirect_edge(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, false);
    test_stacks_add(arena, set, "main;left;leaf", 0, 30, 0);
    test_stacks_add(arena, set, "main;right;leaf", 0, 30, 0);
    test_stacks_add(arena, set, "main;tiny", 0, 40, 0);
    assert_string_equal(describe(arena, set, (struct graph_options){.node_fraction = 0.5}),
                        " leaf=60/60 main=0/100 main>>leaf=60 ");
}

static void light_edge_is_dropped_and_its_nodes_stay(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, false);
    test_stacks_add(arena, set, "main;work;leaf", 0, 99, 0);
    test_stacks_add(arena, set, "main;leaf", 0, 1, 0);
    assert_contains(describe(arena, set, (struct graph_options){.edge_fraction = 0.01}),
                    " main>leaf=1 ");
    assert_lacks(describe(arena, set, (struct graph_options){.edge_fraction = 0.02}), "main>leaf");
}

static void indirect_edge_beside_a_path_is_redundant(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, false);
    test_stacks_add(arena, set, "main;work;leaf", 0, 90, 0);
    test_stacks_add(arena, set, "main;tiny;leaf", 0, 10, 0);
    const char *graph = describe(arena, set, (struct graph_options){.node_fraction = 0.2});
    assert_contains(graph, " work>leaf=90 ");
    assert_lacks(graph, ">>");
}

static void node_count_drops_those_that_only_pass_weight_on(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, false);
    test_stacks_add(arena, set, "main;wrapper;fork;x", 0, 60, 0);
    test_stacks_add(arena, set, "main;wrapper;fork;y", 0, 40, 0);
    const char *graph = describe(arena, set, (struct graph_options){.node_count = 4});
    assert_lacks(graph, "wrapper");
    assert_contains(graph, " main>>fork=100 fork>x=60 fork>y=40 ");
}

static void difference_is_trimmed_by_its_net_change(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, true);
    test_stacks_add(arena, set, "main;steady", 1e6, 1e6, 0);
    test_stacks_add(arena, set, "main;grew", 0, 120, 0);
    test_stacks_add(arena, set, "main;shrank", 21, 0, 0);
    test_stacks_add(arena, set, "main;tiny", 0, 1, 0);
    const char *graph = describe(arena, set, (struct graph_options){.node_fraction = 0.1});
    assert_contains(graph, " main=0/100 ");
    assert_contains(graph, " main>grew=120 main>shrank=-21 ");
    assert_lacks(graph, "steady");
    assert_lacks(graph, "tiny");
}

static void real_change_outranks_larger_noise(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct stack_set *set = test_stacks_new(arena, true);
    test_stacks_add(arena, set, "noisy", 1000, 1500, 400);
    test_stacks_add(arena, set, "real", 0, 100, 10);
    assert_string_equal(describe(arena, set, (struct graph_options){.node_count = 1}),
                        " real=100/100 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(recursion_counts_once),
        TEST(small_node_is_bridged_by_an_indirect_edge),
        TEST(light_edge_is_dropped_and_its_nodes_stay),
        TEST(indirect_edge_beside_a_path_is_redundant),
        TEST(node_count_drops_those_that_only_pass_weight_on),
        TEST(difference_is_trimmed_by_its_net_change),
        TEST(real_change_outranks_larger_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
