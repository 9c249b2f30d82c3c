#include "diff/side/side.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

static const int64_t longest_warmup_ns = 10 * MINUTE_NS;

range_list ranges_of(struct arena *arena, const series_list *series, const char *release,
                     int64_t snapshot)
{
    range_list ranges = {0};
    for (const struct series *one = series->items; one < series->items + series->count; one++)
        if (!release || text_equal(one->release, release))
            VECTOR_PUSH(
                arena, &ranges,
                (struct series_range){one, one->first_unix_ns, one->last_unix_ns, snapshot});
    return ranges;
}

void ranges_keep_evenly(range_list *ranges, size_t count)
{
    size_t kept = MIN(ranges->count, count);
    for (size_t i = 0; i < kept; i++)
        ranges->items[i] = ranges->items[(2 * i + 1) * ranges->count / (2 * kept)];
    ranges->count = kept;
}

struct side side_of_store(struct arena *arena, struct store *store, const char *selector,
                          range_list ranges)
{
    return (struct side){.selector = selector,
                         .description = selector,
                         .store = store,
                         .ranges = ranges,
                         .is_stored = true,
                         .has_known_kinds = true,
                         .arena = arena};
}

void side_from_data(struct arena *arena, const struct side_data *levels,
                    const struct side_data *counters, struct side *out)
{
    *out = (struct side){.selector = levels->summary.selector,
                         .description = levels->summary.description,
                         .side_data = {levels, counters},
                         .arena = arena};
    for (size_t i = 0; i < levels->dataset.series_count; i++) {
        const struct series *series = levels->dataset.series_data[i].series;
        VECTOR_PUSH(arena, &out->ranges,
                    (struct series_range){series, series->first_unix_ns, series->last_unix_ns, 0});
    }
}

void side_from_profile(struct arena *arena, const struct profile *profile, const char *selector,
                       struct side *out)
{
    const struct stack_table *stack_table = &profile->stack_table;
    int64_t time = profile->time_unix_ns;
    struct series *series = ARENA_NEW(arena, struct series);
    *series = (struct series){
        .service = "",
        .release = "",
        .instance = selector,
        .sample_types = &profile->sample_types,
        .binary = stack_table->mappings.count ? stack_table->mappings.items[0].build_id : "",
        .is_binary_certain = true,
        .started_unix_ns = time,
        .first_unix_ns = time,
        .last_unix_ns = time,
        .snapshot_count = 1};
    struct observation *observation = ARENA_NEW(arena, struct observation);
    *observation = (struct observation){time, profile->duration_ns, 1, stack_table->sites.count,
                                        NULL, profile->values};
    struct series_data *data = ARENA_NEW(arena, struct series_data);
    *data = (struct series_data){series, observation, 1, 1, true, true};
    struct side_data *side_data = ARENA_NEW(arena, struct side_data);
    side_data->dataset = (struct dataset){*stack_table, data, 1};
    side_data->summary = (struct side_summary){
        .selector = selector,
        .description = arena_printf(arena, "one %s profile", profile->sample_types.kind),
        .process_count = 1,
        .snapshot_count = 1,
        .observation_count = 1,
        .first_unix_ns = time,
        .last_unix_ns = time};
    side_from_data(arena, side_data, side_data, out);
}

struct side_query side_query_new(const char *kind, const char *metric, int64_t warmup_ns)
{
    return (struct side_query){kind, metric, warmup_ns, .observation_count = 4,
                               .budget = {1500000, 256, 3}};
}

bool side_range_has(const struct side *side, const struct series_range *range, const char *kind,
                    const char *metric)
{
    const struct sample_types *sample_types = range->series->sample_types;
    return (!side->has_known_kinds || !kind || text_equal(sample_types->kind, kind)) &&
           (!metric || sample_types_find_metric(sample_types, metric) != NO_INDEX);
}

int64_t side_oldest_age_ns(const struct side *side, const char *kind, const char *metric)
{
    int64_t age_ns = 0;
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series *series = side->ranges.items[i].series;
        if (side_range_has(side, &side->ranges.items[i], kind, metric))
            age_ns = MAX(age_ns, series->last_unix_ns - series->started_unix_ns);
    }
    return side->max_age_ns ? MIN(age_ns, side->max_age_ns) : age_ns;
}

bool side_has_young_data(const struct side *side, const char *kind, const char *metric,
                         int64_t age_ns)
{
    enum { ENOUGH_COUNT = 7 };
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series *series = side->ranges.items[i].series;
        double seen_ns = (double)(series->started_unix_ns + age_ns - series->first_unix_ns);
        double life_ns = (double)(series->last_unix_ns - series->first_unix_ns);
        if (side_range_has(side, &side->ranges.items[i], kind, metric) && seen_ns > 0 &&
            (double)(series->snapshot_count - series->stale_count) * fmin(1, seen_ns / life_ns) >=
                ENOUGH_COUNT)
            return true;
    }
    return false;
}

