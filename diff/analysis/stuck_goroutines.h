/* Go's goroutineleak profile lists the goroutines that can never wake. That is proof, so it needs
 * no statistics: they are a leak as soon as more of them keep coming. */
#pragma once

#include "diff/side/side.h"

/* A row for each function that has some at the end, those that leak first. */
MUST_USE struct error *stuck_goroutines_find(struct arena *arena, const struct side *side,
                                             const struct diff_options *options,
                                             leak_row_list *out);
