/* What is read beside a profile: gauges, release names and the time. */
#include "base/prometheus_text.h"
#include "base/units.h"
#include "collector/scrape/timestamp.h"
#include "collector/target/gauges.h"
#include "collector/target/release.h"
#include "tests/support/test.h"

#include <math.h>

static const char page[] = "# HELP go_goroutines go_goroutines 1\n"
                           "go_gc_duration_seconds{quantile=\"0.5\"} 0.001\n"
                           "go_gc_duration_seconds{pod=\"a\\\"}\",quantile=\"1.0\"} 0.004\n"
                           "go_gc_duration_seconds_count 12 1700000000000\r\n"
                           "go_gc_gomemlimit_bytes 9.223372036854776e+18\n"
                           "go_gc_gogc_percent 1.8446744073709552e+19\n"
                           "go_gc_heap_live_bytes_total 1\n"
                           "\n"
                           "  go_goroutines{} 41\n"
                           "go_memstats_next_gc_bytes\n"
                           "7\n"
                           "go_sched_latencies_seconds_bucket{le=\"0.01\"} 5\n"
                           "go_sched_latencies_seconds_bucket{le=\"0.1\"} 6\n"
                           "go_sched_latencies_seconds_bucket{le=\"1\"} 6\n"
                           "go_sched_latencies_seconds_bucket{le=\"+Inf\"} 6\n"
                           "process_resident_memory_bytes NaN\n"
                           "process_start_time_seconds 1.70000000025e+09";

static void gauges_are_read_from_a_page(void **state)
{
    (void)state;
    struct runtime_gauges runtime = gauges_read(page, NULL);
    assert_true(runtime.has_any);
    assert_int_equal(runtime.started_unix_ns, 1700000000250 * MILLISECOND_NS);
    assert_near(runtime.gauges[GAUGE_GOROUTINES], 41, 0);
    assert_near(runtime.gauges[GAUGE_GC_PAUSE_COUNT], 12, 0);
    assert_near(runtime.gauges[GAUGE_GC_PAUSE_MAX_SECONDS], 0.004, 0);
    assert_near(runtime.gauges[GAUGE_SCHEDULER_WAIT_MAX_SECONDS], 0.1, 0);
    assert_near(runtime.gauges[GAUGE_GOGC_PERCENT], -1, 0);
    static const enum gauge absent[] = {GAUGE_MEMORY_LIMIT_BYTES, GAUGE_LIVE_HEAP_BYTES,
                                        GAUGE_NEXT_GC_BYTES, GAUGE_RSS_BYTES};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_true(isnan(runtime.gauges[absent[i]]));
    assert_false(gauges_read("<html>go_goroutines 1</html>", NULL).has_any);
}

static void a_page_that_is_cut_anywhere_invents_no_gauge(void **state)
{
    (void)state;
    for (size_t length = 0; length < sizeof page; length++) {
        char *cut = strndup(page, length);
        struct runtime_gauges runtime = gauges_read(cut, NULL);
        free(cut);
        assert_true(isnan(runtime.gauges[GAUGE_NEXT_GC_BYTES]));
    }
}

static void written_labels_read_back(void **state)
{
    struct fixture *fixture = *state;
    struct buffer text = {0};
    prometheus_add_family(&text, "x_total", "Help.");
    prometheus_add_sample(&text, "x_total", (const char *const[]){"a", "\"}\\", "b", "1\n2", NULL},
                          3);
    prometheus_add_sample(&text, "x_total", NULL, NAN);
    const char *cursor = arena_text(&fixture->arena, buffer_text(&text));
    buffer_release(&text);
    assert_contains(cursor, "# TYPE pprof_diff_x_total counter\n");
    struct prometheus_sample sample;
    assert_true(prometheus_next_sample(&cursor, &sample));
    assert_string_equal(prometheus_sample_label(&fixture->arena, &sample, "a"), "\"}\\");
    assert_null(prometheus_sample_label(&fixture->arena, &sample, "c"));
    assert_near(prometheus_sample_value(&sample), 3, 0);
    assert_false(prometheus_next_sample(&cursor, &sample));
}

