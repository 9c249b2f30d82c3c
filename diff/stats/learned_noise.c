#include "diff/stats/learned_noise.h"

#include <math.h>

/* The default weighs as much as this many observations. */
static const double default_degrees = 1;

/* The defaults stand for three replicas a side, whose step has this share of one's variance. */
static const double default_step_share = 2.0 / 3;

/* A deviation is no noise beyond this many times the usual one. A step is none beyond this many
 * times the default spread either, so that a run of real regressions cannot hide the next. */
static const double outlier_z = 3.5, largest_step_spreads = 8;

/* The median of the square of a normal value. */
static const double median_square = 0.455;

void evidence_add_release(struct arena *arena, struct noise_evidence *evidence,
                          struct release_value value)
{
    double count = (double)value.process_count, scale = pow(value.moments.mean, 2);
    if (count < 2 || value.moments.mean <= 0)
        return;
    double observed = fmax(0, value.moments.square - scale) * count / (count - 1);
    VECTOR_PUSH(arena, &evidence->replicas,
                (struct deviation){observed / scale, value.moments.noise / scale, 0, count - 1});
}

static double known_variance(struct release_value value)
{
    return value.moments.noise / pow(value.moments.mean, 2) / (double)value.process_count;
}

void evidence_add_step(struct arena *arena, struct noise_evidence *evidence,
                       struct release_value before, struct release_value after,
                       struct traffic_shift traffic)
{
    static const double widest_band = 0.1;
    double width = traffic.most - traffic.least, factor = 1 + (traffic.least + traffic.most) / 2;
    if (before.moments.mean <= 0 || after.moments.mean <= 0 || width > widest_band)
        return;
    double step = log(after.moments.mean / (before.moments.mean * factor));
    double known = known_variance(before) + known_variance(after) +
                   (pow(traffic.error, 2) + width * width / 12) / (factor * factor);
    VECTOR_PUSH(arena, &evidence->steps,
                (struct deviation){
                    step * step, known,
                    1 / (double)before.process_count + 1 / (double)after.process_count, 1, step});
}

/* The variance that the deviations show beyond what is known of them. */
struct excess {
    double variance, known_variance;
    double degrees; /* as many deviations with no known variance would tell as much */
};

static double shrink(double usual, double seen, double degrees)
{
    return (default_degrees * usual + degrees * seen) / (default_degrees + degrees);
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* A first guess at the excess, which outliers do not move. */
static double median_excess(const deviation_list *deviations, double usual, double most_degrees)
{
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(double) excesses = {0};
    for (const struct deviation *one = deviations->items;
         one < deviations->items + deviations->count; one++)
        VECTOR_PUSH(&scratch, &excesses,
                    one->square / pow(median_square, 1 / one->degrees) - one->known_variance);
    VECTOR_SORT(&excesses, compare_numbers);
    double median = excesses.count ? fmax(0, excesses.items[excesses.count / 2]) : 0;
    return shrink(usual, median, fmin((double)excesses.count, most_degrees));
}

static struct excess find_excess(const deviation_list *deviations, double usual,
                                 double most_degrees)
{
    double guess = median_excess(deviations, usual, most_degrees), scale = fmax(guess, usual),
           weights = 0;
    struct excess excess = {0};
    for (const struct deviation *one = deviations->items;
         one < deviations->items + deviations->count; one++) {
        if (one->square > outlier_z * outlier_z * (one->known_variance + guess))
            continue;
        double weight = one->degrees * pow(scale / (scale + one->known_variance), 2);
        excess.variance += weight * (one->square - one->known_variance);
        excess.known_variance += weight * one->known_variance;
        weights += weight;
    }
    if (weights > 0)
        excess = (struct excess){fmax(0, excess.variance / weights),
                                 excess.known_variance / weights, fmin(weights, most_degrees)};
    return excess;
}

static double median_square_of(const deviation_list *deviations)
{
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(double) squares = {0};
    for (size_t i = 0; i < deviations->count; i++)
        VECTOR_PUSH(&scratch, &squares, deviations->items[i].square);
    VECTOR_SORT(&squares, compare_numbers);
    return squares.items[squares.count / 2];
}

double noise_lasting_spread(const struct noise_evidence *evidence)
{
    enum { FEWEST_STEPS = 5 };
    static const double largest_step_share = 0.25;
    if (evidence->steps.count < FEWEST_STEPS || evidence->replicas.count < FEWEST_STEPS)
        return 0;
    double replica_variance = median_square_of(&evidence->replicas),
           step_variance = median_square_of(&evidence->steps) / median_square,
           expected = evidence->steps.items[0].replica_share * replica_variance;
    return step_variance < largest_step_share * expected
               ? sqrt(replica_variance * (1 - step_variance / expected))
               : 0;
}

struct moments moments_without_spread(struct moments moments, size_t process_count, double spread)
{
    double scale = moments.mean * moments.mean, deviation = sqrt(fmax(0, moments.square - scale));
    double lasting = spread * fabs(moments.mean) * sqrt(1 - 1 / (double)process_count);
    moments.square = scale + pow(fmax(0, deviation - lasting), 2);
    return moments;
}

/* The usual step of a total that rises with nearly every release; otherwise 0. That is drift, and
 * only what differs from it is noise. */
static double usual_rise(const struct noise_evidence *evidence)
{
    static const double sign_test_z = 2.2;
    const deviation_list *steps = &evidence->steps;
    if (steps->count != evidence->step_count)
        return 0;
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(double) changes = {0};
    double lead = 0;
    for (size_t i = 0; i < steps->count; i++) {
        VECTOR_PUSH(&scratch, &changes, steps->items[i].change);
        lead += steps->items[i].change > 0 ? 1 : -1;
    }
    VECTOR_SORT(&changes, compare_numbers);
    return lead > sign_test_z * sqrt((double)steps->count) ? changes.items[changes.count / 2] : 0;
}

static bool has_only_risen(const deviation_list *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].change <= 0)
            return false;
    return true;
}

