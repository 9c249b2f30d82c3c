/* Strings. Text from profiles, labels and users may hold any byte but NUL; it is kept as it came
 * and made safe where it leaves the program. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <string.h>

/* NULL equals only NULL. */
static inline bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_ends_with(const char *text, const char *suffix);

/* What follows the last slash. */
const char *text_base_name(const char *path);

/* "" for one and "s" for any other count. */
static inline const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* A copy without leading and trailing white space. */
char *text_trim(struct arena *arena, const char *text);

/* The trimmed, non-empty pieces between separators. */
text_vector text_split(struct arena *arena, const char *text, char separator);

char *text_join(struct arena *arena, const char *const *items, size_t count, const char *separator);

/* Reads one UTF-8 character and moves past it. An invalid byte gives -1 and is passed alone. */
int32_t text_next_character(const char **cursor);

/* Adds the text as valid UTF-8: an invalid byte becomes \xNN. */
void text_add_valid(struct buffer *out, const char *text);

/* The same, and control characters, line breaks and direction overrides become \xNN or \uNNNN, so
 * that the text is one inert line in a terminal or any document. Markup still needs escaping. */
void text_add_printable(struct buffer *out, const char *text);
char *text_printable(struct arena *arena, const char *text);

/* A text file as an editor saved it (UTF-8 or UTF-16, with or without a byte order mark; LF, CRLF
 * or CR) to UTF-8 with LF. The result is followed by a NUL, and may hold some. */
struct bytes text_decode(struct arena *arena, struct bytes file);

/* The candidate that `typed` most likely misspells or abbreviates, or NULL. */
const char *text_suggest(const char *typed, const char *const *candidates, size_t count);
