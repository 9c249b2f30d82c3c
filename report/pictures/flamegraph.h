/* Flame graphs as pictures. */
#pragma once

#include "report/options.h"

/* A stand-alone SVG, of one side or of a difference. */
void flamegraph_draw(const struct stack_set *stacks, const char *title,
                     const struct report_options *options, struct buffer *out);
