#include "tests/support/asking.h"

static const struct diff_result *compare(struct fixture *fixture, const char *before,
                                         const char *after, const char *flags)
{
    fixture_save_heap(fixture, "before", before);
    fixture_save_heap(fixture, "after", after);
    return ask(fixture, REQUEST_DIFF, "before after --all --top=0 %s", flags).diff;
}

static void each_kind_of_rename_gives_one_row_under_the_newer_name(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][3] = {
        {"example.com/kit/v4/pool.Grow", "example.com/kit/v5/pool.Grow", "major version"},
        {"example.com/kit/pool.Grow", "example.com/kit/v2/pool.Grow", "major version"},
        {"gopkg.in/yaml%2ev2.Load", "gopkg.in/yaml%2ev3.Load", "major version"},
        {"example.com/app/vendor/example.com/kit.Grow", "example.com/kit.Grow", "vendor prefix"},
        {"github.com/a/b/pkg/labels.(*Builder).Labels",
         "github.com/a/b/model/labels.(*Builder).Labels", "moved package"},
        {"main.routes.func1", "main.routes.func2", "closure number"},
        {"main.routes.func1.1", "main.routes.func1.func2", "closure number"},
        {"main.serve.func2", "main.serve.gowrap1", "closure number"},
        {"main.build.Wrap.func25", "main.build.WrapMiddleware.func27", "inlined closure"},
        {"main.serve.func5", "main.serve.Detect.func10", "inlined closure"},
        {"main.(*Server).run.func5", "main.(*Server).run.Detect.func10", "inlined closure"},
        {"example.com/set.Grow[...]", "example.com/set.Grow[go.shape.[]example.com/x.T]",
         "generic shape"},
        {"example.com/set.(*Set[go.shape.int]).Add", "example.com/set.(*Set[go.shape.int64]).Add",
         "generic shape"},
        {"example.com/aws.init.ializers", "example.com/aws.init", "init variant"},
        {"example.com/aws.map.init.7", "example.com/aws.init.0", "init variant"},
        {"main.Provider.Provide", "main.(*Provider).Provide", "receiver"},
        {"./app.js:render:10:1", "./app.js:render:14:1", "line number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct diff_result *diff =
            compare(fixture, arena_printf(&fixture->arena, "main.main;%s=40", cases[i][0]),
                    arena_printf(&fixture->arena, "main.main;%s=41", cases[i][1]), "");
        if (diff->rows.count != 1 || diff->renames.count != 1)
            fail_msg("%s was not paired with %s", cases[i][0], cases[i][1]);
        assert_near(diff->rows.items[0].estimate.delta, MIB, 0);
        assert_string_equal(diff->renames.items[0].rule, cases[i][2]);
        assert_string_equal(diff->renames.items[0].to, diff->rows.items[0].location.name);
        assert_true(text_starts_with(cases[i][0], diff->rows.items[0].renamed_from));
        assert_true(text_starts_with(cases[i][1], diff->rows.items[0].location.name));
    }
}

static void different_functions_are_not_paired(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"github.com/a/b/pkg/labels.New", "github.com/c/d/pkg/labels.New"},
        {"github.com/a/b/labels.New", "github.com/a/b/index.New"},
        {"main.read.func1", "main.write.func1"},
        {"main.(*Server).read.func1", "main.(*Server).write.func1"},
        {"main.(*Reader).Close", "main.(*Writer).Close"},
        {"main.site1", "main.site2"},
        {"main.routes", "main.routes.func1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct diff_result *diff =
            compare(fixture, arena_printf(&fixture->arena, "%s=40", cases[i][0]),
                    arena_printf(&fixture->arena, "%s=41", cases[i][1]), "");
        if (diff->rows.count != 2)
            fail_msg("%s was paired with %s", cases[i][0], cases[i][1]);
    }
}

static void names_that_live_side_by_side_stay_apart(void **state)
{
    const struct diff_result *diff = compare(
        *state, "example.com/kit/v2.Load=10 main.f.func1=1",
        "example.com/kit/v2.Load=4 example.com/kit/v3.Load=30 main.f.func1=1 main.f.func2=9", "");
    assert_int_equal(diff->renames.count, 0);
    assert_near(find_row(diff, "example.com/kit/v2.Load")->estimate.delta, -6 * MIB, 0);
    assert_near(find_row(diff, "example.com/kit/v3.Load")->estimate.delta, 30 * MIB, 0);
    assert_near(find_row(diff, "main.f.func2")->estimate.delta, 9 * MIB, 0);
}

static void one_vanished_name_is_not_guessed_among_several(void **state)
{
    const struct diff_result *diff =
        compare(*state, "main.f.func1=10", "main.f.func2=10 main.f.func3=10", "");
    assert_int_equal(diff->rows.count, 3);
}

static void renumbered_closures_pair_in_order(void **state)
{
    const struct diff_result *diff =
        compare(*state, "main.f.func2=10 main.f.func9=50", "main.f.func3=11 main.f.func10=52", "");
    assert_near(find_row(diff, "main.f.func3")->estimate.delta, MIB, 0);
    assert_near(find_row(diff, "main.f.func10")->estimate.delta, 2 * MIB, 0);
}

static void elided_type_arguments_stand_for_every_shape(void **state)
{
    const struct diff_result *diff = compare(
        *state, "main.Grow[...]=10", "main.Grow[go.shape.int]=4 main.Grow[go.shape.string]=7", "");
    assert_int_equal(diff->rows.count, 1);
    assert_near(find_row(diff, "main.Grow[...]")->estimate.delta, MIB, 0);
}

static void pairing_realigns_stacks_and_packages(void **state)
{
    const char *before = "example.com/kit/v2/a.Run;bytes.grow=40 example.com/kit/v2/a.Old=1",
               *after = "example.com/kit/v3/a.Run;bytes.grow=43";
    assert_near(
        find_row(compare(*state, before, after, "--by=stack"), "bytes.grow")->estimate.delta,
        3 * MIB, 0);
    const struct diff_result *diff = compare(*state, before, after, "--by=package");
    assert_int_equal(diff->rows.count, 1);
    assert_string_equal(find_row(diff, "example.com/kit/v3/a")->renamed_from,
                        "example.com/kit/v2/a");
    assert_near(find_row(compare(*state, before, after, "--by=module"), "example.com/kit/v3")
                    ->estimate.delta,
                2 * MIB, 0);
    assert_int_equal(compare(*state, before, after, "--renames=off")->rows.count, 3);
}

static void a_transform_covers_a_true_rename(void **state)
{
    const struct diff_result *diff =
        compare(*state, "main.head.Add=40", "main.wrap;main.head.Append=41",
                "--by=stack --transform=\\.Add$=>.Append --transform=^main.wrap$=>");
    assert_int_equal(diff->rows.count, 1);
    assert_near(find_row(diff, "main.head.Append")->estimate.delta, MIB, 0);
    struct result result;
    assert_error(try_asking(*state, REQUEST_DIFF, "before after --transform=Add", &result),
                 ERROR_USAGE, "=>");
    assert_error(try_asking(*state, REQUEST_DIFF, "before after --focus=(", &result), ERROR_USAGE,
                 "--focus");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_rename_gives_one_row_under_the_newer_name),
        TEST(different_functions_are_not_paired),
        TEST(names_that_live_side_by_side_stay_apart),
        TEST(one_vanished_name_is_not_guessed_among_several),
        TEST(renumbered_closures_pair_in_order),
        TEST(elided_type_arguments_stand_for_every_shape),
        TEST(pairing_realigns_stacks_and_packages),
        TEST(a_transform_covers_a_true_rename),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
