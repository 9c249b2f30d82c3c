#include "base/base64.h"
#include "base/regex.h"
#include "tests/support/test.h"

static void unprintable_text_is_spelt_out(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    assert_string_equal(text_printable(arena, "caf\xc3\xa9 \xf0\x9f\x98\x80"),
                        "caf\xc3\xa9 \xf0\x9f\x98\x80");
    assert_string_equal(text_printable(arena, "a\x1b[2J\n\xc2\x9b\xe2\x80\xae"),
                        "a\\x1b[2J\\x0a\\u009b\\u202e");
    assert_string_equal(text_printable(arena, "\xff\xc0\xaf\xed\xa0\x80\xe2\x82"),
                        "\\xff\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
}

static void text_is_read_however_an_editor_saved_it(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
#define SAVED(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
    const struct bytes files[] = {
        SAVED("a\nb\xf0\x9f\x98\x80"),
        SAVED("\xef\xbb\xbf"
              "a\r\nb\xf0\x9f\x98\x80"),
        SAVED("a\rb\xf0\x9f\x98\x80"),
        SAVED("\xff\xfe"
              "a\0\r\0\n\0b\0\x3d\xd8\x00\xde"),
        SAVED("\xfe\xff\0a\0\n\0b\xd8\x3d\xde\x00"),
        SAVED("a\0\n\0b\0\x3d\xd8\x00\xde"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(text_decode(arena, files[i]).data, "a\nb\xf0\x9f\x98\x80");
}

static void a_near_miss_gets_a_suggestion_and_a_far_one_none(void **state)
{
    (void)state;
    const char *const names[] = {"history", "diff", "top", "interval"};
    assert_string_equal(text_suggest("histroy", names, 4), "history");
    assert_string_equal(text_suggest("dif", names, 4), "diff");
    assert_string_equal(text_suggest("inter", names, 4), "interval");
    assert_null(text_suggest("compare", names, 4));
}

static void replacements_expand_groups_as_go_does(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    static const char *const cases[][4] = {
        {"v(\\d)", "v1.v2", "<$1>", "<1>.<2>"},
        {"(?P<n>a)", "ab", "${n}x$nx$$", "ax$b"},
        {"x*", "axb", "-", "-a-b-"},
        {"z", "ab", "-", "ab"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct regex *regex;
        assert_ok(regex_compile(arena, cases[i][0], REGEX_ANYWHERE, &regex));
        assert_string_equal(regex_replace(arena, regex, cases[i][1], cases[i][2]), cases[i][3]);
    }
}

static void a_pattern_that_backtracks_without_end_hits_a_limit(void **state)
{
    struct regex *regex;
    assert_ok(
        regex_compile(&((struct fixture *)*state)->arena, "(a|aa)+[bc]", REGEX_WHOLE, &regex));
    assert_true(regex_matches(regex, "aab"));
    assert_false(regex_matches(regex, "aabx"));
    assert_ok(regex_check(regex));
    assert_false(
        regex_matches(regex, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
    assert_error(regex_check(regex), ERROR_TOO_LARGE, "limit");
}

static void base64_gives_back_any_bytes(void **state)
{
    struct fixture *fixture = *state;
    SCOPED(buffer_release) struct buffer text = {0};
    base64_encode(bytes_of("pprof"), &text);
    assert_string_equal(buffer_text(&text), "cHByb2Y=");
    uint8_t data[40];
    for (size_t size = 0; size < sizeof data; size++) {
        struct bytes decoded;
        buffer_truncate(&text, 0);
        base64_encode((struct bytes){data, size}, &text);
        assert_true(base64_decode(&fixture->arena, buffer_text(&text), &decoded));
        assert_int_equal(decoded.size, size);
        assert_memory_equal(decoded.data, data, size);
        data[size] = (uint8_t)random_below(fixture, 256);
    }
}

static void base64_is_read_in_each_spelling(void **state)
{
    static const char *const good[] = {"+/8=", "+/8", "-_8=", "-_8", "+/\r\n8=\n"};
    static const char *const bad[] = {"A", "+/8==", "+/8=AAAA", "a!", "="};
    struct fixture *fixture = *state;
    struct bytes decoded;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(base64_decode(&fixture->arena, good[i], &decoded));
        assert_string_equal((const char *)decoded.data, "\xfb\xff");
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(base64_decode(&fixture->arena, bad[i], &decoded));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(unprintable_text_is_spelt_out),
        TEST(text_is_read_however_an_editor_saved_it),
        TEST(a_near_miss_gets_a_suggestion_and_a_far_one_none),
        TEST(replacements_expand_groups_as_go_does),
        TEST(a_pattern_that_backtracks_without_end_hits_a_limit),
        TEST(base64_gives_back_any_bytes),
        TEST(base64_is_read_in_each_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
