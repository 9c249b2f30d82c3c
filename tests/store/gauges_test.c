/* The stored form of gauges, and its migration from format 1. */
#include "base/file.h"
#include "store/gauge_packing.h"
#include "tests/support/stores.h"

#include <math.h>

static double random_value(struct fixture *fixture)
{
    static const double scales[] = {1, 4096, 0.01, 1e-9, -1, 1 / 3.0, 1e30, 0};
    return (double)random_below(fixture, (uint64_t)1 << random_below(fixture, 60)) *
           scales[random_below(fixture, COUNT_OF(scales))];
}

static struct gauge_stats random_stats(struct fixture *fixture, size_t reading_count)
{
    struct gauge_stats sum = {0};
    double reading[GAUGE_COUNT] = {0};
    for (size_t n = 0; n < reading_count; n++) {
        for (size_t i = 1; i < GAUGE_COUNT; i++)
            if (random_below(fixture, 2))
                reading[i] = random_below(fixture, 4) ? random_value(fixture) : NAN;
        struct gauge_stats one = gauge_stats_at(AT(n) + 7, reading, "http_requests_total");
        gauge_stats_add(&sum, &one);
    }
    return sum;
}

static void packing_loses_nothing_and_notices_a_cut(void **state)
{
    struct fixture *fixture = *state;
    for (size_t round = 0; round < 300; round++) {
        struct gauge_stats stats = random_stats(fixture, 1 + round % 4), back;
        struct window window = time_stats_window(&stats.time_stats);
        struct buffer packed = {0};
        gauge_stats_pack(&stats, window.since_unix_ns, &packed);
        struct bytes bytes = {arena_copy(&fixture->arena, packed.data, packed.size), packed.size};
        buffer_release(&packed);
        assert_true(gauge_stats_unpack(bytes, window, &back));
        assert_true(back.time_stats.time_sum_ms == stats.time_stats.time_sum_ms);
        for (size_t i = 0; i < GAUGE_COUNT; i++) {
            const struct gauge_moments *a = &stats.of[i], *b = &back.of[i];
            assert_true(a->count == b->count && a->mean == b->mean && a->squares == b->squares &&
                        a->minimum == b->minimum && a->maximum == b->maximum);
        }
        bytes.size = 1 + random_below(fixture, bytes.size - 1);
        assert_false(gauge_stats_unpack(bytes, window, &back));
    }
}

static void a_gauge_of_a_later_version_is_passed_over(void **state)
{
    (void)state;
    /* One reading; gauges 5 and 63; 9 goroutines; 1 of something else. */
    static const uint8_t packed[] = {2,    0xa0, 0x80, 0x80, 0x80,   0x80,  0x80,
                                     0x80, 0x80, 0x80, 1,    9 << 2, 1 << 2};
    struct gauge_stats stats;
    assert_true(gauge_stats_unpack((struct bytes){packed, sizeof packed}, ALL_TIME, &stats));
    assert_near(stats.of[GAUGE_GOROUTINES].mean, 9, 0);
}

/* As format 1 wrote them, with an RSS of 1e9 and the minute. */
static const char old_readings[] =
    "INSERT INTO reading (snapshot, rss_bytes, scheduler_wait_max_seconds)"
    " SELECT id, 1e9 + (time_unix_ns - 1767225600000000000) / 60000000000, 0.125 FROM snapshot;"
    "INSERT INTO reading_rollup SELECT id, 4, n, (low + high) / 2, n * (n * n - 1) / 12.0, low, "
    "high"
    " FROM (SELECT id, fresh_count AS n,"
    "  1e9 + (first_unix_ns - 1767225600000000000) / 60000000000 AS low,"
    "  1e9 + (last_unix_ns - 1767225600000000000) / 60000000000 AS high FROM bucket WHERE tier < "
    "4)";

static void gauges_of_format_1_are_kept(void **state)
{
    struct store_fixture *fixture = *state;
    struct buffer old = {0};
    assert_ok(file_read(TESTS_DIRECTORY "/fixtures/format-1.db", (size_t)GIB, &old));
    test_sql(fixture->arena, fixture_write(fixture->base, "old.db", buffer_bytes(&old)),
             old_readings);
    buffer_release(&old);
    store_fixture_reopen(fixture, "old.db");
    assert_sound(fixture->store, fixture->arena);

    series_list series = test_series(fixture->store, fixture->arena, (struct store_filter){0});
    assert_int_equal(series.count, 2);
    struct gauge_set set;
    for (size_t i = 0; i < series.count; i++) {
        struct series_range range = {&series.items[i]};
        assert_null(range.series->request_counter);
        assert_ok(store_read_gauges(fixture->store, &range, 1, &set));
        assert_int_equal(set.of[GAUGE_RSS_BYTES].count, 200);
        assert_near(set.of[GAUGE_RSS_BYTES].mean, 1e9 + 99.5 + 200 * (double)i, 1e-4);
        assert_near(set.of[GAUGE_RSS_BYTES].variance, 200 * 201 / 12.0, 1e-3);
        gauge_point_list points;
        assert_ok(store_read_gauge_points(fixture->store, fixture->arena, &range, 1, 200, &points));
        assert_true(points.count > 3);
        for (size_t j = 0; j < points.count; j++)
            assert_near(points.items[j].of[GAUGE_RSS_BYTES],
                        1e9 + (double)(points.items[j].time_unix_ns - EPOCH_NS) / MINUTE_NS, 1e-4);
    }
    struct series_range last = {&series.items[1], AT(399), AT(399)};
    assert_ok(store_read_gauges(fixture->store, &last, 1, &set));
    assert_near(set.of[GAUGE_SCHEDULER_WAIT_MAX_SECONDS].maximum, 0.125, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(packing_loses_nothing_and_notices_a_cut),
        TEST(a_gauge_of_a_later_version_is_passed_over),
        STORE_TEST(gauges_of_format_1_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
