/* From significant rows and the total to one word. */
#pragma once

#include "diff/rows/grouping.h"
#include "diff/stats/comparison.h"

/* A comparison of the inputs' first two sides, with its verdict. */
struct verdict_details {
    struct grouping grouping;
    struct comparison comparison;
    struct estimate total;
    const struct estimate *gauge; /* or NULL */
    double rise, fall;            /* the significant rows' changes, summed; both 0 or more */
    uint32_t mover_key;           /* the largest significant row, or NO_INDEX */
    enum verdict verdict;
};

MUST_USE struct error *verdict_decide(const struct inputs *inputs, struct verdict_details *out);

/* The same for rows that are already keyed, in out->grouping. `is_whole` says that the rows are the
 * whole program's, so that the runtime's gauge may speak for their total. */
MUST_USE struct error *verdict_decide_grouped(const struct inputs *inputs, bool is_whole,
                                              struct verdict_details *out);

/* The gauge if there is one, else the profiles' total. */
const struct estimate *verdict_total(const struct verdict_details *details);

struct diff_row verdict_row(const struct verdict_details *details, uint32_t key);
