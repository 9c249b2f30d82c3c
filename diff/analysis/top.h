/* `top`: one side, flat and cumulative. */
#pragma once

#include "diff/rows/inputs.h"

/* For a study of one side. */
MUST_USE struct error *top_list(const struct study *study, enum stack_detail detail,
                                struct top_result *out);
