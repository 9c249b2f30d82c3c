/* Two sides compared row by row: the difference, its uncertainty, and whether it is beyond noise.
 */
#pragma once

#include "diff/stats/calibration.h"
#include "diff/stats/process_stats.h"

struct comparison {
    struct noise_model model, total_model; /* for rows, and for the total */
    const double *step_variances; /* or NULL; of each key, as from calibration_row_variance() */
    process_list base, new;
    const struct key_comparison *comparisons; /* of each key */
    size_t key_count;
    index_vector order; /* the keys that some process has, the largest change first */
    uint32_t unjudged_key;
    double min_change;     /* the smallest change that counts */
    double row_z, total_z; /* what a significant change must reach, in standard errors */
    bool has_enough;       /* both sides have what a verdict needs */
    bool is_confident;     /* and enough observations to gate on it */
};

/* The inputs' first side against its side `other`; maps[0] and maps[1] give their rows. */
MUST_USE struct error *comparison_build(const struct inputs *inputs, size_t other,
                                        const struct site_groups maps[2], struct comparison *out);

/* Inputs of one side, as `new` against nothing. */
MUST_USE struct error *comparison_alone(const struct inputs *inputs, const struct site_groups *map,
                                        struct comparison *out);

/* The same for processes that are already aggregated. */
MUST_USE struct error *comparison_processes(const struct inputs *inputs, process_list base,
                                            process_list new, const struct site_groups *map,
                                            struct comparison *out);

/* Like comparison_build(), or comparison_alone() if `other` is 0, for a picture: that adds up rows
 * before it subtracts. So it has each side's moments and the thresholds, but no deltas and no
 * order. */
void comparison_means(const struct inputs *inputs, size_t other, const struct site_groups maps[2],
                      struct comparison *out);

struct estimate comparison_estimate(const struct comparison *comparison, uint32_t key);

/* The total, which is significant if what is judged of it is. */
struct estimate comparison_total(const struct comparison *comparison);

/* The least change that matters for a measure, whatever the total. */
double measure_least_change(const struct measure *measure);
