#include "collector/target/gauges.h"

#include "base/prometheus_text.h"
#include "base/text.h"
#include "base/units.h"
#include "collector/target/memstats.h"

#include <ctype.h>
#include <math.h>

/* The runtime writes "no limit" as the largest 64-bit number, signed or not. */
static const double unlimited = 9e18;
static const double latest_start_seconds = 9e9;

/* The runtime has a few hundred series. */
enum { MAX_RUNTIME_SAMPLE_COUNT = 10000 };

static const char scrape_counter[] = "promhttp_metric_handler_requests_total";

typedef VECTOR(struct prometheus_sample) sample_list;

/* The buckets seen so far, of a histogram that lists them in rising order. */
struct histogram {
    double count, bound;
    double maximum; /* the upper bound of the last bucket that holds anything */
};

static void histogram_add(struct histogram *histogram, const struct prometheus_sample *bucket)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *bound = prometheus_sample_label(&scratch, bucket, "le");
    double count = prometheus_sample_value(bucket);
    if (bound && isfinite(strtod(bound, NULL)))
        histogram->bound = strtod(bound, NULL);
    if (count > histogram->count) {
        histogram->count = count;
        histogram->maximum = histogram->bound;
    }
}

/* `selector` is "key=value}" or "}". A quantile of 1 may be written 1.0. */
static bool sample_is_selected(struct arena *arena, const struct prometheus_sample *sample,
                               const char *selector)
{
    const char *equals = strchr(selector, '=');
    if (!equals)
        return true;
    const char *wanted = arena_text_part(arena, equals + 1, strlen(equals + 1) - 1);
    const char *text = prometheus_sample_label(
        arena, sample, arena_text_part(arena, selector, (size_t)(equals - selector)));
    return text && (isdigit((unsigned char)*wanted) ? strtod(text, NULL) == strtod(wanted, NULL)
                                                    : text_equal(text, wanted));
}

static double term_value(struct arena *arena, const sample_list *samples, const char *term)
{
    size_t length = strcspn(term, "{");
    double value = NAN;
    for (size_t i = 0; i < samples->count; i++) {
        const struct prometheus_sample *sample = &samples->items[i];
        if (sample->name_length != length || memcmp(sample->name, term, length) != 0)
            continue;
        if (!term[length])
            value = prometheus_sample_value(sample);
        else if (sample_is_selected(arena, sample, term + length + 1))
            value = (isnan(value) ? 0 : value) + prometheus_sample_value(sample);
    }
    return value;
}

/* `series` is as in store/gauges.def. */
static double series_value(struct arena *arena, const sample_list *samples, const char *series)
{
    text_vector choices = text_split(arena, series, '|');
    for (size_t i = 0; i < choices.count; i++) {
        text_vector terms = text_split(arena, choices.items[i], '+');
        double sum = 0;
        for (size_t j = 0; j < terms.count && isfinite(sum); j++)
            sum += term_value(arena, samples, terms.items[j]);
        if (isfinite(sum))
            return sum;
    }
    return NAN;
}

/* The search of a page for the best family that counts requests. */
struct request_search {
    text_vector families; /* in order of preference */
    size_t rank;          /* of the best so far; or the count of families */
    struct prometheus_sample best;
    double sum;
};

static bool family_holds(const char *family, const struct prometheus_sample *sample)
{
    if (*family != '*')
        return prometheus_sample_name_is(sample, family);
    size_t length = strlen(++family);
    if (sample->name_length <= length || sample->name_length > LONGEST_METRIC_NAME)
        return false;
    /* The requests that a service sends are not its traffic. */
    size_t prefix_length = sample->name_length - length;
    return memcmp(sample->name + prefix_length, family, length) == 0 &&
           !memmem(sample->name, prefix_length, "client", strlen("client"));
}

/* Scrapes do not, by a label such as path="/metrics"; nor do the quantiles of a summary. */
static bool sample_counts_traffic(const struct prometheus_sample *sample)
{
    static const char *const marks[] = {"/metrics\"", "/debug/pprof", "/debug/vars\"",
                                        "quantile=\""};
    size_t length = strcspn(sample->name, "\n");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(sample->name, length, marks[i], strlen(marks[i])))
            return false;
    return true;
}

/* Of two prefixes the shorter wins, so the order of the page does not matter. */
static void request_search_add(struct request_search *search,
                               const struct prometheus_sample *sample)
{
    size_t rank = 0;
    while (rank < search->families.count && !family_holds(search->families.items[rank], sample))
        rank++;
    if (rank == search->families.count || !sample_counts_traffic(sample))
        return;
    int order = COMPARE(rank, search->rank)
                    ?: COMPARE(sample->name_length, search->best.name_length)
                    ?: memcmp(sample->name, search->best.name, sample->name_length);
    if (order < 0)
        *search = (struct request_search){search->families, rank, *sample};
    if (order <= 0)
        search->sum += prometheus_sample_value(sample);
}

