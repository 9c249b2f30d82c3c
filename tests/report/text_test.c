#include "base/units.h"
#include "diff/analysis/source.h"
#include "report/width.h"
#include "tests/support/results.h"
#include "tests/support/test.h"

#include <math.h>

static const char *as_text(struct fixture *fixture, struct result result)
{
    return test_render(&fixture->arena, result, (struct report_options){FORMAT_TEXT});
}

static void classic_row_keeps_its_columns(void **state)
{
    struct fixture *fixture = *state;
    struct diff_result *diff = test_diff(&fixture->arena, NULL);
    diff->rows.count = 1;
    diff->rows.items[0] = (struct diff_row){
        {"main.leaky", ""}, .estimate = {KIB, 121 * KIB, 120 * KIB}, .delta_objects = 30};
    assert_contains(
        as_text(fixture, (struct result){RESULT_DIFF, .diff = diff}),
        "Top regressions (bytes)\n-----------------------\n"
        "  1  main.leaky                                        +120.0 KiB bytes       +30 objs\n\n"
        "Top improvements (bytes)\n------------------------\n(none)\n");
}

static void rows_that_are_exactly_the_same_are_folded(void **state)
{
    struct fixture *fixture = *state;
    struct diff_result *diff = test_diff(&fixture->arena, NULL);
    VECTOR_PUSH(
        &fixture->arena, &diff->rows,
        (struct diff_row){{"main.same", ""}, .status = ROW_UNCHANGED, .estimate = {KIB, KIB}});
    const char *report = as_text(fixture, (struct result){RESULT_DIFF, .diff = diff});
    assert_lacks(report, "main.same");
    assert_contains(report, "54 other rows");
}

static void rename_shows_only_what_differs(void **state)
{
    static const char *const cases[][3] = {
        {"a/pkg/labels.New", "a/model/labels.New", "a/{pkg => model}/labels.New\n"},
        {"x/a/vendor/x/b.F", "x/b.F", "{x/a/vendor/ => }x/b.F\n"},
        {"a.init.39", "a.init.139", "a.init.{39 => 139}\n"},
    };
    struct diff_result *diff = test_diff(&((struct fixture *)*state)->arena, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        diff->renames.items[0] = (struct rename){cases[i][0], cases[i][1], "rule"};
        assert_contains(as_text(*state, (struct result){RESULT_DIFF, .diff = diff}), cases[i][2]);
    }
}

static void next_step_names_the_store_in_text_only(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct result history = test_result(arena, RESULT_HISTORY, NULL);
    struct report_options options = {.store_path = "my store.db"};
    assert_contains(test_render(arena, history, options),
                    "pprof-diff diff v1 v2 --service shop --db 'my store.db'\n");
    options.format = FORMAT_MARKDOWN;
    assert_lacks(test_render(arena, history, options), "--db");
}

static void warnings_are_in_documents_but_not_in_text(void **state)
{
    struct fixture *fixture = *state;
    struct result result = test_result(&fixture->arena, RESULT_DIFF, NULL);
    assert_lacks(as_text(fixture, result), "much younger");
    for (enum format format = FORMAT_JSON; format <= FORMAT_MARKDOWN; format++)
        assert_contains(test_render(&fixture->arena, result, (struct report_options){format}),
                        "much younger");
}

static const char *without_colour(struct arena *arena, const char *text)
{
    char *plain = arena_text(arena, text), *end = plain;
    for (; *text; text++) {
        if (*text == '\033')
            text = strchr(text, 'm');
        else
            *end++ = *text;
    }
    *end = '\0';
    return plain;
}

static void colour_changes_nothing_else(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    for (enum result_type type = RESULT_DIFF; type < RESULT_PROFILE; type++) {
        struct result result = test_result(arena, type, NULL);
        const char *coloured =
            test_render(arena, result, (struct report_options){.has_colour = true, .width = 90});
        assert_contains(coloured, "\033[");
        assert_string_equal(without_colour(arena, coloured),
                            test_render(arena, result, (struct report_options){.width = 90}));
    }
}

static void long_names_fit_a_terminal_and_stay_whole_in_a_pipe(void **state)
{
    static const char name[] =
        "github.com/prometheus/prometheus/storage/remote/otlptranslator/"
        "prometheusremotewrite.(*PrometheusConverter).addSumNumberDataPoints";
    struct fixture *fixture = *state;
    struct diff_result *diff = test_diff(&fixture->arena, NULL);
    struct result result = {RESULT_DIFF, .diff = diff};
    diff->rows.items[1].location.name = name;
    assert_contains(as_text(fixture, result), name);
    for (size_t width = 1; width < 200; width++) {
        const char *report =
            test_render(&fixture->arena, result, (struct report_options){.width = width});
        assert_contains(report, width < 20 ? "REGRESSED" : "DataPoints ");
        for (const char *line = report; width >= 70 && *line; line = strchr(line, '\n') + 1)
            if (!text_starts_with(line, "Next: "))
                assert_in_range(
                    width_of(arena_text_part(&fixture->arena, line, strcspn(line, "\n"))), 0,
                    width);
    }
}

static void shortening_keeps_the_informative_end(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    assert_string_equal(width_shorten_name(arena, "example.com/shop/tsdb.(*Head).Append", 25),
                        "…/tsdb.(*Head).Append");
    assert_string_equal(width_shorten_name(arena, "lru.Get[go.shape.[]string,go.shape.int]", 20),
                        "lru.Get[…]");
    assert_string_equal(width_shorten_name(arena, "std::vector<std::pair<int, int>>::resize", 30),
                        "std::vector<…>::resize");
    assert_string_equal(width_shorten_name(arena, "main.处理请求", 7), "…理请求");
    assert_string_equal(width_cut_end(arena, "处理请求", 6), "处理…");
}

