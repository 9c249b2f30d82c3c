#include "diff/side/side.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"

static const int64_t longest_warmup_ns = 10 * MINUTE_NS;

/* So few processes are read whatever they cost. */
enum { FEWEST_SAMPLED_COUNT = 12 };

span_list spans_of(struct arena *arena, const series_list *series, const char *release,
                   int64_t snapshot)
{
    span_list spans = {0};
    for (const struct series *one = series->items; one < series->items + series->count; one++)
        if (!release || text_equal(one->release, release))
            VECTOR_PUSH(arena, &spans,
                        (struct span){one, one->first_unix_ns, one->last_unix_ns, snapshot});
    return spans;
}

struct side side_of_store(struct arena *arena, struct store *store, const char *selector,
                          span_list spans)
{
    return (struct side){.selector = selector,
                         .description = selector,
                         .store = store,
                         .spans = spans,
                         .is_stored = true,
                         .has_known_kinds = true,
                         .arena = arena};
}

void side_from_readings(struct arena *arena, const struct reading *levels,
                        const struct reading *counters, struct side *out)
{
    *out = (struct side){.selector = levels->summary.selector,
                         .description = levels->summary.description,
                         .readings = {levels, counters},
                         .arena = arena};
    for (size_t i = 0; i < levels->data.track_count; i++) {
        const struct series *series = levels->data.tracks[i].series;
        VECTOR_PUSH(arena, &out->spans,
                    (struct span){series, series->first_unix_ns, series->last_unix_ns, 0});
    }
}

void side_from_profile(struct arena *arena, const struct profile *profile, const char *selector,
                       struct side *out)
{
    const struct catalog *catalog = &profile->catalog;
    int64_t time = profile->time_unix_ns;
    struct series *series = ARENA_NEW(arena, struct series);
    *series = (struct series){
        .service = "",
        .release = "",
        .instance = selector,
        .layout = &profile->layout,
        .binary = catalog->mappings.count ? catalog->mappings.items[0].build_id : "",
        .is_binary_certain = true,
        .started_unix_ns = time,
        .first_unix_ns = time,
        .last_unix_ns = time,
        .snapshot_count = 1};
    struct observation *observation = ARENA_NEW(arena, struct observation);
    *observation = (struct observation){time, profile->duration_ns, 1, catalog->sites.count,
                                        NULL, profile->values};
    struct track *track = ARENA_NEW(arena, struct track);
    *track = (struct track){series, observation, 1, 1, true, true};
    struct reading *reading = ARENA_NEW(arena, struct reading);
    reading->data = (struct dataset){*catalog, track, 1};
    reading->summary = (struct side_summary){
        .selector = selector,
        .description = arena_printf(arena, "one %s profile", profile->layout.kind),
        .process_count = 1,
        .snapshot_count = 1,
        .observation_count = 1,
        .first_unix_ns = time,
        .last_unix_ns = time};
    side_from_readings(arena, reading, reading, out);
}

struct reading_request reading_request_new(const char *kind, const char *metric, int64_t warmup_ns)
{
    return (struct reading_request){kind, metric, warmup_ns, .observation_count = 4,
                                    .row_budget = 3000000};
}

bool side_span_has(const struct side *side, const struct span *span, const char *kind,
                   const char *metric)
{
    const struct layout *layout = span->series->layout;
    return (!side->has_known_kinds || !kind || text_equal(layout->kind, kind)) &&
           (!metric || layout_find_metric(layout, metric) != NO_INDEX);
}

static enum temporality temporality_of(const struct span *span, const char *metric)
{
    const struct layout *layout = span->series->layout;
    return layout->metrics[layout_find_metric(layout, metric)].temporality;
}

static bool has_levels(const struct side *side, const struct reading_request *request)
{
    for (const struct span *span = side->spans.items; span < side->spans.items + side->spans.count;
         span++)
        if (side_span_has(side, span, request->kind, request->metric) &&
            temporality_of(span, request->metric) == TEMPORALITY_LEVEL)
            return true;
    return false;
}

/* The part of a process's life that the statistics use. */
static struct span settled_part(struct span span, const struct reading_request *request,
                                bool drops_warmup)
{
    const struct series *series = span.series;
    if (span.snapshot)
        return span;
    span.since_unix_ns = series->first_unix_ns;
    span.until_unix_ns = series->last_unix_ns;
    if (request->max_age_ns)
        span.until_unix_ns = MIN(span.until_unix_ns, series->started_unix_ns + request->max_age_ns);
    int64_t warmup_ns = request->warmup_ns;
    if (warmup_ns < 0)
        warmup_ns = MIN((span.until_unix_ns - series->started_unix_ns) / 4, longest_warmup_ns);
    if (drops_warmup)
        span.since_unix_ns =
            MAX(span.since_unix_ns, MIN(series->started_unix_ns + warmup_ns, span.until_unix_ns));
    return span;
}

static void summarize_spans(const struct side *side, const span_list *spans,
                            struct side_summary *out)
{
    const struct series *first = spans->items[0].series;
    *out = (struct side_summary){.selector = side->selector,
                                 .description = side->description,
                                 .process_count = spans->count,
                                 .first_unix_ns = INT64_MAX};
    if (side->is_stored) {
        out->service = first->service;
        out->release = first->release;
    }
    for (size_t i = 0; i < spans->count; i++) {
        const struct series *series = spans->items[i].series;
        out->snapshot_count += series->snapshot_count;
        out->stale_count += spans->items[i].snapshot ? 0 : series->stale_count;
        out->first_unix_ns = MIN(out->first_unix_ns, series->first_unix_ns);
        out->last_unix_ns = MAX(out->last_unix_ns, series->last_unix_ns);
        out->service = text_equal(out->service, series->service) ? out->service : NULL;
        out->release = text_equal(out->release, series->release) ? out->release : NULL;
    }
}

