/* Keeps text from becoming markup. Each function takes text that is already printable. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* Prose that makes no emphasis, link, mention, tag or table cell. */
void escape_markdown(struct buffer *out, const char *text);

/* The same in a fixed-width font; nothing for "". */
void escape_markdown_code(struct buffer *out, const char *text);

/* One cell that no spreadsheet takes for a formula. */
void escape_csv(struct buffer *out, const char *text);

/* The inside of a quoted DOT string. */
void escape_dot(struct buffer *out, const char *text);

/* One word of a shell command. */
const char *escape_shell(struct arena *arena, const char *text);
