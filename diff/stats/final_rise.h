/* How far a course ended above its own steady state. A process can die of a leak that lasts for
 * days, or of a burst that only its last reading shows. */
#pragma once

#include "diff/stats/trend.h"

struct final_rise {
    int64_t onset_unix_ns; /* 0 if there is no rise */
    double base, new;      /* before the onset, and the last point */
};

/* These need only the rule's least change and drift. */
struct final_rise final_rise_find(const struct course *course, struct trend_rule rule);
struct final_rise final_rise_since(const struct course *course, struct trend_rule rule,
                                   int64_t onset_unix_ns);
