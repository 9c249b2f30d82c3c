#include "tests/support/answers.h"

#include "base/map.h"
#include "base/units.h"
#include "store/content_hash.h"

#include <inttypes.h>

/* A store's answers as text, a line for each row. */
struct transcript {
    struct store *store;
    struct arena *arena;
    struct map processes; /* numbered in order of appearance */
    text_vector lines;
};

#define SAY(transcript, ...)                               \
    VECTOR_PUSH((transcript)->arena, &(transcript)->lines, \
                arena_printf((transcript)->arena, __VA_ARGS__))

static uint64_t process_number(struct transcript *transcript, int64_t id)
{
    bool is_new;
    uint64_t *number = map_insert(transcript->arena, &transcript->processes, (uint64_t)id, &is_new);
    if (is_new)
        *number = transcript->processes.count;
    return *number;
}

/* Covers every value, frame and label, in any order. */
static uint64_t values_hash(const struct content_hashes *content,
                            const struct sample_types *sample_types,
                            const struct observation *observation)
{
    uint64_t hash = 0;
    for (size_t row = 0; row < observation->row_count; row++) {
        size_t site = observation->sites ? observation->sites[row] : row;
        hash += content_values_hash(
            content_site_hash(content, &content->stack_table->sites.items[site]),
            observation->values + row * sample_types->metric_count, sample_types->metric_count);
    }
    return hash;
}

static void say_dataset(struct transcript *transcript, const struct series_range *ranges,
                        size_t count, struct read_plan plan)
{
    struct dataset dataset;
    assert_ok(store_read(transcript->store, transcript->arena, ranges, count, &plan, &dataset));
    struct content_hashes content = content_hashes_of(transcript->arena, &dataset.stack_table);
    SAY(transcript, "read %d %zu: %zu sites", plan.wants_counters, plan.observation_count,
        dataset.stack_table.sites.count);
    for (const struct series_data *data = dataset.series_data; data < dataset.series_data + count;
         data++) {
        SAY(transcript, "track %s: %zu observations, %zu fresh, levels %d, counters %d",
            data->series->instance, data->observation_count, data->fresh_count, data->has_levels,
            data->has_counters);
        for (size_t i = 0; i < data->observation_count; i++) {
            const struct observation *next = &data->observations[i];
            SAY(transcript, "at %" PRId64 " for %" PRId64 ": %zu snapshots, %zu rows, %" PRIx64,
                next->time_unix_ns, next->duration_ns, next->snapshot_count, next->row_count,
                values_hash(&content, data->series->sample_types, next));
        }
    }
}

static void say_ranges(struct transcript *transcript, const struct series_range *ranges,
                       size_t count)
{
    say_dataset(transcript, ranges, count, (struct read_plan){false, 7});
    say_dataset(transcript, ranges, count, (struct read_plan){true, 3});
    struct gauge_set *sets = ARENA_ARRAY(transcript->arena, struct gauge_set, count);
    assert_ok(store_read_gauges(transcript->store, ranges, count, sets));
    for (size_t i = 0; i < count; i++)
        for (const struct gauge_summary *of = sets[i].of; of < sets[i].of + GAUGE_COUNT; of++)
            SAY(transcript, "gauge: %zu, %.7g, %.7g, %g, %g", of->count, of->mean, of->variance,
                of->minimum, of->maximum);
    gauge_point_list *lists = ARENA_ARRAY(transcript->arena, gauge_point_list, count);
    assert_ok(
        store_read_gauge_points(transcript->store, transcript->arena, ranges, count, 9, lists));
    for (const gauge_point_list *list = lists; list < lists + count; list++)
        for (size_t i = 0; i < list->count; i++)
            SAY(transcript, "point at %" PRId64 ": %zu readings, RSS %.7g",
                list->items[i].time_unix_ns / MILLISECOND_NS, list->items[i].reading_count,
                list->items[i].of[GAUGE_RSS_BYTES]);
}

static series_list say_series(struct transcript *transcript, struct store_filter filter)
{
    series_list list;
    assert_ok(store_list_series(transcript->store, transcript->arena, &filter, &list));
    for (const struct series *series = list.items; series < list.items + list.count; series++) {
        SAY(transcript,
            "series %s %s %s, process %" PRIu64 ", labels %" PRIx64 ", layout %" PRIx64
            ", binary %s %d, started %" PRId64 ", %" PRId64 "..%" PRId64 ", %zu with %zu stale",
            series->service, series->release, series->instance,
            process_number(transcript, series->process),
            content_instance_hash("", "", NULL, NULL, series->labels),
            content_sample_types_hash(series->sample_types), series->binary,
            series->is_binary_certain, series->started_unix_ns, series->first_unix_ns,
            series->last_unix_ns, series->snapshot_count, series->stale_count);
    }
    return list;
}

static snapshot_list say_snapshots(struct transcript *transcript, struct snapshot_query query)
{
    snapshot_list list;
    assert_ok(store_list_snapshots(transcript->store, transcript->arena, &query, &list));
    SAY(transcript, "%zu snapshots", list.count);
    for (const struct snapshot_info *next = list.items; next < list.items + list.count; next++) {
        assert_in_range(next->id, 1, (1ULL << 53) - 1);
        assert_in_range(next->process, 1, (1ULL << 53) - 1);
        SAY(transcript,
            "snapshot %s %s %s %s, process %" PRIu64 " at %" PRId64 ": %s %" PRId64
            " %s, stale %d, pinned %d",
            next->service, next->release, next->instance, next->kind,
            process_number(transcript, next->process), next->time_unix_ns, next->metric,
            next->total, next->unit, next->is_stale, next->is_pinned);
    }
    return list;
}

