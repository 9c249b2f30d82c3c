/* Watches the store beside a running collector: has the newest release regressed, does anything
 * leak, has a target gone down? The answers feed the metrics and --on-alert. */
#pragma once

#include "collector/collector.h"

struct alert_options {
    const char *command; /* or NULL */
    int64_t interval_ns;
    int64_t leak_window_ns;
};

/* Fills a struct alert_options. */
extern const struct flag alert_flags[];

struct alerts;

/* Starts looking, if there is a command or once the metrics have been read. `options` and
 * `collector` must outlive *out. */
MUST_USE struct error *alerts_start(const char *location, const struct alert_options *options,
                                    struct collector *collector, struct alerts **out);

/* Looks one last time, and waits for that. */
void alerts_conclude(struct alerts *alerts);

/* Adds the figures of the last look in Prometheus's text format. Thread-safe. */
void alerts_write_metrics(struct alerts *alerts, struct buffer *out);

/* Sets *alerts to NULL, and accepts that NULL. */
void alerts_stop(struct alerts **alerts);
