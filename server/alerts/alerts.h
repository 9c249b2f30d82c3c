/* Watches the store beside a running collector: does the newest release fail the gate, does
 * anything leak, has a process died or a target gone down? The answers feed the metrics and the
 * receivers.
 *
 *     assess -> rules -> ledger (in the store) -> a sender for each receiver
 */
#pragma once

#include "collector/collector.h"
#include "server/alerts/options.h"

/* Checks that the receivers can work, without contacting them. */
MUST_USE struct error *alerts_check(const struct alert_options *options);

struct alerts;

/* Starts looking, if there is a receiver or once the metrics have been read. `options` and
 * `collector` must outlive *out. */
MUST_USE struct error *alerts_start(const char *location, const struct alert_options *options,
                                    struct collector *collector, struct alerts **out);

/* Looks one last time, tells the receivers, and waits for that. */
void alerts_conclude(struct alerts *alerts);

/* Adds the figures of the last look in Prometheus's text format. Thread-safe. */
void alerts_write_metrics(struct alerts *alerts, struct buffer *out);

/* Sets *alerts to NULL, and accepts that NULL. For SCOPED too. */
void alerts_stop(struct alerts **alerts);
