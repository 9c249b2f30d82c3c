/* One result to any format. Nothing here computes a figure, and no text of a result is ever markup.
 */
#pragma once

#include "base/flags.h"
#include "report/renderers.h"

enum format_trait {
    USES_STACKS = 1,
    IS_PICTURE = 2,      /* it has nothing to show without them */
    IS_BINARY = 4,       /* it would garble a terminal */
    IS_WEB_DOCUMENT = 8, /* a browser would run scripts in it */
};

/* A row of report/formats.def. */
struct format_info {
    const char *name, *ending, *content_type;
    unsigned traits;
    renderer *render;
};

const struct format_info *format_info(enum format format);

/* By the file's ending; text if that says nothing. */
enum format format_of_path(const char *path);

/* These fill a struct report_options: --format for a result without stacks and for one with, and
 * the flags that shape pictures. */
extern const struct flag table_format_flags[], picture_format_flags[], picture_flags[];

/* Whether a diff or top needs its `stacks` to be rendered with these options. */
bool report_needs_stacks(const struct report_options *options);

/* Adds the report to `out`. RESULT_PROFILE is written as pprof whatever the format. Fails with
 * ERROR_USAGE if the result has no such format, and ERROR_UNSUPPORTED without Graphviz. */
MUST_USE struct error *report_render(const struct result *result,
                                     const struct report_options *options, struct buffer *out);
