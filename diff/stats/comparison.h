/* Two sides compared row by row: the difference, its uncertainty, and whether it is beyond noise.
 */
#pragma once

#include "diff/stats/noise.h"
#include "diff/stats/process_stats.h"

struct contrast {
    struct noise_model model;
    process_list base, new;
    const struct key_comparison *comparisons; /* of each key */
    size_t key_count;
    uint32_t unjudged_key;
    double floor;          /* the smallest change that counts */
    double row_z, total_z; /* what a significant change must reach, in standard errors */
    bool has_enough;       /* both sides have what a verdict needs */
    bool is_confident;     /* and enough observations to gate on it */
};

/* The study's first side against its side `other`; maps[0] and maps[1] give their rows. */
MUST_USE struct error *contrast_build(const struct study *study, size_t other,
                                      const struct key_map maps[2], struct contrast *out);

/* A study of one side, as `new` against nothing. */
MUST_USE struct error *contrast_alone(const struct study *study, const struct key_map *map,
                                      struct contrast *out);

/* The same for processes that are already folded. */
MUST_USE struct error *contrast_processes(const struct study *study, process_list base,
                                          process_list new, const struct key_map *map,
                                          struct contrast *out);

struct estimate contrast_estimate(const struct contrast *contrast, uint32_t key);

/* The total, which is significant if what is judged of it is. */
struct estimate contrast_total(const struct contrast *contrast);

/* The least change that matters for a measure, whatever the total. */
double measure_least_change(const struct measure *measure);
