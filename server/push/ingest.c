/* Pyroscope's /ingest: one profile, described by query parameters. */
#include "server/push/push.h"

#include "base/clock.h"
#include "base/text.h"
#include "server/http/multipart.h"

#define MAX_CONFIG_BYTES ((size_t)(64 * KIB))

enum { DEFAULT_SAMPLE_RATE = 100 };

/* Clients send parameters that they have no value for as empty ones. */
static const char *parameter(const struct http_call *call, const char *name)
{
    const char *value = http_find(&call->query, name);
    return text_is_empty(value) ? NULL : value;
}

/* "app" or "app{key=value,...}". Nothing is quoted or escaped. */
static struct error *name_parse(struct arena *arena, const char *text, char **out_application,
                                http_fields *out_labels)
{
    const char *name = text_trim(arena, text), *open = strchrnul(name, '{');
    *out_application = text_trim(arena, arena_text_part(arena, name, (size_t)(open - name)));
    if (!*open)
        return NULL;
    if (!text_ends_with(open, "}"))
        return error_new(ERROR_USAGE, "name: the labels lack their closing brace");
    text_vector pairs = text_split(arena, arena_text_part(arena, open + 1, strlen(open) - 2), ',');
    for (size_t i = 0; i < pairs.count; i++) {
        const char *pair = pairs.items[i], *equals = strchr(pair, '=');
        if (!equals)
            return error_new(ERROR_USAGE, "name: the label '%s' is not key=value", pair);
        const char *key = text_trim(arena, arena_text_part(arena, pair, (size_t)(equals - pair)));
        VECTOR_PUSH(arena, out_labels, (struct http_field){key, text_trim(arena, equals + 1)});
    }
    return NULL;
}

/* The number of digits tells the unit. */
static struct error *epoch_parse(const char *digits, int64_t *out)
{
    size_t length = strlen(digits);
    int64_t unit_ns = length == 19   ? 1
                      : length == 16 ? 1000
                      : length == 13 ? MILLISECOND_NS
                                     : SECOND_NS;
    if (__builtin_mul_overflow(strtoull(digits, NULL, 10), unit_ns, out))
        return error_new(ERROR_USAGE, "%s is too far in the future", digits);
    return NULL;
}

static struct error *moment_parse(const struct http_call *call, const char *name, int64_t *out)
{
    const char *text = parameter(call, name);
    if (!text)
        return NULL;
    bool is_number = !text[strspn(text, "0123456789")];
    if (is_number && strlen(text) == strlen("YYYYMMDD")) {
        const char *date = arena_printf(call->arena, "%.4s-%.2s-%s", text, text + 4, text + 6);
        SCOPED(error_release) struct error *not_a_date = time_parse(date, 0, out);
        if (!not_a_date)
            return NULL;
    }
    TRY_WRAP(is_number ? epoch_parse(text, out) : time_parse(text, clock_unix_ns(), out), "%s",
             name);
    if (*out < 0)
        return error_new(ERROR_USAGE, "%s: %s is before 1970", name, text);
    return NULL;
}

/* Mutex and block profiles have the same columns; only the names to show them under differ. */
static struct error *config_apply(struct bytes text, struct push *push)
{
    SCOPED(json_release) json_t *config = NULL;
    if (text.size > MAX_CONFIG_BYTES)
        return error_new(ERROR_TOO_LARGE, "it is past the limit of %zu bytes", MAX_CONFIG_BYTES);
    TRY(json_parse(text, &config));
    const char *type;
    json_t *settings;
    json_object_foreach(config, type, settings)
    {
        const char *shown = json_get_text(settings, "display-name");
        if (shown && text_starts_with(shown, "block_"))
            push->kind = "block";
        if (json_is_true(json_object_get(settings, "cumulative")))
            push->has_delta_counters = false;
    }
    return NULL;
}

static struct error *form_read(const struct http_call *call, const char *content_type,
                               struct push *push)
{
    form_parts parts;
    TRY(multipart_parse(call->arena, content_type, call->body, &parts));
    const struct form_part *profile = multipart_find(&parts, "profile");
    const struct form_part *config = multipart_find(&parts, "sample_type_config");
    if (!profile)
        return error_new(ERROR_USAGE, "the form has no part named 'profile'");
    if (multipart_find(&parts, "prev_profile"))
        return error_new(ERROR_USAGE, "prev_profile is not read; upgrade the client library");
    push->body = profile->content;
    if (config && config->content.size)
        TRY_WRAP(config_apply(config->content, push), "sample_type_config");
    return NULL;
}

/* A line for each sample is folded text in which every count is 1. */
static struct bytes lines_fold(struct arena *arena, struct bytes lines)
{
    SCOPED(buffer_release) struct buffer folded = {0};
    for (size_t start = 0, end; start < lines.size; start = end + 1) {
        const uint8_t *newline = memchr(lines.data + start, '\n', lines.size - start);
        end = newline ? (size_t)(newline - lines.data) : lines.size;
        size_t length = end - start - (end > start && lines.data[end - 1] == '\r');
        if (!length)
            continue;
        buffer_add(&folded, lines.data + start, length);
        buffer_add_text(&folded, " 1\n");
    }
    return (struct bytes){arena_copy(arena, buffer_text(&folded), folded.size), folded.size};
}

