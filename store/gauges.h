/* What a process says of itself beside its profiles. store/gauges.def lists the gauges. A reading
 * is their values at one moment: GAUGE_COUNT numbers, NAN where absent. */
#pragma once

#include "base/common.h"

enum gauge {
#define GAUGE(name, number, ...) GAUGE_##name = (number),
#include "store/gauges.def"
#undef GAUGE
    GAUGE_COUNT,
};

struct gauge_info {
    const char *id, *label, *unit;
    bool is_counter;
    const char *page_series;
};

extern const struct gauge_info gauge_table[GAUGE_COUNT];

/* Makes every gauge absent. */
void gauge_reading_clear(double reading[GAUGE_COUNT]);