static void say_snapshot(struct transcript *transcript, int64_t id)
{
    struct profile *profile;
    assert_ok(store_read_snapshot(transcript->store, transcript->arena, id, &profile));
    const struct stack_table *stack_table = &profile->stack_table;
    struct content_hashes content = content_hashes_of(transcript->arena, stack_table);
    struct observation whole = {.row_count = stack_table->sites.count, .values = profile->values};
    SAY(transcript, "profile at %" PRId64 " for %" PRId64 " of %s: %" PRIx64, profile->time_unix_ns,
        profile->duration_ns,
        stack_table->mappings.count ? stack_table->mappings.items[0].build_id : "",
        values_hash(&content, &profile->sample_types, &whole));
    say_snapshots(transcript, (struct snapshot_query){.filter.snapshot = id});
    series_list series = say_series(transcript, (struct store_filter){.snapshot = id});
    assert_int_equal(series.count, 1);
    say_ranges(transcript, &(struct series_range){series.items, .snapshot = id}, 1);
}

static void say_window(struct transcript *transcript, struct store_filter filter)
{
    SAY(transcript, "window %" PRId64 "..%" PRId64, filter.since_unix_ns, filter.until_unix_ns);
    series_list series = say_series(transcript, filter);
    struct series_range *ranges = ARENA_ARRAY(transcript->arena, struct series_range, series.count);
    for (size_t i = 0; i < series.count; i++)
        ranges[i] =
            (struct series_range){&series.items[i], filter.since_unix_ns, filter.until_unix_ns};
    say_ranges(transcript, ranges, series.count);
    say_snapshots(transcript, (struct snapshot_query){filter, .newest_count = 5});
    say_snapshots(transcript, (struct snapshot_query){filter, .step_ns = 5 * HOUR_NS});
}

static void say_service(struct transcript *transcript, const struct service_info *service)
{
    SAY(transcript, "service %s %" PRId64 "..%" PRId64 ": %zu, %zu, %zu", service->name,
        service->first_unix_ns, service->last_unix_ns, service->release_count,
        service->process_count, service->snapshot_count);
    release_list releases;
    assert_ok(store_list_releases(transcript->store, transcript->arena, service->name, &releases));
    for (const struct release_info *next = releases.items; next < releases.items + releases.count;
         next++) {
        SAY(transcript, "release %s from %d, %" PRId64 "..%" PRId64 ": %zu, %zu", next->name,
            next->source, next->first_unix_ns, next->last_unix_ns, next->process_count,
            next->snapshot_count);
        say_series(transcript, (struct store_filter){service->name, next->name, "heap"});
    }
    static const int percentages[][2] = {{0, 100}, {13, 87}, {41, 52}, {71, 72}};
    int64_t percent_ns = (service->last_unix_ns - service->first_unix_ns) / 100 + 1;
    for (size_t i = 0; i < COUNT_OF(percentages); i++)
        say_window(transcript,
                   (struct store_filter){
                       service->name,
                       .since_unix_ns = service->first_unix_ns + percentages[i][0] * percent_ns,
                       .until_unix_ns = service->first_unix_ns + percentages[i][1] * percent_ns});
}

static void say_health(struct transcript *transcript)
{
    target_list targets;
    assert_ok(store_list_targets(transcript->store, transcript->arena, &targets));
    for (const struct target_info *next = targets.items; next < targets.items + targets.count;
         next++)
        SAY(transcript, "target %s %s %s %s: %" PRId64 ", %" PRId64 " %s, %zu, %zu, %zu",
            next->service, next->instance, next->kind, next->url, next->last_success_unix_ns,
            next->last_error_unix_ns, next->last_error ?: "(none)", next->success_count,
            next->error_count, next->failing_count);
    gap_list gaps;
    assert_ok(
        store_list_gaps(transcript->store, transcript->arena, &(struct store_filter){0}, 3, &gaps));
    for (const struct gap_info *next = gaps.items; next < gaps.items + gaps.count; next++)
        SAY(transcript, "gap %s %s %s %s: %" PRId64 "..%" PRId64 ", %zu", next->service,
            next->instance, next->kind, next->cause, next->first_unix_ns, next->last_unix_ns,
            next->scrape_count);
}

static text_vector transcribe(struct arena *arena, struct store *store)
{
    struct transcript transcript = {store, arena};
    assert_ok(store_begin_read(store, 0));
    say_series(&transcript, (struct store_filter){0});
    snapshot_list all = say_snapshots(&transcript, (struct snapshot_query){0});
    say_snapshots(&transcript, (struct snapshot_query){.only_pinned = true});
    if (all.count)
        say_snapshot(&transcript, all.items[all.count / 2].id);
    service_list services;
    assert_ok(store_list_services(store, arena, &services));
    for (size_t i = 0; i < services.count; i++)
        say_service(&transcript, &services.items[i]);
    say_health(&transcript);
    store_end_read(store);
    SAY(&transcript, "the end");
    return transcript.lines;
}

void check_same_answers(struct fixture *fixture, struct store *wanted, struct store *found,
                        const char *file, int line)
{
    text_vector a = transcribe(&fixture->arena, wanted), b = transcribe(&fixture->arena, found);
    for (size_t i = 0; i < a.count; i++) {
        size_t context = MIN(i, 4);
        if (!text_equal(a.items[i], b.items[i]))
            test_fail(file, line, "after\n%s\nwanted: %s\nfound:  %s",
                      text_join(&fixture->arena, a.items + i - context, context, "\n"), a.items[i],
                      b.items[i]);
    }
}
