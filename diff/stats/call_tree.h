/* Whole stacks with their values, for the pictures. */
#pragma once

#include "diff/rows/inputs.h"

/* Of the study's one side, or of its first two. */
MUST_USE struct error *stacks_collect(const struct study *study, enum stack_detail detail,
                                      const struct stack_set **out);
