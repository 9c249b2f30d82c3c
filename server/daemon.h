/* What runs behind `collect` and `serve`: a collector with its signals, alerts, shipping and
 * metrics. A command calls daemon_start(), starts its listener, calls daemon_wait(), stops the
 * listener, and then calls daemon_stop(). */
#pragma once

#include "collector/collector.h"
#include "collector/shipping.h"
#include "server/alerts/alerts.h"
#include "server/http/options.h"

struct daemon_options {
    const char *db;
    bool checks_config; /* then call daemon_check() and nothing else */
    const char *metrics_path;
    struct collector_options collector;
    struct alert_options alerts;
    struct shipping_options shipping;
};

extern const struct flag daemon_flags[];

struct daemon;

/* --check-config: checks the flags, also those of a listener if it has an address, and prints what
 * the URLs and the configuration describe. */
MUST_USE struct error *daemon_check(const struct daemon_options *options,
                                    const struct listen_options *listen);

/* There may be no targets. Makes the store if need be. Call it before starting
 * any thread: it blocks the signals that daemon_wait() takes, and ignores SIGPIPE. */
MUST_USE struct error *daemon_start(const struct daemon_options *options, struct daemon **out);

struct collector *daemon_collector(struct daemon *run);

/* Adds the whole text of /metrics. `context` is a struct daemon. Thread-safe. */
void daemon_write_metrics(void *context, struct buffer *out);

/* Returns at SIGINT or SIGTERM, or after the last round. Such a run has failed if it found no
 * target, or one never answered. Meanwhile SIGHUP reloads the configuration. */
MUST_USE struct error *daemon_wait(struct daemon *run, bool *out_has_failed);

/* Sets *run to NULL, and accepts that NULL. For SCOPED too. */
void daemon_stop(struct daemon **run);
