/* Leaks that are no straight line, and what only looks like them. */
#include "tests/support/lifelike.h"

#include <math.h>

static double doubles_as_a_map_does(double minute)
{
    return 4 * exp2(floor(log2(minute)));
}

static double has_doubled_until_full(double minute)
{
    return doubles_as_a_map_does(fmin(minute, 70));
}

static double bursts_at_the_end(double minute)
{
    return minute > 118 ? 600 : 0;
}

static double bursts_every_hour(double minute)
{
    return fmod(minute, 60) < 3 ? 600 : 0;
}

static double rises(double minute)
{
    return 4 * minute;
}

static double rises_after_a_costly_start(double minute)
{
    return minute < 30 ? 900 : 2 * (minute - 30);
}

static double rises_around_a_spike(double minute)
{
    return 2 * minute + (minute > 100 && minute < 120 ? 1200 : 0);
}

static double refills_after_a_flush(double minute)
{
    return minute < 100 ? 900 : 4 * (minute - 100);
}

static double saws(double minute)
{
    return 8 * fmod(minute, 45);
}

static double saws_over_a_leak(double minute)
{
    return 1.5 * minute + 10 * fmod(minute, 60);
}

static double rises_until_night(double minute)
{
    return rises(fmin(minute, 100));
}

static double ceases_at_night(double minute)
{
    return minute < 100 ? 1 : 0.01;
}

static double swells(double minute)
{
    return 0.3 + minute / 100;
}

static double spikes(double minute)
{
    return minute > 100 && minute < 160 ? 900 : 0;
}

static const struct leaks_result *follow(struct fixture *fixture, const char *service,
                                         struct lifelike process)
{
    process.service = service;
    process.heap_mib = 200;
    lifelike_run(fixture, process, 1);
    return ask(fixture, REQUEST_LEAKS, "--service=%s --limit=8GiB", service).leaks;
}

static void assert_doubt(const struct leaks_result *leaks, const char *words)
{
    assert_contains(leaks->summary, words);
    assert_int_equal(leaks->verdict, VERDICT_INSUFFICIENT);
}

static void jumps_pass_only_once_they_are_over(void **state)
{
    assert_doubt(
        follow(*state, "map",
               (struct lifelike){.minute_count = 480, .suspect_at = doubles_as_a_map_does}),
        "a series of jumps");
    assert_doubt(follow(*state, "burst",
                        (struct lifelike){.minute_count = 120, .suspect_at = bursts_at_the_end}),
                 "too few readings after it");
    assert_int_equal(
        follow(*state, "full",
               (struct lifelike){.minute_count = 240, .suspect_at = has_doubled_until_full})
            ->verdict,
        VERDICT_NO_LEAK);
    assert_int_equal(follow(*state, "hourly",
                            (struct lifelike){.minute_count = 181, .suspect_at = bursts_every_hour})
                         ->verdict,
                     VERDICT_NO_LEAK);
}

static void an_earlier_peak_excuses_only_a_rise_of_its_own_kind(void **state)
{
    assert_int_equal(
        follow(*state, "start",
               (struct lifelike){.minute_count = 240, .suspect_at = rises_after_a_costly_start})
            ->verdict,
        VERDICT_LEAK);
    assert_int_equal(
        follow(*state, "spike",
               (struct lifelike){.minute_count = 300, .suspect_at = rises_around_a_spike})
            ->verdict,
        VERDICT_LEAK);
    assert_doubt(
        follow(*state, "flush",
               (struct lifelike){.minute_count = 200, .suspect_at = refills_after_a_flush}),
        "not yet past what it held before");
    assert_int_equal(
        follow(*state, "saw", (struct lifelike){.minute_count = 220, .suspect_at = saws})->verdict,
        VERDICT_NO_LEAK);
}

