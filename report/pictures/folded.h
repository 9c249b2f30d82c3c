/* Folded stacks, as flamegraph.pl and speedscope read them. */
#pragma once

#include "report/options.h"

/* "root;...;leaf VALUE", or "root;...;leaf BASE NEW" for a difference, sorted by stack. */
void folded_render(const struct stack_set *stacks, struct buffer *out);