/* What folded text counts is told by the end of the application's name, or else by `units`. */
static const struct folded_type {
    const char *suffix, *units, *kind;
    struct metric metric;
} folded_types[] = {
    {".cpu", "samples", "cpu", {"samples", "count", TEMPORALITY_DELTA}},
    {".itimer", NULL, "cpu", {"samples", "count", TEMPORALITY_DELTA}},
    {".wall", NULL, "wall", {"samples", "count", TEMPORALITY_DELTA}},
    {".inuse_space", "bytes", "heap", {"inuse_space", "bytes", TEMPORALITY_LEVEL}},
    {".inuse_objects", "objects", "heap", {"inuse_objects", "count", TEMPORALITY_LEVEL}},
    {".alloc_space", NULL, "heap", {"alloc_space", "bytes", TEMPORALITY_DELTA}},
    {".alloc_objects", NULL, "heap", {"alloc_objects", "count", TEMPORALITY_DELTA}},
    {".goroutines", "goroutines", "goroutine", {"goroutine", "count", TEMPORALITY_LEVEL}},
    {".mutex_count", "lock_samples", "mutex", {"contentions", "count", TEMPORALITY_DELTA}},
    {".mutex_duration", "lock_nanoseconds", "mutex", {"delay", "nanoseconds", TEMPORALITY_DELTA}},
    {".block_count", NULL, "block", {"contentions", "count", TEMPORALITY_DELTA}},
    {".block_duration", NULL, "block", {"delay", "nanoseconds", TEMPORALITY_DELTA}},
};

/* Takes a known suffix off `application`. */
static const struct folded_type *folded_type_find(char *application, const char *units)
{
    const struct folded_type *found = NULL;
    for (size_t i = 0; i < COUNT_OF(folded_types); i++) {
        if (text_ends_with(application, folded_types[i].suffix)) {
            *strrchr(application, '.') = '\0';
            return &folded_types[i];
        }
        if (text_equal(units, folded_types[i].units))
            found = &folded_types[i];
    }
    return found;
}

static struct error *folded_describe(const struct http_call *call, char *application,
                                     struct push *push)
{
    const char *units = parameter(call, "units"), *rate_text = parameter(call, "sampleRate");
    const struct folded_type *type = folded_type_find(application, units ? units : "samples");
    int64_t rate = DEFAULT_SAMPLE_RATE;
    if (!type)
        return error_new(ERROR_USAGE,
                         "units: '%s' is not one of samples, bytes, objects, goroutines, "
                         "lock_samples, lock_nanoseconds",
                         units);
    if (rate_text)
        TRY_WRAP(count_parse(rate_text, &rate), "sampleRate");
    push->kind = type->kind;
    push->metric = type->metric;
    if (text_equal(type->kind, "cpu") && rate)
        push->sample_period_ns = SECOND_NS / rate;
    return NULL;
}

static struct error *body_read(const struct http_call *call, char *application, struct push *push)
{
    const char *format = parameter(call, "format");
    const char *content_type = http_find(&call->headers, "Content-Type");
    bool is_lines = text_equal(format, "lines"), is_pprof = text_equal(format, "pprof");
    if (text_equal(format, "jfr"))
        return error_new(ERROR_USAGE,
                         "format: 'jfr' is not read, so Pyroscope's Java client cannot push here");
    if (format && !is_lines && !is_pprof && !text_equal(format, "folded") &&
        !text_equal(format, "groups"))
        return error_new(ERROR_USAGE, "format: '%s' is not read; send pprof, folded or lines",
                         format);
    if (http_is_media_type(content_type, "multipart/form-data"))
        return form_read(call, content_type, push);
    push->body = is_lines ? lines_fold(call->arena, call->body) : call->body;
    return is_pprof ? NULL : folded_describe(call, application, push);
}

struct error *push_parse_ingest(const struct http_call *call, push_list *out)
{
    const char *name = parameter(call, "name");
    char *application;
    http_fields labels = {0};
    if (!name)
        return error_new(ERROR_USAGE, "the parameter name is missing: name=app{key=value,...}");
    TRY(name_parse(call->arena, name, &application, &labels));
    struct push push = {
        .has_delta_counters = !text_equal(push_label(&labels, "__delta__"), "true"),
        .has_lines_in_names = text_equal(parameter(call, "spyName"), "nodespy"),
        .has_hyphens_in_metrics = text_equal(parameter(call, "spyName"), "dotnetspy"),
    };
    TRY(moment_parse(call, "from", &push.from_unix_ns));
    TRY(moment_parse(call, "until", &push.until_unix_ns));
    TRY(body_read(call, application, &push));
    TRY(push_identify(call->arena, &labels, application, call->sender, &push.origin));
    VECTOR_PUSH(call->arena, out, push);
    return NULL;
}
