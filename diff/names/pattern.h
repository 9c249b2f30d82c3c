/* What a user types to pick functions or rows: a regular expression, or a name pasted from a
 * report. Read as an expression, "cache.(*Store).Put" is invalid, "Cache::put(int)" does not match
 * itself, and "[libc.so.6]" matches nearly everything. Every flag that takes a pattern compiles it
 * here.
 *
 * Each alternative between | is read by itself. One that holds none of an expression's special
 * characters but dots is an expression, as in pprof. Any other
 * - that is one of the known names matches that name and its closures, and nothing else;
 * - otherwise matches as an expression, if it is one, and also as plain text.
 * Any alternative also matches the known names that have its stable form. */
#pragma once

#include "base/regex.h"
#include "base/vector.h"

/* `names` are those that the pattern will meet, in any order. Fails with ERROR_USAGE if the text is
 * no expression and does not look like a name either. */
MUST_USE struct error *name_pattern_compile(struct arena *arena, const char *text,
                                            const text_vector *names, struct regex **out);

/* Whether the text has this name as one of its alternatives, and is read differently for that. */
bool name_pattern_holds_name(const char *text, const char *name);
