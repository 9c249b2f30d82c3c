/* Regular expressions through PCRE2, which reads all the RE2 syntax that pprof and Prometheus users
 * write. Matching has a step limit; a pattern that reaches it does not match, and regex_check()
 * then fails. A compiled expression is for one thread at a time. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

struct regex;

enum regex_anchoring { REGEX_ANYWHERE, REGEX_WHOLE };

/* *out lives as long as `arena`. Fails with ERROR_USAGE, naming the pattern and the fault. */
MUST_USE struct error *regex_compile(struct arena *arena, const char *pattern,
                                     enum regex_anchoring anchoring, struct regex **out);

/* What errors call the expression, for one that was made from the user's text. */
void regex_set_label(struct regex *regex, const char *label);

/* Makes regex_matches() true for exactly this text too. It has no groups, and is not replaced. */
void regex_add_text(struct arena *arena, struct regex *regex, const char *text);

bool regex_matches(struct regex *regex, const char *text);

/* After regex_matches(regex, text) gave true: adds `replacement` with $1, ${1} and ${name} filled
 * in, as Go does it. $$ is a dollar, and an unknown group is empty. */
void regex_expand(const struct regex *regex, const char *text, const char *replacement,
                  struct buffer *out);

/* Replaces every match. Returns `text` itself if there is none. */
const char *regex_replace(struct arena *arena, struct regex *regex, const char *text,
                          const char *replacement);

/* ERROR_TOO_LARGE if any match so far ran into the step limit. Accepts NULL. */
MUST_USE struct error *regex_check(const struct regex *regex);
