/* One result to any format. Nothing here computes a figure, and no text of a result is ever markup.
 */
#pragma once

#include "base/flags.h"
#include "report/options.h"

/* These fill a struct report_options: --format for a result without stacks and for one with, and
 * the flags that shape pictures. */
extern const struct flag table_format_flags[], picture_format_flags[], picture_flags[];

/* Whether a diff or top needs its `stacks` to be rendered with these options. */
bool report_needs_stacks(const struct report_options *options);

/* Adds the report to `out`. RESULT_PROFILE is written as pprof whatever the format. Fails with
 * ERROR_USAGE if the result has no such format, and ERROR_UNSUPPORTED without Graphviz. */
MUST_USE struct error *report_render(const struct result *result,
                                     const struct report_options *options, struct buffer *out);
