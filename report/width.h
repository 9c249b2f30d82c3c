/* Fitting printable text into the columns of a terminal. */
#pragma once

#include "base/arena.h"

size_t width_of(const char *text);

/* A function's name or a path in at most `width` columns. Type arguments go first and then the
 * start, because the end tells one name from another: "…/tsdb.(*Head).Append". */
const char *width_shorten_name(struct arena *arena, const char *name, size_t width);

/* The start of the text in at most `width` columns. */
const char *width_cut_end(struct arena *arena, const char *text, size_t width);

/* A line of source with spaces for its tabs. NULL gives "". */
const char *width_expand_tabs(struct arena *arena, const char *text);
