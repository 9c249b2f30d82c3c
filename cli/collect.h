/* What `collect` and `serve` share: the flags, and a collector that runs with its signals, alerts
 * and metrics. A command calls collect_start(), starts its listener, calls collect_wait(), stops
 * the listener, and then calls collect_stop(). */
#pragma once

#include "cli/alerts.h"
#include "cli/command.h"
#include "cli/ship.h"
#include "collector/collector.h"
#include "server/options.h"

struct collect_options {
    const char *db;
    bool checks_config; /* then call collect_check() and nothing else */
    const char *metrics_path;
    struct collector_options collector;
    struct alert_options alerts;
    struct shipping_options shipping;
};

extern const struct flag collect_flags[];

/* Rows of a list of flag groups, for a struct collect_options that lies `at` bytes into a
 * command's options. They include --db, the parser's limits and retention. */
#define COLLECT_GROUP(title, flags, at, member)                       \
    {                                                                 \
        title, flags, (at) + offsetof(struct collect_options, member) \
    }
#define COLLECT_FLAG_GROUPS(at)                                                      \
    COLLECT_GROUP("Collecting", collector_flags, at, collector),                     \
        COLLECT_GROUP("Releases", collector_release_flags, at, collector),           \
        COLLECT_GROUP("Reaching URLs", collector_access_flags, at, collector),       \
        COLLECT_GROUP("Operating", collect_flags, at, db),                           \
        COLLECT_GROUP("Alerts", alert_flags, at, alerts),                            \
        COLLECT_GROUP("Store", db_flags, at, db),                                    \
        COLLECT_GROUP("Retention", retention_flags, at, collector.ingest.retention), \
        COLLECT_GROUP("Cluster", shipping_flags, at, shipping),                      \
        COLLECT_GROUP("Input", parse_flags, at, collector.ingest.parse)

struct collect_run;

/* --check-config: checks the flags, also those of a listener if it has an address, and prints what
 * the operands and the configuration describe. */
MUST_USE struct error *collect_check(struct invocation *invocation, struct collect_options *options,
                                     const struct listen_options *listen);

/* The operands are the URLs; there may be none. Makes the store if need be. Call it before starting
 * any thread: it blocks the signals that collect_wait() takes, and ignores SIGPIPE. */
MUST_USE struct error *collect_start(struct invocation *invocation, struct collect_options *options,
                                     struct collect_run **out);

struct ingest *collect_ingest(struct collect_run *run);

/* Adds the whole text of /metrics. `context` is a struct collect_run. Thread-safe. */
void collect_write_metrics(void *context, struct buffer *out);

/* Returns at SIGINT or SIGTERM, or after the last round, with the invocation's exit status set.
 * Meanwhile SIGHUP reloads the configuration. */
MUST_USE struct error *collect_wait(struct collect_run *run);

/* Sets *run to NULL, and accepts that NULL. For SCOPED too. */
void collect_stop(struct collect_run **run);
