/* Reading text without copying it. The input is a struct bytes, and may hold NUL. The scan_
 * functions skip blanks, move the input's start past what they read, and leave it alone on failure.
 */
#pragma once

#include "base/arena.h"

#include <string.h>

static inline struct bytes bytes_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static inline char *bytes_text(struct arena *arena, struct bytes input)
{
    return arena_text_part(arena, (const char *)input.data, input.size);
}

static inline struct bytes bytes_before(struct bytes input, size_t position)
{
    return (struct bytes){input.data, position};
}

static inline struct bytes bytes_from(struct bytes input, size_t position)
{
    return (struct bytes){input.data + position, input.size - position};
}

static inline bool is_blank(uint8_t character)
{
    return character == ' ' || character == '\t';
}

bool bytes_equal(struct bytes input, const char *text);
bool bytes_start_with(struct bytes input, const char *prefix);
bool bytes_end_with(struct bytes input, const char *suffix);
bool bytes_contain(struct bytes input, const char *part);

/* Whether the input is not empty and holds only these characters. */
bool bytes_consist_of(struct bytes input, const char *characters);

struct bytes bytes_trim(struct bytes input);

/* Splits around the first or the last `separator`. Without one, the results are left alone. */
bool bytes_split(struct bytes input, const char *separator, struct bytes *before,
                 struct bytes *after);
bool bytes_split_last(struct bytes input, const char *separator, struct bytes *before,
                      struct bytes *after);

bool scan_text(struct bytes *input, const char *text);
bool scan_integer(struct bytes *input, int64_t *out); /* decimal, perhaps negative */
bool scan_hex(struct bytes *input, uint64_t *out);    /* with or without 0x */

/* Up to the next blank; empty at the end. */
struct bytes scan_word(struct bytes *input);

/* The same from the end of the input. */
struct bytes scan_last_word(struct bytes *input);

/* Whether the whole input is one decimal number. */
bool bytes_to_integer(struct bytes input, int64_t *out);

/* Splits "FILE:LINE". Without a number, the whole is the file and the line is 0. */
struct bytes bytes_to_position(struct bytes input, int64_t *line);

/* Text with LF line ends. Copy the struct to look ahead. */
struct lines {
    struct bytes rest;
    size_t number; /* of the line last taken, from 1 */
};

/* Takes a line as it is, without its end. */
bool lines_take(struct lines *lines, struct bytes *out);

/* Takes the next line that is neither empty nor a comment, trimmed. */
bool lines_take_content(struct lines *lines, struct bytes *out);
