/* A rise held against what earlier processes did at the same age. That tells a cache that fills
 * from a leak, and an old leak from a new one. */
#pragma once

#include "diff/stats/trend.h"

enum precedent_kind {
    PRECEDENT_NONE,      /* there is nothing to hold it against */
    PRECEDENT_RECURRING, /* they went as high, and fell again */
    PRECEDENT_ENDED,     /* they rose alike and then stopped, or were only seen later and higher */
    PRECEDENT_ALIKE,     /* they rose alike, and were not seen to stop */
    PRECEDENT_HIGHER,    /* it is faster than they were, but still below where they stopped */
    PRECEDENT_EXCEEDED,  /* it is faster than they were */
};

struct precedent {
    enum precedent_kind kind;
    double per_hour; /* theirs at that age, at this traffic; 0 for PRECEDENT_NONE */
    double chance;   /* that noise alone makes it this much faster */
    double ends_at;  /* where it should stop, for PRECEDENT_ENDED and PRECEDENT_HIGHER; or NAN */
};

/* For a trend that is TREND_YOUNG or TREND_GROWING. The earlier courses include their warm-up, and
 * may be empty. One process is held against the fastest of them, and a pool against their mean. */
struct precedent precedent_find(const struct course *course, const struct trend *trend,
                                const struct trend_rule *rule, bool is_pool,
                                const struct course *earlier, size_t earlier_count);
