/* The running collector: discovery finds targets, the scraper polls them, and ingest stores what
 * they and pushing clients send. Each has a thread. It runs without targets too, for pushes. */
#pragma once

#include "base/http.h"
#include "collector/ingest.h"
#include "collector/labels.h"
#include "collector/shard.h"

/* What the command line says about targets that are given as URLs. */
struct url_options {
    int64_t cpu_duration_ns;
    const char *gauges_path;
    const char *release_path, *release_field, *release_metric;
    struct http_client client;
};

struct collector_options {
    text_vector urls; /* [SERVICE=]URL; set by the caller */
    const char *config_path;
    bool is_once;
    int64_t round_count;
    struct shard shard;
    int64_t max_scrape_bytes;

    /* These apply to the targets of the configuration too. Each is zero unless it was given. */
    int64_t interval_ns, timeout_ns;
    text_vector profiles;
    bool forces_gc;
    const char *service, *release;
    label_list labels;

    struct url_options url;
    struct ingest_options ingest;
};

/* Of --once or --count; 0 is until stopped. */
static inline int64_t collector_round_count(const struct collector_options *options)
{
    return options->is_once ? 1 : options->round_count;
}

/* These fill a struct collector_options. parse_flags and retention_flags fill parts of `ingest`. */
extern const struct flag collector_flags[], collector_release_flags[], collector_access_flags[];

/* int64_t: a duration that can be an interval or a timeout. */
flag_parser flag_parse_period;

struct collector;

/* Reads the URLs, the configuration and the local files that it names, and describes them in a few
 * lines. Opens neither the store nor a connection. */
MUST_USE struct error *collector_check(const struct collector_options *options, struct buffer *out);

/* `options` must outlive the collector. Its threads inherit the caller's signal mask. */
MUST_USE struct error *collector_start(const char *location,
                                       const struct collector_options *options,
                                       struct collector **out);

/* Reads the configuration again. If that fails, the old one goes on. */
MUST_USE struct error *collector_reload(struct collector *collector);

/* For pushes. Valid until the collector stops. */
struct ingest *collector_ingest(struct collector *collector);

/* Becomes readable once the rounds of --once or --count are stored. */
int collector_finished_descriptor(const struct collector *collector);

struct collector_summary {
    size_t target_count, stored_count;
    size_t silent_count; /* targets that never answered with a profile */
    bool has_discovery_failed;
};

/* After that: applies retention, and says how the run went. Fails if the store lost anything. */
MUST_USE struct error *collector_conclude(struct collector *collector,
                                          struct collector_summary *out);

/* A target has gone dark after this many failed scrapes in a row. */
enum { COLLECTOR_DARK_COUNT = 3 };

/* The endpoints that are being polled now. Thread-safe. */
target_list collector_list_targets(struct collector *collector, struct arena *arena);

/* Adds the collector's own metrics in Prometheus's text format. Thread-safe. */
void collector_write_metrics(struct collector *collector, struct buffer *out);

/* Abandons the scrapes under way and stores those that have arrived. Sets *collector to NULL, and
 * accepts that NULL. For SCOPED too. */
void collector_stop(struct collector **collector);
