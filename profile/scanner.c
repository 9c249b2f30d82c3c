#include "profile/scanner.h"

bool bytes_equal(struct bytes input, const char *text)
{
    return input.size == strlen(text) && bytes_start_with(input, text);
}

bool bytes_start_with(struct bytes input, const char *prefix)
{
    size_t length = strlen(prefix);
    return input.size >= length && (!length || memcmp(input.data, prefix, length) == 0);
}

bool bytes_end_with(struct bytes input, const char *suffix)
{
    size_t length = strlen(suffix);
    return input.size >= length && bytes_start_with(bytes_from(input, input.size - length), suffix);
}

bool bytes_contain(struct bytes input, const char *part)
{
    struct bytes before, after;
    return bytes_split(input, part, &before, &after);
}

bool bytes_consist_of(struct bytes input, const char *characters)
{
    for (size_t i = 0; i < input.size; i++)
        if (!input.data[i] || !strchr(characters, input.data[i]))
            return false;
    return input.size > 0;
}

static struct bytes trim_start(struct bytes input)
{
    while (input.size && is_blank(input.data[0]))
        input = bytes_from(input, 1);
    return input;
}

struct bytes bytes_trim(struct bytes input)
{
    while (input.size && is_blank(input.data[input.size - 1]))
        input.size--;
    return trim_start(input);
}

bool bytes_split(struct bytes input, const char *separator, struct bytes *before,
                 struct bytes *after)
{
    size_t length = strlen(separator);
    const uint8_t *found = input.size ? memmem(input.data, input.size, separator, length) : NULL;
    if (!found)
        return false;
    *before = bytes_before(input, (size_t)(found - input.data));
    *after = bytes_from(input, (size_t)(found - input.data) + length);
    return true;
}

bool bytes_split_last(struct bytes input, const char *separator, struct bytes *before,
                      struct bytes *after)
{
    for (size_t i = input.size; i-- > 0;) {
        if (input.data[i] == (uint8_t)*separator &&
            bytes_start_with(bytes_from(input, i), separator)) {
            *before = bytes_before(input, i);
            *after = bytes_from(input, i + strlen(separator));
            return true;
        }
    }
    return false;
}

bool scan_text(struct bytes *input, const char *text)
{
    struct bytes rest = trim_start(*input);
    if (!bytes_start_with(rest, text))
        return false;
    *input = bytes_from(rest, strlen(text));
    return true;
}

static unsigned digit_value(uint8_t character)
{
    if (character >= '0' && character <= '9')
        return character - (unsigned)'0';
    unsigned letter = (character | 0x20U) - 'a';
    return letter < 6 ? letter + 10 : UINT8_MAX;
}

static bool take_digits(struct bytes *input, unsigned base, uint64_t *out)
{
    uint64_t value = 0;
    size_t length = 0;
    for (; length < input->size && digit_value(input->data[length]) < base; length++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(input->data[length]), &value))
            return false;
    *input = bytes_from(*input, length);
    *out = value;
    return length > 0;
}

bool scan_integer(struct bytes *input, int64_t *out)
{
    struct bytes rest = trim_start(*input);
    bool is_negative = scan_text(&rest, "-");
    uint64_t magnitude = 0;
    if (!take_digits(&rest, 10, &magnitude) || magnitude > INT64_MAX)
        return false;
    *out = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    *input = rest;
    return true;
}

bool scan_hex(struct bytes *input, uint64_t *out)
{
    struct bytes rest = trim_start(*input);
    uint64_t value = 0;
    scan_text(&rest, "0x");
    if (!take_digits(&rest, 16, &value))
        return false;
    *out = value;
    *input = rest;
    return true;
}

struct bytes scan_word(struct bytes *input)
{
    struct bytes rest = trim_start(*input);
    size_t length = 0;
    while (length < rest.size && !is_blank(rest.data[length]))
        length++;
    *input = bytes_from(rest, length);
    return bytes_before(rest, length);
}

struct bytes scan_last_word(struct bytes *input)
{
    struct bytes rest = bytes_trim(*input);
    size_t start = rest.size;
    while (start && !is_blank(rest.data[start - 1]))
        start--;
    *input = bytes_trim(bytes_before(rest, start));
    return bytes_from(rest, start);
}

bool bytes_to_integer(struct bytes input, int64_t *out)
{
    int64_t value = 0;
    if (!scan_integer(&input, &value) || trim_start(input).size)
        return false;
    *out = value;
    return true;
}

struct bytes bytes_to_position(struct bytes input, int64_t *line)
{
    struct bytes file, number;
    *line = 0;
    if (!bytes_split_last(input, ":", &file, &number) || !bytes_to_integer(number, line))
        return input;
    *line = MAX(*line, 0);
    return file;
}

bool lines_take(struct lines *lines, struct bytes *out)
{
    if (!lines->rest.size)
        return false;
    const uint8_t *end = memchr(lines->rest.data, '\n', lines->rest.size);
    *out = end ? bytes_before(lines->rest, (size_t)(end - lines->rest.data)) : lines->rest;
    lines->rest = bytes_from(lines->rest, out->size + (end != NULL));
    lines->number++;
    return true;
}

bool lines_take_content(struct lines *lines, struct bytes *out)
{
    for (struct bytes line; lines_take(lines, &line);) {
        *out = bytes_trim(line);
        if (out->size && out->data[0] != '#')
            return true;
    }
    return false;
}