static void empty_table_gives_a_next_step(void **state)
{
    const struct measure measure = {"heap", "inuse_space", "bytes"};
    const struct {
        struct result result;
        const char *step;
    } cases[] = {
        {{RESULT_SERVICES, .services = &(service_list){0}}, "pprof-diff collect"},
        {{RESULT_RELEASES, .releases = &(release_list){0}}, "pprof-diff import"},
        {{RESULT_SNAPSHOTS, .snapshots = &(snapshot_list){0}}, "pprof-diff collect"},
        {{RESULT_HISTORY, .history = &(struct history_result){0}}, "pprof-diff collect"},
        {{RESULT_STATUS, .status = &(struct status_result){{"history.db"}}}, "pprof-diff collect"},
        {{RESULT_TOP, .top = &(struct top_result){measure}}, "another --metric"},
        {{RESULT_SOURCE, .source = &(struct source_result){measure, "x"}}, "pprof-diff top"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(as_text(*state, cases[i].result), cases[i].step);
}

static void unknown_figures_are_never_printed_as_numbers(void **state)
{
    struct fixture *fixture = *state;
    struct diff_result *diff = test_diff(&fixture->arena, NULL);
    diff->total = diff->rows.items[0].estimate =
        (struct estimate){0, NAN, NAN, -INFINITY, INFINITY, NAN, NAN};
    diff->sides[1].total = diff->other_delta = diff->largest_row_detectable =
        diff->rows.items[0].delta_objects = NAN;
    for (diff->verdict = VERDICT_NO_CHANGE; diff->verdict <= VERDICT_INSUFFICIENT;
         diff->verdict++) {
        for (enum format format = FORMAT_TEXT; format <= FORMAT_CSV; format++) {
            const char *report =
                test_render(&fixture->arena, (struct result){RESULT_DIFF, .diff = diff},
                            (struct report_options){format});
            assert_lacks(report, "+nan");
            assert_lacks(report, "-nan");
            assert_lacks(report, "EiB");
            assert_lacks(report, "0000000000");
        }
    }
}

static void pictures_need_stacks(void **state)
{
    struct result history = test_result(&((struct fixture *)*state)->arena, RESULT_HISTORY, NULL);
    struct buffer out = {0};
    assert_error(report_render(&history, &(struct report_options){FORMAT_DOT}, &out), ERROR_USAGE,
                 "diff, check or top");
}

static void missing_graphviz_is_named(void **state)
{
    struct fixture *fixture = *state;
    struct result diff = test_result(&fixture->arena, RESULT_DIFF, NULL);
    struct report_options options = {FORMAT_PDF};
    assert_true(text_starts_with(test_render(&fixture->arena, diff, options), "%PDF-"));

    const char *path = arena_text(&fixture->arena, getenv("PATH"));
    struct buffer out = {0};
    setenv("PATH", fixture->directory, true);
    struct error *error = report_render(&diff, &options, &out);
    setenv("PATH", path, true);
    assert_error(error, ERROR_UNSUPPORTED, "install the package graphviz");
}

static void targets_that_are_no_longer_polled_are_not_called_ok(void **state)
{
    struct fixture *fixture = *state;
    struct status_result status = *test_result(&fixture->arena, RESULT_STATUS, NULL).status;
    struct result result = {RESULT_STATUS, .status = &status};
    assert_contains(as_text(fixture, result), "\nok ");
    status.now_unix_ns += 3 * HOUR_NS;
    assert_lacks(as_text(fixture, result), "\nok ");
    assert_contains(as_text(fixture, result), "\nidle ");
    status.targets.items[1].last_success_unix_ns -= 2 * DAY_NS;
    assert_lacks(as_text(fixture, result), "pod-b");
    assert_contains(as_text(fixture, result), "No longer polled: 1 more");
    const char *json = test_render(&fixture->arena, result, (struct report_options){FORMAT_JSON});
    assert_contains(json, "\"state\": \"idle\"");
    assert_contains(json, "\"state\": \"gone\"");
}

static void why_lists_only_the_extremes_of_a_fleet(void **state)
{
    struct fixture *fixture = *state;
    struct why_result why = *test_result(&fixture->arena, RESULT_WHY, NULL).why;
    why.processes.count = 0;
    for (int i = 0; i < 50; i++)
        VECTOR_PUSH(
            &fixture->arena, &why.processes,
            (struct why_process){1, arena_printf(&fixture->arena, "pod-%d-x", i), i, i - i % 2});
    const char *text = as_text(fixture, (struct result){RESULT_WHY, .why = &why});
    for (int i = 0; i < 50; i++)
        assert_int_equal(strstr(text, why.processes.items[i].instance) != NULL, i < 10 || i >= 40);
    assert_contains(text, "And 30 more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(classic_row_keeps_its_columns),
        TEST(rows_that_are_exactly_the_same_are_folded),
        TEST(rename_shows_only_what_differs),
        TEST(next_step_names_the_store_in_text_only),
        TEST(warnings_are_in_documents_but_not_in_text),
        TEST(colour_changes_nothing_else),
        TEST(long_names_fit_a_terminal_and_stay_whole_in_a_pipe),
        TEST(shortening_keeps_the_informative_end),
        TEST(why_lists_only_the_extremes_of_a_fleet),
        TEST(empty_table_gives_a_next_step),
        TEST(unknown_figures_are_never_printed_as_numbers),
        TEST(targets_that_are_no_longer_polled_are_not_called_ok),
        TEST(pictures_need_stacks),
        TEST(missing_graphviz_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
