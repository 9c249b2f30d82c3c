/* A side's mean over its whole life can mislead. It hides a step that came late, and it makes a
 * baseline look small that ended while its cache was filling. So a gate looks at levels again, and
 * leaves a signal undecided where the two looks disagree. */
#pragma once

#include "diff/analysis/signals.h"

/* `signals` are the gate's, by kind. */
MUST_USE struct error *second_look_take(const struct signal_context *context,
                                        const struct side sides[2],
                                        struct judged_signal signals[SIGNAL_KIND_COUNT]);