static enum temporality temporality_of(const struct series_range *range, const char *metric)
{
    const struct sample_types *sample_types = range->series->sample_types;
    return sample_types->metrics[sample_types_find_metric(sample_types, metric)].temporality;
}

static bool has_levels(const struct side *side, const struct side_query *request)
{
    for (const struct series_range *range = side->ranges.items;
         range < side->ranges.items + side->ranges.count; range++)
        if (side_range_has(side, range, request->kind, request->metric) &&
            temporality_of(range, request->metric) == TEMPORALITY_LEVEL)
            return true;
    return false;
}

/* A heap profile of ?seconds=30 holds changes, which have no mean with the levels beside it. */
static bool is_read(const struct side *side, const struct series_range *range,
                    const struct side_query *query, bool wants_levels)
{
    return side_range_has(side, range, query->kind, query->metric) &&
           (!wants_levels || temporality_of(range, query->metric) == TEMPORALITY_LEVEL);
}

int64_t side_first_unix_ns(const struct side *side, const char *kind, const char *metric)
{
    struct side_query query = {kind, metric};
    bool wants_levels = has_levels(side, &query);
    int64_t first_ns = INT64_MAX;
    for (size_t i = 0; i < side->ranges.count; i++)
        if (is_read(side, &side->ranges.items[i], &query, wants_levels))
            first_ns = MIN(first_ns, side->ranges.items[i].series->first_unix_ns);
    return first_ns;
}

/* The part of a process's life that the statistics use. */
static struct series_range settled_part(struct series_range range, const struct side_query *request,
                                        bool drops_warmup)
{
    const struct series *series = range.series;
    if (range.snapshot)
        return range;
    range.since_unix_ns = series->first_unix_ns;
    range.until_unix_ns = series->last_unix_ns;
    if (request->max_age_ns)
        range.until_unix_ns =
            MIN(range.until_unix_ns, series->started_unix_ns + request->max_age_ns);
    int64_t warmup_ns = request->warmup_ns;
    if (warmup_ns < 0)
        warmup_ns = MIN((range.until_unix_ns - series->started_unix_ns) / 4, longest_warmup_ns);
    if (drops_warmup)
        range.since_unix_ns =
            MAX(range.since_unix_ns, MIN(series->started_unix_ns + warmup_ns, range.until_unix_ns));
    return range;
}

static struct side_query limit_age(const struct side *side, struct side_query query)
{
    if (side->max_age_ns && (!query.max_age_ns || side->max_age_ns < query.max_age_ns))
        query.max_age_ns = side->max_age_ns;
    return query;
}

struct series_range side_settled_range(const struct side *side, struct series_range range,
                                       const struct side_query *query)
{
    struct side_query limited = limit_age(side, *query);
    return settled_part(range, &limited, true);
}

/* The processes' lives, added up, over the time in which any of them ran. */
static double count_replicas(const range_list *ranges)
{
    double lives_ns = 0, covered_ns = 0;
    int64_t reached_ns = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const struct series *series = ranges->items[i].series;
        lives_ns += (double)(series->last_unix_ns - series->first_unix_ns);
        covered_ns += (double)MAX(series->last_unix_ns - MAX(series->first_unix_ns, reached_ns), 0);
        reached_ns = MAX(reached_ns, series->last_unix_ns);
    }
    return covered_ns > 0 ? lives_ns / covered_ns : 0;
}

int64_t series_settled_unix_ns(const struct series *series, int64_t warmup_ns)
{
    struct side_query query = {.warmup_ns = warmup_ns};
    return settled_part((struct series_range){series}, &query, true).since_unix_ns;
}

static void summarize_ranges(const struct side *side, const range_list *ranges,
                             struct side_summary *out)
{
    const struct series *first = ranges->items[0].series;
    *out = (struct side_summary){.selector = side->selector,
                                 .description = side->description,
                                 .lasting_selector = side->lasting_selector,
                                 .process_count = ranges->count,
                                 .replica_count = count_replicas(ranges),
                                 .first_unix_ns = INT64_MAX};
    if (side->is_stored) {
        out->service = first->service;
        out->release = first->release;
    }
    for (size_t i = 0; i < ranges->count; i++) {
        const struct series *series = ranges->items[i].series;
        out->snapshot_count += series->snapshot_count;
        out->stale_count += ranges->items[i].snapshot ? 0 : series->stale_count;
        out->first_unix_ns = MIN(out->first_unix_ns, series->first_unix_ns);
        out->last_unix_ns = MAX(out->last_unix_ns, series->last_unix_ns);
        out->service = text_equal(out->service, series->service) ? out->service : NULL;
        out->release = text_equal(out->release, series->release) ? out->release : NULL;
    }
}

