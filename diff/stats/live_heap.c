#include "diff/stats/live_heap.h"

#include <math.h>

enum { DEFAULT_GOGC_PERCENT = 100, SMALLEST_GOAL_BYTES = 4 * MIB, USUAL_STACK_BYTES = 8 * KIB };

/* A memory limit leaves the heap this share of its room at the least. */
static const double bound_share = 0.75;

static double known_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

static double growth_factor(const double reading[GAUGE_COUNT])
{
    return known_or(reading[GAUGE_GOGC_PERCENT], DEFAULT_GOGC_PERCENT) / 100;
}

static double stack_bytes(const double reading[GAUGE_COUNT])
{
    return known_or(reading[GAUGE_STACK_INUSE_BYTES],
                    known_or(reading[GAUGE_STACK_SYS_BYTES],
                             known_or(reading[GAUGE_GOROUTINES], 0) * USUAL_STACK_BYTES));
}

/* Under GOMEMLIMIT the goal is at most the limit, less all that is not heap. */
static bool is_bound_by_limit(const double reading[GAUGE_COUNT])
{
    double outside =
        reading[GAUGE_SYS_BYTES] - reading[GAUGE_HEAP_INUSE_BYTES] - reading[GAUGE_HEAP_IDLE_BYTES];
    double room = reading[GAUGE_MEMORY_LIMIT_BYTES] - known_or(outside, stack_bytes(reading));
    return reading[GAUGE_NEXT_GC_BYTES] > bound_share * room;
}

const char *live_heap_derive(const double reading[GAUGE_COUNT], double *out)
{
    double goal = reading[GAUGE_NEXT_GC_BYTES], growth = growth_factor(reading);
    *out = NAN;
    if (isnan(goal))
        return "the metrics page has no goal for the heap";
    if (growth <= 0 || growth > 1e4)
        return "GOGC is off";
    if (is_bound_by_limit(reading))
        return "GOMEMLIMIT holds the collector's goal down";
    if (goal <= 1.05 * SMALLEST_GOAL_BYTES * growth)
        return "the heap is so small that the collector's goal is at its minimum";
    double roots = known_or(reading[GAUGE_SCANNED_STACK_BYTES], stack_bytes(reading) / 2) +
                   known_or(reading[GAUGE_SCANNED_GLOBALS_BYTES], 0);
    if (roots * growth >= goal)
        return "stacks make up most of the collector's goal";
    *out = (goal - roots * growth) / (1 + growth);
    return NULL;
}

double live_heap_of(const double reading[GAUGE_COUNT])
{
    double live = reading[GAUGE_LIVE_HEAP_BYTES];
    if (isnan(live))
        live_heap_derive(reading, &live);
    return live;
}

double live_heap_beside(const double reading[GAUGE_COUNT], double profile_bytes)
{
    static const double slack_share = 0.25, sampling_z = 3;
    double live = live_heap_of(reading);
    double reach = slack_share * profile_bytes + sampling_z * sqrt(profile_bytes * 512 * KIB);
    bool is_guess = isnan(reading[GAUGE_LIVE_HEAP_BYTES]) && isnan(reading[GAUGE_GOGC_PERCENT]);
    return is_guess && fabs(live - profile_bytes) > reach ? NAN : live;
}

double live_heap_doubt(const double reading[GAUGE_COUNT])
{
    double growth = growth_factor(reading);
    return isnan(reading[GAUGE_SCANNED_STACK_BYTES])
               ? stack_bytes(reading) / 2 * growth / (1 + growth)
               : 0;
}
