/* The text profiles of goroutines, threads and waiting. */
#include "tests/support/parsing.h"

static void goroutines_keep_their_labels(void **state)
{
    struct profile *profile = parse_text(
        *state,
        "goroutine profile: total 12\n9 @ 0x11 0x21\n# labels: {\"b\":\"2\", \"a\":\"x y\"}\n"
        "#\t0x20\tmain.serve+0x18\tmain.go:107\n\n2 @ 0x11\n# labels: {\"a\":\"\\x01\"}\n\n1 @\n");
    assert_sample_types(*state, profile, "goroutine: *goroutine/count/level");
    assert_sites(*state, profile,
                 "main.serve:107 9 a=x y b=2\n<unknown>@10 2 labels={\"a\":\"\\x01\"}\n 1\n");
}

static void other_counts_are_a_kind_of_their_own(void **state)
{
    struct profile *profile = parse_text(*state, "threadcreate profile: total 7\n7 @ 0x0 0x0\n");
    assert_sample_types(*state, profile, "threadcreate: *threadcreate/count/level");
    assert_sites(*state, profile, "<unknown>@0;<unknown>@0 7\n");
}

static void mutex_cycles_become_nanoseconds(void **state)
{
    struct profile *profile =
        parse_text(*state, "--- mutex:\ncycles/second=2000000000\nsampling period=5\n"
                           "4000 3 @ 0x11\n#\t0x10\tsync.(*Mutex).Unlock+0x8\tmutex.go:65\n"
                           "#\t0x90\tmain.hold+0x8\tmain.go:3\n");
    assert_sample_types(*state, profile,
                        "mutex: contentions/count/counter *delay/nanoseconds/counter");
    assert_sites(*state, profile, "main.hold:3;sync.(*Mutex).Unlock:65 15 10000\n");
}

static void go_calls_its_block_profile_contention(void **state)
{
    struct profile *profile =
        parse_text(*state, "--- contention:\ncycles/second=1000000000\n70 2 @ 0x11\n");
    assert_string_equal(profile->sample_types.kind, "block");
    assert_sites(*state, profile, "<unknown>@10 2 70\n");
}

static void java_contention_has_its_own_unit(void **state)
{
    struct profile *profile = parse_text(
        *state,
        "--- contentionz 1 ---\nformat = java\nresolution = microseconds\n"
        "sampling period = 100\nms since reset = 6\n  7 2 @ 0x03\n\n 0x03 a.B.lock (B.java:4)\n");
    assert_sample_types(*state, profile,
                        "mutex: contentions/count/delta *delay/microseconds/delta");
    assert_sites(*state, profile, "a.B.lock:4 200 700\n");
    assert_int_equal(profile->duration_ns, 6000000);
}

static void threads_may_repeat_the_stack_before(void **state)
{
    assert_sites(*state,
                 parse_text(*state,
                            "--- threadz 1 ---\n\n--- Thread 7f (name: main/1) stack: ---\n"
                            "  PC:  0x1010: wait\n  0x1010 0x1021\n"
                            "--- Thread 8f (name: b/2) stack: ---\n  [same as previous thread]\n"
                            "--- Memory map: ---\n  1000-2000: /app\n"),
                 "[app]@1020;[app]@1010 2\n");
}

static void broken_records_are_refused_with_the_line(void **state)
{
    static const char *const cases[][2] = {
        {"goroutine profile: total 3\n2 @ 0x10\n", "truncated"},
        {"goroutine profile: total 3\nthree\n", "line 2: expected a record"},
        {"--- mutex:\ncycles/second=fast\n", "line 2: cycles/second is not a number"},
        {"--- mutex:\n5 @ 0x10\n", "line 2: expected a record"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, bytes_of(cases[i][0]), cases[i][1]);
}

static void newer_go_has_scaled_its_mutex_profile_already(void **state)
{
    struct profile *profile =
        parse_text(*state, "--- mutex:\ncycles/second=1000000000\nsampling period=100\n"
                           "4000 300 @ 0x11\n700 100 @ 0x21\n");
    assert_sites(*state, profile, "<unknown>@10 300 4000\n<unknown>@20 100 700\n");
    assert_int_equal(profile->warnings.count, 0);
    profile = parse_text(*state, "--- mutex:\ncycles/second=1\nsampling period=2\n4 2 @ 0x11\n");
    assert_contains(profile->warnings.items[0], "multiply its values by 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(goroutines_keep_their_labels),
        TEST(other_counts_are_a_kind_of_their_own),
        TEST(mutex_cycles_become_nanoseconds),
        TEST(go_calls_its_block_profile_contention),
        TEST(java_contention_has_its_own_unit),
        TEST(threads_may_repeat_the_stack_before),
        TEST(broken_records_are_refused_with_the_line),
        TEST(newer_go_has_scaled_its_mutex_profile_already),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
