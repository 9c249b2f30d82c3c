/* The names under which libraries publish the runtime's gauges, and Go's own MemStats. */
#include "collector/target/gauges.h"
#include "tests/support/test.h"

#include <math.h>

#define assert_gauge(runtime, name, value) assert_near((runtime).gauges[GAUGE_##name], value, 1e-9)

static void victoria_metrics_and_open_telemetry_are_understood(void **state)
{
    (void)state;
    struct runtime_gauges victoria = gauges_read("go_memlimit_bytes 900\n"
                                                 "go_memstats_next_gc_bytes 80\n"
                                                 "process_resident_memory_anon_bytes 70\n",
                                                 NULL);
    assert_gauge(victoria, MEMORY_LIMIT_BYTES, 900);
    assert_gauge(victoria, RSS_ANON_BYTES, 70);
    assert_true(gauges_describe_heap(&victoria));
    struct runtime_gauges open =
        gauges_read("go_memory_used_bytes{go_memory_type=\"other\",otel_scope_name=\"r\"} 90\n"
                    "go_memory_used_bytes{go_memory_type=\"stack\",otel_scope_name=\"r\"} 10\n"
                    "go_memory_gc_goal_bytes{otel_scope_name=\"r\"} 80\n"
                    "go_config_gogc_percent{otel_scope_name=\"r\"} 200\n"
                    "go_goroutine_count{otel_scope_name=\"r\"} 7\n",
                    NULL);
    assert_gauge(open, GO_MEMORY_USED_BYTES, 100);
    assert_gauge(open, STACK_SYS_BYTES, 10);
    assert_gauge(open, NEXT_GC_BYTES, 80);
    assert_gauge(open, GOGC_PERCENT, 200);
    assert_gauge(open, GOROUTINES, 7);
}

static void requests_are_one_family_without_scrapes_or_clients(void **state)
{
    (void)state;
    static const char page[] = "promhttp_metric_handler_requests_total{code=\"200\"} 1000\n"
                               "shop_client_http_requests_total 500\n"
                               "shop_http_requests_total{code=\"200\"} 30\n"
                               "shop_http_requests_total{code=\"500\"} 2\n"
                               "shop_http_requests_total{path=\"/metrics\"} 9\n"
                               "job_seconds{quantile=\"0.5\"} 0.2\n"
                               "job_seconds_count{queue=\"a\"} 4\n";
    struct runtime_gauges known = gauges_read(page, NULL);
    assert_gauge(known, REQUESTS, 32);
    assert_string_equal(known.request_counter, "shop_http_requests_total");
    assert_gauge(gauges_read(page, "job_seconds"), REQUESTS, 4);
    assert_true(isnan(gauges_read(page, "absent").gauges[GAUGE_REQUESTS]));
}

static const char vars[] =
    "{\n\"cmdline\": [\"a\", \"\\\"memstats\\\": {}\"],\n\"load\": NaN,\n"
    "\"memstats\": {\"TotalAlloc\":18446744073709551615,\"NextGC\":4194304,\"StackInuse\":5,"
    "\"StackSys\":6,\"MSpanSys\":10,\"MCacheSys\":20,\"GCSys\":30,\"OtherSys\":40,"
    "\"PauseTotalNs\":2500000,\"PauseNs\":[1,2],\"NumGC\":12},\n\"z\": 1\n}\n";

static const char text_heap[] =
    "heap profile: 1: 8 [1: 8] @ heap/1048576\n1: 8 [1: 8] @ 0x1\n#\t0x1\tmain.f+0x1\tf.go:1\n\n\n"
    "# runtime.MemStats\n# Stack = 5 / 6\n# MSpan = 9 / 10\n# MCache = 19 / 20\n# GCSys = 30\n"
    "# OtherSys = 40\n# NextGC = 4194304\n# PauseNs = [1 2]\n# NumGC = 12\n# NumForcedGC = 3\n";

static void both_forms_of_memstats_give_the_same_gauges(void **state)
{
    (void)state;
    const char *const texts[] = {vars, text_heap};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct runtime_gauges runtime = gauges_read(texts[i], NULL);
        assert_gauge(runtime, NEXT_GC_BYTES, 4194304);
        assert_gauge(runtime, STACK_INUSE_BYTES, 5);
        assert_gauge(runtime, STACK_SYS_BYTES, 6);
        assert_gauge(runtime, RUNTIME_METADATA_BYTES, 100);
        assert_gauge(runtime, GC_PAUSE_COUNT, 12);
        assert_true(isnan(runtime.gauges[GAUGE_SYS_BYTES]));
        for (size_t length = 0; texts[i][length]; length++) {
            char *cut = strndup(texts[i], length);
            double goal = gauges_read(cut, NULL).gauges[GAUGE_NEXT_GC_BYTES];
            free(cut);
            assert_true(isnan(goal) || goal == 4194304);
        }
    }
    assert_gauge(gauges_read(vars, NULL), GC_PAUSE_SECONDS, 0.0025);
    assert_false(gauges_read("{\"memstats\": 1}", NULL).has_any);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(victoria_metrics_and_open_telemetry_are_understood),
        TEST(requests_are_one_family_without_scrapes_or_clients),
        TEST(both_forms_of_memstats_give_the_same_gauges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
