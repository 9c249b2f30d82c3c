/* Text from a profile stays text, in every format and wherever a result holds some. */
#include "base/json.h"
#include "report/escape.h"
#include "tests/support/results.h"
#include "tests/support/test.h"

static const char hostile[] =
    "=1+cmd|'x'!A0 <img src=x> --> &amp; &bogus; \"];x [label=\"\\N\\ ``` @team "
    "[a](http://b)\x1b[2J\a\r\nNEXT;\xff\xc2\x9b\xe2\x80\xae\xef\xbf\xbf\\";

static const char *render_hostile(struct fixture *fixture, enum result_type type,
                                  struct report_options options)
{
    const char *report =
        test_render(&fixture->arena, test_result(&fixture->arena, type, hostile), options);
    for (const char *at = report; *at;) {
        int32_t code = text_next_character(&at);
        assert_true(code == '\n' || (code >= ' ' && code < 0x7f) ||
                    (code >= 0xa0 && code != 0x202e));
    }
    assert_contains(report, "NEXT");
    assert_lacks(report, "\nNEXT");
    return report;
}

static void terminals_get_no_control_character(void **state)
{
    for (enum result_type type = RESULT_DIFF; type < RESULT_PROFILE; type++) {
        assert_contains(render_hostile(*state, type, (struct report_options){FORMAT_TEXT}),
                        "\\x1b[2J");
        render_hostile(*state, type, (struct report_options){FORMAT_TEXT, .width = 2000});
    }
}

/* What a code block holds is not markup, unless a line of it closes the block. */
static const char *without_code_blocks(struct arena *arena, const char *markdown)
{
    const char *start = strstr(markdown, "\n```text\n");
    if (!start)
        return markdown;
    const char *end = strstr(start + 1, "\n```\n");
    assert_non_null(end);
    return arena_printf(arena, "%.*s%s", (int)(start - markdown), markdown,
                        without_code_blocks(arena, end + strlen("\n```")));
}

static void markdown_gets_no_tag_link_mention_or_cell(void **state)
{
    static const char *const markup[] = {"<img",   "cmd|", "[a](",   "http://b",
                                         " @team", "```",  "&bogus;"};
    struct fixture *fixture = *state;
    for (enum result_type type = RESULT_DIFF; type < RESULT_PROFILE; type++) {
        const char *report = without_code_blocks(
            &fixture->arena,
            render_hostile(fixture, type, (struct report_options){FORMAT_MARKDOWN}));
        for (size_t i = 0; i < COUNT_OF(markup); i++)
            assert_lacks(report, markup[i]);
        assert_true(text_starts_with(report, "<!-- pprof-diff:"));
        assert_ptr_equal(strstr(report + strlen("<!--"), "--"),
                         strchr(report, '\n') - strlen("-->"));
    }
}

static size_t count_cells(const char *line)
{
    size_t count = 0;
    bool is_quoted = false;
    for (const char *at = line; *at; at++) {
        is_quoted ^= *at == '"';
        if (at == line || (at[-1] == ',' && is_quoted == (*at == '"')))
            assert_int_not_equal(at[*at == '"'], '=');
        count += *at == ',' && !is_quoted;
    }
    assert_false(is_quoted);
    return count + 1;
}

static void csv_gets_no_formula_and_no_extra_cell(void **state)
{
    struct fixture *fixture = *state;
    for (enum result_type type = RESULT_DIFF; type < RESULT_PROFILE; type++) {
        const char *report = render_hostile(fixture, type, (struct report_options){FORMAT_CSV});
        assert_contains(report, "\"'=1+cmd");
        text_vector lines = text_split(&fixture->arena, report, '\n');
        for (size_t i = 1; i < lines.count; i++)
            assert_int_equal(count_cells(lines.items[i]), count_cells(lines.items[0]));
    }
}

static void every_start_of_a_formula_is_disarmed(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"+1", "'+1"},   {"-x", "'-x"},  {"@a", "'@a"},
                                           {" =1", "' =1"}, {"a=1", "a=1"}, {"", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer cell = {0};
        escape_csv(&cell, cases[i][0]);
        assert_string_equal(buffer_text(&cell), cases[i][1]);
        buffer_release(&cell);
    }
}

static void json_stays_valid(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    for (enum result_type type = RESULT_DIFF; type < RESULT_PROFILE; type++) {
        const char *report =
            test_render(arena, test_result(arena, type, hostile),
                        (struct report_options){FORMAT_JSON, .lists_stacks = true});
        json_t *document;
        assert_ok(json_parse(bytes_of(report), &document));
        assert_string_equal(json_get_text(document, "type"), result_type_name(type));
        json_decref(document);
    }
}

static void folded_stacks_keep_their_depth(void **state)
{
    struct fixture *fixture = *state;
    const char *report =
        render_hostile(fixture, RESULT_DIFF, (struct report_options){FORMAT_FOLDED});
    assert_int_equal(text_split(&fixture->arena, report, '\n').count, 3);
    assert_int_equal(text_split(&fixture->arena, report, ';').count, 3);
}

static void graphviz_draws_names_as_text(void **state)
{
    for (enum result_type type = RESULT_DIFF; type <= RESULT_TOP; type++) {
        const char *svg = render_hostile(*state, type, (struct report_options){FORMAT_SVG});
        assert_contains(svg, "id=\"node3\"");
        assert_lacks(svg, "id=\"node4\"");
        assert_lacks(svg, "<img");
        assert_lacks(svg, "&bogus;");
        assert_lacks(svg, "\xef\xbf\xbf");
    }
}

static void suggested_commands_are_quoted_for_the_shell(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    assert_string_equal(escape_shell(arena, "api@release-1.4"), "api@release-1.4");
    assert_string_equal(escape_shell(arena, "a.(*T).M"), "'a.(*T).M'");
    assert_string_equal(escape_shell(arena, "x'; $(id)"), "'x'\\''; $(id)'");
    assert_string_equal(escape_shell(arena, ""), "''");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(terminals_get_no_control_character),
        TEST(markdown_gets_no_tag_link_mention_or_cell),
        TEST(csv_gets_no_formula_and_no_extra_cell),
        TEST(every_start_of_a_formula_is_disarmed),
        TEST(json_stays_valid),
        TEST(folded_stacks_keep_their_depth),
        TEST(graphviz_draws_names_as_text),
        TEST(suggested_commands_are_quoted_for_the_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
