/* `fleet`, and `memory` for one of its services. */
#include "diff/memory_results.h"
#include "tests/support/lifelike.h"

#include <math.h>

/* Runs v1 for 40 minutes, and then v2. */
static void deploy(struct fixture *fixture, const char *service, int replica_count,
                   struct lifelike base, struct lifelike new)
{
    base.service = new.service = service;
    base.minute_count = new.minute_count = 40;
    new.release = "v2";
    new.start_minute = 41;
    lifelike_run(fixture, base, replica_count);
    lifelike_run(fixture, new, replica_count);
}

static const struct fleet_result *review(struct fixture *fixture)
{
    return ask(fixture, REQUEST_FLEET, "--since=2025-12-31").fleet;
}

static void trouble_comes_first_and_then_cost(void **state)
{
    const struct lifelike small = {.heap_mib = 100}, large = {.heap_mib = 300},
                          blind = {.heap_mib = 80, .lacks_gauges = true};
    deploy(*state, "large", 2, large, large);
    deploy(*state, "many", 8, small, small);
    deploy(*state, "leaky", 2, small, (struct lifelike){.heap_mib = 100, .outside.per_minute = 10});
    deploy(*state, "heavier", 3, small, (struct lifelike){.heap_mib = 100, .suspect.level = 150});
    deploy(*state, "blind", 1, blind,
           (struct lifelike){.heap_mib = 80, .suspect.per_minute = 3, .lacks_gauges = true});
    deploy(*state, "crashed", 1, small, small);
    lifelike_run(*state, (struct lifelike){"crashed", "v2", NULL, 82, 20, .heap_mib = 100}, 1);
    const struct fleet_result *fleet = review(*state);
    static const char *const order[][2] = {{"heavier", "gate: v2 fails on heap"},
                                           {"leaky", "leak: memory outside Go"},
                                           {"crashed", "death: a at"},
                                           {"blind", "leak: main.suspect"},
                                           {"many"},
                                           {"large"}};
    assert_int_equal(fleet->services.count, COUNT_OF(order));
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const struct fleet_service *entry = &fleet->services.items[i];
        assert_string_equal(entry->service, order[i][0]);
        assert_true(order[i][1] ? any_contains(&entry->attention, order[i][1])
                                : !entry->attention.count);
    }
    const struct fleet_service *heavier = &fleet->services.items[0], *leaky = heavier + 1;
    assert_int_equal(heavier->process_count, 3);
    assert_near((heavier->change.new - heavier->change.base) / MIB, 306, 30);
    assert_string_equal(heavier->change.cause, "main.suspect");
    assert_contains(leaky->change.reason, "cgo or mmap");
    assert_string_equal(leaky->advice.no_advice, "it is still growing");
    assert_string_equal(fleet->services.items[3].change.of, "live");
    assert_int_equal(ask(*state, REQUEST_FLEET, "--since=2026-01-01T01:30").fleet->services.count,
                     1);
}

static void many_services_are_reviewed_as_each_alone(void **state)
{
    enum { SERVICE_COUNT = 20 };
    struct fixture *fixture = *state;
    for (int i = 0; i < SERVICE_COUNT; i++)
        lifelike_run(fixture,
                     (struct lifelike){arena_printf(&fixture->arena, "s%d", i), .minute_count = 30,
                                       .heap_mib = 100 + 10 * i,
                                       .suspect.per_minute = i % 7 ? 0 : 5},
                     1);
    const struct fleet_result *fleet = review(fixture);
    assert_int_equal(fleet->services.count, SERVICE_COUNT);
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        const struct fleet_service *row = &fleet->services.items[i],
                                   *alone = ask(fixture, REQUEST_FLEET,
                                                "--since=2025-12-31 --service=%s", row->service)
                                                .fleet->services.items;
        assert_int_equal(row->attention.count, i < 3);
        assert_near(row->parts.rss, alone->parts.rss, 0);
        if (row->attention.count)
            assert_string_equal(row->attention.items[0], alone->attention.items[0]);
    }
}

static void a_young_rise_needs_attention_if_the_limit_is_near(void **state)
{
    struct lifelike process = {"near", .minute_count = 126, .heap_mib = 200, .container_mib = 1024,
                               .suspect = {.per_minute = 30, .from_minute = 120}};
    lifelike_run(*state, process, 1);
    process.service = "far";
    process.container_mib = 65536;
    lifelike_run(*state, process, 2);
    const struct fleet_service *near = review(*state)->services.items, *far = near + 1;
    assert_string_equal(near->service, "near");
    assert_true(any_contains(&near->attention, "too young to call; its limit is reached in"));
    assert_int_equal(far->attention.count, 0);
}

static void the_advice_leaves_room_above_the_peak(void **state)
{
    lifelike_run(*state,
                 (struct lifelike){.minute_count = 60, .heap_mib = 400, .outside.level = 300}, 2);
    const struct fleet_service *entry = review(*state)->services.items;
    double go_peak = entry->peak_rss - entry->parts.other;
    assert_near(entry->peak_rss / MIB, 1200, 60);
    assert_near(entry->advice.gomemlimit, 1.15 * go_peak, 8 * MIB);
    assert_near(entry->advice.limit, entry->advice.gomemlimit / 0.9 + entry->parts.other, 8 * MIB);
}

/* Otherwise following the advice would raise it every week. */
static void garbage_that_fills_gomemlimit_does_not_raise_it(void **state)
{
    const struct lifelike process = {
        .minute_count = 30, .heap_mib = 100, .gogc = 5000, .gomemlimit_mib = 1024};
    lifelike_run(*state, process, 1);
    lifelike_run(
        *state,
        (struct lifelike){"tight", .minute_count = 30, .heap_mib = 400, .gomemlimit_mib = 512}, 1);
    const struct fleet_service *entries = review(*state)->services.items;
    assert_near(entries[0].advice.gomemlimit, 1024 * MIB, 1);
    assert_near(entries[1].advice.gomemlimit / MIB, 850, 50);
}

static void memory_names_the_part_that_grew_across_a_deploy(void **state)
{
    deploy(*state, "api", 3, (struct lifelike){.heap_mib = 100},
           (struct lifelike){.heap_mib = 100, .gogc = 400});
    const struct memory_result *memory = ask(*state, REQUEST_MEMORY, "..now --top=2").memory;
    const struct memory_parts *parts = &memory->parts;
    assert_contains(memory->change, "GOGC went from 100 to 400");
    assert_near(parts->live / MIB, 100, 10);
    assert_near(parts->garbage / MIB, 400, 50);
    assert_near(parts->live + parts->garbage + parts->stacks + parts->runtime + parts->other,
                parts->rss, 1);
    assert_near(memory->points.items[0].parts.garbage / MIB, 100, 15);
    assert_near(memory->points.items[10].traffic, 100, 20);
    assert_string_equal(memory->processes.items[1].series->release, "v2");
    assert_int_equal(memory->other_count, 4);
    fixture_save_heap(*state, "heap.pb.gz", "main.a=1");
    struct result result;
    assert_error(try_asking(*state, REQUEST_MEMORY, "heap.pb.gz", &result), ERROR_NOT_FOUND,
                 "no readings of RSS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(trouble_comes_first_and_then_cost),
        TEST(many_services_are_reviewed_as_each_alone),
        TEST(a_young_rise_needs_attention_if_the_limit_is_near),
        TEST(the_advice_leaves_room_above_the_peak),
        TEST(garbage_that_fills_gomemlimit_does_not_raise_it),
        TEST(memory_names_the_part_that_grew_across_a_deploy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
