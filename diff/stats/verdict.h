/* From significant rows and the total to one word. */
#pragma once

#include "diff/stats/causes.h"
#include "diff/stats/gauges.h"

/* Why a verdict has low confidence. */
enum doubt {
    DOUBT_NONE,
    DOUBT_FEW_OBSERVATIONS,
    DOUBT_TRAFFIC,      /* it may or may not explain a rise */
    DOUBT_TRAFFIC_FALL, /* or a fall */
    DOUBT_COARSE,       /* nothing was seen, but hardly anything could have been */
};

/* A comparison of the inputs' first two sides, with its verdict. */
struct verdict_details {
    struct grouping grouping;
    struct comparison comparison;
    struct estimate total;            /* by the profiles */
    const struct gauge_change *gauge; /* or NULL */
    const char *gauge_refusal;        /* why there is none, though the sides have gauges; or NULL */
    /* What decides whether the total changed: the gauge, else the profiles without the profiler. */
    struct estimate judged_total;
    double rise, fall;  /* the significant rows' changes beyond traffic, summed; both 0 or more */
    uint32_t mover_key; /* the largest significant row, or NO_INDEX */
    const struct function_sums *functions; /* NULL unless something rose */
    struct causes causes;
    enum verdict verdict;
    enum doubt doubt;
};

MUST_USE struct error *verdict_decide(const struct inputs *inputs, struct verdict_details *out);

/* The same for rows that are already keyed, in out->grouping. `is_whole` says that the rows are the
 * whole program's, so that the runtime's gauge may speak for their total. */
MUST_USE struct error *verdict_decide_grouped(const struct inputs *inputs, bool is_whole,
                                              struct verdict_details *out);

/* Its texts live as long as the inputs. */
struct deciding_change verdict_deciding_change(const struct verdict_details *details);

/* The largest cause, else the largest significant row that rose, else NULL. */
const char *verdict_cause(const struct verdict_details *details);

struct diff_row verdict_row(const struct verdict_details *details, uint32_t key);

/* How many earlier releases the noise of the deciding total was learned from. */
size_t verdict_learned_release_count(const struct verdict_details *details);

bool verdict_row_is_significant(const struct verdict_details *details, uint32_t key);
