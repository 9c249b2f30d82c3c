#include "tests/support/store_contract.h"

#include <math.h>

enum { ALLOC_SPACE = 1, INUSE_SPACE = 3 };

static store_publisher *publisher;

static struct store *published(struct store_fixture *fixture)
{
    publisher(fixture);
    return fixture->reader;
}

static void lists_services_by_name_and_releases_by_first_sighting(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "1.10", AT(100)), 3);
    test_put_minutes(fixture, test_origin("a", "9.0", AT(0)), 2);
    test_put_minutes(fixture, test_origin("b", "9.0", AT(5)), 2);
    struct origin other = test_origin("a", "x", AT(7));
    other.service = "O'Brien\\ \"db\"";
    test_put_minutes(fixture, other, 1);
    struct store *store = published(fixture);

    assert_string_equal(test_releases(store, fixture->arena), "x:1 9.0:2 1.10:1");
    service_list services;
    assert_ok(store_list_services(store, fixture->arena, &services));
    assert_int_equal(services.count, 2);
    assert_string_equal(services.items[0].name, other.service);
    const struct service_info *api = &services.items[1];
    assert_int_equal(api->first_unix_ns, AT(0));
    assert_int_equal(api->last_unix_ns, AT(102));
    assert_int_equal(api->release_count, 2);
    assert_int_equal(api->process_count, 3);
    assert_int_equal(api->snapshot_count, 7);
    release_list releases;
    assert_ok(store_list_releases(store, fixture->arena, other.service, &releases));
    assert_int_equal(releases.count, 1);
    assert_string_equal(release_source_name(releases.items[0].source), "label");
}

static const char *minutes_listed(struct store *store, struct arena *arena,
                                  struct snapshot_query query)
{
    snapshot_list snapshots;
    assert_ok(store_list_snapshots(store, arena, &query, &snapshots));
    const char *text = "";
    for (size_t i = 0; i < snapshots.count; i++)
        text = arena_printf(arena, "%s%d ", text,
                            (int)((snapshots.items[i].time_unix_ns - EPOCH_NS) / MINUTE_NS));
    return text;
}

