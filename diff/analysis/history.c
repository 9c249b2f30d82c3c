#include "diff/analysis/history.h"

#include "base/text.h"
#include "diff/analysis/leaks.h"
#include "diff/rows/location.h"
#include "diff/side/metric.h"
#include "diff/stats/change_points.h"
#include "diff/stats/gauges.h"
#include "diff/stats/verdict.h"

#include <math.h>

/* The values to read of all releases together. */
enum { ROW_BUDGET = 12000000, MOST_POINTS = 48 };

struct tracer {
    struct arena *arena;
    struct diff_options options;
    struct study_plan plan;
    struct release_side *releases;
    struct arena *readings; /* one for each release, so that they can go one by one */
    size_t release_count;
    text_vector *warnings;
    bool has_matched_ages, has_sampled;
    bool had_values, has_values; /* before the filters and after them, in any release */

    /* The rest is for following rows. */
    struct lineage *lineage; /* NULL if all rows count */
    bool has_matched;
    struct step_sums sums;
    double first_total;   /* before filters, for --normalize */
    struct contrast ends; /* the model and floor of the last comparison */
};

static void tracer_release(struct tracer *tracer)
{
    for (size_t i = 0; i < tracer->release_count; i++)
        arena_release(&tracer->readings[i]);
}

static void add_to_steps(struct tracer *tracer, size_t release, const struct keying *keying,
                         size_t side)
{
    struct key_map map = lineage_map(tracer->lineage, release, keying, side);
    process_list processes = processes_fold(keying->study->arena, keying->study, side, &map);
    step_sums_add(&tracer->sums, release, &processes);
}

/* --normalize, for a study of one release. */
static void scale_to_first(struct tracer *tracer, size_t release, struct study_side *side)
{
    tracer->first_total = release ? tracer->first_total : side->unfiltered_total;
    if (tracer->options.normalizes && side->unfiltered_total != 0)
        side->scale = tracer->first_total / side->unfiltered_total;
}

/* The mean over processes in each of a few stretches of time. */
static point_list trace_total(struct arena *arena, const struct keying *keying)
{
    const struct study *study = keying->study;
    const struct study_side *side = &study->sides[0];
    struct key_map map = keying_map(keying, 0);
    struct tallies tallies = tallies_new(study->arena, map.key_count);
    double sums[MOST_POINTS] = {0}, weights[MOST_POINTS] = {0};
    int64_t first_ns = side->summary.first_unix_ns,
            stretch_ns = (side->summary.last_unix_ns - first_ns) / MOST_POINTS + 1;
    for (size_t i = 0; i < side->tracks.count; i++) {
        const struct track *track = side->tracks.items[i];
        struct columns columns = columns_find(track, study->measure.metric);
        double previous = 0;
        for (size_t at = 0; at < track->observation_count; at++) {
            tallies_clear(&tallies, true);
            tallies_add(&tallies, study->naming.sides[0].catalog, track, at, &columns, &map);
            double value = tallies.of[KEY_TOTAL].value,
                   weight = observation_weight(track, at, &columns, study->is_rate);
            int64_t point =
                MIN(MAX(track->observations[at].time_unix_ns - first_ns, 0) / stretch_ns,
                    MOST_POINTS - 1);
            sums[point] += weight > 0 ? value - previous : 0;
            weights[point] += weight;
            previous = columns_are_differenced(&columns, study->is_rate) ? value : 0;
        }
    }
    point_list points = {0};
    for (int64_t i = 0; i < MOST_POINTS; i++)
        if (weights[i] > 0)
            VECTOR_PUSH(
                arena, &points,
                (struct point){first_ns + i * stretch_ns + stretch_ns / 2, sums[i] / weights[i]});
    return points;
}

