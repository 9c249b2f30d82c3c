#include "tests/support/parsing.h"

#define SAMPLE                                                        \
    "Web Content 12/13 [002]  451.640877:    2000 cpu-clock:u: \n"    \
    "\t     fdc47 std::sort<int (*)(int)>+0x7 (/usr/lib/libc.so.6)\n" \
    "  sort.h:12\n"                                                   \
    "\t      125a load+0x17 (inlined)\n"                              \
    "\t      125a main+0x45 (/build/work (deleted))\n"                \
    "\t      1300 [unknown] (/build/work)\n"                          \
    "\t         0 [unknown] ([unknown])\n\n"

static void samples_are_weighed_by_their_period(void **state)
{
    struct profile *profile =
        parse_text(*state, "# ========\n# captured on: today\n" SAMPLE SAMPLE);
    assert_sample_types(*state, profile, "cpu: samples/count/delta *cpu-clock/nanoseconds/delta");
    assert_sites(*state, profile,
                 "<unknown>@0;[work]@1300;main;+load;std::sort<int (*)(int)> 2 4000 "
                 "comm=Web Content\n");
    assert_int_equal(profile->sample_types.period, 2000);
    assert_int_equal(profile->duration_ns, 0);
}

static void the_shared_object_is_the_mapping(void **state)
{
    const struct stack_table *stack_table = &parse_text(*state, SAMPLE)->stack_table;
    const char *const wanted[] = {"/usr/lib/libc.so.6", "/build/work", "/build/work"};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const struct frame *frame =
            &stack_table->frames.items[stack_table->sites.items[0].frames[i]];
        assert_string_equal(stack_table->mappings.items[frame->mapping].file, wanted[i]);
    }
    assert_string_equal(stack_table->mappings.items[0].file, "/build/work");
}

static void each_event_is_a_column_and_call_graphs_are_optional(void **state)
{
    struct profile *profile =
        parse_text(*state, "   work 7  1.5:   30 cycles:ppp:   4011 f+0x1 (/work)\n"
                           "   work 7  1.6: PERF_RECORD_LOST lost 3\n"
                           "   work 7  1.7: sched:sched_switch: prev_comm=work prev_pid=7\n"
                           "\tffffffff81 schedule+0x2 ([kernel.kallsyms])\n"
                           "   work 7  1.8:   10 cycles:ppp:   4011 f+0x1 (/work)\n");
    assert_sample_types(
        *state, profile,
        "cpu: samples/count/delta *cycles/count/delta sched:sched_switch/count/delta");
    assert_sites(*state, profile, "f 2 40 0 comm=work\nschedule 1 0 1 comm=work\n");
}

static void fields_may_be_left_out(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"a b 7 1.5: cpu-clock:", "cpu-clock/count/delta f(int) 1 1 comm=a b\n"},
        {"a b 7 1.5: 30", "events/count/delta f(int) 1 30 comm=a b\n"},
        {"a b 7/8 30 cycles:", "cycles/count/delta f(int) 1 30 comm=a b\n"},
        {"a: 7 [001] cycles:", "cycles/count/delta f(int) 1 1 comm=a:\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile *profile =
            parse_text(fixture, arena_printf(&fixture->arena, "%s\n\t4011 f(int)\n", cases[i][0]));
        assert_string_equal(arena_printf(&fixture->arena, "%s %s",
                                         strchr(describe_sample_types(fixture, profile), '*') + 1,
                                         describe_sites(fixture, profile)),
                            cases[i][1]);
    }
    assert_refused(fixture, bytes_of("worker 7 error: no route\nstopping\n"), "this is text");
}

static void a_stray_line_is_refused(void **state)
{
    assert_refused(*state, bytes_of(SAMPLE "work 12 451."), "line 9: expected a sample");
}

static void an_event_is_one_column_however_it_is_spelt(void **state)
{
    struct fixture *fixture = *state;
    const char *const events[] = {
        "cpu_atom/cycles/P", "cpu_core/cycles:Pu/",           "cpu/cycles/:u",
        "cycles/period=5/u", "armv8_pmuv3_0/cycles,freq=99/", "cycles:HG"};
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(events); i++)
        text = arena_printf(&fixture->arena, "%sa 7 1.5: 5 %s: 4011 f (/a)\n", text, events[i]);
    struct profile *profile = parse_text(fixture, text);
    assert_sample_types(fixture, profile, "cpu: samples/count/delta *cycles/count/delta");
    assert_sites(fixture, profile, "f 6 30 comm=a\n");
}

