/* Reading text without copying it. A span is a struct bytes, and may hold NUL. The span_take
 * functions skip blanks, move the span's start past what they read, and leave it alone on failure.
 */
#pragma once

#include "base/arena.h"

#include <string.h>

static inline struct bytes span_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static inline char *span_text(struct arena *arena, struct bytes span)
{
    return arena_text_span(arena, (const char *)span.data, span.size);
}

static inline struct bytes span_before(struct bytes span, size_t position)
{
    return (struct bytes){span.data, position};
}

static inline struct bytes span_from(struct bytes span, size_t position)
{
    return (struct bytes){span.data + position, span.size - position};
}

static inline bool is_blank(uint8_t character)
{
    return character == ' ' || character == '\t';
}

bool span_equals(struct bytes span, const char *text);
bool span_starts_with(struct bytes span, const char *prefix);
bool span_ends_with(struct bytes span, const char *suffix);
bool span_contains(struct bytes span, const char *part);

/* Whether the span is not empty and holds only these characters. */
bool span_consists_of(struct bytes span, const char *characters);

struct bytes span_trim(struct bytes span);

/* Splits around the first or the last `separator`. Without one, the results are left alone. */
bool span_split(struct bytes span, const char *separator, struct bytes *before,
                struct bytes *after);
bool span_split_last(struct bytes span, const char *separator, struct bytes *before,
                     struct bytes *after);

bool span_take_text(struct bytes *span, const char *text);
bool span_take_integer(struct bytes *span, int64_t *out); /* decimal, perhaps negative */
bool span_take_hex(struct bytes *span, uint64_t *out);    /* with or without 0x */

/* Up to the next blank; empty at the end. */
struct bytes span_take_word(struct bytes *span);

/* The same from the end of the span. */
struct bytes span_take_last_word(struct bytes *span);

/* Whether the whole span is one decimal number. */
bool span_to_integer(struct bytes span, int64_t *out);

/* Splits "FILE:LINE". Without a number, the whole is the file and the line is 0. */
struct bytes span_to_position(struct bytes span, int64_t *line);

/* Text with LF line ends. Copy the struct to look ahead. */
struct lines {
    struct bytes rest;
    size_t number; /* of the line last taken, from 1 */
};

/* Takes a line as it is, without its end. */
bool lines_take(struct lines *lines, struct bytes *out);

/* Takes the next line that is neither empty nor a comment, trimmed. */
bool lines_take_content(struct lines *lines, struct bytes *out);
