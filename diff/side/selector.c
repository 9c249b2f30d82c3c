#include "diff/side/selector.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* Quoted, or bare up to a comma: a shell often eats the quotes. */
static struct error *read_value(struct arena *arena, const char **cursor, const char **out)
{
    const char *at = *cursor;
    if (*at != '"' && *at != '\'' && *at != '`') {
        size_t length = strcspn(at, ",}");
        *out = text_trim(arena, arena_text_part(arena, at, length));
        *cursor = at + length;
        return NULL;
    }
    SCOPED(buffer_release) struct buffer value = {0};
    char quote = *at++;
    for (; *at != quote; at++) {
        if (!*at)
            return error_new(ERROR_USAGE, "a quote is not closed");
        /* Any other backslash stays, for regular expressions. */
        at += quote != '`' && *at == '\\' && (at[1] == quote || at[1] == '\\');
        buffer_add_char(&value, *at);
    }
    *out = arena_text(arena, buffer_text(&value));
    *cursor = at + 1;
    return NULL;
}

static struct error *read_matcher(struct arena *arena, const char **cursor, struct matcher *out)
{
    const char *at = *cursor;
    size_t length = strcspn(at, "=!~,} \t\"");
    *out = (struct matcher){.key = arena_text_part(arena, at, length)};
    at += length;
    if (!length && *at == '"')
        TRY(read_value(arena, &at, &out->key));
    at = skip_spaces(at);
    bool is_pattern = text_starts_with(at, "=~") || text_starts_with(at, "!~");
    out->is_negated = text_starts_with(at, "!=") || text_starts_with(at, "!~");
    if (!*out->key || (*at != '=' && !out->is_negated))
        return error_new(ERROR_USAGE, "expected key=\"value\" (or !=, =~, !~) at '%s'", *cursor);
    *cursor = skip_spaces(at + 1 + (is_pattern || out->is_negated));
    TRY(read_value(arena, cursor, &out->value));
    return is_pattern ? regex_compile(arena, out->value, REGEX_WHOLE, &out->pattern) : NULL;
}

static struct error *read_matchers(struct arena *arena, const char *at, struct selector *selector)
{
    for (at = skip_spaces(at + 1); *at != '}'; at = skip_spaces(at + (*at == ','))) {
        struct matcher matcher;
        if (!*at)
            return error_new(ERROR_USAGE,
                             "a brace is not closed; put the whole side in single quotes");
        TRY(read_matcher(arena, &at, &matcher));
        VECTOR_PUSH(arena, &selector->matchers, matcher);
        at = skip_spaces(at);
        if (*at && *at != ',' && *at != '}')
            return error_new(ERROR_USAGE, "expected a comma at '%s'", at);
    }
    return *skip_spaces(at + 1) ? error_new(ERROR_USAGE, "'%s' follows the closing brace", at + 1)
                                : NULL;
}

enum target_form target_form_of(const char *text)
{
    static const char *const spellings[] = {
        [TARGET_CURRENT] = "current",  [TARGET_PREVIOUS] = "previous", [TARGET_LATEST] = "latest",
        [TARGET_RELEASE] = "release:", [TARGET_SNAPSHOT] = "snap:",
    };
    for (enum target_form form = TARGET_CURRENT; form <= TARGET_SNAPSHOT; form++)
        if ((form < TARGET_RELEASE ? text_equal : text_starts_with)(text, spellings[form]))
            return form;
    return TARGET_OPEN;
}

struct error *selector_parse(struct arena *arena, const char *text, struct selector *out)
{
    const char *brace = strchrnul(text, '{');
    const char *at =
        target_form_of(text) == TARGET_RELEASE ? NULL : memchr(text, '@', (size_t)(brace - text));
    const char *start = at ? at + 1 : text;
    const char *target = text_trim(arena, arena_text_part(arena, start, (size_t)(brace - start)));
    enum target_form form = *target ? target_form_of(target) : TARGET_CURRENT;
    *out = (struct selector){
        .service = at && at > text ? arena_text_part(arena, text, (size_t)(at - text)) : NULL,
        .form = form,
        .target = form >= TARGET_RELEASE ? strchr(target, ':') + 1 : target,
        .matchers_text = brace};
    if (*brace)
        TRY_WRAP(read_matchers(arena, brace, out), "%s", text);
    return NULL;
}

const char *series_label(const struct series *series, const char *key)
{
    for (size_t i = series->labels.count; i-- > 0;)
        if (text_equal(series->labels.items[i].key, key))
            return series->labels.items[i].text;
    return NULL;
}

static bool matcher_accepts(const struct matcher *matcher, const struct series *series)
{
    char process[24];
    snprintf(process, sizeof process, "%" PRId64, series->process);
    const char *const own[][2] = {{"service", series->service},
                                  {"release", series->release},
                                  {"instance", series->instance},
                                  {"process", process}};
    const char *value = series_label(series, matcher->key) ?: "";
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (text_equal(own[i][0], matcher->key))
            value = own[i][1];
    return (matcher->pattern ? regex_matches(matcher->pattern, value)
                             : text_equal(matcher->value, value)) != matcher->is_negated;
}

bool selector_matches(const struct selector *selector, const struct series *series)
{
    for (size_t i = 0; i < selector->matchers.count; i++)
        if (!matcher_accepts(&selector->matchers.items[i], series))
            return false;
    return true;
}
