/* The rule for growth in processes with too few collections to fit; see diff/stats/trend.h. */
#include "base/units.h"
#include "diff/stats/trend.h"

#include <math.h>
#include <string.h>

enum { THIRD_COUNT = 3 };

struct third {
    double lowest, highest;
    struct tally sum;
    size_t seen_count; /* observations since the row first appeared */
};

struct rise {
    double growth, variance, allocated, last;
    size_t process_count; /* in which its floor rose */
};

struct survey {
    const struct keying *keying;
    size_t side;
    struct tallies tallies;
    struct third (*thirds)[THIRD_COUNT]; /* of each key, in one process */
    struct rise *rises;
    double hours;
    size_t process_count;
};

static void third_add(struct third *third, const struct tally *tally, double snapshot_count)
{
    double value = tally->value / snapshot_count;
    third->lowest = third->seen_count ? fmin(third->lowest, value) : value;
    third->highest = fmax(third->highest, value);
    third->sum.value += value;
    third->sum.variance += tally->variance / snapshot_count;
    third->sum.allocated += tally->allocated;
    third->seen_count++;
}

static void add_rise(struct third thirds[THIRD_COUNT], const size_t counts[THIRD_COUNT],
                     double floor, struct rise *rise)
{
    for (size_t i = 0; i < THIRD_COUNT; i++)
        if (thirds[i].seen_count < counts[i])
            thirds[i].lowest = 0;
    const struct third *first = &thirds[0], *last = &thirds[2];
    double first_count = (double)counts[0], last_count = (double)counts[2];
    rise->process_count += first->lowest < thirds[1].lowest && thirds[1].lowest < last->lowest &&
                           last->lowest - first->highest >= floor;
    rise->growth += last->sum.value / last_count - first->sum.value / first_count;
    rise->variance += last->sum.variance / last_count + first->sum.variance / first_count;
    rise->allocated += last->sum.allocated / last_count - first->sum.allocated / first_count;
}

static void survey_process(struct survey *survey, const struct track *track, double floor)
{
    const struct study *study = survey->keying->study;
    struct key_map map = keying_map(survey->keying, survey->side);
    struct columns columns = columns_find(track, study->measure.metric);
    struct tallies *tallies = &survey->tallies;
    size_t counts[THIRD_COUNT] = {0};
    double hours[THIRD_COUNT] = {0}, snapshot_count = 1;
    for (size_t at = 0; at < track->observation_count; at++) {
        size_t third = at * THIRD_COUNT / track->observation_count;
        snapshot_count = (double)track->observations[at].snapshot_count;
        tallies_clear(tallies, false);
        tallies_add(tallies, study->naming.sides[survey->side].catalog, track, at, &columns, &map);
        for (size_t i = 0; i < tallies->count; i++)
            third_add(&survey->thirds[tallies->keys[i]][third], &tallies->of[tallies->keys[i]],
                      snapshot_count);
        counts[third]++;
        hours[third] +=
            (double)(track->observations[at].time_unix_ns - track->observations[0].time_unix_ns) /
            HOUR_NS;
    }
    for (size_t i = 0; i < tallies->count; i++) {
        uint32_t key = tallies->keys[i];
        add_rise(survey->thirds[key], counts, floor, &survey->rises[key]);
        survey->rises[key].last += tallies->of[key].value / snapshot_count;
        memset(survey->thirds[key], 0, sizeof *survey->thirds);
    }
    tallies_clear(tallies, true);
    survey->hours += hours[2] / (double)counts[2] - hours[0] / (double)counts[0];
    survey->process_count++;
}

struct trends trends_find_rising_floors(const struct keying *keying, size_t side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct study_side *source = &keying->study->sides[side];
    size_t key_count = keying->keys.count;
    struct survey survey = {.keying = keying,
                            .side = side,
                            .tallies = tallies_new(&scratch, key_count),
                            .thirds = arena_allocate(&scratch, key_count, sizeof *survey.thirds),
                            .rises = ARENA_ARRAY(&scratch, struct rise, key_count)};
    struct trends trends = {.floor = trend_floor(keying->study, source->summary.total)};
    for (size_t i = 0; i < source->tracks.count; i++) {
        const struct track *track = source->tracks.items[i];
        trends.window_ns = MAX(trends.window_ns, track_length_ns(track));
        if (track->observation_count >= GROWTH_COLLECTION_COUNT && track_length_ns(track) > 0)
            survey_process(&survey, track, trends.floor);
    }
    if (!survey.process_count)
        return trends;
    struct trend *of = ARENA_ARRAY(keying->study->arena, struct trend, key_count);
    for (uint32_t key = 0; key < key_count; key++) {
        const struct rise *rise = &survey.rises[key];
        of[key] = (struct trend){
            .has_grown =
                2 * rise->process_count > survey.process_count && key != keying->profiler_key,
            .per_hour = rise->growth / survey.hours,
            .error_per_hour = sqrt(rise->variance) / survey.hours,
            .now = rise->last / (double)survey.process_count,
            .kept_share =
                rise->allocated > 0 ? fmax(0, fmin(1, rise->growth / rise->allocated)) : NAN};
    }
    trends.of = of;
    return trends;
}
