#include "collector/target/endpoint.h"

#include "base/text.h"
#include "base/units.h"

enum { GO_CPU_SECONDS = 30, LONGEST_SECONDS = 86400, LONGEST_COMPLAINT = 200 };

static const struct known_name {
    const char *name, *kind;
    bool is_ambiguous, has_delta_counters;
    int64_t least_interval_ns;
} known_names[] = {
    {"heap", "heap"},
    {"allocs", "heap"},
    {"memory", "heap"},
    {"goroutine", "goroutine"},
    {"goroutineleak", "goroutineleak", .least_interval_ns = 5 * MINUTE_NS}, /* forces a GC */
    {"profile", "cpu"},
    {"cpu", "cpu"},
    {"process_cpu", "cpu"},
    {"mutex", "mutex", .is_ambiguous = true},
    {"block", "block", .is_ambiguous = true},
    {"delta_heap", "heap", .has_delta_counters = true},
    {"delta_mutex", "mutex", .is_ambiguous = true, .has_delta_counters = true},
    {"delta_block", "block", .is_ambiguous = true, .has_delta_counters = true},
};

static const struct known_name *find_known(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(known_names); i++)
        if (text_equal(text_base_name(path), known_names[i].name))
            return &known_names[i];
    return NULL;
}

const char *endpoint_known_kind(const char *path)
{
    const struct known_name *known = find_known(path);
    return known ? known->kind : NULL;
}

/* For a CPU profile, Go takes whatever is no whole number above 0, such as "5s", as its default. */
static int64_t recording_ns(struct arena *arena, const struct url *url, const char *kind)
{
    const char *text = url_find_parameter(arena, url, "seconds");
    char *rest = NULL;
    long seconds = text ? strtol(text, &rest, 10) : 0;
    if (seconds <= 0 || *rest)
        seconds = text_equal(kind, "cpu") ? GO_CPU_SECONDS : 0;
    return MIN(seconds, LONGEST_SECONDS) * SECOND_NS;
}

struct endpoint endpoint_new(struct arena *arena, const struct url *url, const char *name)
{
    const struct known_name *known = find_known(url->path);
    if (!known && name)
        known = find_known(name);
    struct endpoint endpoint = {.url = url_format(arena, url)};
    endpoint.shown_url = url_redact(arena, endpoint.url);
    if (known)
        endpoint.kind = known->kind;
    else
        endpoint.kind = arena_text(arena, name ? name : text_base_name(url->path));
    endpoint.imposes_kind = known ? known->is_ambiguous : name != NULL;
    endpoint.has_delta_counters = known && known->has_delta_counters;
    endpoint.least_interval_ns = known ? known->least_interval_ns : 0;
    endpoint.forces_gc = url_find_parameter(arena, url, "gc") != NULL;
    endpoint.duration_ns = recording_ns(arena, url, endpoint.kind);
    return endpoint;
}

void endpoint_force_gc(struct arena *arena, struct url *url)
{
    const char *name = text_base_name(url->path);
    bool is_allocs = text_equal(name, "allocs");
    bool is_snapshot =
        (is_allocs || text_equal(name, "heap")) && !url_find_parameter(arena, url, "seconds");
    if (!is_snapshot && !text_equal(name, "delta_heap"))
        return;
    if (is_allocs)
        url->path = arena_printf(arena, "%.*sheap", (int)(name - url->path), url->path);
    if (!url_find_parameter(arena, url, "gc"))
        url_add_parameter(arena, url, "gc", "1");
}

bool endpoint_is_open(const char *path)
{
    return text_equal(path, "/") || text_ends_with(path, "/debug/pprof") ||
           text_ends_with(path, PPROF_DIRECTORY);
}

const char *endpoint_root(struct arena *arena, const char *path)
{
    const char *end = strstr(path, "/debug/pprof");
    end = end ? end : strrchr(path, '/');
    return end ? arena_text_part(arena, path, (size_t)(end - path)) : "";
}

static struct error *go_complaint(const struct http_reply *reply)
{
    static const struct {
        const char *part, *advice;
    } known[] = {
        {"already in use", "; another scraper, or an SDK in the process, is taking a CPU profile"},
        {"WriteTimeout", "; ask for fewer seconds"},
        {"Unknown profile", "; the program has none of that name"},
    };
    const char *text = buffer_text(&reply->body), *advice = "";
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strstr(text, known[i].part))
            advice = known[i].advice;
    int length = (int)MIN(strcspn(text, "\r\n"), LONGEST_COMPLAINT);
    return error_new(ERROR_IO, "HTTP %ld: %.*s%s", reply->status, length, text, advice);
}

struct error *endpoint_check_reply(const struct http_reply *reply)
{
    if (reply->status != 200 && reply->is_from_go_pprof)
        return go_complaint(reply);
    if (reply->status == 404)
        return error_new(ERROR_IO, "HTTP 404 Not Found; is net/http/pprof served on this port?");
    if (reply->status == 400 && strstr(buffer_text(&reply->body), "HTTPS"))
        return error_new(ERROR_IO, "HTTP 400; this port wants https");
    TRY(http_check_status(reply));
    return reply->body.size ? NULL : error_new(ERROR_BAD_INPUT, "the reply is empty");
}

static bool is_kept(const struct endpoint *endpoint, const struct metric *metric)
{
    for (size_t i = 0; i < endpoint->kept_types.count; i++) {
        const struct sample_type *type = &endpoint->kept_types.items[i];
        if (text_equal(type->name, metric->name) && text_equal(type->unit, metric->unit))
            return true;
    }
    return false;
}

static void drop_column(struct profile *profile, size_t column)
{
    struct sample_types *sample_types = &profile->sample_types;
    size_t width = sample_types->metric_count--, kept_count = 0;
    for (size_t i = 0; i < profile->stack_table.sites.count * width; i++)
        if (i % width != column)
            profile->values[kept_count++] = profile->values[i];
    memmove(sample_types->metrics + column, sample_types->metrics + column + 1,
            (sample_types->metric_count - column) * sizeof *sample_types->metrics);
    if (sample_types->default_metric == column)
        sample_types->default_metric = sample_types->metric_count - 1;
    else if (sample_types->default_metric > column)
        sample_types->default_metric--;
}

/* Any line of text that ends in a number, such as "uptime 42", passes for folded CPU samples. */
struct error *endpoint_check_kind(const struct endpoint *endpoint, const struct profile *profile)
{
    const char *kind = endpoint_known_kind(endpoint->kind);
    if (kind && !text_equal(kind, "cpu") &&
        text_equal(profile->sample_types.period_type, "samples"))
        return error_new(ERROR_BAD_INPUT, "the reply is text, not a %s profile", kind);
    return NULL;
}

struct error *endpoint_keep_types(const struct endpoint *endpoint, struct profile *profile)
{
    if (!endpoint->kept_types.count)
        return NULL;
    for (size_t column = profile->sample_types.metric_count; column-- > 0;) {
        if (is_kept(endpoint, &profile->sample_types.metrics[column]))
            continue;
        if (profile->sample_types.metric_count == 1)
            return error_new(ERROR_BAD_INPUT, "keep_sample_type matches no column of the profile");
        drop_column(profile, column);
    }
    return NULL;
}
