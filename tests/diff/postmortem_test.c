#include "diff/memory_results.h"
#include "tests/support/lifelike.h"

#include <math.h>

static int64_t at_minute(double minute)
{
    return TEST_EPOCH_NS + llround(minute * MINUTE_NS);
}

static void run(struct fixture *fixture, const char *instance, const char *release,
                int64_t start_minute, int minute_count, struct shape suspect)
{
    lifelike_run(fixture,
                 (struct lifelike){NULL, release, instance, start_minute, minute_count,
                                   .heap_mib = 100, .wander = 0.02, .suspect = suspect},
                 1);
}

static const struct shape steady = {0}, late_leak = {.per_minute = 10, .from_minute = 40};

static struct store *begin_writing(struct fixture *fixture)
{
    struct store *store;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_UPDATE, &store));
    assert_ok(store_begin(store));
    return store;
}

/* With a NULL reason, the instance leaves discovery. */
static void terminate(struct fixture *fixture, const char *instance, double minute,
                      const char *reason, int exit_code)
{
    SCOPED(store_close) struct store *store = begin_writing(fixture);
    assert_ok(
        store_note_termination(store, &(struct termination){"api", instance, at_minute(minute),
                                                            !reason, reason ?: "", exit_code}));
    assert_ok(store_commit(store));
}

static void fail_scrapes(struct fixture *fixture, const char *instance, int first_minute,
                         const char *error)
{
    SCOPED(store_close) struct store *store = begin_writing(fixture);
    for (int minute = first_minute; minute < first_minute + 4; minute++)
        assert_ok(store_note_scrape(store, &(struct scrape_outcome){"api", instance, "heap",
                                                                    "http://host/",
                                                                    at_minute(minute), error}));
    assert_ok(store_commit(store));
}

/* "INSTANCE:CAUSE" of each, newest first. */
static const char *deaths(struct fixture *fixture, const char *words)
{
    const struct postmortem_result *result =
        ask(fixture, REQUEST_POSTMORTEM, "%s", words).postmortem;
    text_vector names = {0};
    for (size_t i = 0; i < result->deaths.count; i++)
        ADD_MESSAGE(&fixture->arena, &names, "%s:%s", result->deaths.items[i].instance,
                    death_cause_name(result->deaths.items[i].cause));
    return text_join(&fixture->arena, names.items, names.count, " ");
}

static void a_death_has_its_onset_cause_and_last_heap_after_many_deploys(void **state)
{
    run(*state, "a", "v1", 0, 70, late_leak);
    run(*state, "a", "v1", 70, 10, steady);
    for (int i = 0; i < 30; i++)
        run(*state, "a", arena_printf(&((struct fixture *)*state)->arena, "v%d", i + 2), 80 + 3 * i,
            3, steady);
    assert_string_equal(deaths(*state, "--top=3"), "a:unknown");
    const struct death *death = ask(*state, REQUEST_POSTMORTEM, "v1").postmortem->deaths.items;
    assert_int_equal(death->time_unix_ns, at_minute(70));
    assert_near((double)(death->onset_unix_ns - TEST_EPOCH_NS) / MINUTE_NS, 40, 4);
    assert_int_equal(death->rows.count, 1);
    assert_string_equal(death->rows.items[0].location.name, "main.suspect");
    assert_near((death->rows.items[0].new - death->rows.items[0].base) / MIB, 300, 40);
    assert_near(death->memory.items[death->memory.count - 1].parts.live / MIB, 400, 25);
    assert_contains(death->memory_change, "the live heap grew");
    assert_near(ask(*state, REQUEST_TOP, "snap:%lld", (long long)death->snapshot).top->side.total /
                    MIB,
                400, 50);
    assert_string_equal(deaths(*state, "v2"), "");
    assert_string_equal(deaths(*state, "--since=2026-01-01T01:15"), "");
}

static void a_burst_that_only_the_last_snapshot_shows_is_found(void **state)
{
    run(*state, "a", "v1", 0, 300, (struct shape){.per_minute = 400, .from_minute = 299});
    terminate(*state, "a", 300.2, "OOMKilled", 137);
    const struct death *death = ask(*state, REQUEST_POSTMORTEM, "v1").postmortem->deaths.items;
    assert_int_equal(death->cause, DEATH_OOM);
    assert_int_equal(death->onset_unix_ns, at_minute(299));
    assert_string_equal(death->rows.items[0].location.name, "main.suspect");
}

static void nothing_grew_in_processes_that_were_steady(void **state)
{
    for (int i = 0; i < 20; i++)
        run(*state, "a", "v1", 41 * i, 40, steady);
    const struct postmortem_result *result = ask(*state, REQUEST_POSTMORTEM, "--top=0").postmortem;
    size_t grown_count = 0;
    for (size_t i = 0; i < result->deaths.count; i++)
        grown_count += result->deaths.items[i].growth != NULL;
    assert_int_equal(result->deaths.count, 19);
    assert_true(grown_count <= 1);
}

static void growth_outside_go_is_named_without_a_function(void **state)
{
    lifelike_run(*state,
                 (struct lifelike){.minute_count = 60,
                                   .heap_mib = 100,
                                   .container_mib = 850,
                                   .outside = {.per_minute = 20, .from_minute = 30}},
                 1);
    fail_scrapes(*state, "a", 61, "Connection refused");
    const struct death *death = ask(*state, REQUEST_POSTMORTEM, "v1").postmortem->deaths.items;
    assert_int_equal(death->cause, DEATH_UNKNOWN);
    assert_string_equal(death->reason, "it stopped answering, at its memory limit");
    assert_contains(death->growth, "RSS grew");
    assert_contains(death->memory_change, "cgo or mmap");
    assert_int_equal(death->rows.count, 0);
}