static void lists_snapshots_by_filter_count_step_and_pin(void **state)
{
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 6);
    test_put_minutes(fixture, test_origin("a", "v2", AT(10)), 3);
    struct store *store = published(fixture);

    snapshot_list all = test_snapshots(store, arena);
    assert_int_equal(all.count, 9);
    assert_int_equal(all.items[2].total, 3 * KIB);
    assert_string_equal(all.items[2].metric, "inuse_space");
    const struct {
        struct snapshot_query query;
        const char *minutes;
    } cases[] = {
        {{.filter.release = "v2"}, "10 11 12 "},
        {{.filter.kind = "cpu"}, ""},
        {{.filter.service = "ap"}, ""},
        {{.filter = {.since_unix_ns = AT(4), .until_unix_ns = AT(10)}}, "4 5 10 "},
        {{.filter.snapshot = all.items[3].id}, "3 "},
        {{.newest_count = 1}, "12 "},
        {{.newest_count = 4}, "5 10 11 12 "},
        {{.step_ns = 4 * MINUTE_NS}, "3 5 11 12 "},
        {{.only_pinned = true}, "3 4 5 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(minutes_listed(store, arena, cases[i].query), cases[i].minutes);
}

static struct profile *profile_with_everything(struct arena *arena)
{
    static struct metric metrics[] = {{"m0", "count"},
                                      {"m1", "count"},
                                      {"m2", "count"},
                                      {"m3", "count"},
                                      {"m4", "bytes", TEMPORALITY_DELTA}};
    static const struct label labels[] = {{"route", "/\xff'", 0, ""}, {"size", NULL, -7, "kb"}};
    struct profile *profile = ARENA_NEW(arena, struct profile);
    profile->sample_types = (struct sample_types){"custom", metrics, 5, 4, "space", "bytes", 97};
    profile->duration_ns = 3 * SECOND_NS;
    test_profile_add(arena, profile, "main.main:1;lib:2;inner:3", 48, (int64_t[]){1, -2, 0, 0, 5});
    test_profile_add(arena, profile, "main.main:1;lib:2;inner:3", 48,
                     (int64_t[]){1, 0, 0, 0, GIB * GIB});
    test_profile_add(arena, profile, "main.nothing", 0, (int64_t[5]){0});
    test_profile_set_build(arena, profile, "c0ffee");
    struct stack_table *stack_table = &profile->stack_table;
    VECTOR_PUSH(arena, &stack_table->mappings,
                (struct mapping){"/lib/c.so", "beef", 0x7000, 0x9000, 0x10});
    VECTOR_PUSH(arena, &stack_table->label_sets, (struct label_set){labels, 2});
    stack_table->sites.items[0].label_set = stack_table->sites.items[1].label_set = 0;
    stack_table->functions.items[0].start_line = 9;
    stack_table->frames.items[1] = (struct frame){1, 1, .address = 0x7100, .is_unnamed = true};
    stack_table->frames.items[2].is_inlined = true;
    return profile;
}

static void snapshot_reads_back_with_all_that_it_had(void **state)
{
    struct store_fixture *fixture = *state;
    test_put(fixture, test_origin("a", "v1", AT(0) + 1), profile_with_everything(fixture->arena));
    struct store *store = published(fixture);
    int64_t id = test_snapshots(store, fixture->arena).items[0].id;

    struct profile *profile;
    assert_ok(store_read_snapshot(store, fixture->arena, id, &profile));
    assert_int_equal(profile->time_unix_ns, AT(0) + 1);
    assert_int_equal(profile->duration_ns, 3 * SECOND_NS);
    assert_int_equal(profile->sample_types.period, 97);
    assert_int_equal(profile->sample_types.default_metric, 4);
    assert_int_equal(profile->sample_types.metrics[4].temporality, TEMPORALITY_DELTA);
    const struct stack_table *stack_table = &profile->stack_table;
    assert_int_equal(stack_table->sites.count, 1);
    const int64_t values[] = {2, -2, 0, 0, GIB * GIB + 5};
    assert_memory_equal(profile->values, values, sizeof values);
    const struct site *site = &stack_table->sites.items[0];
    assert_int_equal(site->depth, 3);
    assert_int_equal(site->object_bytes, 48);
    const struct label *labels = stack_table->label_sets.items[site->label_set].items;
    assert_string_equal(labels[0].text, "/\xff'");
    assert_null(labels[1].text);
    assert_int_equal(labels[1].number, -7);
    const struct frame *frames = stack_table->frames.items;
    const struct frame *unnamed = &frames[site->frames[1]], *root = &frames[site->frames[2]];
    assert_true(frames[site->frames[0]].is_inlined && unnamed->is_unnamed);
    assert_int_equal(unnamed->address, 0x110);
    assert_string_equal(stack_table->mappings.items[unnamed->mapping].build_id, "beef");
    assert_int_equal(stack_table->functions.items[root->function].start_line, 9);
    assert_int_equal(root->mapping, 0);
    assert_string_equal(stack_table->mappings.items[0].build_id, "c0ffee");
    assert_error(store_read_snapshot(store, fixture->arena, id + 1, &profile), ERROR_NOT_FOUND,
                 "snapshot");
}

static void series_has_its_labels_binary_and_counts_within_the_window(void **state)
{
    struct store_fixture *fixture = *state;
    struct origin origin = test_origin("a", "v1", 0);
    origin.labels = (struct label_set){(struct label[]){{"zone", "b"}, {"region", "eu"}}, 2};
    origin.started_unix_ns = AT(-30);
    for (int minute = 0; minute < 6; minute++) {
        struct profile *heap = test_heap(fixture->arena, MIB, (1 + minute / 2) * MIB);
        test_profile_set_build(fixture->arena, heap, "c0ffee");
        origin.time_unix_ns = AT(minute);
        test_put(fixture, origin, heap);
    }
    struct store *store = published(fixture);

    series_list list =
        test_series(store, fixture->arena,
                    (struct store_filter){.since_unix_ns = AT(0) + 1, .until_unix_ns = AT(3)});
    assert_int_equal(list.count, 1);
    const struct series *series = list.items;
    assert_string_equal(series->labels.items[0].key, "region");
    assert_string_equal(series->binary, "c0ffee");
    assert_true(series->is_binary_certain);
    assert_int_equal(series->started_unix_ns, AT(-30));
    assert_int_equal(series->first_unix_ns, AT(1));
    assert_int_equal(series->last_unix_ns, AT(3));
    assert_int_equal(series->snapshot_count, 3);
    assert_int_equal(series->stale_count, 2);
    struct store_filter between = {.since_unix_ns = AT(1) + 1, .until_unix_ns = AT(2) - 1};
    assert_int_equal(test_series(store, fixture->arena, between).count, 0);

    struct series_data data =
        test_read(store, fixture->arena, (struct series_range){series}, (struct read_plan){0});
    assert_int_equal(data.observation_count, 3);
    assert_true(data.has_levels && data.has_counters);
    data = test_read(store, fixture->arena, (struct series_range){series, AT(3), AT(3)},
                     (struct read_plan){0});
    assert_int_equal(data.fresh_count, 0);
    assert_int_equal(data.observations[0].snapshot_count, 1);
    assert_int_equal(series_total(&data, ALLOC_SPACE), 2 * MIB);
}

static void one_snapshot_is_a_series_and_a_span(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 5);
    test_put_minutes(fixture, test_origin("b", "v1", AT(10)), 5);
    struct store *store = published(fixture);
    int64_t id = test_snapshots(store, fixture->arena).items[7].id;

    series_list list = test_series(store, fixture->arena, (struct store_filter){.snapshot = id});
    assert_int_equal(list.count, 1);
    assert_string_equal(list.items[0].instance, "b");
    assert_int_equal(list.items[0].snapshot_count, 1);
    struct series_data data =
        test_read(store, fixture->arena, (struct series_range){list.items, .snapshot = id},
                  (struct read_plan){0});
    assert_int_equal(data.observations[0].time_unix_ns, AT(12));
    assert_int_equal(series_total(&data, INUSE_SPACE), 3 * KIB);
}

