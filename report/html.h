/* The pictures that a browser shows. */
#pragma once

#include "report/report.h"

/* One file that needs no network, for any result that has JSON. */
MUST_USE struct error *html_render(const struct result *result,
                                   const struct report_options *options, struct buffer *out);

/* A stand-alone SVG, of one side or of a difference. */
void flamegraph_render(const struct stack_set *stacks, const char *title,
                       const struct report_options *options, struct buffer *out);
