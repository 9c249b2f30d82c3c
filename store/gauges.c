#include "store/gauges.h"

#include <math.h>

enum { LEVEL = false, COUNTER = true };

const struct gauge_info gauge_table[GAUGE_COUNT] = {
#define GAUGE(name, number, ...) [GAUGE_##name] = {__VA_ARGS__},
#include "store/gauges.def"
#undef GAUGE
};

void gauge_reading_clear(double reading[GAUGE_COUNT])
{
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        reading[i] = NAN;
}
