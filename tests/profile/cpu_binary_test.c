#include "tests/support/parsing.h"

#define HEADER 0, 3, 0, 10000, 0
#define TRAILER 0, 1, 0

static struct bytes encode(struct fixture *fixture, const uint64_t *words, size_t count,
                           size_t word_bytes, bool is_big_endian)
{
    uint8_t *data = ARENA_ARRAY(&fixture->arena, uint8_t, count * word_bytes);
    for (size_t i = 0; i < count * word_bytes; i++) {
        size_t byte = is_big_endian ? word_bytes - 1 - i % word_bytes : i % word_bytes;
        data[i] = (uint8_t)(words[i / word_bytes] >> (8 * byte));
    }
    return (struct bytes){data, count * word_bytes};
}

static void words_may_have_any_size_and_order(void **state)
{
    const uint64_t words[] = {HEADER, 3, 2, 0x1010, 0x1021, 1, 2, 0x1010, 0x1031, TRAILER};
    for (size_t i = 0; i < 4; i++) {
        struct bytes records = encode(*state, words, COUNT_OF(words), i & 1 ? 4 : 8, i & 2);
        struct profile *profile = parse_bytes(
            *state, joined(*state, records, bytes_of("1000-2000 r-xp 0 fe:00 1 /bin/app\n")));
        assert_sample_types(*state, profile, "cpu: samples/count/delta *cpu/nanoseconds/delta");
        assert_sites(*state, profile,
                     "[app]@1020;[app]@1010 3 30000000\n[app]@1030;[app]@1010 1 10000000\n");
    }
}

static void the_signal_handler_and_a_repeated_leaf_are_dropped(void **state)
{
    const uint64_t words[] = {HEADER, 1, 4,    0x10, 0x99, 0x10,   0x21,
                              1,      3, 0x30, 0x99, 0x41, TRAILER};
    assert_sites(*state, parse_bytes(*state, encode(*state, words, COUNT_OF(words), 8, false)),
                 "<unknown>@20;<unknown>@10 1 10000000\n<unknown>@40;<unknown>@30 1 10000000\n");
}

static void java_names_its_frames_at_the_end(void **state)
{
    const uint64_t words[] = {0, 3, 1, 1, 0, 4, 2, 1, 2, TRAILER};
    struct bytes input = joined(*state, encode(*state, words, COUNT_OF(words), 8, false),
                                bytes_of(" 0x01 a.B.put (B.java:12)\n 0x02 a.B.run (B.java:3)\n"));
    assert_sites(*state, parse_bytes(*state, input), "a.B.run:3;a.B.put:12 4 4000\n");
}

static void a_record_that_is_cut_is_refused(void **state)
{
    const uint64_t words[] = {HEADER, 3, 2, 0x1010, 0x1021};
    struct bytes input = encode(*state, words, COUNT_OF(words), 8, false);
    for (; input.size >= 5 * sizeof *words; input.size--)
        assert_refused(*state, input, "truncated");
}

static void a_record_with_the_count_0_is_not_the_end(void **state)
{
    const uint64_t words[] = {HEADER, 0, 1, 0x10, 2, 1, 0x20, TRAILER};
    struct bytes input = encode(*state, words, COUNT_OF(words), 8, false);
    assert_sites(*state, parse_bytes(*state, input), "<unknown>@10 0 0\n<unknown>@20 2 20000000\n");
    assert_refused(*state, joined(*state, input, input), "several profiles");
}

static void names_may_stand_above_the_records(void **state)
{
    const uint64_t words[] = {HEADER, 2, 1, 0x0d0a, TRAILER};
    struct bytes input = joined(*state, bytes_of("--- symbol\n0x0d0a work\n---\n--- profile\n"),
                                encode(*state, words, COUNT_OF(words), 8, false));
    assert_sites(*state, parse_bytes(*state, input), "work 2 20000000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(words_may_have_any_size_and_order),
        TEST(the_signal_handler_and_a_repeated_leaf_are_dropped),
        TEST(java_names_its_frames_at_the_end),
        TEST(a_record_that_is_cut_is_refused),
        TEST(a_record_with_the_count_0_is_not_the_end),
        TEST(names_may_stand_above_the_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
