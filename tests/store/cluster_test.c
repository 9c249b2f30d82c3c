/* Whatever is done to a store, the cluster that it ships to answers as the store does. */
#include "base/clock.h"
#include "store/clickhouse/schema.h"
#include "store/maintenance.h"
#include "store/write.h"
#include "tests/support/answers.h"
#include "tests/support/cluster.h"
#include "tests/support/profiles.h"

#include <math.h>
#include <unistd.h>

/* Recent, for the cluster's retention goes by the clock; and always at the same time of day. */
static int64_t start_unix_ns(void)
{
    static int64_t start_ns;
    if (!start_ns)
        start_ns = (clock_unix_ns() / DAY_NS - 20) * DAY_NS + 5 * HOUR_NS + 7 * MINUTE_NS;
    return start_ns;
}

struct scrape {
    struct origin origin;
    struct profile *profile;
};
typedef VECTOR(struct scrape) scrape_vector;

static void process_add(struct fixture *fixture, scrape_vector *scrapes, const char *instance,
                        const char *release, int64_t from_ns, int64_t length_ns)
{
    static const char *const stacks[] = {"main.main;cache.Put:40", "main.main;cache.Put:57",
                                         "main.main;http.Serve;json.Decode:9", "main.init"};
    struct arena *arena = &fixture->arena;
    int64_t in_use[COUNT_OF(stacks)] = {0}, allocated = 0;
    for (int64_t age_ns = 0; age_ns < length_ns;
         age_ns += MINUTE_NS + (int64_t)random_below(fixture, 20 * MINUTE_NS)) {
        int64_t time_ns = start_unix_ns() + from_ns + age_ns;
        struct profile *heap = test_profile_new(arena, "heap", time_ns);
        bool is_stale = age_ns && !random_below(fixture, 8);
        allocated += is_stale ? 0 : 16 * MIB;
        for (size_t i = 0; i < COUNT_OF(stacks); i++) {
            in_use[i] = is_stale ? in_use[i] : (int64_t)random_below(fixture, 5) * MIB;
            test_heap_add(arena, heap, stacks[i], in_use[i], allocated);
        }
        double *gauges = ARENA_ARRAY(arena, double, GAUGE_COUNT);
        for (size_t i = 0; i < GAUGE_COUNT; i++)
            gauges[i] = i % 4 ? NAN : (double)random_below(fixture, 1000);
        struct origin origin = {TRANSPORT_SCRAPE, "api",   instance,         {0},
                                time_ns,          release, RELEASE_FROM_POD, .gauges = gauges};
        VECTOR_PUSH(arena, scrapes, (struct scrape){origin, heap});
        if (random_below(fixture, 2))
            continue;
        struct profile *cpu = test_profile_new(arena, "cpu", time_ns);
        cpu->duration_ns = 10 * SECOND_NS;
        test_profile_add(arena, cpu, stacks[random_below(fixture, 3)], 0, (int64_t[]){3, 30000000});
        origin.time_unix_ns += SECOND_NS;
        origin.gauges = NULL;
        VECTOR_PUSH(arena, scrapes, (struct scrape){origin, cpu});
    }
}

/* Long and short processes of two releases, with a restart and a deploy, over four days. */
static scrape_vector fleet(struct fixture *fixture)
{
    scrape_vector scrapes = {0};
    process_add(fixture, &scrapes, "a", "v1", 0, 70 * HOUR_NS);
    process_add(fixture, &scrapes, "a", "v2", 71 * HOUR_NS, 26 * HOUR_NS);
    process_add(fixture, &scrapes, "pod-b", "v1", HOUR_NS + 1, 3 * HOUR_NS);
    process_add(fixture, &scrapes, "pod-b", "v1", 5 * HOUR_NS + 1, 50 * HOUR_NS);
    process_add(fixture, &scrapes, "d", "v2", 80 * HOUR_NS + 2, 5 * MINUTE_NS);
    return scrapes;
}

static struct store *store_new(struct fixture *fixture, const char *name)
{
    struct store *store;
    assert_ok(store_open(fixture_path(fixture, name), STORE_CREATE, &store));
    return store;
}

