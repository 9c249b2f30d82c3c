/* `diff` and `check`: two sides or more to a result. */
#pragma once

#include "diff/rows/inputs.h"

struct compare_request {
    const struct diff_options *options;
    const struct gate_options *gate; /* or NULL */
    enum stack_detail stack_detail;
};

/* The result lives as long as `arena` and the sides. */
MUST_USE struct error *diff_compare(struct arena *arena, struct side *const *sides, size_t count,
                                    const struct compare_request *request, struct diff_result *out);
