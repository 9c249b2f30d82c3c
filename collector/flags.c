#include "base/text.h"
#include "base/units.h"
#include "collector/config/fields.h"
#include "collector/options.h"
#include "collector/target/endpoint.h"
#include "collector/target/gauges.h"

#define FIELD(name) offsetof(struct collector_options, name)

struct error *flag_parse_period(struct arena *arena, const struct flag *flag, const char *text,
                                void *field)
{
    TRY(flag_parse_duration(arena, flag, text, field));
    return period_check(*(int64_t *)field);
}

static struct error *parse_period_or_off(struct arena *arena, const struct flag *flag,
                                         const char *text, void *field)
{
    (void)arena;
    (void)flag;
    return period_or_off_parse(text, field);
}

static struct error *positive_check(const int64_t *value)
{
    return *value > 0 ? NULL : error_new(ERROR_USAGE, "the value must be above 0");
}

static struct error *parse_positive_count(struct arena *arena, const struct flag *flag,
                                          const char *text, void *field)
{
    TRY(flag_parse_count(arena, flag, text, field));
    return positive_check(field);
}

static struct error *parse_positive_size(struct arena *arena, const struct flag *flag,
                                         const char *text, void *field)
{
    TRY(flag_parse_size(arena, flag, text, field));
    return positive_check(field);
}

/* Any name is taken, since a program can register profiles of its own; but not a near miss. */
static struct error *parse_profiles(struct arena *arena, const struct flag *flag, const char *text,
                                    void *field)
{
    static const char *const usual[] = {"heap",  "goroutine", "cpu",
                                        "mutex", "block",     "goroutineleak"};
    (void)flag;
    text_vector names = text_split(arena, text, ',');
    if (!names.count)
        return error_new(ERROR_USAGE, "the value is empty");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *kind = endpoint_known_kind(name);
        const char *suggestion = kind ? NULL : text_suggest(name, usual, COUNT_OF(usual));
        if (suggestion)
            return error_new(ERROR_USAGE, "unknown profile '%s'; did you mean '%s'?", name,
                             suggestion);
        bool is_alias = text_equal(name, "memory") || text_equal(name, "process_cpu");
        VECTOR_PUSH(arena, (text_vector *)field, is_alias ? kind : name);
    }
    return NULL;
}

static struct error *parse_label(struct arena *arena, const struct flag *flag, const char *text,
                                 void *field)
{
    (void)flag;
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return error_new(ERROR_USAGE, "'%s' is not KEY=VALUE", text);
    labels_set(arena, field, arena_text_part(arena, text, (size_t)(equals - text)),
               arena_text(arena, equals + 1));
    return NULL;
}

static struct error *parse_header(struct arena *arena, const struct flag *flag, const char *text,
                                  void *field)
{
    (void)flag;
    const char *colon = strchr(text, ':');
    if (!colon || colon == text)
        return error_new(ERROR_USAGE, "a header is written as 'NAME: VALUE'");
    VECTOR_PUSH(arena, (http_header_list *)field,
                (struct http_header){arena_text_part(arena, text, (size_t)(colon - text)),
                                     {.text = arena_text(arena, colon + 1)}});
    return NULL;
}

static struct error *parse_path(struct arena *arena, const struct flag *flag, const char *text,
                                void *field)
{
    if (strstr(text, "://"))
        return error_new(ERROR_USAGE, "give only the path; it is asked of each target");
    return flag_parse_text(arena, flag, text, field);
}

