/* What a change of traffic explains. Background work does not grow with requests, so a value is
 * taken to be a + b * requests, and b is fitted from how the two move together within processes.
 * Where traffic hardly varied there is no b, and an unchanged value lies anywhere from where it was
 * to where it would be if it were all per request. */
#pragma once

#include "diff/stats/process_stats.h"
#include "diff/stats/quantity.h"

/* From the request counters. The ratio is 1 unless both sides count the same thing. */
struct traffic traffic_from_counters(struct arena *arena, const side_gauges sides[2]);

/* Of two rates of requests; 1 if either is NAN. A trickle, as of health checks, is no traffic. */
double traffic_ratio(double base, double new);

/* A guess at the ratio from the rows of alloc_space, if many moved alike; otherwise 1. */
double traffic_guess_ratio(const struct inputs *allocation);

/* For a value with no slope. */
struct traffic_shift traffic_band(double ratio);

struct slope {
    double value, error; /* both 0 if the data give none */
};

struct slope slope_fit(const struct slope_sums *sums);

/* For a value whose baseline is `base`. It is the band if the slope says no more than that. */
struct traffic_shift traffic_shift_by_slope(struct slope slope, double base, double base_traffic,
                                            double new_traffic);
