#include "base/clock.h"
#include "base/units.h"
#include "tests/support/test.h"

static void durations_are_read_as_people_write_them(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int64_t ns;
    } cases[] = {{"0", 0},
                 {"300ms", 300 * MILLISECOND_NS},
                 {"1h30m", 90 * MINUTE_NS},
                 {"1.5d", 36 * HOUR_NS},
                 {"2w", 14 * DAY_NS},
                 {"5min", 5 * MINUTE_NS}};
    int64_t ns;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(duration_parse(cases[i].text, &ns));
        assert_int_equal(ns, cases[i].ns);
    }
    const char *const wrong[] = {"", "10", "-5s", "1h 30m", "1..5s", "s", "infs"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_error(duration_parse(wrong[i], &ns), ERROR_USAGE, "not a duration");
    assert_error(duration_parse("999y", &ns), ERROR_USAGE, "limit");
}

static void sizes_tell_thousands_from_1024s(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int64_t bytes;
    } cases[] = {{"512", 512},           {"512B", 512},    {"4KiB", 4096},
                 {"1.5 GB", 1500000000}, {"2Gi", 2 * GIB}, {"3mib", 3 * MIB}};
    int64_t bytes;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(size_parse(cases[i].text, &bytes));
        assert_int_equal(bytes, cases[i].bytes);
    }
    assert_error(size_parse("MiB", &bytes), ERROR_USAGE, "not a size");
    assert_error(size_parse("4 apples", &bytes), ERROR_USAGE, "not a size");
    assert_error(size_parse("99999PiB", &bytes), ERROR_USAGE, "limit");
}

static void values_are_written_in_their_unit(void **state)
{
    (void)state;
    assert_string_equal(change_format(120 * 1024, "bytes").text, "+120.0 KiB");
    assert_string_equal(change_format(-512, "bytes").text, "-512 B");
    assert_string_equal(change_format(-0.2, "bytes").text, "0 B");
    assert_string_equal(value_format(1048575, "bytes/second").text, "1.0 MiB/s");
    assert_string_equal(value_format(1.5e9, "nanoseconds").text, "1.50 s");
    assert_string_equal(value_format(0.0125, "seconds").text, "12.5 ms");
    assert_string_equal(value_format(42, "count").text, "42");
    assert_string_equal(duration_format(90 * MINUTE_NS + 5).text, "1h30m");
    assert_string_equal(duration_format(300 * MILLISECOND_NS).text, "300ms");
}

static void times_are_utc_unless_they_have_an_offset(void **state)
{
    (void)state;
    const int64_t nine = 1798189200 * SECOND_NS;
    const char *const same[] = {"2026-12-25T09:00",
                                "2026-12-25 09:00:00",
                                "2026-12-25T09:00:00Z",
                                "2026-12-25T10:30+01:30",
                                "2026-12-25T04:00:00-0500",
                                "3h",
                                "now-3h"};
    int64_t time;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_ok(time_parse(same[i], nine + 3 * HOUR_NS, &time));
        assert_int_equal(time, nine);
    }
    assert_ok(time_parse("2026-12-25T09:00:00.25Z", 0, &time));
    assert_string_equal(time_format_rfc3339(time).text, "2026-12-25T09:00:00.250Z");
    assert_error(time_parse("2026-02-30", 0, &time), ERROR_USAGE, "not a time");
    assert_error(time_parse("release-1.4", 0, &time), ERROR_USAGE, "not a time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(durations_are_read_as_people_write_them),
        TEST(sizes_tell_thousands_from_1024s),
        TEST(values_are_written_in_their_unit),
        TEST(times_are_utc_unless_they_have_an_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
