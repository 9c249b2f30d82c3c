/* A pattern becomes two regular expressions: one whose fields take as much as they can, and one
 * whose fields take as little. A path that they read differently is refused. */
#include "collector/ingest/path_pattern.h"

#include "base/clock.h"
#include "base/regex.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#define ZONE_REGEX "(?:Z|[+-](?:0\\d|1[0-4]):?(?:00|30|45))"

/* Seconds since 1970, perhaps with thousandths and finer; or a date, year first, and its time. */
static const char usual_time_regex[] =
    "(?<!\\d)(?:(?<unix>1\\d{9})(?<unix_fraction>(?:\\d{3}){0,3})|"
    "(?<year>(?:19|20)\\d\\d)[-_./]?(?<month>\\d\\d)[-_./]?(?<day>\\d\\d)"
    "(?:[-_.Tt /]?(?<hour>[01]\\d|2[0-3])[-_.:h]?(?<minute>[0-5]\\d)"
    "(?:[-_.:m]?(?<second>[0-5]\\d)(?<fraction>\\.\\d{1,9})?)?(?<zone>" ZONE_REGEX ")?)?)(?!\\d)";

struct path_pattern {
    text_vector names; /* of the fields; the group of field i is called fi */
    const char *time_format;
    struct regex *longest, *shortest;
};

bool path_pattern_has(const struct path_pattern *pattern, const char *name)
{
    for (size_t i = 0; i < pattern->names.count; i++)
        if (text_equal(pattern->names.items[i], name))
            return true;
    return false;
}

static void add_literal(struct buffer *regex, char character)
{
    if (ispunct((unsigned char)character))
        buffer_add_char(regex, '\\');
    buffer_add_char(regex, character);
}

static struct error *add_time_format(struct buffer *regex, const char *format)
{
    static const char *const conversions[][2] = {
        {"Y", "\\d{4}"},           {"ymdHMSI", "\\d\\d?"},  {"bBap", "[A-Za-z]+"}, {"s", "\\d+"},
        {"F", "\\d{4}-\\d+-\\d+"}, {"T", "\\d+:\\d+:\\d+"}, {"z", ZONE_REGEX}};
    if (!strstr(format, "%Y") && !strstr(format, "%y") && !strstr(format, "%F") &&
        !strstr(format, "%s"))
        return error_new(ERROR_USAGE, "the time needs a year, as in {time:%%d.%%m.%%Y}");
    buffer_add_text(regex, "(?<!\\d)");
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            add_literal(regex, *at);
            continue;
        }
        size_t i = 0;
        while (i < COUNT_OF(conversions) && !(at[1] && strchr(conversions[i][0], at[1])))
            i++;
        if (i == COUNT_OF(conversions))
            return error_new(ERROR_USAGE, "a time has no %.2s; use %%Y %%m %%d %%H %%M %%S", at);
        buffer_add_text(regex, conversions[i][1]);
        at++;
    }
    buffer_add_text(regex, "(?!\\d)");
    return NULL;
}

/* `field` is what stands between the braces: "release", "release:v[0-9]+" or "label.region". */
static struct error *add_field(struct arena *arena, struct path_pattern *pattern, const char *field,
                               const char *greed, struct buffer *regex)
{
    static const char *const own_names[] = {"service", "release", "instance", "time"};
    const char *colon = strchrnul(field, ':'), *detail = *colon ? colon + 1 : NULL;
    const char *name = arena_text_part(arena, field, (size_t)(colon - field));
    bool is_known =
        text_starts_with(name, "label.") && name[strlen("label.")] && !strchr(name, '=');
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        is_known |= text_equal(name, own_names[i]);
    if (!is_known)
        return error_new(ERROR_USAGE,
                         "there is no field {%s}, only {service}, {release}, {instance}, {time} "
                         "and {label.KEY}",
                         name);
    if (path_pattern_has(pattern, name))
        return error_new(ERROR_USAGE, "{%s} stands twice; write * for one of them", name);
    buffer_printf(regex, "(?<f%zu>", pattern->names.count);
    VECTOR_PUSH(arena, &pattern->names, name);
    if (text_equal(name, "time") && detail)
        TRY(add_time_format(regex, pattern->time_format = detail));
    else if (text_equal(name, "time"))
        buffer_add_text(regex, usual_time_regex);
    else if (detail)
        buffer_add_text(regex, detail);
    else
        buffer_printf(regex, "[^/]+%s", greed);
    buffer_add_char(regex, ')');
    return NULL;
}

/* A regular expression in the field may have braces too. */
static const char *field_end(const char *at)
{
    for (int depth = 0; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (!depth)
            return at;
    }
    return NULL;
}

