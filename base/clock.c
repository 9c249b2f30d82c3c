#include "base/clock.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

static int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

int64_t clock_unix_ns(void)
{
    return clock_read(CLOCK_REALTIME);
}

int64_t clock_monotonic_ns(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static const char *parse_time_of_day(const char *rest, struct tm *fields, int64_t *fraction_ns)
{
    rest = strptime(rest, "%H:%M", fields);
    if (rest && *rest == ':')
        rest = strptime(rest + 1, "%S", fields);
    if (rest && *rest == '.' && isdigit((unsigned char)rest[1])) {
        int64_t place_ns = SECOND_NS;
        for (rest++; isdigit((unsigned char)*rest); rest++)
            *fraction_ns += (*rest - '0') * (place_ns /= 10);
    }
    if (rest && (text_equal(rest, " UTC") || text_equal(rest, "z")))
        return "";
    return rest && *rest ? strptime(rest, "%z", fields) : rest;
}

static bool parse_calendar(const char *text, int64_t *out)
{
    struct tm fields = {0};
    int64_t fraction_ns = 0;
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    if (rest && *rest && strchr("Tt ", *rest))
        rest = parse_time_of_day(rest + 1, &fields, &fraction_ns);
    /* Nanoseconds in 64 bits end in 2262. */
    if (!rest || *rest || fields.tm_year < 70 || fields.tm_year > 360)
        return false;
    long offset_seconds = fields.tm_gmtoff;
    int day = fields.tm_mday;
    time_t seconds = timegm(&fields);
    *out = (seconds - offset_seconds) * SECOND_NS + fraction_ns;
    return fields.tm_mday == day;
}

struct error *time_parse(const char *text, int64_t now_unix_ns, int64_t *out)
{
    int64_t value = now_unix_ns;
    if (text_equal(text, "now") || parse_calendar(text, &value)) {
        *out = value;
        return NULL;
    }
    SCOPED(error_release)
    struct error *not_an_age =
        duration_parse(text_starts_with(text, "now-") ? text + 4 : text, &value);
    if (not_an_age)
        return error_new(ERROR_USAGE,
                         "'%s' is not a time; write 2026-12-25T09:00, an age such as 6h, or now",
                         text);
    *out = now_unix_ns - value;
    return NULL;
}

static struct short_text format_calendar(int64_t unix_ns, bool is_rfc3339)
{
    int64_t fraction_ns = (unix_ns % SECOND_NS + SECOND_NS) % SECOND_NS;
    time_t seconds = unix_ns / SECOND_NS - (unix_ns % SECOND_NS < 0);
    struct tm fields;
    gmtime_r(&seconds, &fields);
    struct short_text out;
    size_t length = strftime(out.text, sizeof out.text, is_rfc3339 ? "%FT%T" : "%F %T", &fields);
    int milliseconds = (int)(fraction_ns / MILLISECOND_NS);
    if (is_rfc3339 && milliseconds)
        snprintf(out.text + length, sizeof out.text - length, ".%03dZ", milliseconds);
    else if (is_rfc3339)
        snprintf(out.text + length, sizeof out.text - length, "Z");
    return out;
}

struct short_text time_format_rfc3339(int64_t unix_ns)
{
    return format_calendar(unix_ns, true);
}

struct short_text time_format(int64_t unix_ns)
{
    return format_calendar(unix_ns, false);
}
