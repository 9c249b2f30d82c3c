/* The signals of a gate that compare a level or a rate between two sides. */
#pragma once

#include "diff/analysis/gate_policy.h"
#include "diff/stats/verdict.h"

/* What the signals of one look share. */
struct signal_context {
    struct arena *arena;
    const struct diff_options *options;
    const struct gate_policy *policy;
    struct calibration_request calibration;
    int64_t now_unix_ns, max_age_ns;
    const struct inputs *first; /* the first inputs that were opened, for their gauges; or NULL */
};

struct judged_signal {
    struct signal signal;
    bool lacks_data; /* it is undecided for want of figures, not because of what they say */
    bool is_gross;   /* it failed, and even the low end of its rise is past what must be seen */
    const struct verdict_details *details; /* NULL unless profiles were compared */
};

/* For heap, alloc, cpu, goroutines, mutex, block, and drift, which compares the heap. */
MUST_USE struct error *signal_compare(struct signal_context *context, enum signal_kind kind,
                                      struct side *const sides[2], struct judged_signal *out);

/* RSS, beyond what the heap and the goroutines explain. Those signals may be absent, and one that
 * is not wanted explains nothing. */
MUST_USE struct error *signal_compare_memory(struct signal_context *context,
                                             struct side *const sides[2], const struct signal *heap,
                                             const struct signal *goroutines,
                                             struct judged_signal *out);
