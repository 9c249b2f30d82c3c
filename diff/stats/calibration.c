#include "diff/stats/calibration.h"

#include "base/hash.h"
#include "base/text.h"
#include "diff/stats/traffic.h"

#include <math.h>

enum { MOST_GAUGE_PROCESSES = 48 };

static const double memory_spread = 0.05, activity_spread = 0.10;

double calibration_default_spread(const struct inputs *inputs)
{
    if (inputs->options->replica_spread.is_given)
        return inputs->options->replica_spread.value / 100;
    return inputs->temporality == TEMPORALITY_LEVEL && text_equal(inputs->measure.kind, "heap")
               ? memory_spread
               : activity_spread;
}

static struct side_query query_of(const struct inputs *inputs, size_t side)
{
    struct side_query query = side_query_new(NULL, NULL, inputs->options->warmup_ns);
    query.max_age_ns = inputs->like_age_ns && inputs->has_cut_newer == (side == 1)
                           ? inputs->like_age_ns
                           : inputs->sides[side].side->max_age_ns;
    return query;
}

static struct error *guess_traffic(const struct inputs *inputs, struct traffic *traffic)
{
    for (size_t side = 0; side < 2; side++)
        if (inputs->sides[side].summary.snapshot_count < 2 ||
            (!inputs->sides[side].side->has_known_kinds &&
             !text_equal(inputs->measure.kind, "heap")))
            return NULL;
    struct inputs allocation;
    struct error *error =
        inputs_derive(inputs, "heap", "alloc_space", INPUTS_PLAN_MEANS_ONLY, &allocation);
    if (!error && allocation.is_rate)
        traffic->ratio = traffic_guess_ratio(&allocation);
    if (error && error->kind != ERROR_NOT_FOUND && error->kind != ERROR_BAD_INPUT)
        return error;
    error_free(error);
    return NULL;
}

static struct error *conditions_read(const struct inputs *inputs, struct release_cache *cache,
                                     struct conditions *out)
{
    const struct diff_options *options = inputs->options;
    for (size_t side = 0; side < 2; side++) {
        struct side_query query = query_of(inputs, side);
        out->max_ages_ns[side] = query.max_age_ns;
        TRY(side_read_gauges(inputs->arena, inputs->sides[side].side, &query, MOST_GAUGE_PROCESSES,
                             &out->gauges[side]));
        if (side == 1 && inputs->sides[side].side->store)
            side_gauges_drop_stopped(&out->gauges[side], query.max_age_ns);
        side_gauges_mean(&out->gauges[side], out->mean_readings[side]);
    }
    out->traffic = traffic_from_counters(inputs->arena, out->gauges);
    if (!options->has_noise_model || options->normalizes)
        return NULL;
    if (!out->traffic.source && options->discounts_traffic)
        TRY(guess_traffic(inputs, &out->traffic));
    struct side_query query = query_of(inputs, 0);
    return options->learns_noise ? past_releases_find(cache, inputs, &query, &out->past) : NULL;
}

double conditions_past_traffic(const struct conditions *conditions,
                               const struct past_release *release)
{
    const struct side_quantity *requests = &release->quantities[QUANTITY_REQUESTS];
    bool is_alike = conditions->traffic.source &&
                    text_equal(release->request_counter, conditions->traffic.source);
    return is_alike && requests->processes.count ? side_quantity_moments(requests, 0).mean : NAN;
}

static struct release_value find_past_row(const struct past_profile *profile, uint64_t name_hash)
{
    const uint64_t *position = map_find(&profile->row_positions, name_hash);
    return position ? profile->rows.items[*position].value : (struct release_value){0};
}

/* The two largest rises and falls of a row between releases. */
struct swings {
    double rises[2], falls[2];
};

struct row_learner {
    struct arena *arena;
    struct noise_evidence total, rows;
    struct map positions; /* in `swings`, by the hash of a name */
    VECTOR(struct swings) swings;
    VECTOR(uint64_t) name_hashes;
};

