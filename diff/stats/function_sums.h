/* Each function's value with all that it calls, summed within each process and then compared as
 * rows are. A stack counts once for a function, however often that is on it. Only the functions
 * that changed by the least change are summed, since no other can be significant. */
#pragma once

#include "diff/rows/grouping.h"
#include "diff/stats/comparison.h"

/* The sites that have one owner and pass through the same summed functions. */
struct stack_class {
    index_vector functions; /* their keys, from the leaf */
    size_t callee_count;    /* of those, the ones that the owner calls */
    uint32_t owner;         /* a name */
    double values[2];       /* on each side */
    uint32_t heaviest[2];   /* site on each side; NO_INDEX without one */
};

struct function_sums {
    const struct inputs *inputs;
    index_vector names;         /* of the keys from FIRST_ROW_KEY on */
    const uint32_t *keys;       /* of each name; NO_INDEX if it was not summed */
    const double *deltas;       /* of each name, summed or not */
    const double *owned_deltas; /* the same for the sites that it owns */
    VECTOR(struct stack_class) classes;
    struct comparison comparison;
};

/* Of the sites that count in `grouping`, with the noise and the thresholds of `rows`. */
MUST_USE struct error *function_sums_build(const struct grouping *grouping,
                                           const struct comparison *rows,
                                           struct function_sums *out);

bool function_is_significant(const struct function_sums *sums, uint32_t name);
