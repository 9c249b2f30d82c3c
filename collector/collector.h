/* The running collector: discovery finds targets, the scraper polls them, and ingest stores what
 * they and pushing clients send. Each has a thread. It runs without targets too, for pushes. */
#pragma once

#include "collector/ingest/queue.h"
#include "collector/scrape/demand.h"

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

/* The endpoints that are being polled now. Thread-safe. */
target_list collector_list_targets(struct collector *collector, struct arena *arena);

/* See scraper_scrape_now(). */
MUST_USE struct error *collector_scrape_now(struct collector *collector, struct arena *arena,
                                            const struct demand_request *request,
                                            struct demand_result *out);

/* Adds the collector's own metrics in Prometheus's text format. Thread-safe. */
void collector_write_metrics(struct collector *collector, struct buffer *out);

/* Abandons the scrapes under way and stores those that have arrived. Sets *collector to NULL, and
 * accepts that NULL. For SCOPED too. */
void collector_stop(struct collector **collector);