static void note_swing(struct row_learner *learner, uint64_t name_hash, struct release_value before,
                       struct release_value after)
{
    double step = after.moments.mean - before.moments.mean;
    double variance = before.moments.noise / (double)MAX(before.process_count, 1) +
                      after.moments.noise / (double)MAX(after.process_count, 1);
    if (step * step < 9 * variance)
        return;
    bool is_new;
    uint64_t *position = map_insert(learner->arena, &learner->positions, name_hash, &is_new);
    if (is_new) {
        *position = learner->swings.count;
        VECTOR_PUSH(learner->arena, &learner->swings, (struct swings){0});
        VECTOR_PUSH(learner->arena, &learner->name_hashes, name_hash);
    }
    double *largest =
        step > 0 ? learner->swings.items[*position].rises : learner->swings.items[*position].falls;
    largest[1] = fmax(largest[1], fmin(largest[0], fabs(step)));
    largest[0] = fmax(largest[0], fabs(step));
}

static void add_step(struct row_learner *learner, const struct past_profile *before,
                     const struct past_profile *after, double traffic_ratio)
{
    struct traffic_shift shift = traffic_band(traffic_ratio);
    size_t known_count = learner->total.steps.count;
    evidence_add_step(learner->arena, &learner->total, before->total, after->total, shift);
    if (learner->total.steps.count == known_count)
        return;
    learner->rows.step_count = ++learner->total.step_count;
    for (const struct past_row *row = after->rows.items;
         row < after->rows.items + after->rows.count; row++) {
        struct release_value earlier = find_past_row(before, row->name_hash);
        evidence_add_step(learner->arena, &learner->rows, earlier, row->value, shift);
        note_swing(learner, row->name_hash, earlier, row->value);
    }
    for (const struct past_row *row = before->rows.items;
         row < before->rows.items + before->rows.count; row++)
        if (!map_find(&after->row_positions, row->name_hash))
            note_swing(learner, row->name_hash, row->value, (struct release_value){0});
}

/* One rise and one fall are a regression and its mending, so it takes two of each. */
static void keep_unsteady_rows(struct arena *arena, const struct row_learner *learner,
                               struct calibration *calibration)
{
    for (size_t i = 0; i < learner->swings.count; i++) {
        double variance =
            pow(fmin(learner->swings.items[i].rises[1], learner->swings.items[i].falls[1]) / 2, 2);
        if (variance > 0)
            memcpy(
                map_insert(arena, &calibration->unsteady_rows, learner->name_hashes.items[i], NULL),
                &variance, sizeof variance);
    }
}

static struct error *learn_from_profiles(const struct inputs *inputs, struct release_cache *cache,
                                         struct calibration *calibration)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct conditions *conditions = calibration->conditions;
    const past_release_list *past = &conditions->past;
    size_t count = MIN(past->count, past_profiles_affordable(inputs));
    struct row_learner learner = {&scratch};
    const struct past_profile *before = NULL;
    double traffic_before = NAN;
    for (size_t i = past->count - count;
         count > FEWEST_LEARNED_STEPS && !inputs->options->replica_spread.is_given &&
         i < past->count;
         i++) {
        const struct past_profile *profile;
        TRY(past_release_profile(cache, inputs, past->items[i], &profile));
        if (!profile->total.process_count)
            continue;
        evidence_add_release(&scratch, &learner.total, profile->total);
        for (size_t row = 0; row < profile->rows.count; row++)
            evidence_add_release(&scratch, &learner.rows, profile->rows.items[row].value);
        double traffic = conditions_past_traffic(conditions, past->items[i]);
        if (before)
            add_step(&learner, before, profile, traffic_ratio(traffic_before, traffic));
        before = profile;
        traffic_before = traffic;
    }
    double spread = calibration_default_spread(inputs),
           z = critical_z(calibration->false_alarm_rate / 2);
    calibration->total = noise_learn(&learner.total, spread, z);
    calibration->rows = noise_learn(&learner.rows, spread, z);
    keep_unsteady_rows(inputs->arena, &learner, calibration);
    return NULL;
}