static void long_span_is_a_few_exact_sums_or_points(void **state)
{
    struct store_fixture *fixture = *state;
    test_put_minutes(fixture, test_origin("a", "v1", AT(1)), 3000);
    struct store *store = published(fixture);
    struct series_range range = {test_series(store, fixture->arena, (struct store_filter){0}).items,
                                 AT(77), AT(2950)};

    struct series_data data = test_read(store, fixture->arena, range, (struct read_plan){false, 4});
    assert_true(data.has_levels);
    assert_int_equal(data.fresh_count, 2874);
    assert_in_range(data.observation_count, 4, 8);
    assert_int_equal(series_total(&data, INUSE_SPACE), (77 + 2950) * 2874 / 2 * KIB);
    for (size_t i = 0; i < data.observation_count; i++) {
        const struct observation *observation = &data.observations[i];
        double mean_kib = (double)observation_total(&data, i, INUSE_SPACE) / KIB /
                          (double)observation->snapshot_count;
        assert_near((double)(observation->time_unix_ns - EPOCH_NS) / MINUTE_NS, mean_kib, 0.001);
    }
    data = test_read(store, fixture->arena, range, (struct read_plan){true, 4});
    assert_true(data.has_counters);
    assert_in_range(data.observation_count, 4, 8);
    assert_int_equal(observation_total(&data, 0, ALLOC_SPACE), 77 * MIB);
    assert_int_equal(observation_total(&data, data.observation_count - 1, ALLOC_SPACE), 2950 * MIB);
}

static void gauges_are_summarized_over_a_window(void **state)
{
    struct store_fixture *fixture = *state;
    double gauges[GAUGE_COUNT];
    gauge_reading_clear(gauges);
    struct origin origin = test_origin("a", "v1", 0);
    origin.gauges = gauges;
    for (int n = 1; n <= 20; n++) {
        gauges[GAUGE_RSS_BYTES] = 1e10 + n;
        origin.time_unix_ns = AT(20 * n);
        test_put(fixture, origin, test_heap(fixture->arena, MIB, n * MIB));
    }
    struct store *store = published(fixture);
    struct series_range range = {test_series(store, fixture->arena, (struct store_filter){0}).items,
                                 AT(40), AT(200)};

    struct gauge_set set;
    assert_ok(store_read_gauges(store, &range, 1, &set));
    const struct gauge_summary *rss = &set.of[GAUGE_RSS_BYTES];
    assert_int_equal(set.of[GAUGE_GOROUTINES].count, 0);
    assert_int_equal(rss->count, 9);
    assert_near(rss->mean, 1e10 + 6, 0.001);
    assert_near(rss->variance, 7.5, 0.001);
    assert_near(rss->maximum - rss->minimum, 8, 0);
    range.snapshot = test_snapshots(store, fixture->arena).items[0].id;
    assert_ok(store_read_gauges(store, &range, 1, &set));
    assert_near(rss->mean, 1e10 + 1, 0);
}

