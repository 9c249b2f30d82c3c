#include "diff/history.h"

#include "base/text.h"
#include "diff/gauges.h"
#include "diff/leaks.h"
#include "diff/measure.h"
#include "diff/steps.h"
#include "diff/verdict.h"

#include <math.h>

/* The values to read of all releases together. */
enum { ROW_BUDGET = 12000000, MOST_POINTS = 48 };

struct tracer {
    struct arena *arena;
    struct diff_options options;
    struct study_plan plan;
    struct regex *pattern; /* or NULL */
    bool has_matched, has_matched_ages;
    struct arena *readings; /* one for each release, so that they can go one by one */
    size_t release_count;
    text_vector *warnings;
};

static void tracer_release(struct tracer *tracer)
{
    for (size_t i = 0; i < tracer->release_count; i++)
        arena_release(&tracer->readings[i]);
}

static void build_keying(struct tracer *tracer, const struct study *study, struct keying *out)
{
    keying_build(study, study->measure.by, DETAIL_FUNCTIONS, out);
    if (tracer->pattern)
        tracer->has_matched |= keying_keep_matches(out, tracer->pattern, true);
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

static struct error *describe_release(struct tracer *tracer, struct release_side *release,
                                      struct history_service *service, struct history_release *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct side *side = &release->side;
    struct study study;
    struct keying keying;
    struct contrast contrast;
    TRY(study_open(&scratch, &side, 1, &tracer->options, tracer->plan, &study));
    build_keying(tracer, &study, &keying);
    struct key_map map = keying_map(&keying, 0);
    TRY(contrast_processes(&study, (process_list){0}, processes_fold(&scratch, &study, 0, &map),
                           &map, &contrast));
    struct moments total = contrast.comparisons[KEY_TOTAL].new;
    size_t count = contrast.new.count;
    *out = (struct history_release){
        .info = release->info,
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
    return NULL;
}

static const struct diff_row *copy_row(struct arena *arena, struct diff_row row)
{
    row.place = (struct place){arena_text(arena, row.place.name), arena_text(arena, row.place.file),
                               row.place.line, arena_text(arena, row.place.via),
                               arena_text(arena, row.place.dso)};
    row.renamed_from = arena_text(arena, row.renamed_from);
    return arena_copy(arena, &row, sizeof row);
}

static struct error *compare_releases(struct tracer *tracer, struct side *base, struct side *new,
                                      bool are_neighbours, struct history_release *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct study study;
    struct judgement judgement;
    TRY(study_open(&scratch, (struct side *const[]){base, new}, 2, &tracer->options, tracer->plan,
                   &study));
    build_keying(tracer, &study, &judgement.keying);
    TRY(judgement_finish(&study, !tracer->pattern, &judgement));
    tracer->has_matched_ages |= study.like_age_ns > 0;
    const char *warning = NULL;
    if (are_neighbours && !tracer->pattern)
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

static struct error *trace_releases(struct tracer *tracer, struct release_side *releases,
                                    struct history_service *out)
{
    size_t count = tracer->release_count;
    for (size_t i = 0; i < count; i++) {
        struct history_release release;
        TRY(describe_release(tracer, &releases[i], out, &release));
        if (i > 0)
            TRY(compare_releases(tracer, &releases[i - 1].side, &releases[i].side, true, &release));
        if (i > 1 && !tracer->pattern)
            forget_readings(&releases[i - 1].side);
        VECTOR_PUSH(tracer->arena, &out->releases, release);
    }
    if (count > 2) {
        struct history_release overall;
        TRY(compare_releases(tracer, &releases[0].side, &releases[count - 1].side, false,
                             &overall));
        out->has_overall = true;
        out->overall = overall.change;
        out->overall_gauge = overall.gauge;
        out->overall_verdict = overall.verdict;
    }
    if (!tracer->pattern || count < 2)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct side **sides = ARENA_ARRAY(&scratch, struct side *, count);
    for (size_t i = 0; i < count; i++)
        sides[i] = &releases[i].side;
    struct study study;
    struct keying keying;
    TRY(study_open(&scratch, sides, count, &tracer->options, tracer->plan, &study));
    build_keying(tracer, &study, &keying);
    return steps_find(tracer->arena, &keying, out);
}

/* Takes the measure from the newest release that has it, and moves those that have it to the front.
 */
static struct error *keep_measurable(struct tracer *tracer, struct release_side *releases,
                                     size_t count)
{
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
            VECTOR_PUSH(arena, tracer->warnings,
                        arena_printf(arena, "%s has no %s %s and is left out", side->selector,
                                     measure.kind, measure.metric));
            continue;
        }
        side->arena = &tracer->readings[tracer->release_count];
        releases[tracer->release_count++] = releases[i];
    }
    return NULL;
}

struct error *history_trace(struct arena *arena, struct release_side *releases, size_t count,
                            const struct diff_options *options, const char *pattern,
                            struct history_result *result)
{
    SCOPED(tracer_release)
    struct tracer tracer = {
        .arena = arena,
        .options = *options,
        .warnings = &result->warnings,
        .plan = {.default_by = BY_OWNER, .row_budget = count > 4 ? ROW_BUDGET / count : 0}};
    if (pattern)
        TRY_WRAP(regex_compile(arena, pattern, REGEX_ANYWHERE, &tracer.pattern), "--function");
    struct history_service service = {.service = releases[0].info.service};
    TRY(keep_measurable(&tracer, releases, count));
    TRY(trace_releases(&tracer, releases, &service));
    TRY(regex_check(tracer.pattern));
    VECTOR_PUSH(arena, &result->services, service);
    if (pattern && !tracer.has_matched)
        VECTOR_PUSH(
            arena, &result->warnings,
            arena_printf(arena,
                         "no row of %s matches '%s'; for all that a function calls, use --focus",
                         service.service, pattern));
    if (tracer.has_matched_ages)
        VECTOR_PUSH(
            arena, &result->notes,
            arena_printf(arena,
                         "Where one release of %s ran much longer than the next, the change is "
                         "between processes of like age, "
                         "so it differs from that of the totals (--match-ages off takes all).",
                         service.service));
    return NULL;
}
