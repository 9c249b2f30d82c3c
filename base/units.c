#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

/* Just under 2^63, so that the conversion to int64_t is defined. */
static const double largest_quantity = 9.2e18;

static const struct {
    const char *name;
    int64_t ns;
} duration_units[] = {
    {"y", 365 * DAY_NS},    {"w", 7 * DAY_NS}, {"d", DAY_NS},    {"h", HOUR_NS}, {"min", MINUTE_NS},
    {"ms", MILLISECOND_NS}, {"m", MINUTE_NS},  {"s", SECOND_NS}, {"us", 1000},   {"ns", 1},
};

/* Digits with an optional fraction; strtod alone would take "inf", "0x10" and signs too. */
static bool read_decimal(const char **cursor, long double *out)
{
    size_t length = strspn(*cursor, "0123456789.");
    char digits[40] = "", *end;
    if (!length || length >= sizeof digits)
        return false;
    memcpy(digits, *cursor, length);
    *out = strtold(digits, &end);
    *cursor += length;
    return !*end;
}

static bool read_duration_part(const char **cursor, long double *total_ns)
{
    long double count;
    if (!read_decimal(cursor, &count))
        return false;
    for (size_t i = 0; i < COUNT_OF(duration_units); i++) {
        if (text_starts_with(*cursor, duration_units[i].name)) {
            *cursor += strlen(duration_units[i].name);
            *total_ns += count * (long double)duration_units[i].ns;
            return true;
        }
    }
    return false;
}

struct error *duration_parse(const char *text, int64_t *out_ns)
{
    long double total_ns = 0;
    const char *cursor = text_equal(text, "0") ? "0s" : text;
    do {
        if (!read_duration_part(&cursor, &total_ns))
            return error_new(ERROR_USAGE, "'%s' is not a duration; write 30s, 5m, 1h30m or 7d",
                             text);
    } while (*cursor);
    if (total_ns > 100.0L * 365 * DAY_NS)
        return error_new(ERROR_USAGE, "the duration '%s' is past the limit of 100 years", text);
    *out_ns = llroundl(total_ns);
    return NULL;
}

struct error *size_parse(const char *text, int64_t *out_bytes)
{
    static const char prefixes[] = "kmgtp";
    const char *cursor = text;
    long double bytes = 0;
    bool is_number = read_decimal(&cursor, &bytes);
    cursor += strspn(cursor, " ");
    const char *prefix = *cursor ? strchr(prefixes, tolower((unsigned char)*cursor)) : NULL;
    if (prefix) {
        bool is_binary = tolower((unsigned char)cursor[1]) == 'i';
        bytes *= powl(is_binary ? 1024 : 1000, (long double)(prefix - prefixes + 1));
        cursor += 1 + is_binary;
    }
    if (!is_number || (*cursor && strcasecmp(cursor, "b") != 0))
        return error_new(ERROR_USAGE, "'%s' is not a size; write 512KiB, 20MiB or 2GB", text);
    if (bytes > largest_quantity)
        return error_new(ERROR_USAGE, "the size '%s' is past the limit of 8 EiB", text);
    *out_bytes = llroundl(bytes);
    return NULL;
}

struct error *count_parse(const char *text, int64_t *out)
{
    size_t length = strlen(text);
    if (!length || length > 18 || strspn(text, "0123456789") != length)
        return error_new(ERROR_USAGE, "'%s' is not a whole number of 0 or more", text);
    *out = strtoll(text, NULL, 10);
    return NULL;
}

struct short_text duration_format(int64_t duration_ns)
{
    static const int64_t steps_ns[] = {DAY_NS, HOUR_NS, MINUTE_NS, SECOND_NS};
    static const char letters[] = "dhms";
    struct short_text out;
    const char *sign = duration_ns < 0 ? "-" : "";
    int64_t rest_ns = duration_ns < 0 ? -MAX(duration_ns, -INT64_MAX) : duration_ns;
    if (rest_ns && rest_ns < SECOND_NS) {
        snprintf(out.text, sizeof out.text, "%s%.3gms", sign, (double)rest_ns / 1e6);
        return out;
    }
    size_t step = 0;
    while (step < 3 && rest_ns < steps_ns[step])
        step++;
    int64_t major = rest_ns / steps_ns[step];
    int64_t minor = step < 3 ? rest_ns % steps_ns[step] / steps_ns[step + 1] : 0;
    if (minor)
        snprintf(out.text, sizeof out.text, "%s%" PRId64 "%c%" PRId64 "%c", sign, major,
                 letters[step], minor, letters[step + 1]);
    else
        snprintf(out.text, sizeof out.text, "%s%" PRId64 "%c", sign, major, letters[step]);
    return out;
}

static bool unit_is(const char *unit, const char *name)
{
    size_t length = strlen(name);
    return strncmp(unit, name, length) == 0 && (!unit[length] || unit[length] == '/');
}

double unit_nanoseconds(const char *unit)
{
    static const char *const names[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (unit_is(unit, names[i]))
            return pow(1000, (double)i);
    return 0;
}

static struct short_text format_quantity(double value, const char *unit, const char *plus)
{
    static const char *const sizes[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    static const char *const times[] = {" ns", " us", " ms", " s"};
    double size = fabs(value);
    const char *name = "";
    size_t step = 0;
    int decimals = 0;
    if (unit_is(unit, "bytes")) {
        for (; size >= 1023.95 && step + 1 < COUNT_OF(sizes); step++)
            size /= 1024;
        name = sizes[step];
        decimals = step > 0;
    } else if (unit_nanoseconds(unit) > 0) {
        for (size *= unit_nanoseconds(unit); size >= 999.95 && step + 1 < COUNT_OF(times); step++)
            size /= 1000;
        name = times[step];
        decimals = (step > 0) + (step == 3 && size < 100);
    } else if (size < 100 && size != floor(size)) {
        decimals = size < 1 ? 2 : 1;
    }
    const char *sign = value < 0 ? "-" : plus;
    if (size < 0.5 / pow(10, decimals))
        sign = "";
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%s%.*f%s%s", sign, decimals, fmin(size, 1e30), name,
             text_ends_with(unit, "/second")    ? "/s"
             : text_ends_with(unit, "/request") ? "/req"
                                                : "");
    return out;
}

struct short_text value_format(double value, const char *unit)
{
    return format_quantity(value, unit, "");
}

struct short_text change_format(double value, const char *unit)
{
    return format_quantity(value, unit, "+");
}
