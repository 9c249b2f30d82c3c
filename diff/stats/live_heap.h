/* The live heap from a reading of gauges. Few pages state it, so it is mostly worked out from the
 * garbage collector's goal, which is live + (live + scanned stacks + globals) * GOGC / 100. */
#pragma once

#include "store/gauges.h"

/* Sets *out and returns NULL, or says why the goal does not tell. GOGC is 100 unless stated. */
const char *live_heap_derive(const double reading[GAUGE_COUNT], double *out);

/* As stated, else as derived, else NAN. */
double live_heap_of(const double reading[GAUGE_COUNT]);

/* How far the derived heap may be off, either way, because the page does not say how much of the
 * stacks was scanned. */
double live_heap_doubt(const double reading[GAUGE_COUNT]);

/* live_heap_of(), but NAN where that rests on a guess of GOGC which the profiles' total, if it is
 * known, contradicts. */
double live_heap_beside(const double reading[GAUGE_COUNT], double profile_bytes);
