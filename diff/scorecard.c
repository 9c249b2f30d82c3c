#include "diff/scorecard.h"

const char *signal_name(enum signal_kind kind)
{
    static const char *const names[] = {"heap",  "alloc",  "cpu",  "goroutines", "mutex",
                                        "block", "memory", "leak", "drift"};
    return names[kind];
}

const char *signal_outcome_name(enum signal_outcome outcome)
{
    static const char *const names[] = {"absent", "passed", "undecided", "failed"};
    return names[outcome];
}