static struct error *divide_by_requests(struct inputs *inputs)
{
    if (!inputs->is_rate)
        return error_new(ERROR_USAGE,
                         "--per request divides a rate, and %s is none here; try --metric "
                         "alloc_space or --kind cpu, on several snapshots",
                         inputs->measure.metric);
    for (size_t side = 0; side < inputs->side_count; side++) {
        struct side_query query = query_of(inputs, side);
        side_gauges gauges;
        TRY(side_read_gauges(inputs->arena, inputs->sides[side].side, &query, MOST_GAUGE_PROCESSES,
                             &gauges));
        struct side_quantity requests = side_quantity_of(inputs->arena, &gauges, QUANTITY_REQUESTS);
        double rate = side_quantity_moments(&requests, 0).mean;
        if (rate <= 0)
            return error_new(ERROR_NOT_FOUND,
                             "--per request: no request was counted in %s; --requests names the "
                             "counter when collecting or importing",
                             inputs->sides[side].summary.selector);
        inputs_scale(inputs, side, 1 / rate);
        /* A figure for one request does not add up over replicas. */
        inputs->sides[side].summary.replica_count = 0;
    }
    const char *unit = inputs->measure.unit;
    inputs->measure.unit =
        arena_printf(inputs->arena, "%.*s/request", (int)strcspn(unit, "/"), unit);
    if (inputs->measure.objects_unit)
        inputs->measure.objects_unit = "count/request";
    return NULL;
}

static bool conditions_fit(const struct conditions *conditions, const struct inputs *inputs)
{
    return conditions && conditions->max_ages_ns[0] == query_of(inputs, 0).max_age_ns &&
           conditions->max_ages_ns[1] == query_of(inputs, 1).max_age_ns;
}

static struct error *calibrate(struct inputs *inputs, struct calibration_request request)
{
    const struct diff_options *options = inputs->options;
    struct release_cache own_cache = {inputs->arena},
                         *cache = request.cache ? request.cache : &own_cache;
    struct calibration *calibration = ARENA_NEW(inputs->arena, struct calibration);
    calibration->false_alarm_rate =
        request.false_alarm_rate > 0 ? request.false_alarm_rate : FALSE_ALARM_RATE;
    calibration->conditions = request.conditions;
    if (!conditions_fit(request.conditions, inputs)) {
        struct conditions *conditions = ARENA_NEW(inputs->arena, struct conditions);
        TRY(conditions_read(inputs, cache, conditions));
        calibration->conditions = conditions;
    }
    bool is_discounted =
        options->discounts_traffic && options->has_noise_model && !options->normalizes;
    calibration->traffic_ratio = is_discounted ? calibration->conditions->traffic.ratio : 1;
    TRY(learn_from_profiles(inputs, cache, calibration));
    inputs->calibration = calibration;
    return NULL;
}

struct error *inputs_open_calibrated(struct arena *arena, struct side *const *sides, size_t count,
                                     const struct diff_options *options, struct inputs_plan plan,
                                     struct calibration_request request, struct inputs *out)
{
    if (options->per == PER_REQUEST && options->normalizes)
        return error_new(ERROR_USAGE,
                         "--per request and --normalize both scale the sides; choose one");
    TRY(inputs_open(arena, sides, count, options, plan, out));
    if (count > 1)
        TRY(calibrate(out, request));
    return options->per == PER_REQUEST ? divide_by_requests(out) : NULL;
}

struct traffic_shift calibration_rescale_shift(const struct inputs *inputs,
                                               struct traffic_shift shift)
{
    if (inputs->options->per != PER_REQUEST || inputs->calibration->traffic_ratio == 1)
        return shift;
    double factor = inputs->sides[1].scale / inputs->sides[0].scale;
    return (struct traffic_shift){(1 + shift.least) * factor - 1, (1 + shift.most) * factor - 1,
                                  shift.error * factor};
}

struct traffic_shift calibration_row_shift(const struct inputs *inputs)
{
    if (!inputs->calibration)
        return (struct traffic_shift){0};
    /* Twice the callers each wait twice as long for a lock. */
    bool is_waiting =
        text_equal(inputs->measure.kind, "mutex") || text_equal(inputs->measure.kind, "block");
    return calibration_rescale_shift(
        inputs, traffic_band(pow(inputs->calibration->traffic_ratio, 1 + is_waiting)));
}

double calibration_row_variance(const struct inputs *inputs, const char *name)
{
    const struct calibration *calibration = inputs->calibration;
    const uint64_t *bits = calibration && calibration->unsteady_rows.count
                               ? map_find(&calibration->unsteady_rows, hash_text(name, 0))
                               : NULL;
    double variance = 0;
    if (bits)
        memcpy(&variance, bits, sizeof variance);
    return variance * pow(inputs->sides[0].scale, 2);
}