struct learned_noise noise_learn(const struct noise_evidence *evidence, double default_spread,
                                 double z)
{
    if (evidence->step_count < FEWEST_LEARNED_STEPS)
        return (struct learned_noise){.spread = default_spread};
    /* The rows of one release move together, so many of them count as only a few. */
    double usual = default_spread * default_spread, step_count = (double)evidence->step_count;
    struct excess replicas = find_excess(&evidence->replicas, usual, 4 * step_count);
    double replica_variance = shrink(usual, replicas.variance, replicas.degrees);

    SCOPED(arena_release) struct arena scratch = {0};
    deviation_list steps = {0};
    double rise = usual_rise(evidence);
    for (size_t i = 0; i < evidence->steps.count; i++) {
        struct deviation step = evidence->steps.items[i];
        step.square = pow(step.change - rise, 2);
        step.known_variance += step.replica_share * replica_variance;
        if (step.square <=
            fmax(pow(largest_step_spreads, 2) * usual, outlier_z * outlier_z * step.known_variance))
            VECTOR_PUSH(&scratch, &steps, step);
    }
    struct excess deploys = find_excess(&steps, default_step_share * usual, step_count);
    /* What the replicas turn out not to need of the default may lie between deploys. */
    double usual_deploy = default_step_share * fmax(0, usual - replica_variance);
    double deploy_variance = shrink(usual_deploy, deploys.variance, deploys.degrees);

    double whole = deploy_variance + deploys.known_variance;
    double learned = (deploys.variance + deploys.known_variance) * deploys.degrees /
                     (default_degrees + deploys.degrees);
    double degrees =
        learned > 0 ? fmax(FEWEST_LEARNED_STEPS, step_count * pow(whole / learned, 2)) : INFINITY;
    double widening = degrees < 1000 ? pow(critical_t(z, degrees) / z, 2) - 1 : 0;
    struct learned_noise noise = {evidence->step_count + 1, sqrt(replica_variance),
                                  sqrt(deploy_variance + widening * whole)};
    /* A few rises and no fall may be drift as well as noise, so they must not widen the default. */
    bool is_wider = default_step_share * replica_variance + pow(noise.deploy_spread, 2) >
                    default_step_share * usual;
    if (is_wider && rise == 0 && has_only_risen(&evidence->steps))
        return (struct learned_noise){.spread = fmax(default_spread, noise.spread)};
    return noise;
}