/* Keeps processes evenly spread through time, as many as the budget allows judging by one of them.
 */
static struct error *sample_spans(struct store *store, const struct read_plan *plan,
                                  size_t row_budget, span_list *spans)
{
    if (spans->count <= FEWEST_SAMPLED_COUNT)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct dataset probe = {0};
    TRY(store_read(store, &scratch, &spans->items[spans->count / 2], 1, plan, &probe));
    size_t row_count = 1;
    for (size_t i = 0; i < probe.tracks[0].observation_count; i++)
        row_count += probe.tracks[0].observations[i].row_count;
    size_t kept = MIN(spans->count, MAX(row_budget / row_count, FEWEST_SAMPLED_COUNT));
    for (size_t i = 0; i < kept; i++)
        spans->items[i] = spans->items[(2 * i + 1) * spans->count / (2 * kept)];
    spans->count = kept;
    return NULL;
}

/* A rate needs two snapshots, so a process that has them only with its warm-up keeps that. */
static bool restore_short_warmups(const struct dataset *data, const struct reading_request *request,
                                  span_list *spans)
{
    bool has_changed = false;
    for (size_t i = 0; i < spans->count && request->warmup_ns < 0; i++) {
        struct span whole = settled_part(spans->items[i], request, false);
        if (data->tracks[i].observation_count < 2 &&
            whole.since_unix_ns != spans->items[i].since_unix_ns) {
            spans->items[i] = whole;
            has_changed = true;
        }
    }
    return has_changed;
}

static struct error *read_gauges(struct side *side, const span_list *spans, struct reading *reading)
{
    struct gauge_set *gauges = ARENA_ARRAY(side->arena, struct gauge_set, spans->count);
    TRY(store_read_gauges(side->store, spans->items, spans->count, gauges));
    reading->gauges = gauges;
    return NULL;
}

static void count_observations(const struct reading_request *request, const span_list *spans,
                               struct reading *reading)
{
    for (size_t i = 0; i < spans->count; i++) {
        const struct series *series = spans->items[i].series;
        size_t used = MAX(reading->data.tracks[i].fresh_count, 1),
               fresh = series->snapshot_count - series->stale_count;
        reading->summary.observation_count += used;
        /* What a like age leaves out is no warm-up; its share of the time stands in for a count. */
        if (request->max_age_ns && spans->items[i].until_unix_ns < series->last_unix_ns)
            fresh = MIN(fresh,
                        used + (size_t)((double)fresh *
                                            (double)(spans->items[i].since_unix_ns -
                                                     series->first_unix_ns) /
                                            (double)(series->last_unix_ns - series->first_unix_ns) +
                                        0.5));
        reading->summary.warmup_count += fresh > used ? fresh - used : 0;
    }
}

static struct error *read_store(struct side *side, const struct reading_request *request,
                                span_list *spans, bool wants_counters, struct reading *out)
{
    struct read_plan plan = {wants_counters, request->observation_count};
    size_t count = spans->count;
    TRY(sample_spans(side->store, &plan, request->row_budget, spans));
    out->unread_count = count - spans->count;
    TRY(store_read(side->store, side->arena, spans->items, spans->count, &plan, &out->data));
    if (wants_counters && restore_short_warmups(&out->data, request, spans))
        TRY(store_read(side->store, side->arena, spans->items, spans->count, &plan, &out->data));
    count_observations(request, spans, out);
    return side->is_stored && !wants_counters ? read_gauges(side, spans, out) : NULL;
}

struct error *side_read(struct side *side, const struct reading_request *request,
                        const struct reading **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    span_list whole = {0}, settled = {0};
    /* A heap profile of ?seconds=30 holds changes, which have no mean with the levels beside it. */
    bool wants_counters = false, wants_levels = has_levels(side, request);
    for (const struct span *span = side->spans.items; span < side->spans.items + side->spans.count;
         span++) {
        if (!side_span_has(side, span, request->kind, request->metric) ||
            (wants_levels && temporality_of(span, request->metric) != TEMPORALITY_LEVEL))
            continue;
        VECTOR_PUSH(&scratch, &whole, *span);
        wants_counters |= temporality_of(span, request->metric) == TEMPORALITY_COUNTER;
        struct span part = settled_part(*span, request, true);
        if (part.since_unix_ns <= part.until_unix_ns)
            VECTOR_PUSH(&scratch, &settled, part);
    }
    if (!settled.count)
        return error_new(ERROR_NOT_FOUND, "%s has no sample type %s", side->selector,
                         request->metric);
    uint64_t key = hash_bytes(settled.items, settled.count * sizeof *settled.items,
                              request->observation_count ^ request->row_budget << 8);
    if (side->store &&
        (!side->readings[wants_counters] || side->reading_keys[wants_counters] != key)) {
        struct reading *reading = ARENA_NEW(side->arena, struct reading);
        summarize_spans(side, &whole, &reading->summary);
        TRY(read_store(side, request, &settled, wants_counters, reading));
        side->readings[wants_counters] = reading;
        side->reading_keys[wants_counters] = key;
    }
    *out = side->readings[wants_counters];
    return NULL;
}