static struct error *describe_release(struct tracer *tracer, size_t index,
                                      struct history_service *service, struct history_release *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side *side = &tracer->releases[index].side;
    struct study study;
    struct keying keying;
    struct contrast contrast;
    TRY(study_open(&scratch, &side, 1, &tracer->options, tracer->plan, &study));
    keying_build(&study, study.measure.by, DETAIL_FUNCTIONS, &keying);
    if (tracer->lineage) {
        lineage_learn(tracer->lineage, index, &keying);
        tracer->has_matched |= lineage_keep(tracer->lineage, index, index, &keying);
    }
    struct key_map map = keying_map(&keying, 0);
    TRY(contrast_alone(&study, &map, &contrast));
    struct moments total = contrast.comparisons[KEY_TOTAL].new;
    size_t count = contrast.new.count;
    *out = (struct history_release){
        .info = tracer->releases[index].info,
        .total = count ? total.mean : NAN,
        .total_error =
            sqrt(process_variance(&contrast.model, total, count) / (double)MAX(count, 1)),
        .live_heap_bytes = gauges_mean(study.sides[0].reading, GAUGE_LIVE_HEAP_BYTES),
        .rss_bytes = gauges_mean(study.sides[0].reading, GAUGE_RSS_BYTES),
        .points = trace_total(tracer->arena, &keying)};
    out->info.process_count = study.sides[0].summary.process_count;
    out->info.snapshot_count = study.sides[0].summary.snapshot_count;
    if (study.is_rate || !service->measure.unit) {
        service->measure = study.measure;
        service->measure.metrics = (text_vector){0};
        service->measure.unit = arena_text(tracer->arena, study.measure.unit);
    }
    tracer->has_sampled |= study.sides[0].reading->unread_count > 0;
    tracer->had_values |= study.sides[0].unfiltered_total != 0;
    tracer->has_values |= study.sides[0].summary.total != 0;
    if (tracer->lineage && tracer->release_count > 2) {
        scale_to_first(tracer, index, &study.sides[0]);
        add_to_steps(tracer, index, &keying, 0);
    }
    return NULL;
}

static const struct diff_row *copy_row(struct arena *arena, struct diff_row row)
{
    row.place = place_copy(arena, &row.place);
    row.renamed_from = arena_text(arena, row.renamed_from);
    return arena_copy(arena, &row, sizeof row);
}

static struct error *compare_releases(struct tracer *tracer, size_t base, size_t new,
                                      struct history_release *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side *const sides[] = {&tracer->releases[base].side, &tracer->releases[new].side};
    struct study study;
    struct judgement judgement;
    TRY(study_open(&scratch, sides, 2, &tracer->options, tracer->plan, &study));
    keying_build(&study, study.measure.by, DETAIL_FUNCTIONS, &judgement.keying);
    if (tracer->lineage)
        lineage_keep(tracer->lineage, base, new, &judgement.keying);
    /* Two releases alone may be cut to a like age, and their step must agree with their change. */
    for (size_t side = 0; tracer->lineage && tracer->release_count == 2 && side < 2; side++)
        add_to_steps(tracer, side, &judgement.keying, side);
    TRY(judgement_finish(&study, !tracer->lineage, &judgement));
    tracer->ends = (struct contrast){judgement.contrast.model, .floor = judgement.contrast.floor};
    tracer->has_matched_ages |= study.like_age_ns > 0;
    const char *warning = NULL;
    if (new == base + 1 && !tracer->lineage)
        TRY(leaks_describe_unseen(&study, &warning));
    if (warning)
        VECTOR_PUSH(tracer->arena, tracer->warnings, arena_text(tracer->arena, warning));
    out->has_change = true;
    out->change = judgement.total;
    out->verdict = judgement.verdict;
    out->is_confident = judgement.contrast.is_confident;
    out->gauge = judgement.gauge
                     ? arena_copy(tracer->arena, judgement.gauge, sizeof *judgement.gauge)
                     : NULL;
    out->mover = judgement.mover_key == NO_INDEX
                     ? NULL
                     : copy_row(tracer->arena, judgement_row(&judgement, judgement.mover_key));
    return NULL;
}

static void forget_readings(struct side *side)
{
    arena_release(side->arena);
    side->readings[0] = side->readings[1] = NULL;
}

static struct error *trace_releases(struct tracer *tracer, struct history_service *out)
{
    size_t count = tracer->release_count;
    *out = (struct history_service){.service = tracer->releases[0].info.service};
    tracer->sums = step_sums_new(tracer->arena, count);
    for (size_t i = 0; i < count; i++) {
        struct history_release release;
        TRY(describe_release(tracer, i, out, &release));
        if (i > 0)
            TRY(compare_releases(tracer, i - 1, i, &release));
        if (i > 1)
            forget_readings(&tracer->releases[i - 1].side);
        VECTOR_PUSH(tracer->arena, &out->releases, release);
    }
    if (count > 2) {
        struct history_release overall;
        TRY(compare_releases(tracer, 0, count - 1, &overall));
        forget_readings(&tracer->releases[count - 1].side);
        out->has_overall = true;
        out->overall = overall.change;
        out->overall_gauge = overall.gauge;
        out->overall_verdict = overall.verdict;
    }
    return NULL;
}

