#include "diff/rows/inputs.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/rows/aggregate.h"
#include "diff/side/metric.h"

#include <math.h>

/* Caches fill with age, so sides whose ages differ by both of these are not compared as they are.
 */
enum { UNLIKE_AGE_RATIO = 3 };
static const int64_t unlike_age_gap_ns = 10 * MINUTE_NS;

/* The greatest age at which the side saw any of its processes. */
static int64_t oldest_age_ns(const struct side *side, const struct measure *measure)
{
    int64_t age_ns = 0;
    for (size_t i = 0; i < side->spans.count; i++) {
        const struct series *series = side->spans.items[i].series;
        if (side_span_has(side, &side->spans.items[i], measure->kind, measure->metric))
            age_ns = MAX(age_ns, series->last_unix_ns - series->started_unix_ns);
    }
    return age_ns;
}

/* Whether some process of the side has enough snapshots up to that age to stand for it. */
static bool has_enough_young_data(const struct side *side, const struct measure *measure,
                                  int64_t age_ns)
{
    enum { ENOUGH_COUNT = 7 };
    for (size_t i = 0; i < side->spans.count; i++) {
        const struct series *series = side->spans.items[i].series;
        double seen_ns = (double)(series->started_unix_ns + age_ns - series->first_unix_ns);
        double life_ns = (double)(series->last_unix_ns - series->first_unix_ns);
        if (side_span_has(side, &side->spans.items[i], measure->kind, measure->metric) &&
            seen_ns > 0 &&
            (double)(series->snapshot_count - series->stale_count) * fmin(1, seen_ns / life_ns) >=
                ENOUGH_COUNT)
            return true;
    }
    return false;
}

/* Returns the side to cut to study->like_age_ns, or NO_INDEX. */
static uint32_t match_ages(struct study *study, struct side *const *sides)
{
    if (study->side_count != 2 || (!sides[0]->store && !sides[1]->store))
        return NO_INDEX;
    const int64_t ages_ns[] = {oldest_age_ns(sides[0], &study->measure),
                               oldest_age_ns(sides[1], &study->measure)};
    uint32_t older = ages_ns[1] > ages_ns[0];
    int64_t young_ns = ages_ns[!older], old_ns = ages_ns[older];
    bool is_age_unknown = !sides[!older]->is_stored && young_ns == 0; /* as of a lone file */
    if (is_age_unknown || old_ns / UNLIKE_AGE_RATIO <= young_ns ||
        old_ns - young_ns <= unlike_age_gap_ns)
        return NO_INDEX;
    study->has_unlike_ages = !study->options->matches_ages || !sides[older]->has_whole_lives ||
                             !has_enough_young_data(sides[older], &study->measure, young_ns);
    if (study->has_unlike_ages)
        return NO_INDEX;
    study->like_age_ns = young_ns;
    study->has_cut_newer = older == 1;
    return older;
}

/* Counters become rates once a process has several snapshots, and deltas if their durations are
 * known too. */
static void decide_rate(struct study *study, bool wants_rate)
{
    bool has_several = wants_rate, has_durations = true;
    for (size_t side = 0; side < study->side_count; side++) {
        const struct dataset *data = &study->sides[side].reading->data;
        for (const struct track *track = data->tracks; track < data->tracks + data->track_count;
             track++) {
            study->temporality = columns_find(track, study->measure.metric).temporality;
            has_several |= track->series->snapshot_count > 1;
            for (size_t i = 0;
                 i < track->observation_count && study->temporality == TEMPORALITY_DELTA; i++)
                has_durations &= track->observations[i].duration_ns > 0;
        }
    }
    study->is_rate = study->temporality != TEMPORALITY_LEVEL && has_several && has_durations;
    if (!study->is_rate)
        return;
    study->measure.unit = arena_printf(study->arena, "%s/second", study->measure.unit);
    if (study->measure.objects_unit)
        study->measure.objects_unit = "count/second";
}

static void choose_tracks(const struct study *study, struct study_side *side)
{
    const struct dataset *data = &side->reading->data;
    /* One interval gives a rate but no idea of its noise, so it counts only for want of better. */
    for (size_t needed = 2; needed > 0 && !side->tracks.count; needed--) {
        for (const struct track *track = data->tracks; track < data->tracks + data->track_count;
             track++) {
            struct columns columns = columns_find(track, study->measure.metric);
            bool is_counted = columns_are_differenced(&columns, study->is_rate);
            if (columns.is_filled && track_weight(track, &columns, study->is_rate) > 0 &&
                (!is_counted || track->observation_count > needed))
                VECTOR_PUSH(study->arena, &side->tracks, track);
        }
    }
}

