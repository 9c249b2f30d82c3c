/* Field numbers are those of proto/profile.proto. */
#include "tests/support/parsing.h"

/* Strings 0 to 7, and one column. */
#define HEAD \
    "6:'' 6:'cpu' 6:'nanoseconds' 6:'main' 6:'work' 6:'/bin/app' 6:'bytes' 6:'user' 1{1:1 2:2} "

/* Location 1 is main:7 and location 2 is work:12. */
#define CODE "5{1:1 2:3} 5{1:2 2:4} 4{1:1 4{1:1 2:7}} 4{1:2 4{1:2 2:12}} "

static struct profile *parse_fields(struct fixture *fixture, const char *fields)
{
    return parse_bytes(fixture, protobuf(fixture, fields));
}

static void numbers_may_be_packed_or_not_and_fields_in_any_order(void **state)
{
    assert_sites(*state,
                 parse_fields(*state, "2{1[2 1] 2[5]} 2{1:2 1:1 2:-3} 99:1 " CODE HEAD
                                      "2{1:2 1[2 1] 2:4 77:'new'} 2{2:1} 15:0"),
                 "main:7;work:12 5\nmain:7;work:12 -3\nmain:7;work:12;work:12 4\n 1\n");
}

static void unknown_fixed_width_fields_are_skipped(void **state)
{
    struct bytes fixed = bytes_of("\xf9\x01"
                                  "12345678"
                                  "\xfd\x01"
                                  "1234");
    struct bytes input = joined(*state, fixed, protobuf(*state, HEAD CODE "2{1:1 2:5}"));
    assert_sites(*state, parse_bytes(*state, input), "main:7 5\n");
}

static void ids_may_be_sparse_or_start_at_zero(void **state)
{
    assert_sites(*state,
                 parse_fields(*state, HEAD "5{2:4} 5{1:1 2:3} 4{1:0xfedcba9876543210 4{}} "
                                           "4{1:1 4{1:1}} 2{1[0xfedcba9876543210 1] 2:5}"),
                 "main;work 5\n");
}

static void functions_without_ids_are_found_by_position(void **state)
{
    assert_sites(*state, parse_fields(*state, HEAD "5{2:3} 5{2:4} 4{1:1 4{1:2} 4{1:1}} 2{1:1 2:5}"),
                 "main;+work 5\n");
}

static void nameless_frames_are_called_after_their_mapping(void **state)
{
    assert_sites(*state,
                 parse_fields(*state, HEAD "3{1:9 5:5} 5{1:1} 5{1:2 3:4} 4{1:1 2:9 3:0x10} "
                                           "4{1:2 2:8 3:0x20} 4{1:3 2:9 3:0x30 4{1:1}} "
                                           "4{1:4 4{1:2}} 2{1[4 3 2 1] 2:5}"),
                 "[app]@10;<unknown>@20;[app]@30;work 5\n");
}

static void label_sets_are_shared_and_the_object_size_is_apart(void **state)
{
    struct profile *profile =
        parse_fields(*state, HEAD CODE "2{1:1 2:1 3{1:7 2:4} 3{1:6 3:64} 3{1:1 3:8 4:2}} "
                                       "2{1:1 2:2 3{1:1 3:8 4:2} 3{1:7 2:4}} "
                                       "2{1:1 2:3 3{1:6 3:64}} 2{1:1 2:4 3{1:6 3:64}}");
    assert_sites(*state, profile,
                 "main:7 1 cpu=8nanoseconds user=work size=64\n"
                 "main:7 2 cpu=8nanoseconds user=work\nmain:7 3 size=64\nmain:7 4 size=64\n");
    assert_int_equal(profile->stack_table.label_sets.count, 1);
}

static void nul_in_a_string_becomes_text(void **state)
{
    struct bytes input =
        joined(*state, protobuf(*state, HEAD "5{1:1 2:8} 4{1:1 4{1:1}} 2{1:1 2:5}"),
               (struct bytes){(const uint8_t *)"\x32\3a\0\xff", 5});
    assert_sites(*state, parse_bytes(*state, input), "a\\x00\xff 5\n");
}

static void times_period_and_default_are_read(void **state)
{
    struct profile *profile =
        parse_fields(*state, HEAD "1{1:4 2:6} 9:1700 10:30 11{1:1 2:2} 12:100 13[3 4] 13:3 14:1");
    assert_sample_types(*state, profile, "cpu: *cpu/nanoseconds/delta work/bytes/delta");
    assert_int_equal(profile->time_unix_ns, 1700);
    assert_int_equal(profile->duration_ns, 30);
    assert_int_equal(profile->sample_types.period, 100);
    assert_string_equal(profile->sample_types.period_unit, "nanoseconds");
    assert_sites(*state, profile, "");
}

static void memory_in_use_is_preferred_to_the_default(void **state)
{
    const struct sample_types *allocs =
        &parse_fields(*state, "6:'' 6:'alloc_space' 6:'inuse_space' 1{1:1} 1{1:2} 14:1")
             ->sample_types;
    assert_int_equal(allocs->default_metric, 0);
    assert_int_equal(sample_types_preferred_metric(allocs), 1);
    assert_int_equal(
        sample_types_preferred_metric(&parse_fields(*state, HEAD "1{1:4}")->sample_types), 1);
}