static struct error *follow_rows(struct tracer *tracer, struct followed followed,
                                 struct history_service *out)
{
    struct lineage *lineage = tracer->lineage = ARENA_NEW(tracer->arena, struct lineage);
    TRY_WRAP(
        lineage_open(tracer->arena, followed, tracer->options.by, tracer->release_count, lineage),
        "--function");
    TRY(trace_releases(tracer, out));
    if (tracer->options.pairs_renames && lineage_pair_renames(lineage))
        TRY(trace_releases(tracer, out));
    if (tracer->release_count > 1)
        steps_find(&tracer->sums, lineage, &tracer->ends, (size_t)tracer->options.top_count, out);
    if (followed.pattern && !tracer->has_matched)
        REMARK(tracer->arena, tracer->warnings,
               "no row of %s matches '%s'; for all that a function calls, use --focus",
               out->service, followed.pattern);
    return regex_check(lineage->pattern);
}

/* Takes the measure from the newest release that has it, and moves those that have it to the front.
 */
static struct error *keep_measurable(struct tracer *tracer, size_t count)
{
    struct release_side *releases = tracer->releases;
    struct arena *arena = tracer->arena;
    struct side all = side_of_store(arena, releases[0].side.store,
                                    arena_printf(arena, "the service %s", releases[0].info.service),
                                    (span_list){0});
    for (size_t i = 0; i < count; i++)
        for (size_t span = 0; span < releases[i].side.spans.count; span++)
            VECTOR_PUSH(arena, &all.spans, releases[i].side.spans.items[span]);
    struct measure measure;
    TRY(measure_choose(arena, (struct side *const[]){&all}, 1, &tracer->options, &measure));
    tracer->options.kind = measure.kind;
    tracer->options.metric = measure.metric;
    tracer->readings = ARENA_ARRAY(arena, struct arena, count);
    for (size_t i = 0; i < count; i++) {
        struct side *side = &releases[i].side;
        bool has_metric = false;
        for (const struct span *span = side->spans.items;
             span < side->spans.items + side->spans.count; span++) {
            bool has = side_span_has(side, span, measure.kind, measure.metric);
            has_metric |= has;
            /* One unit for all: a release with a lone snapshot must not show a sum among rates. */
            tracer->plan.wants_rate |= has && span->series->snapshot_count > 1;
        }
        if (!has_metric) {
            REMARK(arena, tracer->warnings, "%s has no %s %s and is left out", side->selector,
                   measure.kind, measure.metric);
            continue;
        }
        side->arena = &tracer->readings[tracer->release_count];
        releases[tracer->release_count++] = releases[i];
    }
    return NULL;
}

static void add_remarks(const struct tracer *tracer, const char *service,
                        struct history_result *result)
{
    struct arena *arena = tracer->arena;
    if (tracer->had_values && !tracer->has_values)
        REMARK(arena, &result->warnings, "the filters leave nothing of %s", service);
    if (tracer->has_sampled)
        REMARK(arena, &result->notes,
               "Of the larger releases of %s, an even sample of the processes was read.", service);
    if (tracer->has_matched_ages)
        REMARK(arena, &result->notes,
               "Where one release of %s ran much longer than the next, the change is between "
               "processes of like age, so it differs from that of the totals (--match-ages off "
               "takes all).",
               service);
}

struct error *history_trace(struct arena *arena, struct release_side *releases, size_t count,
                            const struct diff_options *options, struct followed followed,
                            struct history_result *result)
{
    SCOPED(tracer_release)
    struct tracer tracer = {
        .arena = arena,
        .options = *options,
        .releases = releases,
        .warnings = &result->warnings,
        .plan = {.default_by = BY_OWNER, .row_budget = count > 4 ? ROW_BUDGET / count : 0}};
    struct history_service service;
    TRY(keep_measurable(&tracer, count));
    TRY(followed.pattern || followed.name ? follow_rows(&tracer, followed, &service)
                                          : trace_releases(&tracer, &service));
    VECTOR_PUSH(arena, &result->services, service);
    add_remarks(&tracer, service.service, result);
    return NULL;
}
