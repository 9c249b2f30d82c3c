/* A real ClickHouse cluster of two shards, started on first use and shared by a program's tests. */
#pragma once

#include "store/ship.h"
#include "tests/support/test.h"

/* The URL of a database that no test has used. Skips the test where ClickHouse cannot be had. */
const char *test_cluster_url(struct arena *arena);

/* Ships all that is new, and returns how many snapshots that was. The cluster keeps everything,
 * since tests use fixed times. */
size_t test_ship(struct store *store, const char *url);
size_t test_ship_with(struct store *store, const struct ship_options *options);
