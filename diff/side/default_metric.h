/* Some profilers put CPU time, exceptions, allocations and locks in one file and name no default,
 * so that the last column is it. Judging an empty one would pass any regression. */
#pragma once

#include "diff/side/side.h"

/* After metric_choose() without --metric: looks at the values, and moves `measure` to another
 * column if its own is empty or holds a sliver of the samples. Adds to `warnings` if it stays while
 * CPU time goes unjudged. Reads the sides only if they have a column to move to. */
MUST_USE struct error *default_metric_check(struct arena *arena, struct side *const *sides,
                                            size_t count, const struct diff_options *options,
                                            struct measure *measure, text_vector *warnings);