const struct flag collector_flags[] = {
    {"config", "FILE", NULL, flag_parse_text, FIELD(config_path),
     "poll the targets of a YAML file, such as a parca.yaml"},
    {"interval", "D", NULL, flag_parse_period, FIELD(interval_ns),
     "poll every D (default: 60s, or as the configuration says)"},
    {"fast-interval", "D", NULL, parse_period_or_off, FIELD(fast_interval_ns),
     "poll a heap every D while memory climbs quickly or nears its limit, or 'off' (default: 5s)"},
    {"timeout", "D", NULL, flag_parse_period, FIELD(timeout_ns),
     "give a scrape up after D (default: 10s, or as the configuration says)"},
    {"once", NULL, NULL, flag_parse_bool, FIELD(is_once), "poll every target now, then exit"},
    {"count", "N", NULL, parse_positive_count, FIELD(round_count), "exit after N rounds"},
    {"profiles", "LIST", NULL, parse_profiles, FIELD(profiles),
     "which of heap, goroutine, cpu, mutex, block, goroutineleak and the program's own profiles to "
     "poll (default: heap, or as the URL or the configuration says)"},
    {"cpu-duration", "D", NULL, flag_parse_period, FIELD(url.cpu_duration_ns),
     "record each CPU profile of a URL for D (default: 10s, or what fits the interval)"},
    {"gc", NULL, NULL, flag_parse_bool, FIELD(forces_gc),
     "have the target collect garbage before each heap profile"},
    {"service", "NAME", NULL, flag_parse_text, FIELD(service),
     "the service of targets that name none"},
    {"label", "KEY=VALUE", NULL, parse_label, FIELD(labels), "label every target; repeatable"},
    {"gauges", "PATH", NULL, parse_path, FIELD(url.gauges_path),
     "where URLs serve Go's runtime metrics, or 'off' (default: /metrics)"},
    {"memstats-interval", "D", NULL, parse_period_or_off, FIELD(memstats_interval_ns),
     "where no page has them, read them from heap?debug=1 every D, or 'off' (default: 5m)"},
    {"requests", "METRIC", NULL, flag_parse_request_counter, FIELD(request_counter),
     "the counter on that page that measures traffic (default: a well-known one)"},
    {"max-scrape-size", "SIZE", "32MiB", parse_positive_size, FIELD(max_scrape_bytes),
     "give a scrape up when its reply grows past SIZE"},
    {"queue-size", "SIZE", "32MiB", parse_positive_size, FIELD(ingest.queue_bytes),
     "pause scrapes and refuse pushes while this much waits to be stored"},
    {"shard", "I/N", NULL, flag_parse_shard, FIELD(shard),
     "poll only share I of N of the targets, for N collectors with one configuration"},
    {0},
};

const struct flag collector_release_flags[] = {
    {"release", "NAME", NULL, flag_parse_text, FIELD(release),
     "the release of targets without a release label (default: detected)"},
    {"release-path", "PATH", NULL, parse_path, FIELD(url.release_path),
     "read each URL's release at PATH, as JSON or one line of text"},
    {"release-metric", "NAME", NULL, flag_parse_text, FIELD(url.release_metric),
     "read each URL's release from a label of this metric"},
    {"release-field", "NAME", NULL, flag_parse_text, FIELD(url.release_field),
     "the JSON field or metric label that holds the release (default: version)"},
    {0},
};

const struct flag collector_access_flags[] = {
    {"bearer-token-file", "FILE", NULL, flag_parse_text, FIELD(url.client.token.path),
     "send the token in FILE, read again at each scrape"},
    {"header", "'NAME: VALUE'", NULL, parse_header, FIELD(url.client.headers),
     "send a header; repeatable"},
    {"ca-file", "FILE", NULL, flag_parse_text, FIELD(url.client.tls.authority.path),
     "trust the PEM certificates in FILE, and no others"},
    {"cert-file", "FILE", NULL, flag_parse_text, FIELD(url.client.tls.certificate.path),
     "present this PEM client certificate"},
    {"key-file", "FILE", NULL, flag_parse_text, FIELD(url.client.tls.key.path),
     "the PEM key of --cert-file"},
    {"insecure", NULL, NULL, flag_parse_bool, FIELD(url.client.tls.skips_verification),
     "do not verify the targets' certificates"},
    {0},
};
