/* What a comparison should know beyond its profiles: the gauges and the traffic of both sides, and
 * the noise that the service's earlier releases have shown. */
#pragma once

#include "diff/stats/past_releases.h"

/* The part that is the same for every metric. */
struct conditions {
    int64_t max_ages_ns[2];
    side_gauges gauges[2];
    double mean_readings[2][GAUGE_COUNT];
    struct traffic traffic;
    past_release_list past;
};

struct calibration {
    const struct conditions *conditions;
    double false_alarm_rate;
    double traffic_ratio; /* that verdicts discount: 1 where traffic cannot matter, or is to be
                             ignored */
    struct learned_noise total, rows;
    struct map unsteady_rows; /* by the hash of a name: the bits of the variance of its steps */
};

/* {0} is for a report that makes one comparison. */
struct calibration_request {
    struct release_cache *cache;
    const struct conditions *conditions; /* of the same sides, to use again if they fit */
    double false_alarm_rate;
};

/* inputs_open(), and then sets out->calibration if there are two sides or more. Applies --per. */
MUST_USE struct error *inputs_open_calibrated(struct arena *arena, struct side *const *sides,
                                              size_t count, const struct diff_options *options,
                                              struct inputs_plan plan,
                                              struct calibration_request request,
                                              struct inputs *out);

/* The relative difference that is assumed between identical processes, before learning. */
double calibration_default_spread(const struct inputs *inputs);

/* What traffic does to a row of the inputs. */
struct traffic_shift calibration_row_shift(const struct inputs *inputs);

/* Makes a shift of values per second one of the inputs' unit, which may be per request. */
struct traffic_shift calibration_rescale_shift(const struct inputs *inputs,
                                               struct traffic_shift shift);

/* For a row that has often gone both up and down between releases; otherwise 0. */
double calibration_row_variance(const struct inputs *inputs, const char *name);

/* The traffic of an earlier release; NAN unless it was counted as the sides' was. */
double conditions_past_traffic(const struct conditions *conditions,
                               const struct past_release *release);
