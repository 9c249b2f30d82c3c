/* What may be around a profile, and what may arrive in its place. */
#include "tests/support/parsing.h"

#define STACKS "main;work 5\nmain 2\n"

static void gzip_may_be_nested_split_or_padded(void **state)
{
    struct bytes once = gzipped(*state, bytes_of(STACKS));
    struct bytes split = joined(*state, gzipped(*state, bytes_of("main;wo")),
                                gzipped(*state, bytes_of("rk 5\nmain 2\n")));
    struct bytes padded = joined(*state, once, (struct bytes){(const uint8_t *)"\0\0\r\n", 4});
    const struct bytes inputs[] = {once, gzipped(*state, once), split, padded};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_sites(*state, parse_bytes(*state, inputs[i]), STACKS);
}

static void gzip_larger_than_its_last_member_is_read_whole(void **state)
{
    struct bytes large = gzipped(*state, bytes_of(repeated(*state, "main;work 1\n", 50000)));
    struct bytes input = joined(*state, large, gzipped(*state, bytes_of("main 2\n")));
    assert_sites(*state, parse_bytes(*state, input), "main;work 50000\nmain 2\n");
}

static void gzip_cut_anywhere_is_truncated(void **state)
{
    struct bytes whole = gzipped(*state, bytes_of(STACKS));
    for (size_t size = 2; size < whole.size; size++)
        assert_refused(*state, ((struct bytes){whole.data, size}), "truncated");
}

static void damaged_gzip_is_refused(void **state)
{
    struct bytes input = gzipped(*state, bytes_of(STACKS));
    assert_refused(*state, joined(*state, input, bytes_of("<html>")), "other data follows");
    ((uint8_t *)input.data)[input.size - 5] ^= 1;
    assert_refused(*state, input, "checksum");
}

static void saved_http_headers_are_skipped(void **state)
{
    struct bytes headers = bytes_of("HTTP/1.1 302 Found\r\nLocation: /b\r\n\r\nHTTP/2 200\r\n\r\n");
    struct bytes input = joined(*state, headers, gzipped(*state, bytes_of(STACKS)));
    assert_sites(*state, parse_bytes(*state, input), STACKS);
}

static void other_files_are_named_for_what_they_are(void **state)
{
    static const struct {
        const char *content, *cause;
    } cases[] = {
        {"", "empty"},
        {" \r\n\n", "empty"},
        {"\n\n<!DOCTYPE html>\n<html><title>Sign in</title></html>", "HTML page"},
        {"<html><title>/debug/pprof/</title>", "fetch /debug/pprof/heap"},
        {"404 page not found\n", "\"404 page not found\""},
        {"error code: 502", "\"error code: 502\""},
        {"{\"error\": \"denied\"}", "JSON, not a profile"},
        {"{\"snapshot\":{\"meta\":{\"node_fields\":[]}}}", "heap snapshot"},
        {"go 1.22 trace\1\2", "execution trace"},
        {"goroutine 1 [running]:\nmain.main()\n", "debug=2"},
        {"# HELP up Whether it is up.\nup 1\nthreads 7\n", "Prometheus"},
        {"PERFILE2h", "perf script"},
        {"\177ELF\2\1", "--binary"},
        {"\1\2\3\4", "not a profile in a known format"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, bytes_of(cases[i].content), cases[i].cause);
    assert_refused(*state, widened(*state, gzipped(*state, bytes_of(STACKS))), "UTF-16");
}

static void loading_names_the_file(void **state)
{
    struct fixture *fixture = *state;
    struct file_content content;
    const char *good = fixture_write(fixture, "good", bytes_of(STACKS));
    assert_ok(file_content_load(&fixture->arena, good, NULL, &content));
    assert_sites(fixture, content.profile, STACKS);
    assert_error(file_content_load(&fixture->arena, fixture_write(fixture, "bad.pb", bytes_of("")),
                                   NULL, &content),
                 ERROR_BAD_INPUT, "bad.pb: the profile is empty");
    assert_error(
        file_content_load(&fixture->arena, fixture_path(fixture, "absent"), NULL, &content),
        ERROR_NOT_FOUND, "absent: ");
    assert_error(file_content_load(&fixture->arena, good,
                                   &(struct parse_options){.max_file_bytes = 4}, &content),
                 ERROR_TOO_LARGE, "--max-file-size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(gzip_may_be_nested_split_or_padded),
        TEST(gzip_larger_than_its_last_member_is_read_whole),
        TEST(gzip_cut_anywhere_is_truncated),
        TEST(damaged_gzip_is_refused),
        TEST(saved_http_headers_are_skipped),
        TEST(other_files_are_named_for_what_they_are),
        TEST(loading_names_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
