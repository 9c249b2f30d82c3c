/* The text heaps of Go, gperftools, jemalloc and Java. Scaled values are worked out from
 * 1 / (1 - exp(-size / period)): 1.58198 for an object as large as the period. */
#include "tests/support/parsing.h"

#define GO_RECORDS                                                         \
    "heap profile: 3: 3072 [5: 5120] @ heap/2048\n"                        \
    "2: 2048 [4: 4096] @ 0x401 0x1011 0x2021\n"                            \
    "#\t0x1010\tmain.F[go.shape.struct { a int }]+0x10\t/my code/f.go:5\n" \
    "#\t0x1020\tmain.main+0x20\t\t\tC:/main.go:9\n"                        \
    "#\t0x2020\truntime.main+0x8\tproc.go:250\n\n"
#define GO_HEAP                                                          \
    GO_RECORDS "1: 1024 [1: 1024] @ 0x3001 0x2021\n"                     \
               "#\t0x3000\n#\t0x2020\truntime.main+0x8\tproc.go:250\n\n" \
               "\n# runtime.MemStats\n# Alloc = 3072\n"
#define GO_SITES                                                                                  \
    "runtime.main:250;main.main:9;+main.F[go.shape.struct { a int }]:5 6 6479 3 3239 size=1024\n" \
    "runtime.main:250;<unknown>@3000 1 1619 1 1619 size=1024\n"

#define MEMORY_MAP                                               \
    "\nMAPPED_LIBRARIES:\n"                                      \
    "1000-2000 r-xp 00000000 fe:00 12   /lib/libjemalloc.so.2\n" \
    "3000-4000 r--p 00000000 fe:00 34   /opt/my app\n"           \
    "4000-5000 r-xp 00001000 fe:00 34   /opt/my app (deleted)\n" \
    "8000-9000 rw-p 00000000 00:00 0    [heap]\n"

static void go_heap_is_scaled_and_named_from_its_comments(void **state)
{
    struct profile *profile = parse_text(*state, GO_HEAP);
    assert_sample_types(*state, profile,
                        "heap: alloc_objects/count/counter alloc_space/bytes/counter "
                        "inuse_objects/count/level *inuse_space/bytes/level");
    assert_sites(*state, profile, GO_SITES);
    assert_int_equal(profile->sample_types.period, 1024);
    assert_string_equal(profile->stack_table.functions.items[0].file, "/my code/f.go");
}

static void go_heap_is_read_however_it_was_saved(void **state)
{
    struct buffer crlf = {0};
    for (const char *at = GO_HEAP; *at; at++)
        buffer_add_text(&crlf, *at == '\n' ? " \r\n" : *at == '\t' ? "    " : (char[]){*at, 0});
    struct bytes edited = joined(*state, bytes_of("\n"), buffer_bytes(&crlf));
    buffer_release(&crlf);
    const struct bytes inputs[] = {
        edited,
        widened(*state, edited),
        bytes_of("\xef\xbb\xbf" GO_HEAP),
        bytes_of("-----\nsupport bundle: heap\n-----\n" GO_HEAP),
        bytes_of("HTTP/1.1 200 OK\nContent-Length: 400\n\n" GO_HEAP),
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_sites(*state, parse_bytes(*state, inputs[i]), GO_SITES);
}

static void recursion_is_not_taken_for_inlining(void **state)
{
    assert_sites(*state,
                 parse_text(*state, "heap profile: 1: 8 [1: 8] @ heap/2\n1: 8 [1: 8] @ 0x1\n"
                                    "# 0x110 g+0x10 a.go:1\n# 0x111 f+0x11 a.go:2\n"
                                    "# 0x120 g+0x20 a.go:3\n# 0x121 f+0x21 a.go:4\n"),
                 "f:4;+g:3;f:2;+g:1 1 8 1 8 size=8\n");
}

static void the_tag_decides_the_scale_and_the_columns(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"[2: 2048] @ heap_v2/1024", " 3 3239 size=1024\n"},
        {"[0: 0] @ heapz_v2/1024", " 3 3239 size=1024\n"},
        {"[9: 9999] @ heap_v2/1024", " 3 3239 3 3239 size=1024\n"},
        {"[2: 2048] @ heapprofile", " 2 2048 2 2048 size=1024\n"},
        {"[2: 2048] @ growthz", " 2 2048 size=1024\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_printf(
            &fixture->arena, "heap profile: 2: 2048 %s\n  2:  2048 [  2:  2048] @\n", cases[i][0]);
        assert_sites(fixture, parse_text(fixture, text), cases[i][1]);
    }
}

