#include "diff/stats/gauges.h"

#include "base/text.h"
#include "diff/stats/live_heap.h"
#include "diff/stats/traffic.h"

#include <math.h>

enum { MOST_SLOPE_RELEASES = 6 };

struct gauge_sides {
    const struct conditions *conditions;
    enum quantity quantity;
    struct side_quantity of[2];
    struct slope slope;
    double lasting_spread;
};

/* From the baseline, and from the earlier releases that do not contradict it. */
static struct slope fit_slope(const struct gauge_sides *sides, const char *base_release)
{
    const past_release_list *past = &sides->conditions->past;
    struct slope_sums sums = sides->of[0].slope_sums;
    struct slope own = slope_fit(&sums);
    for (size_t i = past->count - MIN(past->count, MOST_SLOPE_RELEASES); i < past->count; i++) {
        const struct slope_sums *more = &past->items[i]->quantities[sides->quantity].slope_sums;
        struct slope other = slope_fit(more);
        if (!text_equal(past->items[i]->name, base_release) &&
            !isnan(conditions_past_traffic(sides->conditions, past->items[i])) &&
            (own.error == 0 || other.error == 0 ||
             fabs(other.value - own.value) < 3 * hypot(own.error, other.error)))
            slope_sums_add(&sums, more);
    }
    return slope_fit(&sums);
}

static struct noise_evidence gather_evidence(struct arena *arena, const struct gauge_sides *sides,
                                             bool needs_like_counts)
{
    const past_release_list *past = &sides->conditions->past;
    struct noise_evidence evidence = {0};
    struct release_value before = {0};
    double traffic_before = NAN;
    for (size_t i = 0; i < past->count; i++) {
        const struct side_quantity *quantity = &past->items[i]->quantities[sides->quantity];
        size_t count = quantity->processes.count;
        bool is_alike = count == sides->of[0].processes.count;
        if (!count || (needs_like_counts && !is_alike))
            continue;
        double traffic = conditions_past_traffic(sides->conditions, past->items[i]);
        struct moments moments =
            side_quantity_moments(quantity, isnan(traffic) ? 0 : sides->slope.value);
        struct release_value value = {
            moments_without_spread(moments, count, is_alike ? sides->lasting_spread : 0), count};
        evidence_add_release(arena, &evidence, value);
        if (before.process_count)
            evidence_add_step(
                arena, &evidence, before, value,
                traffic_shift_by_slope(sides->slope, before.moments.mean, traffic_before, traffic));
        before = value;
        traffic_before = traffic;
    }
    evidence.step_count = evidence.steps.count;
    return evidence;
}

/* Sets sides->lasting_spread too. A canary beside three replicas may be their leader or not, so
 * that needs sides of one size. */
static struct learned_noise learn(struct gauge_sides *sides, double default_spread, double z)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct noise_evidence evidence = gather_evidence(&scratch, sides, true);
    if (sides->of[0].processes.count == sides->of[1].processes.count)
        sides->lasting_spread = noise_lasting_spread(&evidence);
    evidence = gather_evidence(&scratch, sides, false);
    return noise_learn(&evidence, default_spread, z);
}

/* The most that any process of the baseline or of an earlier release had, on average. */
static double highest_traffic_seen(const struct gauge_sides *sides)
{
    const past_release_list *past = &sides->conditions->past;
    double highest = 0;
    for (size_t i = 0; i < sides->of[0].processes.count; i++)
        highest = fmax(highest, sides->of[0].processes.items[i].traffic);
    for (size_t i = 0; i < past->count; i++)
        highest = fmax(highest, conditions_past_traffic(sides->conditions, past->items[i]));
    return highest;
}

static struct traffic_shift find_shift(const struct gauge_sides *sides, double ratio, double base)
{
    static const double near_ratio = 1.15;
    const struct traffic *traffic = &sides->conditions->traffic;
    if (!traffic->source || ratio == 1)
        return traffic_band(ratio);
    struct traffic_shift shift =
        traffic_shift_by_slope(sides->slope, base, traffic->base, traffic->new);
    /* Sessions and caches follow traffic too slowly to show in the slope. So at more traffic than
     * the service has had, a level that rose no more than traffic did is not held against it. */
    if (!gauge_table[quantities[sides->quantity].gauge].is_counter &&
        traffic->new > near_ratio *highest_traffic_seen(sides))
        shift.most = traffic_band(ratio).most;
    return shift;
}

static struct moments scale_moments(struct moments moments, double scale)
{
    return (struct moments){moments.mean * scale, moments.square * scale * scale,
                            moments.noise * scale * scale};
}

