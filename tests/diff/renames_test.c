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

static const struct diff_result *compare_folded(struct fixture *fixture, const char *before,
                                                const char *after, const char *flags)
{
    fixture_write(fixture, "before", bytes_of(before));
    fixture_write(fixture, "after", bytes_of(after));
    return ask(fixture, REQUEST_CHECK, "before after --all --noise=off --by=leaf %s", flags).diff;
}

static void what_changes_with_each_build_or_run_is_no_change(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"put (app/cache.py:12)", "put (app/cache.py:13)"},
        {"cache.py:12 - put", "cache.py:130 - put"},
        {"put - cache.rb:12", "put - cache.rb:13"},
        {"<cell> (<ipython-input-3-0a1b2c>:1)", "<cell> (<ipython-input-7-9f8e7d>:1)"},
        {"thread (0x7F01AB): Main", "thread (0x7F99CD): Main"},
        {"[pool-1-thread-3 tid=41]", "[pool-1-thread-5 tid=97]"},
        {"shop::put::h0123456789abcdef", "shop::put::hfedcba9876543210"},
        {"_ZN4shop3put17h0123456789abcdefE.llvm.12", "_ZN4shop3put17hfedcba9876543210E.llvm.34"},
        {"shop::put::haaaabbbbccccdddd", "shop::put::hddddccccbbbbaaaa"},
        {"_RNvCs1a2B3c4D5eF_4shop3put", "_RNvCs9z8Y7x6W5vU_4shop3put"},
        {"shop[1a2b3c4d5e6f]::put", "shop[f6e5d4c3b2a1]::put"},
        {"shop::put::{closure#0}", "shop::put::{closure#1}"},
        {"put(int)::{lambda(int)#1}::operator()", "put(int)::{lambda(int)#2}::operator()"},
        {"put(int)::$_3::operator()", "put(int)::$_4::operator()"},
        {"put.llvm.1234567", "put.llvm.7654321"},
        {"put.__uniq.1234567", "put.__uniq.7654321"},
        {"put.constprop.0.isra.0", "put"},
        {"put(int) [clone .part.3]", "put(int) [clone .part.4]"},
        {"put(int) (.llvm.12)", "put(int) (.llvm.34)"},
        {"put._omp_fn.0", "put._omp_fn.2"},
        {".omp_outlined..12", ".omp_outlined..15"},
        {"OUTLINED_FUNCTION_12", "OUTLINED_FUNCTION_77"},
        {"julia_put_1234", "julia_put_2231"},
        {"shop$eval12$fn__13.invoke", "shop$eval22$fn__23.invoke"},
        {"cache.py:12(put)", "cache.py:15(put)"},
        {"put (cache.py, line 12)", "put (cache.py, line 15)"},
        {"JS:~put /app/a.js:12:3", "JS:*put /app/a.js:19:3"},
        {"put+0x1a", "put+0x2b"},
        {"Shop$$Lambda$12/0x0000000800c01234.run", "Shop$$Lambda$97/0x0000000801abcdef.run"},
        {"a/Shop$$Lambda.0x00007f0012345678.run", "a/Shop$$Lambda$5.1831932724.run"},
        {"LambdaForm$MH/0x0000000800c01234.invoke", "LambdaForm$MH/0x0000000800c09999.invoke"},
        {"GeneratedMethodAccessor12.invoke", "GeneratedMethodAccessor345.invoke"},
        {"jdk.proxy2.$Proxy12.find", "jdk.proxy3.$Proxy97.find"},
        {"Shop$$EnhancerBySpringCGLIB$$1a2b.pay", "Shop$$EnhancerBySpringCGLIB$$ffe0.pay"},
        {"Shop$$EnhancerByCGLIB$$1a2b3c4d.run", "Shop$$EnhancerByCGLIB$$ffeeddcc.run"},
        {"Shop.lambda$run$0", "Shop.lambda$run$2"},
        {"Shop+<>c__DisplayClass3_0.<Run>b__0", "Shop+<>c__DisplayClass4_0.<Run>b__1"},
        {"/tmp/libzstd-jni-1.5-16931311898282.so", "/tmp/libzstd-jni-1.5-90210555123456.so"},
        {"[perf-123.map]", "[perf-4567.map]"},
        {"_cgo_0123456789ab_Cfunc_put", "_cgo_ba9876543210_Cfunc_put"},
        {"0x7f12ab34cd", "0x55aa01ef23"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct diff_result *diff =
            compare_folded(fixture, arena_printf(&fixture->arena, "main;%s 40\n", cases[i][0]),
                           arena_printf(&fixture->arena, "main;%s 41\n", cases[i][1]), "");
        if (diff->rows.count != 1)
            fail_msg("%s was not paired with %s", cases[i][0], cases[i][1]);
        assert_near(find_row(diff, cases[i][1])->estimate.delta, 1, 0);
        assert_string_equal(diff->rows.items[0].renamed_from, cases[i][0]);
    }
}

static void numbers_that_tell_functions_apart_are_kept(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"sha256::round", "sha512::round"},           {"put (a.py:1)", "put (b.py:1)"},
        {"Codec<8>::read", "Codec<16>::read"},        {"v1.Shop.run", "v2.Shop.run"},
        {"Shop$$Lambda$1.run", "Cart$$Lambda$1.run"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (compare_folded(fixture, arena_printf(&fixture->arena, "main;%s 40\n", cases[i][0]),
                           arena_printf(&fixture->arena, "main;%s 41\n", cases[i][1]), "")
                ->rows.count != 2)
            fail_msg("%s was paired with %s", cases[i][0], cases[i][1]);
}

static void lines_that_move_onto_each_other_become_one_row(void **state)
{
    const char *before = "m;f (a.py:10) 900\nm;f (a.py:11) 10\nm;f (a.py:12) 90\n",
               *after = "m;f (a.py:11) 900\nm;f (a.py:12) 107\n";
    const struct diff_result *diff = compare_folded(*state, before, after, "");
    assert_int_equal(diff->rows.count, 1);
    assert_near(find_row(diff, "f (a.py)")->estimate.delta, 7, 0);
    assert_int_equal(compare_folded(*state, before, after, "--renames=off")->rows.count, 3);
    assert_int_equal(compare_folded(*state, before, before, "")->renames.count, 0);
}

static void a_pasted_name_finds_its_other_spellings(void **state)
{
    const char *before = "m;f::h0123456789abcdef 40\nm;g 5\n",
               *after = "m;f::hfedcba9876543210 41\nm;g 9\n";
    assert_near(compare_folded(*state, before, after, "--focus=f::hfedcba9876543210")->total.delta,
                1, 0);
    assert_int_equal(compare_folded(*state, "m;a.js:f:1 5\nm;a.js:f:2 5\n", "m;a.js:f:3 50\n",
                                    "--budget=a.js:f:3=20")
                         ->gate->outcome,
                     GATE_FAILED);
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
        TEST(what_changes_with_each_build_or_run_is_no_change),
        TEST(numbers_that_tell_functions_apart_are_kept),
        TEST(lines_that_move_onto_each_other_become_one_row),
        TEST(a_pasted_name_finds_its_other_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
