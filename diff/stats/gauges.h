/* The Go runtime's own figures. Its live heap has no sampling error, so it sees a change of the
 * total that a profile of a small heap cannot. */
#pragma once

#include "diff/stats/comparison.h"

/* The change in the live heap; NULL unless the inputs are of all memory in use and both sides have
 * the gauge. `min_change` is the smallest change that counts. */
const struct estimate *gauges_compare(const struct inputs *inputs, double min_change);

/* The mean per process of a gauge, or NAN. The live heap is worked out from the heap goal if need
 * be. */
double gauges_mean(const struct side_data *side_data, enum gauge gauge);

/* Adds RSS, goroutines, pauses and scheduler latency, before and after, and what a reader should
 * know about them. */
void gauges_describe(const struct inputs *inputs, struct diff_result *result);
