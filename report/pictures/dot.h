/* Call graphs. */
#pragma once

#include "report/options.h"

/* Of a diff or top that has stacks. */
void dot_render(const struct result *result, const struct graph_options *options,
                struct buffer *out);

/* The same drawn by Graphviz, as "svg" or "pdf". Fails with ERROR_UNSUPPORTED without it. */
MUST_USE struct error *dot_draw(const struct result *result, const struct graph_options *options,
                                const char *format, struct buffer *out);