const struct gauge_change *gauges_compare(const struct inputs *inputs, enum quantity quantity,
                                          double min_change)
{
    const struct calibration *calibration = inputs->calibration;
    struct gauge_sides sides = {calibration->conditions, quantity};
    for (size_t side = 0; side < 2; side++)
        sides.of[side] = side_quantity_of(inputs->arena, &sides.conditions->gauges[side], quantity);
    size_t base_count = sides.of[0].processes.count, new_count = sides.of[1].processes.count;
    if (!base_count || !new_count)
        return NULL;
    if (sides.conditions->traffic.source && inputs->options->discounts_traffic)
        sides.slope = fit_slope(&sides, inputs->sides[0].summary.release);
    struct moments base = side_quantity_moments(&sides.of[0], sides.slope.value),
                   new = side_quantity_moments(&sides.of[1], sides.slope.value);

    /* With fewer than three processes, a side cannot show that they differ by more than usual. */
    double usual = quantities[quantity].spread * (MAX(base_count, new_count) >= 3 ? 1 : 5.0 / 3);
    double z = critical_z(calibration->false_alarm_rate / 2);
    struct learned_noise noise =
        inputs->options->replica_spread.is_given
            ? (struct learned_noise){.spread = inputs->options->replica_spread.value / 100}
            : learn(&sides, usual, z);
    struct gauge_change *change = ARENA_NEW(inputs->arena, struct gauge_change);
    *change = (struct gauge_change){
        .quantity = quantity,
        .model = {.is_on = true,
                  noise.spread,
                  noise.deploy_spread,
                  .base_count = base_count,
                  new_count,
                  .traffic = calibration_rescale_shift(
                      inputs, find_shift(&sides, calibration->traffic_ratio, base.mean))},
        .learned_release_count = noise.release_count,
        .is_confident = MIN(side_quantity_observations(&sides.of[0]),
                            side_quantity_observations(&sides.of[1])) >= FEW_OBSERVATIONS};
    change->base = scale_moments(moments_without_spread(base, base_count, sides.lasting_spread),
                                 inputs->sides[0].scale);
    change->new = scale_moments(moments_without_spread(new, new_count, sides.lasting_spread),
                                inputs->sides[1].scale);
    change->estimate = estimate_difference(&change->model, change->base, change->new);
    estimate_judge(&change->model, z, min_change, &change->estimate);
    return change;
}

/* Of the mean over the processes. The gauge is of the same processes, so how they differ from one
 * another is no reason for it to differ from the profiles. */
static double profile_variance(const process_list *processes)
{
    double variance = 0;
    for (size_t i = 0; i < processes->count; i++) {
        struct row_stats total = process_find_row(&processes->items[i], KEY_TOTAL);
        variance += (total.sampling + total.fluctuation) / pow((double)processes->count, 2);
    }
    return variance;
}

/* A gauge may count more than the profiles do, by a sum or by a factor, so it must be off both
 * ways. */
static bool is_contradicted(const struct estimate *gauge, const struct comparison *profiles)
{
    static const double contradicting_z = 3, slack_share = 0.05;
    const struct key_comparison *total = &profiles->comparisons[KEY_TOTAL];
    double reach = contradicting_z *
                       sqrt(profile_variance(&profiles->base) + profile_variance(&profiles->new)) +
                   slack_share * fmax(total->base.mean, total->new.mean) + profiles->min_change;
    return fabs(gauge->delta - total->delta) > reach &&
           fabs(gauge->delta * total->base.mean / gauge->base - total->delta) > reach;
}

/* Why the collector's goals of the two sides do not compare; or NULL. */
static const char *refuse_derived_heap(struct arena *arena, const struct conditions *conditions)
{
    static const double largest_doubt_share = 0.03;
    for (size_t side = 0; side < 2; side++) {
        const char *refusal =
            side_quantity_of(arena, &conditions->gauges[side], QUANTITY_DERIVED_HEAP).refusal;
        if (refusal)
            return refusal;
    }
    const double *base = conditions->mean_readings[0], *new = conditions->mean_readings[1];
    double stated = fmax(base[GAUGE_GOGC_PERCENT], new[GAUGE_GOGC_PERCENT]);
    if (isnan(base[GAUGE_GOGC_PERCENT]) != isnan(new[GAUGE_GOGC_PERCENT]) && stated != 100)
        return "only one side states its GOGC";
    if (fabs(live_heap_doubt(new) - live_heap_doubt(base)) >
        largest_doubt_share * live_heap_of(base))
        return "the collector's goal counts stacks too, and those differ between the sides";
    return NULL;
}

/* QUANTITY_COUNT if no gauge measures what the profiles do. */
static enum quantity quantity_of(const struct inputs *inputs)
{
    const struct measure *measure = &inputs->measure;
    if (inputs->temporality == TEMPORALITY_LEVEL)
        return text_equal(measure->metric, "inuse_space") ? QUANTITY_LIVE_HEAP
               : text_equal(measure->metric, "goroutine") && text_equal(measure->kind, "goroutine")
                   ? QUANTITY_GOROUTINES
                   : QUANTITY_COUNT;
    if (inputs->is_rate && text_equal(measure->metric, "alloc_space"))
        return QUANTITY_ALLOCATION;
    return inputs->is_rate && text_equal(measure->metric, "cpu") &&
                   text_starts_with(measure->unit, "nanoseconds")
               ? QUANTITY_CPU
               : QUANTITY_COUNT;
}

const struct gauge_change *gauges_compare_total(const struct inputs *inputs,
                                                const struct comparison *profiles,
                                                const char **out_refusal)
{
    const struct diff_options *options = inputs->options;
    enum quantity quantity = quantity_of(inputs);
    *out_refusal = NULL;
    if (quantity == QUANTITY_COUNT || !inputs->calibration || !options->has_noise_model ||
        options->normalizes || filter_drops_samples(&options->filters))
        return NULL;
    const struct gauge_change *change = gauges_compare(inputs, quantity, profiles->min_change);
    /* Both sides by one method: the goal also covers globals. */
    if (!change && quantity == QUANTITY_LIVE_HEAP) {
        *out_refusal = refuse_derived_heap(inputs->arena, inputs->calibration->conditions);
        change = *out_refusal ? NULL
                              : gauges_compare(inputs, QUANTITY_DERIVED_HEAP, profiles->min_change);
    }
    if (!change || !is_contradicted(&change->estimate, profiles))
        return change;
    *out_refusal = arena_printf(
        inputs->arena, "it shows %+.0f%%, which the profiles contradict; %s",
        100 * change->estimate.delta / change->estimate.base,
        change->quantity == QUANTITY_DERIVED_HEAP ? "GOGC or GOMEMLIMIT may have changed unseen"
                                                  : "the metrics page may be of another process");
    return NULL;
}
