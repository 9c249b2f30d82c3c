#include "base/file.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "tests/support/asking.h"

/* A word with a dot in it is a file in the fixture's directory. */
static struct error *run(struct fixture *fixture, const char *line)
{
    text_vector words = text_split(&fixture->arena, line, ' ');
    char **arguments = ARENA_ARRAY(&fixture->arena, char *, words.count + 1);
    for (size_t i = 0; i < words.count; i++)
        arguments[i] = arena_text(&fixture->arena, strchr(words.items[i], '.')
                                                       ? fixture_path(fixture, words.items[i])
                                                       : words.items[i]);
    struct invocation invocation = {command_find(words.items[0]), &fixture->arena};
    bool wants_help = false;
    TRY(arguments_parse((int)words.count, arguments, &wants_help, &invocation));
    return invocation.command->run(&invocation);
}

static const char *text_of(struct fixture *fixture, const char *name)
{
    const char *text;
    assert_ok(file_read_text(&fixture->arena, fixture_path(fixture, name), MIB, &text));
    return text;
}

static void a_given_format_wins_over_the_ending_of_the_file(void **state)
{
    fixture_save_heap(*state, "a.prof", "main.a=1");
    assert_ok(run(*state, "top a.prof -o top.json"));
    assert_true(text_starts_with(text_of(*state, "top.json"), "{"));
    assert_ok(run(*state, "top a.prof --format text -o top.json"));
    assert_true(text_starts_with(text_of(*state, "top.json"), "inuse_space"));
}

static void json_in_a_file_is_a_baseline_however_it_was_asked_for(void **state)
{
    fixture_save_heap(*state, "a.prof", "main.a=1 main.b=2");
    const char *const lines[] = {"top a.prof --top 1 -o base.json",
                                 "top a.prof --top 1 --format json -o base.json",
                                 "top a.prof --top 1 --json base.json -o top.txt"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_ok(run(*state, lines[i]));
        assert_near(ask(*state, REQUEST_TOP, "base.json").top->side.total, 3 * MIB, 0);
    }
}

static void stacks_are_listed_in_the_json_beside_the_report(void **state)
{
    fixture_save_heap(*state, "a.prof", "main.a=1");
    assert_ok(run(*state, "diff a.prof a.prof --stacks --json diff.json -o diff.txt"));
    assert_non_null(strstr(text_of(*state, "diff.json"), "\"stacks\""));
}

static void a_report_never_replaces_a_profile(void **state)
{
    fixture_save_heap(*state, "a.prof", "main.a=1");
    fixture_save_heap(*state, "b.prof", "main.a=2");
    assert_error(run(*state, "top --json a.prof b.prof"), ERROR_USAGE, "--format json");
    assert_error(run(*state, "top --html a.prof b.prof"), ERROR_USAGE, "--format html");
    assert_error(run(*state, "top -o a.prof b.prof"), ERROR_USAGE, "would replace");
    assert_near(ask(*state, REQUEST_TOP, "a.prof").top->side.total, MIB, 0);
    assert_ok(run(*state, "export b.prof -o a.prof"));
    assert_near(ask(*state, REQUEST_TOP, "a.prof").top->side.total, 2 * MIB, 0);
}

static void nothing_replaces_a_store(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", NULL, 0, 2, "main.a=5"});
    const char *const lines[] = {"top -o", "top --json", "top --save-profile", "export v1 -o"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_error(run(*state, arena_printf(&((struct fixture *)*state)->arena,
                                              "%s history.db --db history.db", lines[i])),
                     ERROR_USAGE, "a store");
    assert_ok(run(*state, "db backup copy.db --db history.db"));
    assert_error(run(*state, "top --db copy.db -o copy.db"), ERROR_USAGE, "a store");
    assert_error(run(*state, "collect --check-config --metrics-file history.db localhost"),
                 ERROR_USAGE, "a store");
    assert_near(ask(*state, REQUEST_TOP, "v1").top->side.total, 5 * MIB, 0);
}

static bool help_holds(const struct command *command, const char *part)
{
    SCOPED(buffer_release) struct buffer help = {0};
    help_write_command(command, &help);
    return strstr(buffer_text(&help), part);
}

static void flags_for_pictures_are_accepted_but_not_offered_without_stacks(void **state)
{
    assert_true(help_holds(&top_command, "--nodecount") && help_holds(&top_command, "folded"));
    assert_false(help_holds(&leaks_command, "--nodecount") || help_holds(&leaks_command, "folded"));
    fixture_save_heap(*state, "a.prof", "main.a=1");
    assert_ok(run(*state, "leaks a.prof --nodecount 5 -o leaks.txt"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_given_format_wins_over_the_ending_of_the_file),
        TEST(json_in_a_file_is_a_baseline_however_it_was_asked_for),
        TEST(stacks_are_listed_in_the_json_beside_the_report),
        TEST(a_report_never_replaces_a_profile),
        TEST(nothing_replaces_a_store),
        TEST(flags_for_pictures_are_accepted_but_not_offered_without_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
