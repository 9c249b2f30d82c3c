/* `top`: one side, flat and cumulative. */
#pragma once

#include "diff/rows/inputs.h"

/* For inputs of one side. */
MUST_USE struct error *top_list(const struct inputs *inputs, enum stack_detail detail,
                                struct top_result *out);