static void a_spike_in_an_earlier_release_excuses_no_steady_rise(void **state)
{
    follow(*state, "api", (struct lifelike){.minute_count = 300, .suspect_at = spikes});
    assert_doubt(
        follow(*state, "api",
               (struct lifelike){
                   .release = "v2", .start_minute = 301, .minute_count = 150, .suspect_at = rises}),
        "not yet past what earlier releases held");
}

static void a_change_of_traffic_lets_no_leak_pass(void **state)
{
    assert_int_not_equal(
        follow(*state, "morning",
               (struct lifelike){.minute_count = 180, .suspect_at = rises, .traffic_at = swells})
            ->verdict,
        VERDICT_NO_LEAK);
    assert_doubt(follow(*state, "night",
                        (struct lifelike){.minute_count = 200,
                                          .suspect_at = rises_until_night,
                                          .traffic_at = ceases_at_night}),
                 "while the traffic is low");
    assert_int_equal(
        follow(*state, "sound", (struct lifelike){.minute_count = 180, .traffic_at = swells})
            ->verdict,
        VERDICT_NO_LEAK);
    assert_int_equal(follow(*state, "cache",
                            (struct lifelike){.minute_count = 200, .suspect_at = rises_until_night})
                         ->verdict,
                     VERDICT_NO_LEAK);
}

static void a_heap_that_fragments_is_a_leak_of_rss(void **state)
{
    const struct leaks_result *leaks =
        follow(*state, "api", (struct lifelike){.minute_count = 150, .fragments_at = rises});
    assert_int_equal(leaks->verdict, VERDICT_LEAK);
    assert_contains(leaks->memory_change, "the heap is fragmented");
}

static void a_leak_under_an_hourly_job_passes_at_no_time_of_the_hour(void **state)
{
    for (int minute_count = 245; minute_count < 300; minute_count += 15)
        assert_int_not_equal(
            follow(*state, arena_printf(&((struct fixture *)*state)->arena, "s%d", minute_count),
                   (struct lifelike){.minute_count = minute_count, .suspect_at = saws_over_a_leak})
                ->verdict,
            VERDICT_NO_LEAK);
}

static void a_replica_that_dies_too_fast_for_a_trend_does_not_pass(void **state)
{
    for (int is_blind = 0; is_blind < 2; is_blind++) {
        const char *service = is_blind ? "blind" : "api";
        struct lifelike brief = {
            service, NULL, "brief", 20, 3, .heap_mib = 200, .lacks_gauges = is_blind};
        lifelike_run(*state, brief, 1);
        brief.start_minute = 24;
        brief.suspect.per_minute = 300;
        assert_int_equal(
            follow(*state, service, (struct lifelike){.minute_count = 60, .lacks_gauges = is_blind})
                ->verdict,
            VERDICT_NO_LEAK);
        for (; brief.start_minute < 36; brief.start_minute += 4)
            lifelike_run(*state, brief, 1);
        const struct leaks_result *leaks =
            ask(*state, REQUEST_CHECK, "--leaks --service=%s", service).leaks;
        assert_doubt(leaks, "brief died");
        assert_contains(leaks->summary, "main.suspect");
        assert_int_equal(leaks->gate->outcome, GATE_UNDECIDED);
    }
}

static void rss_that_is_no_longer_read_does_not_pass(void **state)
{
    struct lifelike process = {.minute_count = 90, .last_page_minute = 60};
    assert_doubt(follow(*state, "api", process), "the RSS of a was not read for the last 30m");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(jumps_pass_only_once_they_are_over),
        TEST(an_earlier_peak_excuses_only_a_rise_of_its_own_kind),
        TEST(a_spike_in_an_earlier_release_excuses_no_steady_rise),
        TEST(a_change_of_traffic_lets_no_leak_pass),
        TEST(a_heap_that_fragments_is_a_leak_of_rss),
        TEST(a_leak_under_an_hourly_job_passes_at_no_time_of_the_hour),
        TEST(a_replica_that_dies_too_fast_for_a_trend_does_not_pass),
        TEST(rss_that_is_no_longer_read_does_not_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