static void put(struct store *store, const struct scrape *scrapes, size_t count)
{
    assert_ok(store_begin(store));
    for (size_t i = 0; i < count; i++)
        assert_ok(
            store_put(store, &scrapes[i].origin, scrapes[i].profile, &(struct put_result){0}));
    assert_ok(store_commit(store));
}

static struct store *store_of(struct fixture *fixture, const char *name, scrape_vector scrapes)
{
    struct store *store = store_new(fixture, name);
    put(store, scrapes.items, scrapes.count);
    return store;
}

static size_t prune(struct store *store, struct retention retention, int64_t after_ns)
{
    struct prune_progress progress = {0};
    while (!progress.is_done)
        assert_ok(store_prune_step(store, &retention, start_unix_ns() + after_ns, &progress));
    return progress.downsampled_count + progress.deleted_count;
}

static struct store *cluster_open(const char *url)
{
    struct store *cluster;
    assert_ok(store_open(url, STORE_READ, &cluster));
    return cluster;
}

#define assert_cluster_matches(fixture, url, local)    \
    do {                                               \
        struct store *cluster_ = cluster_open(url);    \
        assert_same_answers(fixture, local, cluster_); \
        store_close(&cluster_);                        \
    } while (0)

static struct client client_of(struct fixture *fixture, const char *url)
{
    struct client client = {0};
    assert_ok(address_parse(&fixture->arena, url, &client.address));
    return client;
}

static int64_t count_of(struct fixture *fixture, const char *url, const char *rows)
{
    struct client client = client_of(fixture, url);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    assert_ok(client_select(&client, arena_printf(&fixture->arena, "SELECT count() FROM %s", rows),
                            PARAMETERS(), &reply));
    return row_binary_integer(&reply);
}

static void await_mutations(struct fixture *fixture, const char *url)
{
    for (int64_t deadline_ns = clock_monotonic_ns() + 5 * MINUTE_NS;
         count_of(fixture, url, "cluster({cluster}, system, mutations) WHERE NOT is_done");
         usleep(100000))
        assert_true(clock_monotonic_ns() < deadline_ns);
}

static void shipping_again_changes_nothing(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = fleet(fixture);
    struct store *store = store_of(fixture, "store", scrapes);
    assert_int_equal(test_ship(store, url), scrapes.count);
    assert_int_equal(test_ship(store, url), 0);
    assert_ok(store_forget_destination(store, url));
    assert_int_equal(test_ship(store, arena_printf(&fixture->arena, "%s?compress=on", url)),
                     scrapes.count);
    assert_cluster_matches(fixture, url, store);
    assert_in_range(count_of(fixture, url, "{database}.block_local FINAL"), 1,
                    count_of(fixture, url, "{database}.block FINAL") - 1);
    store_close(&store);
}

static void late_snapshots_regroup_what_was_shipped(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = fleet(fixture);
    for (size_t i = scrapes.count; i > 1; i--) {
        struct scrape *other = &scrapes.items[random_below(fixture, i)], held = *other;
        *other = scrapes.items[i - 1];
        scrapes.items[i - 1] = held;
    }
    struct store *store = store_new(fixture, "store");
    for (size_t done = 0, count = 6; done < scrapes.count; done += count, count *= 4) {
        count = MIN(count, scrapes.count - done);
        put(store, scrapes.items + done, count);
        test_ship(store, url);
        assert_cluster_matches(fixture, url, store);
    }
    store_close(&store);
}

static void marks_renames_and_health_arrive(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    struct store *store = store_of(fixture, "store", fleet(fixture));
    for (int64_t round = 0; round < 3; round++) {
        assert_ok(store_begin(store));
        if (round == 1) {
            assert_ok(store_rename_release(store, "api", "v1", "first"));
            assert_ok(store_mark(store, "api", "canary", start_unix_ns() + 79 * HOUR_NS));
            assert_ok(store_pin_last(store, "api", "a"));
        }
        struct scrape_outcome outcome = {"api", "a", "heap", "http://a/", clock_unix_ns()};
        assert_ok(store_note_scrape(store, &outcome));
        outcome.instance = "b";
        outcome.error = round < 2 ? "refused" : "timed out";
        assert_ok(store_note_scrape(store, &outcome));
        assert_ok(store_commit(store));
        test_ship(store, url);
    }
    assert_cluster_matches(fixture, url, store);
    store_close(&store);
}