/* A histogram or a summary may be named without its _count, and a counter without its _total. */
static struct request_search request_search_new(struct arena *arena, const char *name)
{
    const char *families = name ? arena_printf(arena, "%s|%s_total|%s_count", name, name, name)
                                : gauge_table[GAUGE_REQUESTS].page_series;
    struct request_search search = {text_split(arena, families, '|')};
    search.rank = search.families.count;
    return search;
}

static void request_search_finish(const struct request_search *search, struct runtime_gauges *out)
{
    bool is_found = search->best.name && isfinite(search->sum);
    out->gauges[GAUGE_REQUESTS] = is_found ? search->sum : NAN;
    if (is_found)
        memcpy(out->request_counter, search->best.name,
               MIN(search->best.name_length, LONGEST_METRIC_NAME));
}

static void runtime_read(struct arena *arena, const sample_list *samples,
                         struct runtime_gauges *out)
{
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        out->gauges[i] = series_value(arena, samples, gauge_table[i].page_series);
    if (out->gauges[GAUGE_MEMORY_LIMIT_BYTES] >= unlimited)
        out->gauges[GAUGE_MEMORY_LIMIT_BYTES] = NAN;
    if (out->gauges[GAUGE_GOGC_PERCENT] >= unlimited)
        out->gauges[GAUGE_GOGC_PERCENT] = -1; /* GOGC=off, as debug.SetGCPercent spells it */
    double seconds = term_value(arena, samples, "process_start_time_seconds");
    if (seconds > 0 && seconds < latest_start_seconds)
        out->started_unix_ns = llround(seconds * 1000) * MILLISECOND_NS;
}

struct runtime_gauges gauges_read(const char *page, const char *request_counter)
{
    SCOPED(arena_release) struct arena scratch = {0};
    page = memstats_as_page(&scratch, page) ?: page;
    sample_list samples = {0};
    struct histogram waits = {.maximum = NAN};
    struct request_search requests = request_search_new(&scratch, request_counter);
    struct prometheus_sample sample;
    while (prometheus_next_sample(&page, &sample)) {
        request_search_add(&requests, &sample);
        if (prometheus_sample_name_is(&sample, "go_sched_latencies_seconds_bucket"))
            histogram_add(&waits, &sample);
        else if ((text_starts_with(sample.name, "go_") ||
                  text_starts_with(sample.name, "process_")) &&
                 samples.count < MAX_RUNTIME_SAMPLE_COUNT)
            VECTOR_PUSH(&scratch, &samples, sample);
    }
    struct runtime_gauges runtime = {0};
    runtime_read(&scratch, &samples, &runtime);
    request_search_finish(&requests, &runtime);
    runtime.gauges[GAUGE_SCHEDULER_WAIT_MAX_SECONDS] = waits.maximum;
    runtime.has_any = runtime.started_unix_ns != 0;
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        runtime.has_any |= !isnan(runtime.gauges[i]);
    return runtime;
}

bool gauges_describe_heap(const struct runtime_gauges *runtime)
{
    return !isnan(runtime->gauges[GAUGE_NEXT_GC_BYTES]) ||
           !isnan(runtime->gauges[GAUGE_LIVE_HEAP_BYTES]);
}

void gauges_fill_in(struct runtime_gauges *runtime, const struct runtime_gauges *other)
{
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        if (isnan(runtime->gauges[i]) && i != GAUGE_REQUESTS)
            runtime->gauges[i] = other->gauges[i];
    runtime->has_any |= other->has_any;
}

void gauges_attach(const struct runtime_gauges *runtime, struct origin *origin)
{
    origin->gauges = runtime->has_any ? runtime->gauges : NULL;
    origin->request_counter = *runtime->request_counter ? runtime->request_counter : NULL;
}

struct error *request_counter_check(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == ':')
        length++;
    if (!length || name[length] || length > LONGEST_METRIC_NAME)
        return error_new(ERROR_USAGE,
                         "'%s' is not the name of a metric, such as http_requests_total; give no "
                         "labels, since all are summed",
                         name);
    if (text_equal(name, scrape_counter))
        return error_new(ERROR_USAGE, "%s counts scrapes, not traffic", name);
    return NULL;
}

struct error *flag_parse_request_counter(struct arena *arena, const struct flag *flag,
                                         const char *text, void *field)
{
    TRY(request_counter_check(text));
    return flag_parse_text(arena, flag, text, field);
}