static void the_platform_tells_crashes_from_pods_that_were_stopped(void **state)
{
    static const char *const instances[] = {"oom", "panic", "stopped", "killed", "done", "evicted"};
    for (int i = 0; i < (int)COUNT_OF(instances); i++)
        run(*state, instances[i], "v1", 0, 20 + i, steady);
    run(*state, "new", "v2", 19, 20, steady);
    run(*state, "panic", "v1", 22, 2, steady);
    terminate(*state, "oom", 20.5, "OOMKilled", 137);
    terminate(*state, "oom", 20.6, NULL, 0);
    terminate(*state, "panic", 21.5, "Error", 2);
    terminate(*state, "stopped", 22.5, NULL, 0);
    terminate(*state, "stopped", 22.5, "Error", 143);
    terminate(*state, "killed", 23.2, NULL, 0);
    terminate(*state, "killed", 23.7, "Error", 137);
    terminate(*state, "done", 24.5, "Completed", 0);
    terminate(*state, "evicted", 25.5, "Evicted", 137);
    terminate(*state, "unscraped", 30, "OOMKilled", 137);
    assert_string_equal(deaths(*state, "--top=0"),
                        "unscraped:oom evicted:evicted panic:crash oom:oom");
}

static void a_scale_down_is_no_death_even_where_all_replicas_leak(void **state)
{
    run(*state, "stays", "v1", 0, 90, late_leak);
    run(*state, "scaled-down", "v1", 0, 70, late_leak);
    run(*state, "left", "v1", 0, 60, steady);
    fail_scrapes(*state, "left", 61, "Connection refused");
    terminate(*state, "left", 64, NULL, 0);
    run(*state, "locked", "v1", 0, 50, steady);
    fail_scrapes(*state, "locked", 51, "HTTP 401: unauthorized");
    run(*state, "leader", "v1", 0, 30, (struct shape){200});
    assert_string_equal(deaths(*state, "v1"), "");
}

static void a_replica_that_vanishes_as_it_outgrows_the_others_died(void **state)
{
    run(*state, "a", "v1", 0, 90, steady);
    run(*state, "b", "v1", 0, 70, late_leak);
    assert_string_equal(deaths(*state, "v1"), "b:unknown");
}

static void a_canary_that_stops_answering_died_but_a_retired_release_did_not(void **state)
{
    run(*state, "blue", "v1", 0, 80, steady);
    fail_scrapes(*state, "blue", 81, "Connection refused");
    run(*state, "green", "v2", 20, 140, steady);
    run(*state, "canary", "v3", 120, 10, steady);
    fail_scrapes(*state, "canary", 131, "Connection refused");
    assert_string_equal(deaths(*state, "--top=0"), "canary:unknown");
}

static void a_process_that_was_down_for_hours_before_a_deploy_died(void **state)
{
    run(*state, "a", "v1", 0, 30, steady);
    fail_scrapes(*state, "a", 31, "Connection refused");
    run(*state, "a", "v2", 200, 10, steady);
    run(*state, "a", "v1", 211, 10, steady);
    assert_string_equal(deaths(*state, "--top=0"), "a:unknown");
    assert_int_equal(ask(*state, REQUEST_POSTMORTEM, "v1").postmortem->deaths.items[0].time_unix_ns,
                     at_minute(30));
}

static void a_long_canary_hides_no_death_in_the_old_release(void **state)
{
    run(*state, "a", "v1", 0, 100, late_leak);
    run(*state, "b", "v1", 0, 120, steady);
    run(*state, "drained", "v1", 0, 105, steady);
    run(*state, "canary", "v2", 60, 60, steady);
    assert_string_equal(deaths(*state, "--top=0"), "a:unknown");
}

static void the_profiles_give_the_live_heap_where_the_page_hides_gomemlimit(void **state)
{
    lifelike_run(*state,
                 (struct lifelike){.minute_count = 70,
                                   .heap_mib = 100,
                                   .suspect = late_leak,
                                   .gomemlimit_mib = 500,
                                   .has_old_page = true},
                 1);
    terminate(*state, "a", 70.2, "OOMKilled", 137);
    const struct death *death = ask(*state, REQUEST_POSTMORTEM, "v1").postmortem->deaths.items;
    assert_near(death->memory.items[death->memory.count - 1].parts.live / MIB, 400, 50);
    assert_contains(death->memory_change, "the live heap grew");
    assert_near(ask(*state, REQUEST_MEMORY, "v1").memory->parts.live / MIB, 400, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_death_has_its_onset_cause_and_last_heap_after_many_deploys),
        TEST(a_burst_that_only_the_last_snapshot_shows_is_found),
        TEST(nothing_grew_in_processes_that_were_steady),
        TEST(growth_outside_go_is_named_without_a_function),
        TEST(the_platform_tells_crashes_from_pods_that_were_stopped),
        TEST(a_scale_down_is_no_death_even_where_all_replicas_leak),
        TEST(a_replica_that_vanishes_as_it_outgrows_the_others_died),
        TEST(a_canary_that_stops_answering_died_but_a_retired_release_did_not),
        TEST(a_process_that_was_down_for_hours_before_a_deploy_died),
        TEST(a_long_canary_hides_no_death_in_the_old_release),
        TEST(the_profiles_give_the_live_heap_where_the_page_hides_gomemlimit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