/* Returns the total before filters. */
static double sum_sites(const struct study *study, size_t index)
{
    struct study_side *side = &study->sides[index];
    size_t site_count = side->reading->data.catalog.sites.count;
    double *means = ARENA_ARRAY(study->arena, double, site_count);
    for (size_t i = 0; i < side->tracks.count; i++)
        track_add_site_means(side->tracks.items[i], study->measure.metric, study->is_rate,
                             1 / (double)side->tracks.count, means);
    long double whole = 0, kept = 0;
    for (size_t site = 0; site < site_count; site++)
        whole += means[site];
    double base_whole = study->sides[0].unfiltered_total;
    side->scale = 1;
    if (index && study->options->normalizes)
        side->scale = whole == 0 ? 0 : base_whole / (double)whole;
    for (size_t site = 0; site < site_count; site++) {
        means[site] *=
            study->naming.sides[index].sites[site].depth == DROPPED_DEPTH ? 0 : side->scale;
        kept += means[site];
    }
    side->site_means = means;
    side->summary = side->reading->summary;
    side->summary.total = side->tracks.count ? (double)kept : NAN;
    return (double)whole;
}

static void sum_sides(struct study *study, struct study_plan plan)
{
    decide_rate(study, plan.wants_rate);
    for (size_t i = 0; i < study->side_count; i++) {
        choose_tracks(study, &study->sides[i]);
        study->sides[i].unfiltered_total = sum_sites(study, i);
    }
}

struct error *study_open(struct arena *arena, struct side *const *sides, size_t count,
                         const struct diff_options *options, struct study_plan plan,
                         struct study *out)
{
    *out = (struct study){.arena = arena,
                          .options = options,
                          .measure.by = options->by ? options->by : plan.default_by,
                          .sides = ARENA_ARRAY(arena, struct study_side, count),
                          .side_count = count};
    TRY(measure_choose(arena, sides, count, options, &out->measure));
    TRY_WRAP(amount_check(options->min_change, out->measure.unit), "--min-change");
    uint32_t cut_side = match_ages(out, sides);
    const struct catalog **catalogs = ARENA_ARRAY(arena, const struct catalog *, count);
    for (size_t i = 0; i < count; i++) {
        struct reading_request request =
            reading_request_new(out->measure.kind, out->measure.metric, options->warmup_ns);
        request.max_age_ns = i == cut_side ? out->like_age_ns : 0;
        request.observation_count =
            plan.observation_count ? plan.observation_count : request.observation_count;
        request.row_budget = plan.row_budget ? plan.row_budget : request.row_budget;
        out->sides[i].side = sides[i];
        TRY(side_read(sides[i], &request, &out->sides[i].reading));
        catalogs[i] = &out->sides[i].reading->data.catalog;
    }
    TRY(naming_build(arena, catalogs, count, options, &out->naming));
    sum_sides(out, plan);
    return NULL;
}

static bool has_read_enough(const struct study *study, const char *metric, struct study_plan plan)
{
    for (size_t side = 0; side < study->side_count; side++) {
        const struct dataset *data = &study->sides[side].reading->data;
        for (const struct track *track = data->tracks; track < data->tracks + data->track_count;
             track++)
            if (!columns_find(track, metric).is_filled ||
                (study->sides[side].side->store &&
                 track->observation_count < MIN(track->fresh_count, plan.observation_count)))
                return false;
    }
    return true;
}

struct error *study_derive(const struct study *study, const char *kind, const char *metric,
                           struct study_plan plan, struct study *out)
{
    struct arena *arena = study->arena;
    struct diff_options *options = arena_copy(arena, study->options, sizeof *options);
    options->kind = kind;
    options->metric = metric;
    options->by = BY_OWNER;
    options->normalizes = false;
    options->min_change = (struct amount){0};
    struct side **sides = ARENA_ARRAY(arena, struct side *, study->side_count);
    for (size_t i = 0; i < study->side_count; i++)
        sides[i] = study->sides[i].side;
    if (!text_equal(kind, study->measure.kind) || !has_read_enough(study, metric, plan))
        return study_open(arena, sides, study->side_count, options, plan, out);
    *out = *study;
    out->options = options;
    out->measure.by = BY_OWNER;
    if (text_equal(metric, study->measure.metric) && !study->options->normalizes)
        return NULL;
    TRY(measure_choose(arena, sides, study->side_count, options, &out->measure));
    out->sides = ARENA_ARRAY(arena, struct study_side, study->side_count);
    for (size_t i = 0; i < study->side_count; i++)
        out->sides[i] = (struct study_side){.side = sides[i], .reading = study->sides[i].reading};
    sum_sides(out, plan);
    return NULL;
}

struct error *study_need_values(const struct study *study)
{
    for (size_t i = 0; i < study->side_count; i++)
        if (!study->sides[i].tracks.count)
            return error_new(ERROR_NOT_FOUND, NO_RATE_FORMAT, study->sides[i].summary.selector,
                             study->measure.metric);
    return NULL;
}
