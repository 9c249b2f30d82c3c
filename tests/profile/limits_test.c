#include "profile/options.h"
#include "tests/support/parsing.h"

#define HEAD "6:'' 6:'cpu' 6:'f' 1{1:1} 5{1:1 2:2} 4{1:1 4{1:1}} "

static struct bytes fields_around(struct fixture *fixture, const char *before, const char *piece,
                                  size_t count, const char *after)
{
    return protobuf(fixture, arena_printf(&fixture->arena, "%s%s%s", before,
                                          repeated(fixture, piece, count), after));
}

static void sizes_are_limited_by_their_flags(void **state)
{
    const char *text = repeated(*state, "main;work 1\n", 100);
    struct bytes input = gzipped(*state, bytes_of(text));
    struct parse_options options = {.max_file_bytes = (int64_t)input.size,
                                    .max_inflated_bytes = (int64_t)strlen(text)};
    assert_ok(try_parse(*state, input, &options, NULL));
    options.max_inflated_bytes--;
    assert_error(try_parse(*state, input, &options, NULL), ERROR_TOO_LARGE, "--max-inflated-size");
    options.max_file_bytes--;
    assert_error(try_parse(*state, input, &options, NULL), ERROR_TOO_LARGE, "--max-file-size");
}

static void gzip_layers_are_limited(void **state)
{
    struct bytes input = bytes_of("main;work 1");
    for (int i = 0; i < MAX_COMPRESSION_LAYERS; i++)
        input = gzipped(*state, input);
    parse_bytes(*state, input);
    assert_past_limit(*state, gzipped(*state, input), "limit of 4 layers");
}

static void stack_depth_is_limited_in_every_format(void **state)
{
    struct fixture *fixture = *state;
    parse_bytes(fixture, fields_around(fixture, HEAD "2{2:1 1[", "1 ", MAX_STACK_DEPTH, "]}"));
    const size_t depth = MAX_STACK_DEPTH + 1;
    assert_past_limit(fixture, fields_around(fixture, HEAD "2{2:1 1[", "1 ", depth, "]}"),
                      "deeper");
    assert_past_limit(
        fixture, fields_around(fixture, HEAD "2{2:1 1:2} 4{1:2 ", "4{1:1}", depth, "}"), "deeper");
    static const char *const texts[][3] = {
        {"", "f;", " 1"},
        {"goroutine profile: total 1\n1 @", " 0x10", ""},
        {"goroutine profile: total 1\n1 @ 0x10\n", "# 0x10 f+0x1 f.go:1\n", ""},
        {"app 1 1.0: 1 cycles:\n", "\t10 f (/app)\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_past_limit(
            fixture,
            bytes_of(arena_printf(&fixture->arena, "%s%s%s", texts[i][0],
                                  repeated(fixture, texts[i][1], depth), texts[i][2])),
            "deeper than the limit");
}

static void counts_and_lengths_are_limited(void **state)
{
    assert_past_limit(*state, fields_around(*state, HEAD, "1{1:1}", MAX_METRIC_COUNT, ""),
                      "sample types than the limit");
    assert_past_limit(*state,
                      fields_around(*state, HEAD "2{2:1", " 3{1:1 2:2}", MAX_LABEL_COUNT + 1, "}"),
                      "labels than the limit");
    assert_past_limit(*state, fields_around(*state, HEAD "6:'", "x", MAX_TEXT_BYTES + 1, "'"),
                      "longer than the limit");
    assert_past_limit(*state, fields_around(*state, HEAD "2{2:1 1:'", "\1", 2 * MIB, "'}"),
                      "limit of 1048576 bytes for one record");
}

static void json_nesting_is_limited(void **state)
{
    struct bytes nested = bytes_of(repeated(*state, "{\"functionName\":\"f\",\"nodes\":[", 2000));
    assert_past_limit(*state, nested, "nests deeper than the limit");
}

static void small_files_cannot_expand_past_the_memory_limit(void **state)
{
    struct fixture *fixture = *state;
    struct arena *arena = &fixture->arena;
    const char *inlined = arena_printf(arena, HEAD "4{1:2 %s}", repeated(fixture, "4{1:1}", 1000));
    const char *named = arena_printf(arena, "6:'' 6:'%s' 1{}", repeated(fixture, "x", 10000));
    const struct bytes inputs[] = {
        fields_around(fixture, inlined, "2{1[2 2 2 2] 2:1}", 100, ""),
        fields_around(fixture, named, "5{2:1}", 200, ""),
        fields_around(fixture, HEAD, "6:''", 200000, ""),
        fields_around(fixture, HEAD, "2{}", 50000, ""),
        joined(fixture, bytes_of("{\"callFrame\":["), bytes_of(repeated(fixture, "{},", 5000))),
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        size_t held_bytes = arena->held_bytes;
        assert_error(
            try_parse(fixture, inputs[i], &(struct parse_options){.max_memory_bytes = MIB}, NULL),
            ERROR_TOO_LARGE, "limit of 1.0 MiB; raise it with --max-profile-memory");
        assert_in_range(arena->held_bytes - held_bytes, 0, 64 * KIB);
    }
}

static void sums_that_would_overflow_are_refused(void **state)
{
    parse_bytes(*state, protobuf(*state, HEAD "2{2:0x7ffffffffffffffe} 2{2:-1}"));
    assert_past_limit(*state, protobuf(*state, HEAD "2{2:0x7ffffffffffffffe} 2{2:-2}"), "overflow");
    assert_past_limit(*state, protobuf(*state, HEAD "2{2:0x8000000000000000}"), "overflow");
    static const char *const texts[] = {
        "a;b 9223372036854775807\na;b 1\n",
        "heap_v2/9000000000000000000\nt*: 1: 1 [0: 0]\n@ 0x1\nt*: 1: 1 [0: 0]\n",
        "--- mutex:\nsampling period=4611686018427387904\n1 2 @ 0x10\n",
        "{\"head\":{\"functionName\":\"f\",\"selfSize\":1e19}}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_past_limit(*state, bytes_of(texts[i]), "overflows the limit");
}

static void a_pattern_that_backtracks_is_stopped(void **state)
{
    assert_past_limit(
        *state, fields_around(*state, HEAD "6:'(a|aa)+(b|c)' 7:3 5{1:2 2:4} 6:'", "a", 60, "'"),
        "limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sizes_are_limited_by_their_flags),
        TEST(gzip_layers_are_limited),
        TEST(stack_depth_is_limited_in_every_format),
        TEST(counts_and_lengths_are_limited),
        TEST(json_nesting_is_limited),
        TEST(small_files_cannot_expand_past_the_memory_limit),
        TEST(sums_that_would_overflow_are_refused),
        TEST(a_pattern_that_backtracks_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
