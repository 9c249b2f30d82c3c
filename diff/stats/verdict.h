/* From significant rows and the total to one word. */
#pragma once

#include "diff/rows/grouping.h"
#include "diff/stats/comparison.h"

/* A comparison of a study's first two sides, with its verdict. */
struct judgement {
    struct keying keying;
    struct contrast contrast;
    struct estimate total;
    const struct estimate *gauge; /* or NULL */
    double rise, fall;            /* the significant rows' changes, summed; both 0 or more */
    uint32_t mover_key;           /* the largest significant row, or NO_INDEX */
    enum verdict verdict;
};

MUST_USE struct error *judgement_make(const struct study *study, struct judgement *out);

/* The same for rows that are already keyed, in out->keying. `is_whole` says that the rows are the
 * whole program's, so that the runtime's gauge may speak for their total. */
MUST_USE struct error *judgement_finish(const struct study *study, bool is_whole,
                                        struct judgement *out);

/* The gauge if there is one, else the profiles' total. */
const struct estimate *judgement_total(const struct judgement *judgement);

struct diff_row judgement_row(const struct judgement *judgement, uint32_t key);
