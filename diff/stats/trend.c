#include "diff/stats/trend.h"

#include "base/units.h"
#include "diff/stats/comparison.h"

#include <math.h>
#include <string.h>

enum { PART_COUNT = LEAK_PART_COUNT, LATE_PART = 4, RISING_STEP_COUNT = 4 };

/* Late growth must be this share of the whole's pace, and this many standard errors. */
static const double late_share = 0.5, late_z = 2.0;

/* A step counts as rising from this share of the mean step. */
static const double rising_share = 0.2;

/* One process cut into parts of equally many observations. */
struct course {
    double hours[PART_COUNT];
    struct tally (*means)[PART_COUNT]; /* of each key */
    bool has_allocations;
};

/* Sums over processes. */
struct growth {
    double whole, whole_variance, late, late_variance;
    double steps[PART_COUNT - 1];
    double last, allocated;
};

struct fit {
    struct growth *of; /* each key */
    double hours, late_hours, quantum;
    size_t process_count;
};

static void follow_course(const struct keying *keying, size_t side, const struct track *track,
                          struct tallies *tallies, struct course *course)
{
    const struct study *study = keying->study;
    struct key_map map = keying_map(keying, side);
    struct columns columns = columns_find(track, study->measure.metric);
    course->has_allocations = columns.allocated != NO_INDEX;
    for (size_t part = 0, next = 0; part < PART_COUNT; part++) {
        double count = 0, hours = 0;
        tallies_clear(tallies, false);
        for (; next < track->observation_count &&
               next * PART_COUNT / track->observation_count == part;
             next++) {
            const struct observation *observation = &track->observations[next];
            tallies_add(tallies, study->naming.sides[side].catalog, track, next, &columns, &map);
            count += (double)observation->snapshot_count;
            hours += (double)observation->snapshot_count *
                     (double)(observation->time_unix_ns - track->observations[0].time_unix_ns) /
                     HOUR_NS;
        }
        course->hours[part] = hours / count;
        for (size_t i = 0; i < tallies->count; i++) {
            const struct tally *sum = &tallies->of[tallies->keys[i]];
            course->means[tallies->keys[i]][part] =
                (struct tally){sum->value / count, sum->variance / count, 0, sum->allocated / count,
                               sum->allocated_variance / count};
        }
    }
}

static double change_variance(const struct tally *earlier, const struct tally *later,
                              bool has_allocations)
{
    if (!has_allocations)
        return earlier->variance + later->variance;
    return shared_variance(earlier->variance, later->variance,
                           later->allocated_variance - earlier->allocated_variance);
}

static void add_growth(const struct tally means[PART_COUNT], bool has_allocations,
                       struct growth *growth)
{
    const struct tally *last = &means[PART_COUNT - 1];
    double whole = last->value - means[0].value, roughness = 0;
    for (size_t i = 0; i + 1 < PART_COUNT; i++) {
        double step = means[i + 1].value - means[i].value,
               departure = step - whole / (PART_COUNT - 1);
        growth->steps[i] += step;
        roughness += departure * departure / (PART_COUNT - 2);
    }
    growth->whole += whole;
    growth->whole_variance += change_variance(&means[0], last, has_allocations) + roughness;
    growth->late += last->value - means[LATE_PART].value;
    growth->late_variance +=
        fmax(change_variance(&means[LATE_PART], last, has_allocations), roughness);
    growth->last += last->value;
    growth->allocated += has_allocations ? last->allocated - means[0].allocated : NAN;
}

static bool is_still_growing_in_steps(const struct fit *fit, const struct growth *growth,
                                      bool has_noise)
{
    size_t rising_count = 0;
    for (size_t i = 0; i + 1 < PART_COUNT; i++)
        rising_count += growth->steps[i] > rising_share * growth->whole / (PART_COUNT - 1);
    return growth->late / fit->late_hours >= late_share * growth->whole / fit->hours &&
           (!has_noise || growth->late >= late_z * sqrt(growth->late_variance)) &&
           rising_count >= RISING_STEP_COUNT;
}

double trend_floor(const struct study *study, double total)
{
    if (study->options->min_change.is_given)
        return amount_resolve(study->options->min_change, total, study->measure.unit);
    return fmax(measure_least_change(&study->measure), total / 100);
}

static void judge_growth(const struct keying *keying, const struct fit *fit, struct trends *out)
{
    double count = (double)fit->process_count;
    bool has_noise = keying->study->options->has_noise_model;
    out->floor = trend_floor(keying->study, fit->of[KEY_TOTAL].last / count);
    size_t tested_count = 0;
    for (size_t key = KEY_JUDGED; key < keying->keys.count; key++)
        tested_count += fit->of[key].last / count >= out->floor && fit->of[key].last > 0;
    double z = critical_z(2 * FALSE_ALARM_RATE / (double)MAX(tested_count, 1)); /* one-sided */
    struct trend *trends = ARENA_ARRAY(keying->study->arena, struct trend, keying->keys.count);
    for (uint32_t key = 0; key < keying->keys.count; key++) {
        const struct growth *growth = &fit->of[key];
        double error =
            has_noise ? sqrt(fmax(growth->whole_variance, fabs(growth->whole) * fit->quantum)) : 0;
        bool has_grown = growth->whole > 0 && growth->whole >= z * error &&
                         growth->whole / count >= out->floor && key != keying->profiler_key;
        trends[key] = (struct trend){
            .has_grown = has_grown,
            .is_leak = has_grown && is_still_growing_in_steps(fit, growth, has_noise),
            .per_hour = growth->whole / fit->hours,
            .error_per_hour = error / fit->hours,
            .now = growth->last / count,
            .kept_share =
                growth->allocated > 0 ? fmax(0, fmin(1, growth->whole / growth->allocated)) : NAN};
    }
    out->of = trends;
}

static bool can_show_leak(const struct track *track)
{
    return track->fresh_count >= LEAK_COLLECTION_COUNT && track->observation_count >= PART_COUNT &&
           track_length_ns(track) > 0;
}

struct trends trends_test(const struct keying *keying, size_t side)
{
    const struct study_side *source = &keying->study->sides[side];
    struct trends trends = {0};
    for (size_t i = 0; i < source->tracks.count; i++)
        if (can_show_leak(source->tracks.items[i]))
            trends.window_ns = MAX(trends.window_ns, track_length_ns(source->tracks.items[i]));
    if (!trends.window_ns)
        return trends;
    SCOPED(arena_release) struct arena scratch = {0};
    struct tallies tallies = tallies_new(&scratch, keying->keys.count);
    struct course course = {.means =
                                arena_allocate(&scratch, keying->keys.count, sizeof *course.means)};
    struct fit fit = {.of = ARENA_ARRAY(&scratch, struct growth, keying->keys.count)};
    for (size_t i = 0; i < source->tracks.count; i++) {
        const struct track *track = source->tracks.items[i];
        if (!can_show_leak(track))
            continue;
        follow_course(keying, side, track, &tallies, &course);
        for (size_t at = 0; at < tallies.count; at++) {
            add_growth(course.means[tallies.keys[at]], course.has_allocations,
                       &fit.of[tallies.keys[at]]);
            memset(course.means[tallies.keys[at]], 0, sizeof *course.means);
        }
        tallies_clear(&tallies, true);
        fit.hours += course.hours[PART_COUNT - 1] - course.hours[0];
        fit.late_hours += course.hours[PART_COUNT - 1] - course.hours[LATE_PART];
        fit.quantum = fmax(fit.quantum, columns_find(track, keying->study->measure.metric).quantum);
        fit.process_count++;
    }
    judge_growth(keying, &fit, &trends);
    return trends;
}