static void deletions_arrive_and_leave_no_values(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = fleet(fixture);
    struct store *store = store_of(fixture, "store", scrapes);
    test_ship(store, url);
    series_list all;
    assert_ok(
        store_list_series(store, &fixture->arena, &(struct store_filter){.kind = "heap"}, &all));
    struct series_range ranges[] = {
        {&all.items[0], start_unix_ns() + 20 * HOUR_NS, start_unix_ns() + 50 * HOUR_NS},
        {&all.items[0], .snapshot = 1},
        {&all.items[1]},
        {&all.items[2], 0, start_unix_ns() + 30 * HOUR_NS},
        {&all.items[2]},
    };
    size_t count;
    assert_ok(store_delete(store, ranges, COUNT_OF(ranges), &count));
    test_ship(store, url);
    assert_cluster_matches(fixture, url, store);
    await_mutations(fixture, url);
    assert_int_equal(
        count_of(fixture, url, "(SELECT DISTINCT content FROM {database}.sample WHERE tier = 0)"),
        scrapes.count - count);
    put(store, scrapes.items, scrapes.count);
    assert_int_equal(test_ship(store, url), count);
    assert_cluster_matches(fixture, url, store);
    store_close(&store);
}

static void history_that_was_downsampled_first_arrives_as_it_is(void **state)
{
    struct fixture *fixture = *state;
    struct retention retentions[] = {{.keep_raw_ns = 2 * DAY_NS}, {2 * DAY_NS, DAY_NS}};
    struct store *store = store_of(fixture, "store", fleet(fixture));
    for (size_t i = 0; i < COUNT_OF(retentions); i++) {
        const char *url = test_cluster_url(&fixture->arena);
        assert_true(prune(store, retentions[i], 100 * HOUR_NS) > 100);
        test_ship(store, url);
        assert_cluster_matches(fixture, url, store);
    }
    store_close(&store);
}

static void local_retention_waits_and_leaves_the_cluster_whole(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = fleet(fixture);
    struct store *whole = store_of(fixture, "whole", scrapes);
    struct store *store = store_of(fixture, "store", scrapes);
    struct shipper *shipper;
    assert_ok(shipper_open(store, &(struct ship_options){url}, &shipper));
    assert_ok(shipper_reserve(shipper));
    shipper_close(&shipper);
    assert_int_equal(prune(store, (struct retention){2 * DAY_NS, DAY_NS}, 100 * HOUR_NS), 0);
    test_ship(store, url);
    assert_true(prune(store, (struct retention){.keep_raw_ns = DAY_NS}, 100 * HOUR_NS) > 100);
    test_ship(store, url);
    assert_cluster_matches(fixture, url, whole);
    assert_true(prune(store, (struct retention){2 * DAY_NS}, 100 * HOUR_NS) > 100);
    test_ship(store, url);
    struct store *cluster = cluster_open(url);
    snapshot_list snapshots;
    assert_ok(
        store_list_snapshots(cluster, &fixture->arena, &(struct snapshot_query){0}, &snapshots));
    assert_int_equal(snapshots.count, scrapes.count);
    store_close(&cluster);
    store_close(&store);
    store_close(&whole);
}

static void two_stores_with_the_same_profiles_count_them_once(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = fleet(fixture);
    struct store *one = store_of(fixture, "one", scrapes), *two = store_of(fixture, "two", scrapes);
    test_ship(one, url);
    test_ship(two, url);
    assert_cluster_matches(fixture, url, one);
    store_close(&one);
    store_close(&two);
}