struct side_summary side_summarize(const struct side *side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map processes = {0};
    struct side_summary summary;
    summarize_ranges(side, &side->ranges, &summary);
    for (size_t i = 0; i < side->ranges.count; i++)
        map_insert(&scratch, &processes, (uint64_t)side->ranges.items[i].series->process, NULL);
    summary.process_count = side->store ? processes.count : summary.process_count;
    summary.replica_count = 0;
    summary.total = NAN;
    return summary;
}

/* A rate needs two snapshots, so a process that has them only with its warm-up keeps that. */
static bool restore_short_warmups(const struct dataset *dataset, const struct side_query *request,
                                  range_list *ranges)
{
    bool has_changed = false;
    for (size_t i = 0; i < ranges->count && request->warmup_ns < 0; i++) {
        struct series_range whole = settled_part(ranges->items[i], request, false);
        if (dataset->series_data[i].observation_count < 2 &&
            whole.since_unix_ns != ranges->items[i].since_unix_ns) {
            ranges->items[i] = whole;
            has_changed = true;
        }
    }
    return has_changed;
}

static struct error *read_gauges(struct side *side, const range_list *ranges,
                                 struct side_data *side_data)
{
    struct gauge_set *gauges = ARENA_ARRAY(side->arena, struct gauge_set, ranges->count);
    TRY(store_read_gauges(side->store, ranges->items, ranges->count, gauges));
    side_data->gauges = gauges;
    return NULL;
}

static void count_observations(const struct side_query *request, const range_list *ranges,
                               struct side_data *side_data)
{
    for (size_t i = 0; i < ranges->count; i++) {
        const struct series *series = ranges->items[i].series;
        size_t used = MAX(side_data->dataset.series_data[i].fresh_count, 1),
               fresh = series->snapshot_count - series->stale_count;
        side_data->summary.observation_count += used;
        /* What a like age leaves out is no warm-up; its share of the time stands in for a count. */
        if (request->max_age_ns && ranges->items[i].until_unix_ns < series->last_unix_ns)
            fresh = MIN(fresh,
                        used + (size_t)((double)fresh *
                                            (double)(ranges->items[i].since_unix_ns -
                                                     series->first_unix_ns) /
                                            (double)(series->last_unix_ns - series->first_unix_ns) +
                                        0.5));
        side_data->summary.warmup_count += fresh > used ? fresh - used : 0;
    }
}

static struct error *read_store(struct side *side, const struct side_query *request,
                                range_list *ranges, bool wants_counters, struct side_data *out)
{
    struct read_plan plan = {wants_counters, request->observation_count};
    size_t count = ranges->count;
    TRY(sampling_fit(side->store, request->budget, &side->measured, &plan, ranges->items,
                     &ranges->count));
    out->unread_count = count - ranges->count;
    TRY(store_read(side->store, side->arena, ranges->items, ranges->count, &plan, &out->dataset));
    if (wants_counters && restore_short_warmups(&out->dataset, request, ranges))
        TRY(store_read(side->store, side->arena, ranges->items, ranges->count, &plan,
                       &out->dataset));
    count_observations(request, ranges, out);
    return wants_counters ? NULL : read_gauges(side, ranges, out);
}

struct error *side_read(struct side *side, const struct side_query *query,
                        const struct side_data **out)
{
    const struct side_query limited = limit_age(side, *query), *request = &limited;
    SCOPED(arena_release) struct arena scratch = {0};
    range_list whole = {0}, settled = {0};
    bool wants_counters = false, wants_levels = has_levels(side, request);
    for (const struct series_range *range = side->ranges.items;
         range < side->ranges.items + side->ranges.count; range++) {
        if (!is_read(side, range, request, wants_levels))
            continue;
        VECTOR_PUSH(&scratch, &whole, *range);
        wants_counters |= temporality_of(range, request->metric) == TEMPORALITY_COUNTER;
        struct series_range part = settled_part(*range, request, true);
        if (part.since_unix_ns <= part.until_unix_ns)
            VECTOR_PUSH(&scratch, &settled, part);
    }
    if (!settled.count)
        return error_new(ERROR_NOT_FOUND, "%s has no sample type %s", side->selector,
                         request->metric);
    const size_t limits[] = {request->budget.row_count, request->budget.process_count,
                             request->observation_count};
    uint64_t key = hash_bytes(settled.items, settled.count * sizeof *settled.items,
                              hash_bytes(limits, sizeof limits, 0));
    /* What was read with more processes than are needed now serves too. */
    const struct side_data *known = side->side_data[wants_counters];
    if (side->store && (!known || side->side_data_keys[wants_counters] != key ||
                        (known->unread_count &&
                         known->dataset.series_count < request->budget.least_process_count))) {
        struct side_data *side_data = ARENA_NEW(side->arena, struct side_data);
        summarize_ranges(side, &whole, &side_data->summary);
        TRY(read_store(side, request, &settled, wants_counters, side_data));
        side->side_data[wants_counters] = side_data;
        side->side_data_keys[wants_counters] = key;
    }
    *out = side->side_data[wants_counters];
    return NULL;
}
