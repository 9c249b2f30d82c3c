#include "base/clock.h"
#include "base/units.h"
#include "collector/ingest/queue.h"
#include "tests/support/profiles.h"
#include "tests/support/test.h"

#include <semaphore.h>

static const int64_t noon_unix_ns = 20000 * DAY_NS + 12 * HOUR_NS;

static struct ingest *start(struct fixture *fixture, int64_t queue_bytes)
{
    struct ingest *ingest;
    assert_ok(ingest_start(fixture_path(fixture, "history.db"),
                           &(struct ingest_options){.queue_bytes = queue_bytes}, &ingest));
    return ingest;
}

static struct ingest_item heap_item(struct fixture *fixture, const char *instance)
{
    struct profile *profile = test_profile_new(&fixture->arena, "heap", noon_unix_ns);
    test_heap_add(&fixture->arena, profile, "main.main;cache.Put:40", MIB, MIB);
    struct buffer file = {0};
    assert_ok(profile_write(profile, &file));
    struct bytes body = {arena_copy(&fixture->arena, file.data, file.size), file.size};
    buffer_release(&file);
    return (struct ingest_item){
        .origin = {.transport = TRANSPORT_PUSH, .service = "api", .instance = instance},
        .body = body};
}

static snapshot_list stored(struct fixture *fixture)
{
    struct store *store;
    snapshot_list snapshots = {0};
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_READ, &store));
    assert_ok(
        store_list_snapshots(store, &fixture->arena, &(struct snapshot_query){0}, &snapshots));
    store_close(&store);
    return snapshots;
}

static void a_refused_item_leaves_the_others_committed(void **state)
{
    struct fixture *fixture = *state;
    struct ingest *ingest = start(fixture, MIB);
    struct ingest_item items[] = {heap_item(fixture, "a"), heap_item(fixture, "b"),
                                  heap_item(fixture, "c")};
    items[1].body = bytes_of("<html>");
    items[2].kind = "arena";
    assert_ok(ingest_store(ingest, items, COUNT_OF(items)));

    snapshot_list snapshots = stored(fixture);
    assert_int_equal(snapshots.count, 2);
    assert_int_equal(snapshots.items[0].time_unix_ns, noon_unix_ns);
    assert_string_not_equal(snapshots.items[0].kind, snapshots.items[1].kind);
    assert_true(items[0].is_recorded && !items[1].is_recorded && items[2].is_recorded);
    assert_error(items[1].error, ERROR_BAD_INPUT, "HTML");
    struct ingest_counts counts = ingest_read_counts(ingest);
    assert_true(counts.stored_count == 2 && counts.refused_count == 1 && !counts.queued_bytes);
    ingest_stop(&ingest);
}

static struct error *wait_for_gate(struct arena *arena, struct ingest_item *item,
                                   struct profile *profile)
{
    (void)arena, (void)profile;
    sem_wait(item->context);
    return NULL;
}

static void ignore(struct ingest_item *item)
{
    (void)item;
}

static void a_full_queue_refuses_until_it_is_written(void **state)
{
    struct fixture *fixture = *state;
    struct ingest *ingest = start(fixture, 1);
    sem_t gate;
    sem_init(&gate, 0, 0);
    struct ingest_item held = heap_item(fixture, "a"), pushed = heap_item(fixture, "b");
    held.prepare = wait_for_gate;
    held.context = &gate;
    ingest_submit(ingest, &held, 0, ignore);
    assert_false(ingest_has_room(ingest));
    assert_error(ingest_store(ingest, &pushed, 1), ERROR_BUSY, "full");

    sem_post(&gate);
    ingest_settle(ingest);
    assert_ok(ingest_store(ingest, &pushed, 1));
    ingest_stop(&ingest);
    assert_int_equal(stored(fixture).count, 2);
}

static void stopping_writes_what_is_queued(void **state)
{
    struct fixture *fixture = *state;
    struct ingest *ingest = start(fixture, MIB);
    struct ingest_item item = heap_item(fixture, "a");
    ingest_submit(ingest, &item, HOUR_NS, ignore);
    ingest_stop(&ingest);
    assert_true(item.is_recorded);
    assert_int_equal(stored(fixture).count, 1);
}

static void a_pusher_that_falls_silent_is_pinned(void **state)
{
    static const struct {
        const char *instance;
        int minutes_ago[2];
        bool is_pinned;
    } pushers[] = {{"dead", {31, 30}, true}, {"hourly", {90, 30}, false}, {"live", {1, 0}, false}};
    struct fixture *fixture = *state;
    struct ingest *ingest = start(fixture, MIB);
    for (size_t i = 0; i < 2 * COUNT_OF(pushers); i++) {
        struct ingest_item item = heap_item(fixture, pushers[i / 2].instance);
        item.origin.time_unix_ns = clock_unix_ns() - pushers[i / 2].minutes_ago[i % 2] * MINUTE_NS;
        assert_ok(ingest_store(ingest, &item, 1));
    }
    ingest_settle(ingest);
    ingest_stop(&ingest);
    snapshot_list snapshots = stored(fixture);
    assert_int_equal(snapshots.count, 6);
    for (size_t i = 0; i < snapshots.count; i++)
        assert_int_equal(snapshots.items[i].is_pinned,
                         pushers[(snapshots.items[i].id - 1) / 2].is_pinned);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_refused_item_leaves_the_others_committed),
        TEST(a_full_queue_refuses_until_it_is_written),
        TEST(stopping_writes_what_is_queued),
        TEST(a_pusher_that_falls_silent_is_pinned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
