/* What RSS is made of, and what to do when a part of it grows. */
#pragma once

#include "diff/result.h"

/* From one reading, or the mean of many. `profile_bytes` stands in for a live heap that the gauges
 * do not give, and may be NAN. False if the reading lacks RSS or the runtime's own total. */
bool memory_parts_of(const double reading[GAUGE_COUNT], double profile_bytes,
                     struct memory_parts *out);

/* Names the part that grew most from one reading to another, and says what is behind that. */
const char *memory_parts_explain(struct arena *arena, const struct memory_parts *before,
                                 const struct memory_parts *after,
                                 const double reading_before[GAUGE_COUNT],
                                 const double reading_after[GAUGE_COUNT]);
