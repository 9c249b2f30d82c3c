#include "collector/scrape/gauges.h"

#include "base/prometheus_text.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

/* The runtime writes "no limit" as the largest 64-bit number, signed or not. */
static const double unlimited = 9e18;
static const double latest_start_seconds = 9e9;

static const struct {
    const char *name;
    enum gauge gauge;
} plain_gauges[] = {
    {"go_gc_heap_live_bytes", GAUGE_LIVE_HEAP_BYTES},
    {"go_memstats_next_gc_bytes", GAUGE_NEXT_GC_BYTES},
    {"go_gc_heap_goal_bytes", GAUGE_NEXT_GC_BYTES},
    {"go_gc_gogc_percent", GAUGE_GOGC_PERCENT},
    {"go_gc_gomemlimit_bytes", GAUGE_MEMORY_LIMIT_BYTES},
    {"process_resident_memory_bytes", GAUGE_RSS_BYTES},
    {"go_goroutines", GAUGE_GOROUTINES},
    {"go_gc_duration_seconds_count", GAUGE_GC_PAUSE_COUNT},
    {"go_gc_duration_seconds_sum", GAUGE_GC_PAUSE_SECONDS},
    {"go_sched_latencies_seconds_count", GAUGE_SCHEDULER_WAIT_COUNT},
    {"go_sched_latencies_seconds_sum", GAUGE_SCHEDULER_WAIT_SECONDS},
};

/* The buckets seen so far, of a histogram that lists them in rising order. */
struct histogram {
    double count, bound;
    double maximum; /* the upper bound of the last bucket that holds anything */
};

static double label_number(const struct exposed_sample *sample, const char *key)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *text = exposed_label(&scratch, sample, key);
    return text ? strtod(text, NULL) : NAN;
}

static void histogram_add(struct histogram *histogram, const struct exposed_sample *bucket)
{
    double count = exposed_value(bucket), bound = label_number(bucket, "le");
    if (isfinite(bound))
        histogram->bound = bound;
    if (count > histogram->count) {
        histogram->count = count;
        histogram->maximum = histogram->bound;
    }
}

static void read_sample(const struct exposed_sample *sample, struct histogram *waits,
                        struct runtime_readings *out)
{
    if (exposed_name_is(sample, "go_sched_latencies_seconds_bucket")) {
        histogram_add(waits, sample);
    } else if (exposed_name_is(sample, "go_gc_duration_seconds")) {
        if (label_number(sample, "quantile") == 1)
            out->gauges[GAUGE_GC_PAUSE_MAX_SECONDS] = exposed_value(sample);
    } else if (exposed_name_is(sample, "process_start_time_seconds")) {
        double seconds = exposed_value(sample);
        if (seconds > 0 && seconds < latest_start_seconds)
            out->started_unix_ns = llround(seconds * 1000) * MILLISECOND_NS;
    }
    for (size_t i = 0; i < COUNT_OF(plain_gauges); i++)
        if (exposed_name_is(sample, plain_gauges[i].name))
            out->gauges[plain_gauges[i].gauge] = exposed_value(sample);
}

struct runtime_readings gauges_read(const char *page)
{
    struct runtime_readings readings = {0};
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        readings.gauges[i] = NAN;
    struct histogram waits = {.maximum = NAN};
    struct exposed_sample sample;
    while (exposition_next(&page, &sample))
        if (text_starts_with(sample.name, "go_") || text_starts_with(sample.name, "process_"))
            read_sample(&sample, &waits, &readings);
    readings.gauges[GAUGE_SCHEDULER_WAIT_MAX_SECONDS] = waits.maximum;
    if (readings.gauges[GAUGE_MEMORY_LIMIT_BYTES] >= unlimited)
        readings.gauges[GAUGE_MEMORY_LIMIT_BYTES] = NAN;
    if (readings.gauges[GAUGE_GOGC_PERCENT] >= unlimited)
        readings.gauges[GAUGE_GOGC_PERCENT] = -1; /* GOGC=off, as debug.SetGCPercent spells it */
    readings.has_any = readings.started_unix_ns != 0;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        if (isfinite(readings.gauges[i]))
            readings.has_any = true;
        else
            readings.gauges[i] = NAN;
    }
    return readings;
}
