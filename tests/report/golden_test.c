/* Whole reports against the files in golden/. After a deliberate change, run this program with
 * UPDATE_GOLDEN=1 and review what git shows. */
#include "base/file.h"
#include "tests/support/results.h"
#include "tests/support/test.h"

#include <math.h>

static void assert_golden(struct fixture *fixture, const char *name, const char *report)
{
    const char *path = arena_printf(&fixture->arena, TESTS_DIRECTORY "/report/golden/%s", name),
               *golden;
    if (getenv("UPDATE_GOLDEN"))
        assert_ok(file_write(path, bytes_of(report)));
    assert_ok(file_read_text(&fixture->arena, path, MIB, &golden));
    if (!text_equal(report, golden))
        test_fail(__FILE__, __LINE__, "the report differs from %s:\n%s", path, report);
}

/* One file for each format holds every type of result in turn. */
static void assert_all_types(struct fixture *fixture, const char *name,
                             struct report_options options)
{
    struct arena *arena = &fixture->arena;
    const char *all = "";
    for (enum result_type type = RESULT_DIFF; type < RESULT_PROFILE; type++)
        all = arena_printf(arena, "%s>>> %s\n%s", all, result_type_name(type),
                           test_render(arena, test_result(arena, type, NULL), options));
    assert_golden(fixture, name, all);
}

static const char *render_diff(struct fixture *fixture, const struct diff_result *diff,
                               enum format format)
{
    return test_render(&fixture->arena, (struct result){RESULT_DIFF, .diff = diff},
                       (struct report_options){format});
}

static void text_in_a_pipe(void **state)
{
    assert_all_types(*state, "text.txt", (struct report_options){FORMAT_TEXT});
}

static void text_in_a_narrow_terminal(void **state)
{
    assert_all_types(*state, "narrow.txt", (struct report_options){FORMAT_TEXT, .width = 80});
}

static void markdown(void **state)
{
    assert_all_types(*state, "markdown.txt", (struct report_options){FORMAT_MARKDOWN});
}

static void csv(void **state)
{
    assert_all_types(*state, "csv.txt", (struct report_options){FORMAT_CSV});
}

/* A field that leaves this file breaks somebody's script. */
static void json(void **state)
{
    assert_all_types(*state, "json.txt",
                     (struct report_options){FORMAT_JSON, .lists_stacks = true});
}

static void stacks_of_one_side_and_of_two(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    const char *all = "";
    for (enum format format = FORMAT_FOLDED; format <= FORMAT_DOT; format++)
        for (enum result_type type = RESULT_DIFF; type <= RESULT_TOP; type++)
            all = arena_printf(arena, "%s>>> %s\n%s", all, result_type_name(type),
                               test_render(arena, test_result(arena, type, NULL),
                                           (struct report_options){format}));
    assert_golden(*state, "stacks.txt", all);
}

static void no_change_says_what_could_have_been_seen(void **state)
{
    struct fixture *fixture = *state;
    const struct diff_result *full = test_diff(&fixture->arena, NULL);
    struct diff_result diff = {
        .measure = full->measure,
        .verdict = VERDICT_NO_CHANGE,
        .has_noise_model = true,
        .sides = full->sides,
        .side_count = 2,
        .total = {40 * MIB, 54 * MIB, 14 * MIB, -2 * MIB, 30 * MIB, 8 * MIB, 22 * MIB},
        .gauge = &(struct estimate){50 * MIB, 51 * MIB, MIB, -3 * MIB, 5 * MIB, 2 * MIB, 6 * MIB},
        .largest_row_name = "cache.Put",
        .largest_row_detectable = 2 * MIB,
        .new_row_detectable = MIB,
        .advice = "More processes would sharpen it.",
        .other_count = 58,
        .other_delta = 14 * MIB,
    };
    diff.deciding = (struct deciding_change){"live heap", *diff.gauge, .is_of_gauge = true};
    diff.deciding.estimate.adjusted =
        (struct adjusted_change){MIB, -3 * MIB, 5 * MIB, 2 * MIB, 50 * MIB};
    assert_golden(fixture, "no_change.txt",
                  arena_printf(&fixture->arena, "%s\n%s", render_diff(fixture, &diff, FORMAT_TEXT),
                               render_diff(fixture, &diff, FORMAT_MARKDOWN)));
}

static void table_of_perf_diff_with_three_sides(void **state)
{
    static const double ratios[][2] = {{5, 5.25}, {0.555556, 0.5}, {NAN, NAN}, {NAN, NAN}};
    static const double shares[] = {10, 22.5, NAN, 5};
    struct fixture *fixture = *state;
    const struct diff_result *full = test_diff(&fixture->arena, NULL);
    struct diff_result diff = {.measure = full->measure,
                               .verdict = full->verdict,
                               .sides = full->sides,
                               .side_count = 3,
                               .total = full->total,
                               .deciding = full->deciding,
                               .compute = COMPUTE_RATIO,
                               .shows_dso = true};
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        VECTOR_PUSH(&fixture->arena, &diff.rows, full->rows.items[i]);
        diff.rows.items[i].baseline_percent = shares[i];
        diff.rows.items[i].computed = ratios[i];
    }
    assert_golden(fixture, "computed.txt",
                  arena_printf(&fixture->arena, "%s\n%s", render_diff(fixture, &diff, FORMAT_TEXT),
                               render_diff(fixture, &diff, FORMAT_CSV)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(text_in_a_pipe),
        TEST(text_in_a_narrow_terminal),
        TEST(markdown),
        TEST(csv),
        TEST(json),
        TEST(stacks_of_one_side_and_of_two),
        TEST(no_change_says_what_could_have_been_seen),
        TEST(table_of_perf_diff_with_three_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
