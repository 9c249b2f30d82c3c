/* Saved baselines: a side as one opaque string, for `top --json` to write and any command to read.
 *
 * It is base64 of gzipped JSON that holds what was read of the side: every process and observation,
 * so that a comparison with it gives the verdict that the side itself would. Each stack table is a
 * pprof profile whose one column numbers the sites. An observation's rows are one string, of each
 * site's number and values, which takes far less memory to read than an array. Released versions of
 * the format must stay readable.
 */
#pragma once

#include "diff/side/side.h"
#include "profile/parse.h"

/* Saves the kind of profile that the options choose, with all its metrics. */
MUST_USE struct error *baseline_write(struct arena *arena, struct side *side,
                                      const struct diff_options *options, const char **out);

/* Keeps to the limits in `options`. Fails with ERROR_BAD_INPUT or ERROR_TOO_LARGE. */
MUST_USE struct error *baseline_read(struct arena *arena, const char *text, const char *selector,
                                     const struct parse_options *options, struct side *out);

enum { BASELINE_VERSION = 1 };