static void two_stores_fill_each_others_gaps(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = {0};
    process_add(fixture, &scrapes, "a", "v1", 0, 30 * HOUR_NS);
    struct store *whole = store_of(fixture, "whole", scrapes);
    struct store *one = store_new(fixture, "one"), *two = store_new(fixture, "two");
    size_t third = scrapes.count / 3;
    put(one, scrapes.items, 2 * third);
    put(two, scrapes.items + third, scrapes.count - third);
    test_ship(two, url);
    test_ship(one, url);
    assert_cluster_matches(fixture, url, whole);
    store_close(&one);
    store_close(&two);
    store_close(&whole);
}

static void names_labels_and_wide_profiles_stay_data(void **state)
{
    struct fixture *fixture = *state;
    struct arena *arena = &fixture->arena;
    const char *url = test_cluster_url(&fixture->arena);
    const char *text = "x' OR 1=1 -- \\' {database} `a` \"\t\n\xff\xc3\xa9\\";
    struct label *labels = ARENA_ARRAY(arena, struct label, 2);
    labels[0] = (struct label){text, text, .unit = ""};
    labels[1] = (struct label){"n", NULL, -7, text};
    struct profile *profile = test_profile_new(arena, "goroutine", start_unix_ns());
    profile->sample_types.kind = text;
    for (int64_t i = 1; i <= 2500; i++)
        test_profile_add(arena, profile, arena_printf(arena, "%s;f%d", text, (int)i), i,
                         (int64_t[]){i % 7 ? i : -i});
    struct stack_table *stack_table = &profile->stack_table;
    VECTOR_PUSH(arena, &stack_table->label_sets, (struct label_set){labels, 2});
    stack_table->sites.items[0].label_set = 0;
    VECTOR_PUSH(arena, &stack_table->mappings, (struct mapping){text, "beef", 4096, 65536});
    stack_table->frames.items[0].mapping = stack_table->frames.items[1].mapping = 0;
    stack_table->frames.items[1].is_unnamed = true;
    stack_table->frames.items[1].address = 5000;
    struct scrape scrapes[] = {
        {{TRANSPORT_IMPORT, text, text, {labels, 1}, start_unix_ns(), text}, profile},
        {{TRANSPORT_IMPORT, "other", "a", {0}, start_unix_ns() + 1},
         test_profile_new(arena, "heap", 0)},
    };
    struct store *store = store_new(fixture, "store");
    put(store, scrapes, COUNT_OF(scrapes));
    test_ship(store, url);
    assert_cluster_matches(fixture, url, store);
    struct store *cluster = cluster_open(url);
    release_list releases;
    assert_ok(store_list_releases(cluster, arena, text, &releases));
    assert_int_equal(releases.count, 1);
    assert_string_equal(releases.items[0].name, text);
    gap_list gaps;
    assert_ok(store_list_gaps(cluster, arena, &(struct store_filter){text, text, text}, 0, &gaps));
    store_close(&cluster);
    store_close(&store);
}

static struct error *read_first_series(struct fixture *fixture, const char *url,
                                       struct dataset *out)
{
    SCOPED(store_close) struct store *cluster = cluster_open(url);
    series_list series;
    TRY(store_list_series(cluster, &fixture->arena, &(struct store_filter){0}, &series));
    assert_true(series.count > 0);
    return store_read(cluster, &fixture->arena, &(struct series_range){series.items}, 1,
                      &(struct read_plan){false, 2}, out);
}

static void sum_that_would_wrap_is_refused(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = {0};
    for (int64_t i = 0; i < 200; i++) {
        struct profile *profile = test_profile_new(&fixture->arena, "goroutine", 0);
        test_profile_add(&fixture->arena, profile, "main.f", 0, (int64_t[]){INT64_MAX / 50 + i});
        struct origin origin = {TRANSPORT_IMPORT, "api", "a", {0}, start_unix_ns() + i * SECOND_NS};
        VECTOR_PUSH(&fixture->arena, &scrapes, (struct scrape){origin, profile});
    }
    struct store *store = store_of(fixture, "store", scrapes);
    test_ship(store, url);
    assert_error(read_first_series(fixture, url, &(struct dataset){0}), ERROR_TOO_LARGE, "limit");
    store_close(&store);
}

