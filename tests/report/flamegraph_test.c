#include "tests/support/test.h"

#include "report/pictures/flamegraph.h"
#include "report/pictures/flamegraph_tree.h"

#include <math.h>

static const char strongest_red[] = "#bd2f1c", palest_red[] = "#fbe3dc";
static const char strongest_blue[] = "#1f62ad", grey[] = "#e4e6e9";

static struct stack_set new_set(bool has_base)
{
    return (struct stack_set){
        .measure = {.metric = "inuse_space", .unit = "bytes"},
        .has_base = has_base,
        .model = {.is_on = true, .base_count = 1, .new_count = 1},
        .critical_z = 3,
    };
}

/* `path` is root first, with the names between '|'. */
static void add_stack(struct fixture *fixture, struct stack_set *set, const char *path, double base,
                      double new, double error)
{
    text_vector names = text_split(&fixture->arena, path, '|');
    uint32_t *frames = ARENA_ARRAY(&fixture->arena, uint32_t, names.count);
    for (size_t i = 0; i < names.count; i++) {
        frames[names.count - 1 - i] = (uint32_t)set->frames.count;
        VECTOR_PUSH(&fixture->arena, &set->frames, (struct stack_frame){.name = names.items[i]});
    }
    VECTOR_PUSH(&fixture->arena, &set->stacks,
                (struct stack){frames, (uint32_t)names.count, base, new, 0, pow(error, 2)});
    set->base_total += base;
    set->new_total += new;
}

static const char *render(struct fixture *fixture, const struct stack_set *set,
                          enum flame_layout layout)
{
    struct buffer out = {0};
    flamegraph_draw(set, "a <title>", &(struct report_options){.flame_layout = layout}, &out);
    const char *svg = arena_text(&fixture->arena, buffer_text(&out));
    buffer_release(&out);
    return svg;
}

/* The tooltip, box and label of a frame. */
static const char *frame_of(struct fixture *fixture, const char *svg, const char *name)
{
    const char *start = arena_printf(&fixture->arena, "<title>%s\n", name);
    assert_contains(svg, start);
    const char *found = strstr(svg, start);
    return arena_text_part(&fixture->arena, found, (size_t)(strstr(found, "</g>") - found));
}

static void colour_shows_own_change_and_noise_is_grey(void **state)
{
    struct stack_set set = new_set(true);
    add_stack(*state, &set, "main|grew", 1000, 5000, 100);
    add_stack(*state, &set, "main|shrank", 4000, 1000, 100);
    add_stack(*state, &set, "main|wobbled", 1000, 1200, 100);
    const char *svg = render(*state, &set, FLAME_BY_NEW_SIDE);

    assert_contains(frame_of(*state, svg, "grew"), strongest_red);
    assert_contains(frame_of(*state, svg, "grew"), "▲ grew");
    assert_contains(frame_of(*state, svg, "shrank"), strongest_blue);
    assert_contains(frame_of(*state, svg, "shrank"), "▼ shrank");
    assert_contains(frame_of(*state, svg, "wobbled"), grey);
    assert_contains(frame_of(*state, svg, "main"), palest_red);
}

static void change_below_the_minimum_is_grey(void **state)
{
    struct stack_set set = new_set(true);
    set.min_change = 500;
    add_stack(*state, &set, "small", 1000, 1400, 0);
    assert_contains(frame_of(*state, render(*state, &set, FLAME_BY_NEW_SIDE), "small"), grey);
}

static void tooltip_gives_both_sides_and_both_changes(void **state)
{
    struct stack_set set = new_set(true);
    add_stack(*state, &set, "serve", 1024, 1100, 100);
    add_stack(*state, &set, "serve|put", 1024, 2996, 100);
    assert_contains(frame_of(*state, render(*state, &set, FLAME_BY_NEW_SIDE), "serve"),
                    "Before: 2.0 KiB (100.0% of all)\nAfter: 4.0 KiB (100.0% of all)\n"
                    "Total change: +2.0 KiB (+100.0%)\nOwn change: +76 B (+7.4%), within noise");
}

static void each_layout_draws_what_has_its_width(void **state)
{
    struct stack_set set = new_set(true);
    add_stack(*state, &set, "gone", 3000, 0, 0);
    add_stack(*state, &set, "steady", 9000, 9000, 0);
    add_stack(*state, &set, "fresh", 0, 1000, 0);

    const char *by_new = render(*state, &set, FLAME_BY_NEW_SIDE);
    assert_lacks(by_new, "<title>gone");
    assert_contains(frame_of(*state, by_new, "steady"), "width=\"1050.2\"");

    const char *by_change = render(*state, &set, FLAME_BY_CHANGE);
    assert_lacks(by_change, "<title>steady");
    assert_contains(frame_of(*state, by_change, "gone"), "width=\"875.0\"");
    assert_contains(frame_of(*state, by_change, "fresh"), "(new)");
}

