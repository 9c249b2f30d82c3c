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

static double label_number(const struct prometheus_sample *sample, const char *key)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *text = prometheus_sample_label(&scratch, sample, key);
    return text ? strtod(text, NULL) : NAN;
}

static void histogram_add(struct histogram *histogram, const struct prometheus_sample *bucket)
{
    double count = prometheus_sample_value(bucket), bound = label_number(bucket, "le");
    if (isfinite(bound))
        histogram->bound = bound;
    if (count > histogram->count) {
        histogram->count = count;
        histogram->maximum = histogram->bound;
    }
}

static void read_sample(const struct prometheus_sample *sample, struct histogram *waits,
                        struct runtime_gauges *out)
{
    if (prometheus_sample_name_is(sample, "go_sched_latencies_seconds_bucket")) {
        histogram_add(waits, sample);
    } else if (prometheus_sample_name_is(sample, "go_gc_duration_seconds")) {
        if (label_number(sample, "quantile") == 1)
            out->gauges[GAUGE_GC_PAUSE_MAX_SECONDS] = prometheus_sample_value(sample);
    } else if (prometheus_sample_name_is(sample, "process_start_time_seconds")) {
        double seconds = prometheus_sample_value(sample);
        if (seconds > 0 && seconds < latest_start_seconds)
            out->started_unix_ns = llround(seconds * 1000) * MILLISECOND_NS;
    }
    for (size_t i = 0; i < COUNT_OF(plain_gauges); i++)
        if (prometheus_sample_name_is(sample, plain_gauges[i].name))
            out->gauges[plain_gauges[i].gauge] = prometheus_sample_value(sample);
}

struct runtime_gauges gauges_read(const char *page)
{
    struct runtime_gauges runtime = {0};
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        runtime.gauges[i] = NAN;
    struct histogram waits = {.maximum = NAN};
    struct prometheus_sample sample;
    while (prometheus_next_sample(&page, &sample))
        if (text_starts_with(sample.name, "go_") || text_starts_with(sample.name, "process_"))
            read_sample(&sample, &waits, &runtime);
    runtime.gauges[GAUGE_SCHEDULER_WAIT_MAX_SECONDS] = waits.maximum;
    if (runtime.gauges[GAUGE_MEMORY_LIMIT_BYTES] >= unlimited)
        runtime.gauges[GAUGE_MEMORY_LIMIT_BYTES] = NAN;
    if (runtime.gauges[GAUGE_GOGC_PERCENT] >= unlimited)
        runtime.gauges[GAUGE_GOGC_PERCENT] = -1; /* GOGC=off, as debug.SetGCPercent spells it */
    runtime.has_any = runtime.started_unix_ns != 0;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        if (isfinite(runtime.gauges[i]))
            runtime.has_any = true;
        else
            runtime.gauges[i] = NAN;
    }
    return runtime;
}
