#include "diff/stats/noise.h"

#include <float.h>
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

/* Bailey's approximation, which is within 2% from 4 degrees on, and too large below. */
double critical_t(double z, double degrees)
{
    return sqrt(degrees * expm1(z * z * (degrees - 1.5) / ((degrees - 1) * (degrees - 1))));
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

/* Processes that leak and die at different ages differ so much that the means cannot tell them from
 * nothing. So where each of one side has several times what any of the other has, the smallest of
 * them is tested in place of their mean. Returns that gap and its error, or zeros. */
static struct estimate find_gap(const struct noise_model *model, struct moments lower,
                                size_t lower_count, struct moments upper, size_t upper_count,
                                double lower_factor)
{
    static const double least_ratio = 4;
    double reach = lower.maximum * lower_factor;
    if (lower_count < 2 || upper_count < 2 || upper.minimum <= 0 ||
        upper.minimum < least_ratio * reach)
        return (struct estimate){0};
    struct moments least = {upper.minimum, .noise = upper.noise * upper.minimum / upper.mean};
    double gap = upper.minimum - reach;
    double variance =
        expected_variance(model, least) / (double)upper_count +
        expected_variance(model, lower) * lower_factor * lower_factor / (double)lower_count;
    return (struct estimate){
        .delta = gap, .error = sqrt(fmax(variance, gap * model->quantum / (double)lower_count))};
}

static void narrow_by_gap(const struct noise_model *model, struct moments base, struct moments new,
                          struct estimate *estimate)
{
    bool has_risen = estimate->delta > 0;
    struct estimate gap = has_risen
                              ? find_gap(model, base, model->base_count, new, model->new_count,
                                         1 + fmax(model->traffic.most, 0))
                              : find_gap(model, new, model->new_count, base, model->base_count,
                                         1 / (1 + fmin(model->traffic.least, 0)));
    if (gap.error <= 0)
        return;
    estimate->gap_z = gap.delta / gap.error;
    double least = gap.delta - INTERVAL_Z * gap.error;
    if (has_risen)
        estimate->low = fmax(estimate->low, least);
    else
        estimate->high = fmin(estimate->high, -least);
}

/* Takes out of the change as much as traffic may explain. */
static void adjust_for_traffic(const struct noise_model *model, double error,
                               struct estimate *estimate)
{
    double least = model->traffic.least * fabs(estimate->base),
           most = model->traffic.most * fabs(estimate->base);
    if (least == 0 && most == 0 && model->traffic.error == 0) {
        estimate->adjusted = (struct adjusted_change){
            estimate->delta, estimate->low, estimate->high, estimate->error, estimate->base};
        return;
    }
    double below = (estimate->delta - estimate->low) / fmax(estimate->error, DBL_MIN),
           above = (estimate->high - estimate->delta) / fmax(estimate->error, DBL_MIN);
    estimate->adjusted = (struct adjusted_change){.delta = estimate->delta -
                                                           fmin(fmax(estimate->delta, least), most),
                                                  .low = estimate->delta - most - below * error,
                                                  .high = estimate->delta - least + above * error,
                                                  .error = error,
                                                  .baseline = estimate->base + least};
}

struct estimate estimate_difference(const struct noise_model *model, struct moments base,
                                    struct moments new)
{
    struct estimate estimate = {.base = base.mean, .new = new.mean, .delta = new.mean - base.mean};
    estimate.low = estimate.high = estimate.delta;
    double adjusted_error = 0;
    if (model->is_on) {
        double base_count = (double)MAX(model->base_count, 1),
               new_count = (double)MAX(model->new_count, 1);
        double base_excess = excess_variance(model, base, model->base_count);
        double new_excess = excess_variance(model, new, model->new_count);
        /* A lone process is taken to stray as far as the other side's do. */
        double base_variance =
            (expected_variance(model, base) + (base_count > 1 ? base_excess : new_excess)) /
            base_count;
        double new_variance =
            (expected_variance(model, new) + (new_count > 1 ? new_excess : base_excess)) /
            new_count;
        double deploy_variance = pow(model->deploy_spread, 2) * fabs(base.mean * new.mean);
        /* Sampling misses d with chance exp(-d / quantum), even where large objects leave no
         * variance. */
        double missed =
            fabs(estimate.delta) * model->quantum / (base.mean < new.mean ? base_count : new_count);
        double factor = 1 + model->traffic.most;
        estimate.error = sqrt(fmax(base_variance + new_variance + deploy_variance, missed));
        adjusted_error =
            sqrt(fmax(base_variance * factor * factor + new_variance + deploy_variance * factor +
                          pow(model->traffic.error * base.mean, 2),
                      missed));
        estimate.low -= INTERVAL_Z * estimate.error;
        estimate.high += INTERVAL_Z * estimate.error;
        narrow_by_gap(model, base, new, &estimate);
    }
    adjust_for_traffic(model, adjusted_error, &estimate);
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
    return (half + sqrt(half * half + (1 - share) * reach * pow(estimate->adjusted.error, 2))) /
           (1 - share);
}

void estimate_judge(const struct noise_model *model, double z, double min_change,
                    struct estimate *estimate)
{
    double size = fabs(estimate->adjusted.delta);
    if (!model->is_on) {
        /* Means of equal values can differ in their last digits. */
        estimate->is_significant = size > min_change && size > 1e-12 * fabs(estimate->base);
        estimate->detectable = min_change;
        return;
    }
    double least = fmax(min_change, z * estimate->adjusted.error);
    estimate->is_significant =
        size > 0 && (size >= least || (size >= min_change && estimate->gap_z >= z));
    double doubt = (model->traffic.most - model->traffic.least) * fabs(estimate->base);
    double largest_rise = estimate->delta - model->traffic.least * fabs(estimate->base);
    estimate->may_be_traffic = !estimate->is_significant && doubt > 0 &&
                               (largest_rise >= least || -estimate->delta >= least);
    estimate->detectable = fmax(min_change, detectable_rise(model, z, estimate) + doubt);
}
