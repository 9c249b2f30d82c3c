/* One result to any format. Nothing here computes a figure, and no text of a result is ever markup.
 */
#pragma once

#include "base/buffer.h"
#include "base/flags.h"
#include "diff/graph.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_CSV,
    FORMAT_HTML,
    FORMAT_FLAMEGRAPH,
    FORMAT_FOLDED,
    FORMAT_DOT,
    FORMAT_SVG,
    FORMAT_PDF,
};

enum flame_layout { FLAME_BY_NEW_SIDE, FLAME_BY_CHANGE };

struct report_options {
    enum format format;
    enum flame_layout flame_layout;
    struct graph_options graph;
    bool has_colour;            /* for a terminal */
    size_t width;               /* of the terminal, or 0: then no name is shortened */
    bool lists_stacks;          /* JSON gets the field `stacks` */
    const char *store_path;     /* for the commands that text suggests; or NULL */
    const char *repeated_flags; /* for the comparisons that it suggests, as " --focus x"; or NULL */
};

/* These fill a struct report_options: --format for a result without stacks and for one with, and
 * the flags that shape pictures. */
extern const struct flag table_format_flags[], picture_format_flags[], picture_flags[];

/* Whether a diff or top needs its `stacks` to be rendered with these options. */
bool report_needs_stacks(const struct report_options *options);

/* Adds the report to `out`. RESULT_PROFILE is written as pprof whatever the format. Fails with
 * ERROR_USAGE if the result has no such format, and ERROR_UNSUPPORTED without Graphviz. */
MUST_USE struct error *report_render(const struct result *result,
                                     const struct report_options *options, struct buffer *out);
