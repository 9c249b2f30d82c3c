#include "tests/support/parsing.h"

static void repeated_stacks_add_up(void **state)
{
    struct profile *profile = parse_text(*state, "main;a b 2\nmain 1\nmain;a b\t3\n 4\n");
    assert_sample_types(*state, profile, "cpu: *samples/count/delta");
    assert_sites(*state, profile, "main;a b 5\nmain 1\n 4\n");
    assert_int_equal(profile->duration_ns, 0);
}

static void editors_may_add_what_they_like(void **state)
{
    const char *text = "\r\n# taken in 2026\r\n  main; work  5 \r\n\r\n#private;b 2";
    assert_sites(*state, parse_text(*state, text), "main;work 5\n#private;b 2\n");
    assert_sites(*state, parse_bytes(*state, widened(*state, bytes_of(text))),
                 "main;work 5\n#private;b 2\n");
}

static void suffixes_are_not_part_of_names(void **state)
{
    assert_sites(*state, parse_text(*state, "run_[j];get_[i];read_[k];table_[x];_[k] 1"),
                 "run;+get;read;table_[x];_[k] 1\n");
}

static void semicolons_in_go_type_arguments_do_not_split(void **state)
{
    struct profile *profile = parse_text(*state, "main;F[struct { a int; b int }];{closure} 1");
    assert_int_equal(profile->stack_table.sites.items[0].depth, 3);
}

static void one_frame_is_a_profile_unless_it_reads_as_an_http_error(void **state)
{
    assert_sites(*state, parse_text(*state, "work 404"), "work 404\n");
    assert_refused(*state, bytes_of("Error 404"), "this is text");
}

static void fractions_are_rounded(void **state)
{
    assert_sites(*state, parse_text(*state, "a 1.5\nb 1.49\nc -0.5\n"), "a 2\nb 1\nc -1\n");
}

static void other_shapes_are_refused(void **state)
{
    assert_refused(*state, bytes_of("a;b 1\n\na;c\n"), "line 3: expected a folded stack");
    assert_refused(*state, bytes_of("a;b 1 2\na 3 4\n"), "two values each");
    assert_refused(*state, bytes_of("1\n2\n"), "this is text");
}

static void numbers_may_be_written_as_scripts_print_them(void **state)
{
    assert_sites(*state, parse_text(*state, "m;a 6.\nm;b .5\nm;c 1.2e+06\n"),
                 "m;a 6\nm;b 1\nm;c 1200000\n");
}

static void a_tools_messages_are_passed_over_with_a_warning(void **state)
{
    struct profile *profile = parse_text(
        *state, "Filtering for events of type: cycles\nm;a 6\nWARNING: 2 stacks were lost.\n");
    assert_sites(*state, profile, "m;a 6\n");
    assert_contains(profile->warnings.items[0], "2 lines of other text, from line 1");
    assert_refused(*state, bytes_of("Notes\nslow again; see ticket 12\n"), "this is text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(repeated_stacks_add_up),
        TEST(editors_may_add_what_they_like),
        TEST(suffixes_are_not_part_of_names),
        TEST(semicolons_in_go_type_arguments_do_not_split),
        TEST(one_frame_is_a_profile_unless_it_reads_as_an_http_error),
        TEST(fractions_are_rounded),
        TEST(other_shapes_are_refused),
        TEST(numbers_may_be_written_as_scripts_print_them),
        TEST(a_tools_messages_are_passed_over_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