/* A reading a minute from minute `first` on: 7 requests a minute, and an RSS of the minute. Two
 * snapshots in three are stale. */
static void put_readings(struct store_fixture *fixture, int first, int count, const char *counter)
{
    double gauges[GAUGE_COUNT];
    gauge_reading_clear(gauges);
    struct origin origin = test_origin("a", "v1", 0);
    origin.gauges = gauges;
    origin.request_counter = counter;
    assert_ok(store_begin(fixture->store));
    for (int n = first; n < first + count; n++) {
        gauges[GAUGE_RSS_BYTES] = n;
        gauges[GAUGE_REQUESTS] = counter ? 7.0 * n : NAN;
        origin.time_unix_ns = AT(n);
        assert_ok(store_put(fixture->store, &origin,
                            test_heap(fixture->arena, MIB, (n / 3 + 1) * MIB),
                            &(struct put_result){0}));
    }
    assert_ok(store_commit(fixture->store));
}

static gauge_point_list points_of(struct store_fixture *fixture, int64_t since_unix_ns,
                                  int64_t until_unix_ns, size_t max_count)
{
    series_list series = test_series(fixture->reader, fixture->arena, (struct store_filter){0});
    assert_int_equal(series.count, 1);
    gauge_point_list points;
    assert_ok(store_read_gauge_points(
        fixture->reader, fixture->arena,
        &(struct series_range){series.items, since_unix_ns, until_unix_ns}, 1, max_count, &points));
    assert_in_range(points.count, 0, max_count);
    return points;
}

/* Returns how many readings they stand for. */
static size_t assert_points_lie_on_the_line(gauge_point_list points)
{
    size_t reading_count = 0;
    for (size_t i = 0; i < points.count; i++) {
        const struct gauge_point *point = &points.items[i];
        double minute = (double)(point->time_unix_ns - EPOCH_NS) / MINUTE_NS;
        assert_near(point->of[GAUGE_RSS_BYTES], minute, 1e-6);
        assert_near(point->of[GAUGE_REQUESTS], 7 * minute, 1e-6);
        assert_true(isnan(point->of[GAUGE_GOROUTINES]));
        assert_true(!i || point[-1].time_unix_ns < point->time_unix_ns);
        reading_count += point->reading_count;
    }
    return reading_count;
}

static void gauge_points_are_readings_or_their_means(void **state)
{
    struct store_fixture *fixture = *state;
    put_readings(fixture, 17, 3000, "http_requests_total");
    published(fixture);

    gauge_point_list each = points_of(fixture, AT(50), AT(249), 200);
    assert_int_equal(each.count, 200);
    assert_int_equal(assert_points_lie_on_the_line(each), 200);
    assert_int_equal(points_of(fixture, AT(5000), 0, 10).count, 0);
    for (size_t max_count = 1; max_count < 2000; max_count = 3 * max_count + 1) {
        gauge_point_list means = points_of(fixture, AT(31), AT(2930), max_count);
        assert_in_range(means.count, max_count / 2, max_count);
        assert_int_equal(assert_points_lie_on_the_line(means), 2900);
    }
}

static void gauge_points_outlive_their_snapshots(void **state)
{
    struct store_fixture *fixture = *state;
    put_readings(fixture, 0, 3000, "http_requests_total");
    struct retention retention = {.keep_ns = 20 * HOUR_NS, .keep_raw_ns = 5 * HOUR_NS};
    assert_true(test_prune(fixture->store, retention, AT(3000)).deleted_count > 0);
    published(fixture);

    gauge_point_list all = points_of(fixture, 0, 0, 5000), few = points_of(fixture, 0, 0, 8);
    assert_in_range(all.count, 300, 400);
    assert_in_range(few.count, 4, 8);
    assert_int_equal(assert_points_lie_on_the_line(all), 3000);
    assert_int_equal(assert_points_lie_on_the_line(few), 3000);
}