static void addresses_fall_into_the_mappings_of_code(void **state)
{
    struct profile *profile =
        parse_text(*state, "heap profile: 1: 8 [1: 8] @ growth\n"
                           "1: 8 [1: 8] @ 0x1001 0x5000 0x5001 0x3801 0x8001\n" MEMORY_MAP);
    assert_sites(*state, profile,
                 "<unknown>@8000;[my app]@3800;<unknown>@5000;[my app]@4fff;"
                 "[libjemalloc.so.2]@1000 1 8 size=8\n");
    assert_string_equal(profile->stack_table.mappings.items[0].file, "/opt/my app");
    assert_int_equal(profile->stack_table.mappings.items[0].offset, 0x1000);
}

static void the_short_memory_map_has_abbreviations_and_build_ids(void **state)
{
    struct profile *profile = parse_text(
        *state, "heap profile: 1: 8 [1: 8] @ growth\n1: 8 [1: 8] @ 0x1001\n"
                "--- Memory map: ---\n\tbuild=/opt\n  1000-2000: $build/app (@40) ab12\n");
    const struct mapping *mapping = profile->stack_table.mappings.items;
    assert_string_equal(mapping->file, "/opt/app");
    assert_string_equal(mapping->build_id, "ab12");
    assert_int_equal(mapping->offset, 0x40);
}

static void jemalloc_counts_threads_once_and_hides_itself(void **state)
{
    struct profile *profile =
        parse_text(*state, "heap_v2/1024\n  t*: 3: 3072 [0: 0]\n  t0: 3: 3072 [0: 0]\n"
                           "@ 0x1001 0x1101 0x4001\n  t*: 2: 2048 [0: 0]\n  t0: 1: 1024 [0: 0]\n"
                           "  t1: 1: 1024 [0: 0]\n@ 0x1001\n  t*: 1: 1024 [0: 0]\n" MEMORY_MAP);
    assert_sample_types(*state, profile,
                        "heap: inuse_objects/count/level *inuse_space/bytes/level");
    assert_sites(*state, profile,
                 "[my app]@4000 3 3239 size=1024\n[libjemalloc.so.2]@1000 1 1619 size=1024\n");
    assert_sites(*state, parse_text(*state, "heap_v2/1\nt*: 1: 8 [2: 16]\n@ 0x2\nt*: 1: 8 [2: 16]"),
                 "<unknown>@1 2 16 1 8 size=8\n");
}

static void java_heap_has_bytes_first_and_a_table_of_names(void **state)
{
    assert_sites(*state,
                 parse_text(*state, "--- heapz 1 ---\nformat = java\nresolution = bytes\n"
                                    "  1048576  2 @ 0x05 0x01 0x02 0x03 0x04 0x09\n\n"
                                    " 0x01 a.B.put (B.java:12)\n 0x02 a.C.run (/lib/libc.so)\n"
                                    " 0x03 generated stub/JIT\n 0x04 GC\n 0x05 malloc (m.c:-1)\n"),
                 "<unknown>@9;GC;STUB;a.C.run;a.B.put:12 3 1658822 size=524288\n");
}

