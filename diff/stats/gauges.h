/* The Go runtime's own figures. Its live heap has no sampling error, so it sees a change of the
 * total that a profile of a small heap cannot. */
#pragma once

#include "diff/stats/comparison.h"

/* The change in the live heap; NULL unless the study is of all memory in use and both sides have
 * the gauge. `floor` is the smallest change that counts. */
const struct estimate *gauges_compare(const struct study *study, double floor);

/* The mean per process of a gauge, or NAN. The live heap is worked out from the heap goal if need
 * be. */
double gauges_mean(const struct reading *reading, enum gauge gauge);

/* Adds RSS, goroutines, pauses and scheduler latency, before and after, and what a reader should
 * know about them. */
void gauges_describe(const struct study *study, struct diff_result *result);
