/* The flags that `collect` and `serve` share. */
#pragma once

#include "cli/command.h"
#include "server/daemon.h"

/* Rows of a list of flag groups, for a struct daemon_options that lies `at` bytes into a
 * command's options. They include --db, the parser's limits and retention. */
#define COLLECT_GROUP(title, flags, at, member)                      \
    {                                                                \
        title, flags, (at) + offsetof(struct daemon_options, member) \
    }
#define COLLECT_FLAG_GROUPS(at)                                                      \
    COLLECT_GROUP("Collecting", collector_flags, at, collector),                     \
        COLLECT_GROUP("Releases", collector_release_flags, at, collector),           \
        COLLECT_GROUP("Reaching URLs", collector_access_flags, at, collector),       \
        COLLECT_GROUP("Operating", daemon_flags, at, db),                            \
        COLLECT_GROUP("Alerts", alert_flags, at, alerts),                            \
        COLLECT_GROUP("Store", db_flags, at, db),                                    \
        COLLECT_GROUP("Retention", retention_flags, at, collector.ingest.retention), \
        COLLECT_GROUP("Cluster", shipping_flags, at, shipping),                      \
        COLLECT_GROUP("Input", parse_flags, at, collector.ingest.parse)

/* Waits for the daemon, and sets the exit status. */
MUST_USE struct error *collect_until_stopped(struct invocation *invocation, struct daemon *run);