static void broken_heaps_are_refused_with_the_line(void **state)
{
    static const char *const cases[][2] = {
        {GO_RECORDS, "truncated"},
        {GO_RECORDS "1: 1024 [1", "line 7: expected a heap record"},
        {GO_RECORDS "1: 8 [1: 8] @ 0x10 zz", "line 7: expected hexadecimal"},
        {GO_RECORDS "0: 8 [1: 8] @ 0x10", "bytes but no objects"},
        {"heap profile: 1: 8 [1: 8] @ heap/many", "not a number"},
        {"heap profile: 1: 8 [1: 8] @ heap_v9/1", "unknown kind"},
        {"heap_v2/1\nt*: 1: 8 [0: 0]\n@ 0x10\n", "line 3: expected a total"},
        {"heap_v2/1\nt*: 1: 8 [0: 0]\n0x10\n", "line 3: expected a stack"},
        {"--- heapz 1 ---\n8 @ 0x1\n", "line 2: expected a record"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, bytes_of(cases[i][0]), cases[i][1]);
}

#define JEMALLOC_HEAP "heap_v2/1\n  t*: 2: 64 [0: 0]\n@ 0x4010 0x4021 0x4031\n  t*: 2: 64 [0: 0]\n"
#define JAVA_RECORDS "--- heapz 1 ---\n1048576 2 @ 0x01 0x02\n"

static void profiles_joined_in_one_file_are_refused(void **state)
{
    const char *const profiles[] = {
        GO_HEAP,
        JEMALLOC_HEAP MEMORY_MAP,
        "heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x4001\n" MEMORY_MAP,
        JAVA_RECORDS " 0x01 a\n 0x02 b\n",
        "goroutine profile: total 1\n1 @ 0x10\n",
        "--- mutex:\ncycles/second=1\n4 1 @ 0x10\n",
        "--- Thread 7f (name: a/1) stack: ---\n  0x4001\n" MEMORY_MAP,
    };
    static const uint64_t cpu_words[] = {0, 3, 0, 10000, 0, 5, 1, 0x4001, 0, 1, 0};
    const struct bytes cpu = {(const uint8_t *)cpu_words, sizeof cpu_words};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        struct bytes first = bytes_of(profiles[i]);
        assert_refused(*state, joined(*state, first, cpu), "several profiles");
        assert_refused(*state, joined(*state, cpu, first), "several profiles");
        assert_refused(*state, joined(*state, first, bytes_of("{\"nodes\":[]}")),
                       "several profiles");
        const struct bytes others[] = {
            bytes_of("main;a 1\nmain;b 2\n"), protobuf(*state, "1{ 1:1 2:2 } 6:''"),
            bytes_of("work 127 451.64: 20040 cycles:\n\t4001 main (/bin/work)\n\n")};
        for (size_t j = 0; j < COUNT_OF(others); j++)
            assert_refused(*state, joined(*state, first, others[j]), "several profiles");
        assert_refused(*state, joined(*state, bytes_of("{\"nodes\":[]}\n"), first), "");
        assert_int_equal(parse_bytes(*state, first)->warnings.count, 0);
        for (size_t j = 0; j < COUNT_OF(profiles); j++)
            assert_refused(*state, joined(*state, first, bytes_of(profiles[j])),
                           "several profiles");
        assert_refused(*state, joined(*state, first, gzipped(*state, first)), "several profiles");
    }
}

static void dumps_that_are_cut_between_records_are_refused(void **state)
{
    const char *const dumps[] = {
        "heap_v2/1024\n  t*: 20: 20480 [0: 0]\n@ 0x4001\n  t*: 2: 2048 [0: 0]\n",
        "heap_v2/524288\n  t*: 20: 194946 [0: 0]\n@ 0x4001\n  t*: 8: 2645101 [0: 0]\n",
        "heap_v2/1024\n  t*: 20: 20480 [0: 0]\n",
        "heap profile: 2: 16 [2: 16] @ heapprofile\n1: 8 [1: 8] @ 0x4001\n",
        "heap profile: 1: 8 [9: 72] @ heap/2\n1: 8 [1: 8] @ 0x1\n#\t0x1\tf+0x1\ta.go:1\n",
        JAVA_RECORDS,
        "--- symbol\n0x10 main\n",
    };
    for (size_t i = 0; i < COUNT_OF(dumps); i++)
        assert_refused(*state, bytes_of(dumps[i]), "truncated");
    const char *const doubtful[] = {"heap_v2/1\nt*: 20: 200 [0: 0]\n@ 0x1\nt*: 19: 190 [0: 0]\n",
                                    JAVA_RECORDS " 0x01 a\n"};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++)
        assert_contains(parse_text(*state, doubtful[i])->warnings.items[0], "cut short");
}

static void names_above_a_dump_are_kept_however_many(void **state)
{
    struct fixture *fixture = *state;
    const char *text =
        arena_printf(&fixture->arena,
                     "--- symbol\r\nbinary=/opt/app\r\n%s0x0000000000004010 malloc--imalloc\n"
                     "0x4020 Cache::put(int)--Cursor::operator--()--grow\n0x4030 ??\n---\n--- "
                     "heap\n" JEMALLOC_HEAP MEMORY_MAP,
                     repeated(fixture, "0x99 other\n", 500));
    assert_sites(fixture, parse_text(fixture, text),
                 "[my app]@4030;Cache::put(int);+Cursor::operator--();+grow 2 64 size=32\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(go_heap_is_scaled_and_named_from_its_comments),
        TEST(go_heap_is_read_however_it_was_saved),
        TEST(recursion_is_not_taken_for_inlining),
        TEST(the_tag_decides_the_scale_and_the_columns),
        TEST(addresses_fall_into_the_mappings_of_code),
        TEST(the_short_memory_map_has_abbreviations_and_build_ids),
        TEST(jemalloc_counts_threads_once_and_hides_itself),
        TEST(java_heap_has_bytes_first_and_a_table_of_names),
        TEST(broken_heaps_are_refused_with_the_line),
        TEST(profiles_joined_in_one_file_are_refused),
        TEST(dumps_that_are_cut_between_records_are_refused),
        TEST(names_above_a_dump_are_kept_however_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
