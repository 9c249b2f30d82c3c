#include "profile/scanner.h"

bool span_equals(struct bytes span, const char *text)
{
    return span.size == strlen(text) && span_starts_with(span, text);
}

bool span_starts_with(struct bytes span, const char *prefix)
{
    size_t length = strlen(prefix);
    return span.size >= length && (!length || memcmp(span.data, prefix, length) == 0);
}

bool span_ends_with(struct bytes span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.size >= length && span_starts_with(span_from(span, span.size - length), suffix);
}

bool span_contains(struct bytes span, const char *part)
{
    struct bytes before, after;
    return span_split(span, part, &before, &after);
}

bool span_consists_of(struct bytes span, const char *characters)
{
    for (size_t i = 0; i < span.size; i++)
        if (!span.data[i] || !strchr(characters, span.data[i]))
            return false;
    return span.size > 0;
}

static struct bytes trim_start(struct bytes span)
{
    while (span.size && is_blank(span.data[0]))
        span = span_from(span, 1);
    return span;
}

struct bytes span_trim(struct bytes span)
{
    while (span.size && is_blank(span.data[span.size - 1]))
        span.size--;
    return trim_start(span);
}

bool span_split(struct bytes span, const char *separator, struct bytes *before, struct bytes *after)
{
    size_t length = strlen(separator);
    const uint8_t *found = span.size ? memmem(span.data, span.size, separator, length) : NULL;
    if (!found)
        return false;
    *before = span_before(span, (size_t)(found - span.data));
    *after = span_from(span, (size_t)(found - span.data) + length);
    return true;
}

bool span_split_last(struct bytes span, const char *separator, struct bytes *before,
                     struct bytes *after)
{
    for (size_t i = span.size; i-- > 0;) {
        if (span.data[i] == (uint8_t)*separator &&
            span_starts_with(span_from(span, i), separator)) {
            *before = span_before(span, i);
            *after = span_from(span, i + strlen(separator));
            return true;
        }
    }
    return false;
}

bool span_take_text(struct bytes *span, const char *text)
{
    struct bytes rest = trim_start(*span);
    if (!span_starts_with(rest, text))
        return false;
    *span = span_from(rest, strlen(text));
    return true;
}

static unsigned digit_value(uint8_t character)
{
    if (character >= '0' && character <= '9')
        return character - (unsigned)'0';
    unsigned letter = (character | 0x20U) - 'a';
    return letter < 6 ? letter + 10 : UINT8_MAX;
}

static bool take_digits(struct bytes *span, unsigned base, uint64_t *out)
{
    uint64_t value = 0;
    size_t length = 0;
    for (; length < span->size && digit_value(span->data[length]) < base; length++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(span->data[length]), &value))
            return false;
    *span = span_from(*span, length);
    *out = value;
    return length > 0;
}

bool span_take_integer(struct bytes *span, int64_t *out)
{
    struct bytes rest = trim_start(*span);
    bool is_negative = span_take_text(&rest, "-");
    uint64_t magnitude = 0;
    if (!take_digits(&rest, 10, &magnitude) || magnitude > INT64_MAX)
        return false;
    *out = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    *span = rest;
    return true;
}

bool span_take_hex(struct bytes *span, uint64_t *out)
{
    struct bytes rest = trim_start(*span);
    uint64_t value = 0;
    span_take_text(&rest, "0x");
    if (!take_digits(&rest, 16, &value))
        return false;
    *out = value;
    *span = rest;
    return true;
}

struct bytes span_take_word(struct bytes *span)
{
    struct bytes rest = trim_start(*span);
    size_t length = 0;
    while (length < rest.size && !is_blank(rest.data[length]))
        length++;
    *span = span_from(rest, length);
    return span_before(rest, length);
}

struct bytes span_take_last_word(struct bytes *span)
{
    struct bytes rest = span_trim(*span);
    size_t start = rest.size;
    while (start && !is_blank(rest.data[start - 1]))
        start--;
    *span = span_trim(span_before(rest, start));
    return span_from(rest, start);
}

bool span_to_integer(struct bytes span, int64_t *out)
{
    int64_t value = 0;
    if (!span_take_integer(&span, &value) || trim_start(span).size)
        return false;
    *out = value;
    return true;
}

struct bytes span_to_position(struct bytes span, int64_t *line)
{
    struct bytes file, number;
    *line = 0;
    if (!span_split_last(span, ":", &file, &number) || !span_to_integer(number, line))
        return span;
    *line = MAX(*line, 0);
    return file;
}

bool lines_take(struct lines *lines, struct bytes *out)
{
    if (!lines->rest.size)
        return false;
    const uint8_t *end = memchr(lines->rest.data, '\n', lines->rest.size);
    *out = end ? span_before(lines->rest, (size_t)(end - lines->rest.data)) : lines->rest;
    lines->rest = span_from(lines->rest, out->size + (end != NULL));
    lines->number++;
    return true;
}

bool lines_take_content(struct lines *lines, struct bytes *out)
{
    for (struct bytes line; lines_take(lines, &line);) {
        *out = span_trim(line);
        if (out->size && out->data[0] != '#')
            return true;
    }
    return false;
}
