/* Two sides compared by the runtime's own figures. Those have no sampling error, so they see a
 * change of the total that profiles cannot, and decide it. The profiles name the cause. */
#pragma once

#include "diff/stats/comparison.h"

struct gauge_change {
    enum quantity quantity;
    struct estimate estimate;
    struct moments base, new;
    struct noise_model model;
    size_t learned_release_count;
    bool is_confident; /* both sides have enough readings to gate on */
};

/* NULL unless both sides have the quantity. `inputs` are calibrated ones of any metric, and give
 * the conditions and the scale. `min_change` is the smallest change that counts. */
const struct gauge_change *gauges_compare(const struct inputs *inputs, enum quantity quantity,
                                          double min_change);

/* The change of the inputs' own total, if a gauge measures the same and can be believed. Otherwise
 * NULL, and *out_refusal may say why the one that there is was not used. */
const struct gauge_change *gauges_compare_total(const struct inputs *inputs,
                                                const struct comparison *profiles,
                                                const char **out_refusal);
