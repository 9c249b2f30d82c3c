/* The functions that explain a rise. A cause is as deep in the call tree as it can be: a caller is
 * named only for what its callees do not explain, or where the rise fans out over many of them. */
#pragma once

#include "diff/stats/function_sums.h"

struct causes {
    cause_list rises; /* the largest first */
    move_list moves;
};

struct causes causes_find(const struct function_sums *sums);
