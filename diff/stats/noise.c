#include "diff/stats/noise.h"

#include <math.h>

double critical_z(double chance)
{
    double low = 0, high = 40;
    for (int i = 0; i < 50; i++) {
        double middle = (low + high) / 2;
        if (erfc(middle / M_SQRT2) > chance)
            low = middle;
        else
            high = middle;
    }
    return high;
}

double fluctuation_variance(double mean, double sample_variance, size_t independent_count,
                            size_t observation_count)
{
    /* Neighbouring snapshots are correlated, hence the root. */
    double variance = sample_variance / sqrt((double)MAX(independent_count, 1));
    double assumed = ASSUMED_FLUCTUATION * mean;
    return observation_count < FEW_OBSERVATIONS ? fmax(variance, assumed * assumed) : variance;
}

double shared_variance(double earlier, double later, double allocated_growth)
{
    return fmax(0, fmin(allocated_growth, later)) +
           fmax(0, fmin(allocated_growth - (later - earlier), earlier));
}

static double expected_variance(const struct noise_model *model, struct moments side)
{
    return side.noise + model->spread * side.mean * model->spread * side.mean;
}

/* How much more the processes differ than the model expects. */
static double excess_variance(const struct noise_model *model, struct moments side, size_t count)
{
    if (count < 2)
        return 0;
    double observed = (side.square - side.mean * side.mean) * (double)count / (double)(count - 1);
    return fmax(0, observed - expected_variance(model, side));
}

double process_variance(const struct noise_model *model, struct moments side, size_t count)
{
    return expected_variance(model, side) + excess_variance(model, side, count);
}

struct estimate estimate_difference(const struct noise_model *model, struct moments base,
                                    struct moments new)
{
    struct estimate estimate = {.base = base.mean, .new = new.mean, .delta = new.mean - base.mean};
    if (model->is_on) {
        double base_count = (double)MAX(model->base_count, 1),
               new_count = (double)MAX(model->new_count, 1);
        double base_excess = excess_variance(model, base, model->base_count);
        double new_excess = excess_variance(model, new, model->new_count);
        /* A lone process is taken to stray as far as the other side's do. */
        double variance =
            (expected_variance(model, base) + (base_count > 1 ? base_excess : new_excess)) /
                base_count +
            (expected_variance(model, new) + (new_count > 1 ? new_excess : base_excess)) /
                new_count;
        /* Sampling misses d with chance exp(-d / quantum), even where large objects leave no
         * variance. */
        double missed =
            fabs(estimate.delta) * model->quantum / (base.mean < new.mean ? base_count : new_count);
        estimate.error = sqrt(fmax(variance, missed));
    }
    estimate.low = estimate.delta - INTERVAL_Z * estimate.error;
    estimate.high = estimate.delta + INTERVAL_Z * estimate.error;
    return estimate;
}

/* A rise brings variance of its own, which makes this the root of a quadratic. */
static double detectable_rise(const struct noise_model *model, double z,
                              const struct estimate *estimate)
{
    static const double power_z = 1.28;
    double count = (double)MAX(model->new_count, 1), reach = (z + power_z) * (z + power_z);
    double relative = model->spread * model->spread +
                      model->new_few_share * ASSUMED_FLUCTUATION * ASSUMED_FLUCTUATION;
    double share = fmin(0.9, reach * relative / count);
    double half = reach * model->quantum / (2 * count) + share * fabs(estimate->new);
    return (half + sqrt(half * half + (1 - share) * reach * estimate->error * estimate->error)) /
           (1 - share);
}

void estimate_judge(const struct noise_model *model, double z, double min_change,
                    struct estimate *estimate)
{
    double size = fabs(estimate->delta);
    if (model->is_on) {
        estimate->is_significant = size > 0 && size >= min_change && size >= z * estimate->error;
        estimate->detectable = fmax(min_change, detectable_rise(model, z, estimate));
    } else {
        /* Means of equal values can differ in their last digits. */
        estimate->is_significant = size > min_change && size > 1e-12 * fabs(estimate->base);
        estimate->detectable = min_change;
    }
}
