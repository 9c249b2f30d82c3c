/* Whether a process may be about to run out of memory, and how many extra scrapes it may have for
 * that. docs/collecting.md states the rules. */
#pragma once

#include "base/common.h"

enum urgency { URGENCY_NONE, URGENCY_NEAR_LIMIT, URGENCY_CLIMBING };

/* In bytes; NAN where unknown. */
struct memory_use {
    double rss, container_limit;
    double heap, gomemlimit;
};

/* Zero at a process's start. */
struct climb {
    double peak_rss, peak_heap; /* of the earlier rounds */
    int64_t round_count;
    enum urgency urgency;
};

/* Sets the urgency, from one regular round to the next. */
void climb_observe(struct climb *climb, struct memory_use use);

/* A token bucket, which is full when it is zero. */
struct scrape_quota {
    int64_t full_ns; /* when it will be full again */
};

/* Takes one extra scrape from both quotas, or from neither. */
bool scrape_quotas_take(struct scrape_quota *of_target, struct scrape_quota *of_collector,
                        enum urgency urgency, int64_t now_ns);
