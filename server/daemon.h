/* What runs behind `collect` and `serve`: a collector with its signals, alerts, shipping and
 * metrics. A command calls daemon_start(), starts its listener, calls daemon_wait(), stops the
 * listener, and then calls daemon_stop(). */
#pragma once

#include "collector/collector.h"
#include "collector/shipping.h"
#include "server/alerts/alerts.h"
#include "server/http/options.h"

struct collect_options {
    const char *db;
    bool checks_config; /* then call collect_check() and nothing else */
    const char *metrics_path;
    struct collector_options collector;
    struct alert_options alerts;
    struct shipping_options shipping;
};

extern const struct flag collect_flags[];

struct collect_run;

/* --check-config: checks the flags, also those of a listener if it has an address, and prints what
 * the URLs and the configuration describe. */
MUST_USE struct error *collect_check(const struct collect_options *options,
                                     const struct listen_options *listen);

/* There may be no targets. Makes the store if need be. Call it before starting
 * any thread: it blocks the signals that collect_wait() takes, and ignores SIGPIPE. */
MUST_USE struct error *collect_start(const struct collect_options *options,
                                     struct collect_run **out);

struct ingest *collect_ingest(struct collect_run *run);

/* Adds the whole text of /metrics. `context` is a struct collect_run. Thread-safe. */
void collect_write_metrics(void *context, struct buffer *out);

/* Returns at SIGINT or SIGTERM, or after the last round. Such a run has failed if it found no
 * target, or one never answered. Meanwhile SIGHUP reloads the configuration. */
MUST_USE struct error *collect_wait(struct collect_run *run, bool *out_has_failed);

/* Sets *run to NULL, and accepts that NULL. For SCOPED too. */
void collect_stop(struct collect_run **run);
