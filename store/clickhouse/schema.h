/* The cluster's tables: making them, knowing their format, and deleting from them.
 *
 * Reads and inserts go through one server, but definitions and deletions must reach every node.
 * With a keeper the tables are replicated, and made ON CLUSTER. Otherwise statements go to each
 * node in turn, at the URL in its macro `pprof_diff_url`. A server that is in no cluster gets plain
 * tables. */
#pragma once

#include "store/clickhouse/client.h"

/* The table `setting`. All are 0 where there are no tables yet. */
struct cluster_settings {
    int64_t format;
    int64_t identity; /* when tables were last made, so that a database which was made anew is
                         filled anew */
    int64_t keep_ns, keep_raw_ns;
    int64_t pruned_unix_ns;
};

struct schema {
    struct cluster_settings settings;
    bool is_sharded, has_keeper;
};

/* Fails with ERROR_NOT_FOUND if nothing was ever shipped there, and refuses another format. */
MUST_USE struct error *schema_open(const struct client *client, struct schema *out);

/* Readies the client for writing, and makes or migrates the tables if need be. Safe beside another
 * shipper that does the same. */
MUST_USE struct error *schema_prepare(struct client *client, struct schema *out);

MUST_USE struct error *schema_set(const struct client *client, const char *name, int64_t value);

/* Starts to delete rows of a table on every node. `condition` is SQL. */
MUST_USE struct error *schema_delete(const struct client *client, const struct schema *schema,
                                     const char *table, const char *condition);

/* Applies the retention in the settings, unless some shipper has done so today. */
MUST_USE struct error *schema_prune(const struct client *client, const struct schema *schema,
                                    int64_t now_unix_ns);

/* The start of the first day that a retention of `keep_ns` keeps; 0 for ever. */
int64_t retention_horizon(int64_t keep_ns, int64_t now_unix_ns);
