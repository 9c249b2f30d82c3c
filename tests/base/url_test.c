#include "base/url.h"
#include "tests/support/test.h"

static void urls_are_completed_and_written_back(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"api:6060", "http://api:6060/"},
        {":6060", "http://localhost:6060/"},
        {"[fe80::1%eth0]:1/my heap", "http://[fe80::1%25eth0]:1/my%20heap"},
        {"HTTPS://[::1]:8443/a/heap?gc=1#top", "https://[::1]:8443/a/heap?gc=1"},
        {"http://ops:p%40ss@word@api/heap", "http://ops:p%40ss%40word@api/heap"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url;
        assert_ok(url_parse_http(&fixture->arena, cases[i][0], &url));
        assert_string_equal(url_format(&fixture->arena, &url), cases[i][1]);
    }
}

static void malformed_urls_are_refused(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"", "host is missing"},     {"http:///debug/pprof", "host is missing"},
        {"api:", "port is missing"}, {"api:70000", "Port"},
        {"api:60x", "Port"},         {"[::1", "IPv6"},
        {"%31", "escapes"},          {"ftp://api/a", "scheme"},
        {"file:///etc", "host"},     {"file://localhost/etc", "host"},
    };
    struct url url;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(url_parse_http(&fixture->arena, cases[i][0], &url), ERROR_USAGE, cases[i][1]);
}

static void redaction_leaves_no_secret(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"http://ops:secret@api:1/heap", "http://api:1/heap"},
        {"https://secret@api/heap#secret", "https://api/heap"},
        {"api/heap?sig=secret&seconds=5&secret", "api/heap?sig=xxxxx&seconds=5&xxxxx"},
        {"http://ops:se/cret@api/heap", "http://api/heap"},
        {"http://ops:se/cr?et@api/heap", "http://xxxxx"},
        {"http://api:port/heap?user=a@b&sig=secret", "http://xxxxx"},
        {"clickhouse://ops:secret@db:8123/profiles", "clickhouse://db:8123/profiles"},
        {"http:///ops:secret@api/heap", "http://api/heap"},
        {"http://api/a@b/heap", "http://api/a@b/heap"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(url_redact(&fixture->arena, cases[i][0]), cases[i][1]);
}

static void parameters_are_encoded(void **state)
{
    struct fixture *fixture = *state;
    struct url url;
    assert_ok(url_parse(&fixture->arena, "api/?a=1", &url));
    url_add_parameter(&fixture->arena, &url, "label selector", "app=x&y");
    assert_string_equal(url.query, "a=1&label%20selector=app%3Dx%26y");
    assert_string_equal(url_find_parameter(&fixture->arena, &url, "a"), "1");
    assert_null(url_find_parameter(&fixture->arena, &url, "label"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(urls_are_completed_and_written_back),
        TEST(malformed_urls_are_refused),
        TEST(redaction_leaves_no_secret),
        TEST(parameters_are_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
