/* Whole stacks with their values, for the pictures. */
#pragma once

#include "diff/rows/inputs.h"

/* Of the inputs' one side, or of its first two. */
MUST_USE struct error *call_tree_collect(const struct inputs *inputs, enum stack_detail detail,
                                         const struct stack_set **out);
