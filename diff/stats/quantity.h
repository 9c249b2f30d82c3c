/* A quantity is a figure of a whole process that its gauges give without sampling error: the live
 * heap, the rate of allocation, RSS. This module reduces it to what a comparison needs of a side.
 */
#pragma once

#include "diff/side/side_gauges.h"
#include "diff/stats/noise.h"

enum quantity {
    QUANTITY_LIVE_HEAP,
    QUANTITY_DERIVED_HEAP, /* from the collector's goal */
    QUANTITY_ALLOCATION,
    QUANTITY_CPU,
    QUANTITY_GOROUTINES,
    QUANTITY_RSS,
    QUANTITY_ANONYMOUS_RSS,
    QUANTITY_REQUESTS,
    QUANTITY_COUNT,
};

struct quantity_info {
    const char *label, *unit;
    enum gauge gauge;
    double scale;  /* from the gauge's unit */
    double spread; /* how much identical processes are taken to differ, until that is learned */
};

extern const struct quantity_info quantities[QUANTITY_COUNT];

/* Sums of squares and products of the changes from one point to the next, of traffic (x) and of a
 * quantity (y). Changes are blind to a cache that fills, and to what differs between processes. */
struct slope_sums {
    double xx, xy, yy;
    double count;
    double traffic_square; /* of the traffic itself */
};

void slope_sums_add(struct slope_sums *sums, const struct slope_sums *more);

/* Of a quantity and of traffic within one process. */
struct scatter {
    double variance, traffic_variance, covariance;
    size_t count;
};

struct process_quantity {
    double mean;
    double traffic; /* NAN without a request counter */
    struct scatter points;
    struct scatter batches; /* the means of a few stretches of points; none if those are too few */
    size_t observation_count;
};

struct side_quantity {
    VECTOR(struct process_quantity) processes; /* none if a quarter or more lack the quantity */
    struct slope_sums slope_sums;
    const char *refusal; /* why the heap cannot be derived; or NULL */
};

struct side_quantity side_quantity_of(struct arena *arena, const side_gauges *gauges,
                                      enum quantity quantity);

/* The mean over the processes; NAN if a quarter or more lack the counter. */
double side_quantity_traffic(const struct side_quantity *side);

/* Over the processes, without the differences that traffic explains at `slope`, which may be 0. */
struct moments side_quantity_moments(const struct side_quantity *side, double slope);

size_t side_quantity_observations(const struct side_quantity *side);
