/* The gate's signal `leak`. */
#pragma once

#include "diff/scorecard.h"
#include "diff/side/side.h"

/* Whether the heap, goroutines or RSS keep growing in a process of `new`, faster than those of
 * `base` did at that age, by more than `tolerance` of the process's size an hour. The estimate is
 * of the pace in each, per second. A gate asks again and again, so failing takes far more evidence
 * than `leaks` needs, and growth with less than that is undecided. */
MUST_USE struct error *leak_signal_judge(struct arena *arena, struct side *base, struct side *new,
                                         const struct diff_options *options, double tolerance,
                                         struct signal *out);
