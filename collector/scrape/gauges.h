/* What a Go process says of its runtime on /metrics. */
#pragma once

#include "store/store.h"

struct runtime_gauges {
    double gauges[GAUGE_COUNT]; /* NAN where absent */
    int64_t started_unix_ns;    /* or 0 */
    bool has_any;
};

/* Reads any text; what is not understood is absent. */
struct runtime_gauges gauges_read(const char *page);