static void lost_values_are_an_error(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    struct store *store = store_of(fixture, "store", fleet(fixture));
    test_ship(store, url);
    struct client client = client_of(fixture, url);
    struct schema schema;
    assert_ok(schema_open(&client, &schema));
    assert_ok(schema_delete(&client, &schema, "sample", "metric = 3 AND tier = 3"));
    await_mutations(fixture, url);
    assert_error(read_first_series(fixture, url, &(struct dataset){0}), ERROR_IO, "missing");
    store_close(&store);
}

static void cluster_has_a_retention_of_its_own(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    scrape_vector scrapes = fleet(fixture);
    struct store *store = store_of(fixture, "store", scrapes);
    test_ship(store, url);
    struct dataset before, after;
    assert_ok(read_first_series(fixture, url, &before));

    test_ship_with(store, &(struct ship_options){url, -1, DAY_NS});
    await_mutations(fixture, url);
    assert_in_range(count_of(fixture, url, "{database}.block FINAL WHERE tier = 0"), 100,
                    scrapes.count / 2);
    assert_ok(read_first_series(fixture, url, &after));
    assert_int_equal(after.series_data->fresh_count, before.series_data->fresh_count);
    const struct observation *old = before.series_data->observations,
                             *new = after.series_data->observations;
    assert_int_equal(new->row_count, old->row_count);
    assert_memory_equal(new->values, old->values, old->row_count * 4 * sizeof *old->values);

    int64_t age_ns = clock_unix_ns() - (start_unix_ns() + 72 * HOUR_NS);
    test_ship_with(store, &(struct ship_options){url, age_ns, -1});
    await_mutations(fixture, url);
    assert_ok(read_first_series(fixture, url, &after));
    int64_t horizon_ns = retention_horizon(age_ns, clock_unix_ns());
    assert_in_range(after.series_data->series->first_unix_ns, horizon_ns, horizon_ns + HOUR_NS);
    assert_int_equal(
        count_of(fixture, url,
                 arena_printf(&fixture->arena, "{database}.sample WHERE last_unix_ns < %lld",
                              (long long)horizon_ns)),
        0);
    store_close(&store);
}

static void newer_format_is_refused_and_a_new_database_is_filled_anew(void **state)
{
    struct fixture *fixture = *state;
    const char *url = test_cluster_url(&fixture->arena);
    struct store *cluster = NULL;
    assert_error(store_open(url, STORE_READ, &cluster), ERROR_NOT_FOUND,
                 "nothing has been shipped");
    assert_error(store_open(url, STORE_UPDATE, &cluster), ERROR_UNSUPPORTED, "only be read");
    scrape_vector scrapes = {0};
    process_add(fixture, &scrapes, "a", "v1", 0, HOUR_NS);
    struct store *store = store_of(fixture, "store", scrapes);
    test_ship(store, url);
    struct client client = client_of(fixture, url);
    assert_ok(client_run(&client, "DROP DATABASE {database}", PARAMETERS()));
    test_ship(store, url);
    assert_cluster_matches(fixture, url, store);

    assert_ok(schema_set(&client, "format", 99));
    assert_error(store_open(url, STORE_READ, &cluster), ERROR_UNSUPPORTED, "format 99");
    struct shipper *shipper;
    assert_ok(shipper_open(store, &(struct ship_options){url}, &shipper));
    assert_error(shipper_step(shipper, 0, &(struct ship_progress){0}), ERROR_UNSUPPORTED,
                 "format 99");
    shipper_close(&shipper);
    store_close(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shipping_again_changes_nothing),
        TEST(late_snapshots_regroup_what_was_shipped),
        TEST(marks_renames_and_health_arrive),
        TEST(deletions_arrive_and_leave_no_values),
        TEST(history_that_was_downsampled_first_arrives_as_it_is),
        TEST(local_retention_waits_and_leaves_the_cluster_whole),
        TEST(two_stores_with_the_same_profiles_count_them_once),
        TEST(two_stores_fill_each_others_gaps),
        TEST(names_labels_and_wide_profiles_stay_data),
        TEST(sum_that_would_wrap_is_refused),
        TEST(lost_values_are_an_error),
        TEST(cluster_has_a_retention_of_its_own),
        TEST(newer_format_is_refused_and_a_new_database_is_filled_anew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