static void only_the_latest_request_counter_counts(void **state)
{
    struct store_fixture *fixture = *state;
    put_readings(fixture, 100, 100, "grpc_server_handled_total");
    put_readings(fixture, 200, 1, NULL);
    put_readings(fixture, 0, 100, "http_requests_total");
    struct store *store = published(fixture);

    struct series_range range = {
        test_series(store, fixture->arena, (struct store_filter){0}).items};
    assert_string_equal(range.series->request_counter, "grpc_server_handled_total");
    struct gauge_set set;
    assert_ok(store_read_gauges(store, &range, 1, &set));
    assert_int_equal(set.of[GAUGE_RSS_BYTES].count, 201);
    assert_int_equal(set.of[GAUGE_REQUESTS].count, 100);
    assert_near(set.of[GAUGE_REQUESTS].minimum, 700, 0);
    gauge_point_list points = points_of(fixture, AT(70), AT(189), 2);
    assert_true(isnan(points.items[0].of[GAUGE_REQUESTS])); /* half of its readings lack it */
    assert_near(points.items[1].of[GAUGE_REQUESTS], 7 * points.items[1].of[GAUGE_RSS_BYTES], 1e-6);
}

static void acceptances_follow_renames_and_outlive_their_releases(void **state)
{
    struct store_fixture *fixture = *state;
    struct store *store = fixture->store;
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 2);
    assert_ok(store_begin(store));
    assert_ok(store_accept(store, "api", "unseen", "first word", false, AT(1)));
    assert_ok(store_accept(store, "api", "v1", "a 'new' cache", true, AT(2)));
    assert_ok(store_accept(store, "api", "v3", "a mistake", false, AT(3)));
    assert_ok(store_accept(store, "web", "v1", "another service", false, AT(3)));
    assert_error(store_accept(store, "api", "v4", "", false, AT(3)), ERROR_BAD_INPUT, "a reason");
    assert_ok(store_commit(store));
    published(fixture);
    store_close(&fixture->reader);

    assert_ok(store_begin(store));
    assert_ok(store_accept(store, "api", "unseen", "second word", false, AT(4)));
    assert_ok(store_withdraw_acceptance(store, "api", "v3", AT(5)));
    assert_error(store_withdraw_acceptance(store, "api", "v3", AT(5)), ERROR_NOT_FOUND, "v3");
    assert_ok(store_rename_release(store, "api", "v1", "1.0"));
    assert_ok(store_commit(store));
    test_prune(store, (struct retention){.keep_ns = HOUR_NS}, AT(100000));

    acceptance_list list;
    assert_ok(store_list_acceptances(published(fixture), fixture->arena, "api", &list));
    assert_int_equal(list.count, 2);
    assert_string_equal(list.items[0].release, "1.0");
    assert_string_equal(list.items[0].reason, "a 'new' cache");
    assert_true(list.items[0].excuses_leaks);
    assert_int_equal(list.items[0].time_unix_ns, AT(2));
    assert_string_equal(list.items[1].reason, "second word");
    assert_false(list.items[1].excuses_leaks);
    assert_ok(store_list_acceptances(fixture->reader, fixture->arena, NULL, &list));
    assert_int_equal(list.count, 3);
}

static void failures_with_one_cause_make_one_gap(void **state)
{
    struct store_fixture *fixture = *state;
    const char *errors[] = {NULL, "refused", "refused", "timeout", NULL, "timeout", "timeout"};
    assert_ok(store_begin(fixture->store));
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        struct scrape_outcome outcome = {"api", "a", "heap", "http://a", AT(i), errors[i]};
        assert_ok(store_note_scrape(fixture->store, &outcome));
    }
    assert_ok(store_commit(fixture->store));
    struct store *store = published(fixture);

    target_list targets;
    assert_ok(store_list_targets(store, fixture->arena, &targets));
    assert_int_equal(targets.count, 1);
    assert_int_equal(targets.items[0].last_success_unix_ns, AT(4));
    assert_int_equal(targets.items[0].error_count, 5);
    assert_int_equal(targets.items[0].failing_count, 2);
    assert_string_equal(targets.items[0].last_error, "timeout");
    gap_list gaps;
    assert_ok(store_list_gaps(store, fixture->arena, &(struct store_filter){0}, 0, &gaps));
    assert_int_equal(gaps.count, 3);
    assert_int_equal(gaps.items[0].scrape_count, 2);
    struct store_filter early = {.until_unix_ns = AT(4)};
    assert_ok(store_list_gaps(store, fixture->arena, &early, 1, &gaps));
    assert_int_equal(gaps.count, 1);
    assert_int_equal(gaps.items[0].first_unix_ns, AT(3));
}

