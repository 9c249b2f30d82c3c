/* Whole stacks with their values, for the pictures. */
#pragma once

#include "diff/stats/verdict.h"

/* Of the inputs' one side, or of their first two. `details` is the verdict on those two, or NULL to
 * have it made here. */
MUST_USE struct error *call_tree_collect(const struct inputs *inputs,
                                         const struct verdict_details *details,
                                         enum stack_detail detail, const struct stack_set **out);