static void build_info_counts_only_when_it_tells_builds_apart(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"go_build_info{version=\"v1\"} 1\napp_build_info{goversion=\"go1\",version=\"2\"} 1", "2"},
        {"go_build_info{version=\"v1\"} 1\napp_build_info{version=\"\"} 1", "v1"},
        {"app_build_info{revision=\"abc\",version=\"dev\"} 1", "abc"},
        {"go_build_info{version=\"(devel)\"} 1\ngo_info{version=\"go1.22\"} 1", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(text_equal(release_from_build_info(&fixture->arena, cases[i][0]), cases[i][1]));
}

static void a_version_url_may_answer_in_several_ways(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][3] = {
        {"{\"Version\": \"3.0.0\"}", NULL, "3.0.0"},
        {"{\"data\": {\"version\": \"2.34\"}}", NULL, "2.34"},
        {"{\"build\": {\"number\": 812}}", "build.number", "812"},
        {"{\"git.sha\": \"abc\"}", "git.sha", "abc"},
        {"v1.4\r\n", NULL, "v1.4"},
    };
    const char *name;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(release_from_reply(&fixture->arena, bytes_of(cases[i][0]), cases[i][1], &name));
        assert_string_equal(name, cases[i][2]);
    }
    assert_error(release_from_reply(&fixture->arena, bytes_of("{\"version\": \"\"}"), NULL, &name),
                 ERROR_BAD_INPUT, "no name in the field 'version'");
    assert_error(release_from_reply(&fixture->arena, bytes_of("<html>"), NULL, &name),
                 ERROR_BAD_INPUT, "neither JSON");
}

static void a_pod_is_named_by_its_tag_digest_or_label(void **state)
{
    struct fixture *fixture = *state;
    static const char *const cases[][3] = {
        {"2.0", "shop:1.4", "1.4"},
        {"v1.4", "shop:1.4", "v1.4"},
        {"2.0", "shop:latest", "2.0"},
        {"", "registry:5000/team/shop:1.4@sha256:0123456789abcdef", "1.4"},
        {"latest", "shop:latest@sha256:0123456789abcdef", "0123456789ab"},
        {"", "registry:5000/shop", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        label_list labels = {0};
        labels_set_prefixed(&fixture->arena, &labels, "__meta_kubernetes_pod_label_",
                            "app.kubernetes.io/version", cases[i][0]);
        labels_set(&fixture->arena, &labels, "__meta_kubernetes_pod_container_image", cases[i][1]);
        assert_true(text_equal(release_from_pod(&fixture->arena, &labels), cases[i][2]));
    }
}

static void stamps_keep_their_order_when_the_clock_steps_back(void **state)
{
    (void)state;
    struct timestamp_clock clock = {0};
    int64_t wall_ns = 1000 * DAY_NS, last_ns = timestamp_clock_read(&clock, wall_ns, SECOND_NS);
    assert_int_equal(last_ns, wall_ns);
    wall_ns -= 10 * MINUTE_NS;
    for (int64_t minute = 1; minute <= 20; minute++) {
        int64_t timestamp_ns =
            timestamp_clock_read(&clock, wall_ns += MINUTE_NS, SECOND_NS + minute * MINUTE_NS);
        assert_true(timestamp_ns > last_ns);
        last_ns = timestamp_ns;
    }
    assert_int_equal(last_ns, wall_ns);
    assert_int_equal(timestamp_clock_read(&clock, wall_ns - DAY_NS, HOUR_NS), wall_ns - DAY_NS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(gauges_are_read_from_a_page),
        TEST(a_page_that_is_cut_anywhere_invents_no_gauge),
        TEST(written_labels_read_back),
        TEST(build_info_counts_only_when_it_tells_builds_apart),
        TEST(a_version_url_may_answer_in_several_ways),
        TEST(a_pod_is_named_by_its_tag_digest_or_label),
        TEST(stamps_keep_their_order_when_the_clock_steps_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