static struct error *translate(struct arena *arena, struct path_pattern *pattern, const char *text,
                               const char *greed, struct regex **out)
{
    SCOPED(buffer_release) struct buffer regex = {0};
    pattern->names.count = 0;
    buffer_add_text(&regex, *text == '/' ? "" : ".*/");
    for (const char *at = text + (text_starts_with(text, "./") ? 2 : 0); *at; at++) {
        const char *end = *at == '{' ? field_end(at) : at;
        if (!end)
            return error_new(ERROR_USAGE, "a brace is not closed");
        if (*at == '{') {
            const char *field = arena_text_part(arena, at + 1, (size_t)(end - at - 1));
            TRY(add_field(arena, pattern, field, greed, &regex));
            at = end;
        } else if (text_starts_with(at, "**")) {
            buffer_printf(&regex, at[2] == '/' ? "(?:.*%s/)?" : ".*%s", greed);
            at += at[2] == '/' ? 2 : 1;
        } else if (*at == '*') {
            buffer_printf(&regex, "[^/]*%s", greed);
        } else {
            add_literal(&regex, *at);
        }
    }
    TRY(regex_compile(arena, buffer_text(&regex), REGEX_WHOLE, out));
    regex_set_label(*out, text);
    return NULL;
}

struct error *path_pattern_compile(struct arena *arena, const char *text, struct path_pattern **out)
{
    struct path_pattern *pattern = ARENA_NEW(arena, struct path_pattern);
    TRY(translate(arena, pattern, text, "", &pattern->longest));
    TRY(translate(arena, pattern, text, "?", &pattern->shortest));
    *out = pattern;
    return NULL;
}

/* Links are not followed: it is their names that the user sees. */
static const char *absolute_path(struct arena *arena, const char *path)
{
    char here[PATH_MAX], *rest;
    char *whole =
        arena_printf(arena, "%s/%s", *path != '/' && getcwd(here, sizeof here) ? here : "", path);
    text_vector parts = {0};
    for (const char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(NULL, "/", &rest))
        if (text_equal(part, ".."))
            parts.count -= parts.count > 0;
        else if (!text_equal(part, "."))
            VECTOR_PUSH(arena, &parts, part);
    return arena_printf(arena, "/%s", text_join(arena, parts.items, parts.count, "/"));
}

static const char *expanded(struct arena *arena, const struct regex *regex, const char *path,
                            const char *groups)
{
    SCOPED(buffer_release) struct buffer text = {0};
    regex_expand(regex, path, groups, &text);
    return arena_text(arena, buffer_text(&text));
}

/* The time that was matched as time_parse() reads it; or "". */
static const char *time_spelling(struct arena *arena, const struct path_pattern *pattern,
                                 const char *path, const char *matched)
{
    const struct regex *regex = pattern->longest;
    const char *seconds = expanded(arena, regex, path, "$unix");
    if (*seconds)
        return arena_printf(arena, "%s.%s0",
                            time_format(strtoll(seconds, NULL, 10) * SECOND_NS).text,
                            expanded(arena, regex, path, "$unix_fraction"));
    if (!pattern->time_format)
        return expanded(arena, regex, path,
                        *expanded(arena, regex, path, "$second")
                            ? "$year-$month-$day $hour:$minute:$second$fraction$zone"
                        : *expanded(arena, regex, path, "$hour")
                            ? "$year-$month-$day $hour:$minute$zone"
                            : "$year-$month-$day");
    struct tm fields = {.tm_mday = 1};
    const char *rest = strptime(matched, pattern->time_format, &fields);
    char text[64];
    return rest && !*rest && strftime(text, sizeof text, "%FT%T%z", &fields)
               ? arena_text(arena, text)
               : "";
}

struct error *path_pattern_read(struct arena *arena, struct path_pattern *pattern, const char *path,
                                struct path_facts *out)
{
    path = absolute_path(arena, path);
    *out = (struct path_facts){regex_matches(pattern->longest, path) &&
                               regex_matches(pattern->shortest, path)};
    TRY(regex_check(pattern->longest));
    TRY(regex_check(pattern->shortest));
    for (size_t i = 0; out->is_match && i < pattern->names.count; i++) {
        const char *name = pattern->names.items[i], *group = arena_printf(arena, "$f%zu", i);
        const char *value = expanded(arena, pattern->longest, path, group),
                   *other = expanded(arena, pattern->shortest, path, group);
        if (!text_equal(value, other))
            return error_new(ERROR_BAD_INPUT,
                             "{%s} could be '%s' or '%s'; spell more of the path out in --pattern, "
                             "or give a field a regular expression, as in {release:[0-9.]+}",
                             name, value, other);
        if (text_equal(name, "time")) {
            SCOPED(error_release)
            struct error *error =
                time_parse(time_spelling(arena, pattern, path, value), 0, &out->time_unix_ns);
            if (error || out->time_unix_ns <= 0)
                return error_new(ERROR_BAD_INPUT, "'%s' is not a time", value);
        } else if (*value) {
            const char *key = text_starts_with(name, "label.") ? name + strlen("label.") : name;
            VECTOR_PUSH(arena, &out->labels, arena_printf(arena, "%s=%s", key, value));
        }
    }
    return NULL;
}