static void terminations_and_departures_are_kept_once(void **state)
{
    struct store_fixture *fixture = *state;
    struct store *store = fixture->store;
    const struct termination killed = {"api", "a", AT(2), false, TERMINATION_OUT_OF_MEMORY, 137, 3};
    test_put_minutes(fixture, test_origin("a", "v1", AT(0)), 2);
    assert_ok(store_begin(store));
    assert_ok(
        store_note_scrape(store, &(struct scrape_outcome){"api", "a", "heap", "", AT(3), "down"}));
    assert_ok(store_note_scrape(store, &(struct scrape_outcome){"web", "b", "cpu", "", AT(3)}));
    assert_ok(store_note_scrape(store, &(struct scrape_outcome){"web", "b", "heap", "", AT(3)}));
    for (int i = 0; i < 2; i++) {
        assert_ok(store_note_termination(store, &killed));
        assert_ok(store_note_departure(store, &(struct departure){"api", "a", NULL, AT(4 + i)}));
    }
    assert_ok(store_note_departure(store, &(struct departure){"web", "b", NULL, AT(6)}));
    assert_ok(store_note_scrape(store, &(struct scrape_outcome){"web", "b", "heap", "", AT(7)}));
    assert_ok(store_commit(store));
    struct store *reader = published(fixture);

    termination_list list;
    assert_ok(
        store_list_terminations(reader, fixture->arena, &(struct store_filter){"api"}, &list));
    assert_int_equal(list.count, 2);
    assert_string_equal(list.items[0].reason, "OOMKilled");
    assert_int_equal(list.items[0].exit_code, 137);
    assert_int_equal(list.items[0].restart_count, 3);
    assert_false(list.items[0].has_left_discovery);
    assert_true(list.items[1].has_left_discovery);
    assert_int_equal(list.items[1].time_unix_ns, AT(4));
    struct store_filter late = {.since_unix_ns = AT(5)};
    assert_ok(store_list_terminations(reader, fixture->arena, &late, &list));
    assert_int_equal(list.count, 1);
    assert_string_equal(list.items[0].instance, "b");
    target_list targets;
    assert_ok(store_list_targets(reader, fixture->arena, &targets));
    assert_int_equal(targets.items[0].left_unix_ns, AT(4));
    assert_int_equal(targets.items[1].left_unix_ns, AT(6));
    assert_int_equal(targets.items[2].left_unix_ns, 0);
    assert_true(test_snapshots(reader, fixture->arena).items[1].is_pinned);
}

int store_contract_run(const char *engine_name, store_publisher *publish)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(lists_services_by_name_and_releases_by_first_sighting),
        STORE_TEST(lists_snapshots_by_filter_count_step_and_pin),
        STORE_TEST(snapshot_reads_back_with_all_that_it_had),
        STORE_TEST(series_has_its_labels_binary_and_counts_within_the_window),
        STORE_TEST(one_snapshot_is_a_series_and_a_span),
        STORE_TEST(long_span_is_a_few_exact_sums_or_points),
        STORE_TEST(gauges_are_summarized_over_a_window),
        STORE_TEST(gauge_points_are_readings_or_their_means),
        STORE_TEST(gauge_points_outlive_their_snapshots),
        STORE_TEST(only_the_latest_request_counter_counts),
        STORE_TEST(acceptances_follow_renames_and_outlive_their_releases),
        STORE_TEST(terminations_and_departures_are_kept_once),
        STORE_TEST(failures_with_one_cause_make_one_gap),
    };
    publisher = publish;
    return cmocka_run_group_tests_name(engine_name, tests, NULL, NULL);
}