static void one_side_shows_no_change(void **state)
{
    struct stack_set set = new_set(false);
    add_stack(*state, &set, "example.com/shop/cache.Put", 0, 2048, 0);
    const char *svg = render(*state, &set, FLAME_BY_CHANGE);
    assert_contains(svg, "Own: 2.0 KiB (100.0% of all)");
    assert_contains(svg, ">cache.Put</text>");
    assert_lacks(svg, "▲");
}

static void nothing_to_draw_is_said(void **state)
{
    struct stack_set set = new_set(true);
    assert_contains(render(*state, &set, FLAME_BY_NEW_SIDE), "no samples");
    add_stack(*state, &set, "steady", 10, 10, 0);
    assert_contains(render(*state, &set, FLAME_BY_CHANGE), "Nothing changed");
}

static void names_stay_text(void **state)
{
    struct stack_set set = new_set(true);
    add_stack(*state, &set, "<img>&amp;\x1b[2J\xff\xef\xbf\xbf]]>", 1, 2, 0);
    const char *svg = render(*state, &set, FLAME_BY_NEW_SIDE);
    assert_contains(svg, "&#60;img&#62;&#38;amp;\\x1b[2J\\xff\\uffff]]&#62;");
    assert_contains(svg, "a &#60;title&#62;");
    assert_lacks(svg, "<img");
}

static void long_label_loses_its_package_then_its_end(void **state)
{
    struct stack_set set = new_set(false);
    add_stack(*state, &set, "éééééééééééééééé", 0, 35, 0);
    add_stack(*state, &set, "example.com/cache.(*Store).Put", 0, 35, 0);
    add_stack(*state, &set, "rest", 0, 930, 0);
    assert_contains(render(*state, &set, FLAME_BY_NEW_SIDE), ">Put</text>");
    assert_contains(render(*state, &set, FLAME_BY_NEW_SIDE), ">éééé…</text>");
}

static void frames_of_a_row_never_overlap_and_own_values_add_up(void **state)
{
    struct fixture *fixture = *state;
    struct stack_set set = new_set(true);
    for (int i = 0; i < 500; i++) {
        const char *path = "";
        for (uint64_t depth = random_below(fixture, 7); depth > 0; depth--)
            path = arena_printf(&fixture->arena, "%s|f%d", path, (int)random_below(fixture, 4));
        add_stack(fixture, &set, path, 100 * random_uniform(fixture), 100 * random_normal(fixture),
                  1);
    }
    for (enum flame_layout layout = FLAME_BY_NEW_SIDE; layout <= FLAME_BY_CHANGE; layout++) {
        flame_tree tree = flame_tree_build(&fixture->arena, &set, layout, 0, 100);
        double row_ends[7] = {0}, own_sum = 0;
        for (size_t i = 0; i < tree.count; i++) {
            const struct flame_node *node = &tree.items[i];
            assert_true(node->start >= row_ends[node->depth] - 1e-6);
            row_ends[node->depth] = node->start + node->width;
            assert_true(row_ends[node->depth] <= tree.items[0].width + 1e-6);
            own_sum += node->own.new - node->own.base;
        }
        assert_near(own_sum, set.new_total - set.base_total, 1e-6);
    }
}

static void narrow_and_deep_frames_are_left_out(void **state)
{
    struct fixture *fixture = *state;
    struct stack_set set = new_set(false);
    add_stack(fixture, &set, "a|b|too deep", 0, 1000, 0);
    add_stack(fixture, &set, "a|too narrow", 0, 1, 0);
    flame_tree tree = flame_tree_build(&fixture->arena, &set, FLAME_BY_NEW_SIDE, 0.01, 2);
    assert_int_equal(tree.count, 3);
    assert_string_equal(tree.items[2].name, "b");
    assert_near(tree.items[1].total.new, 1001, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(colour_shows_own_change_and_noise_is_grey),
        TEST(change_below_the_minimum_is_grey),
        TEST(tooltip_gives_both_sides_and_both_changes),
        TEST(each_layout_draws_what_has_its_width),
        TEST(one_side_shows_no_change),
        TEST(nothing_to_draw_is_said),
        TEST(names_stay_text),
        TEST(long_label_loses_its_package_then_its_end),
        TEST(frames_of_a_row_never_overlap_and_own_values_add_up),
        TEST(narrow_and_deep_frames_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
