/* `why`: one row in depth. */
#pragma once

#include "diff/side/side.h"

/* `function` is a row's name, part of one, or a regular expression. A function that is no row
 * stands for everything that it calls. *row_options are those under which the answer is a row, for
 * following it through history; NULL if there are none. *out outlives what is read of the sides.
 * Fails with ERROR_NOT_FOUND. */
MUST_USE struct error *why_explain(struct arena *arena, struct side *const sides[2],
                                   const char *function, const struct diff_options *options,
                                   const struct diff_options **row_options, struct why_result *out);