static void a_profile_may_be_all_defaults(void **state)
{
    assert_sample_types(*state, parse_fields(*state, "1{} 6:''"), "other: *//level");
}

static void kind_and_temporality_follow_from_the_columns(void **state)
{
    struct fixture *fixture = *state;
    static const struct {
        const char *first, *second;
        int duration_ns;
        const char *wanted;
    } cases[] = {
        {"alloc_space", "inuse_space", 0, "heap: alloc_space/u/counter *inuse_space/u/level"},
        {"alloc_space", "inuse_space", 5, "heap: alloc_space/u/delta *inuse_space/u/delta"},
        {"objects", "space", 5, "heap: objects/u/level *space/u/level"},
        {"contentions", "delay", 0, "mutex: contentions/u/counter *delay/u/counter"},
        {"contentions", "delay", 5, "mutex: contentions/u/delta *delay/u/delta"},
        {"samples", "wall", 5, "wall: samples/u/delta *wall/u/delta"},
        {"sample", "CPU", 0, "cpu: sample/u/delta *CPU/u/delta"},
        {"cpu", "exceptions", 0, "cpu: cpu/u/delta *exceptions/u/delta"},
        {"goroutine", "stack", 0, "goroutine: goroutine/u/level *stack/u/level"},
        {"files", "sockets", 0, "sockets: files/u/level *sockets/u/level"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *fields =
            arena_printf(&fixture->arena, "6:'' 6:'u' 6:'%s' 6:'%s' 1{1:2 2:1} 1{1:3 2:1} 10:%d",
                         cases[i].first, cases[i].second, cases[i].duration_ns);
        assert_sample_types(fixture, parse_fields(fixture, fields), cases[i].wanted);
    }
}

#define PRUNABLE                                                                                \
    HEAD CODE "6:'.alloc(int)' 6:'(anonymous namespace)::operator()(x)' 5{1:3 2:8} 5{1:4 2:9} " \
              "4{1:3 4{1:2} 4{1:3} 4{1:1}} 4{1:4 4{1:3}} 4{1:5 4{1:4}} "                        \
              "2{1:3 2:1} 2{1[4 2 4] 2:2} 2{1[5 1] 2:3} "

static void drop_frames_cuts_a_frame_and_its_callees(void **state)
{
    assert_sites(*state, parse_fields(*state, PRUNABLE "6:'alloc|wor|.*::operator..' 7:10"),
                 "main 1\n.alloc(int);work:12 2\nmain:7 3\n");
}

static void keep_frames_and_invalid_patterns_drop_nothing(void **state)
{
    const char *whole = describe_sites(*state, parse_fields(*state, PRUNABLE));
    assert_sites(*state, parse_fields(*state, PRUNABLE "6:'alloc' 6:'a.*' 7:10 8:11"), whole);
    assert_sites(*state, parse_fields(*state, PRUNABLE "6:'alloc|(' 7:10"), whole);
}

static void each_broken_file_is_refused_with_its_cause(void **state)
{
    static const struct {
        const char *fields, *cause;
    } cases[] = {
        {HEAD CODE "5{1:2}", "function 3: duplicate id 2"},
        {HEAD CODE "4{1:1}", "location 3: duplicate id 1"},
        {HEAD "3{1:70} 3{1:70}", "mapping 2: duplicate id 70"},
        {HEAD CODE "4{1:3 4{1:9}}", "function 9 is not in the profile"},
        {HEAD CODE "2{1:3 2:1}", "sample 1: location 3 is not in the profile"},
        {HEAD CODE "2{1:1 2[1 2]}", "2 values for 1 sample type"},
        {HEAD "5{1:1 2:8}", "string 8 is not in the string table"},
        {HEAD "2{2:1 3{1:-1}}", "string -1 is not"},
        {HEAD "13:40", "comment: string 40"},
        {HEAD "2:'\x0a\x7f'", "sample 1 is corrupt"},
        {HEAD "2{2:1 3:'\x08'}", "a label is corrupt"},
        {HEAD "2:1", "corrupt at byte"},
        {HEAD "9:1 " HEAD "9:2", "concatenated"},
        {"6:'x' 1{}", "first string"},
        {"1{1:1} 1{1:2}", "string table is missing"},
        {"6:'' 12:1", "no sample types"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, protobuf(*state, cases[i].fields), cases[i].cause);
    struct bytes whole = protobuf(*state, HEAD CODE);
    assert_refused(*state, ((struct bytes){whole.data, whole.size - 1}), "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(numbers_may_be_packed_or_not_and_fields_in_any_order),
        TEST(unknown_fixed_width_fields_are_skipped),
        TEST(ids_may_be_sparse_or_start_at_zero),
        TEST(functions_without_ids_are_found_by_position),
        TEST(nameless_frames_are_called_after_their_mapping),
        TEST(label_sets_are_shared_and_the_object_size_is_apart),
        TEST(nul_in_a_string_becomes_text),
        TEST(times_period_and_default_are_read),
        TEST(memory_in_use_is_preferred_to_the_default),
        TEST(a_profile_may_be_all_defaults),
        TEST(kind_and_temporality_follow_from_the_columns),
        TEST(drop_frames_cuts_a_frame_and_its_callees),
        TEST(keep_frames_and_invalid_patterns_drop_nothing),
        TEST(each_broken_file_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