static void a_rare_event_is_not_the_default_for_coming_first(void **state)
{
    struct bytes text = joined(*state, bytes_of("a 7 1.5: 1 page-faults: 4011 f (/a)\n"),
                               bytes_of(repeated(*state, "a 7 1.5: 5 cycles: 4011 f (/a)\n", 20)));
    assert_sample_types(*state, parse_bytes(*state, text),
                        "cpu: samples/count/delta page-faults/count/delta *cycles/count/delta");
}

#define FRAMES "\t            4011 f (/a)\n\t            4020 main (/a)\n\n"

static void output_with_few_fields_or_pasted_is_read(void **state)
{
    static const char *const cases[][2] = {
        {"a 7 1.5: cycles:\n4011 f (/a)\n4020 main (/a)\n\na 7 1.6: cycles:\n4011 f (/a)\n4020 "
         "main (/a)\n",
         "a"},
        {"dd 7 \n" FRAMES "dd 7 \n" FRAMES, "dd"},
        {"\n" FRAMES "\n" FRAMES, ""},
        {"a cycles:u: \n" FRAMES "a cycles:u: \n" FRAMES, "a"},
        {"a   1.5: \n" FRAMES "a   1.6: \n" FRAMES, "a"},
        {"a 7 U  1.5: cycles: \n" FRAMES "a 7 [001] K  1.6: cycles: \n" FRAMES, "a"},
    };
    struct fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_sites(fixture, parse_text(fixture, cases[i][0]),
                     arena_printf(&fixture->arena, "main;f 2 2 comm=%s\n", cases[i][1]));
    assert_sites(fixture, parse_text(fixture, " a 7 1.5:   401136 f\n"), "f 1 1 comm=a\n");
}

static void perfs_own_messages_may_land_anywhere(void **state)
{
    struct fixture *fixture = *state;
    const char *text = "a 7 1.5: 5 cycles:\n" FRAMES "a 7 1.6: 5 cycles:\n" FRAMES;
    const char *message =
        "Warning:\nProcessed 51 events and lost 2 chunks!\n\nCheck IO/CPU overload!\n\n";
    for (int at = (int)strlen(text) / 2; at <= (int)strlen(text); at++) {
        struct profile *profile = parse_text(
            fixture, arena_printf(&fixture->arena, "%.*s%s%s", at, text, message, text + at));
        assert_sites(fixture, profile, "main;f 2 10 comm=a\n");
        assert_contains(profile->warnings.items[0], "lost 2 chunks");
    }
    struct profile *profile = parse_text(
        fixture, "a 7 1.5: 5 cycles:\n\t4011 f\nBFD: no section\n\t4020 main\n\nDone.\n");
    assert_sites(fixture, profile, "main;f 1 5 comm=a\n");
    assert_contains(profile->warnings.items[0], "2 lines of other text");
    assert_refused(fixture, bytes_of(SAMPLE "unknown header\n" FRAMES),
                   "line 10: expected a sample");
}

static void a_cut_within_a_line_gets_a_warning(void **state)
{
    assert_int_equal(parse_text(*state, SAMPLE)->warnings.count, 0);
    struct profile *cut = parse_text(*state, SAMPLE "work 127 451.64: 20040 cycles:\n\t4001 ma");
    assert_int_equal(cut->warnings.count, 1);
    assert_contains(cut->warnings.items[0], "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(samples_are_weighed_by_their_period),
        TEST(the_shared_object_is_the_mapping),
        TEST(each_event_is_a_column_and_call_graphs_are_optional),
        TEST(fields_may_be_left_out),
        TEST(a_stray_line_is_refused),
        TEST(a_cut_within_a_line_gets_a_warning),
        TEST(an_event_is_one_column_however_it_is_spelt),
        TEST(a_rare_event_is_not_the_default_for_coming_first),
        TEST(output_with_few_fields_or_pasted_is_read),
        TEST(perfs_own_messages_may_land_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
