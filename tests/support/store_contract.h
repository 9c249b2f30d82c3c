/* What store/store.h promises of every engine. Each test writes to the fixture's SQLite store, and
 * then asks its questions of the store that an engine's `store_publisher` gives. */
#pragma once

#include "tests/support/stores.h"

/* Opens, as fixture->reader, a store that has what fixture->store has now. Called once in a test.
 */
typedef void store_publisher(struct store_fixture *fixture);

/* Runs the suite, and returns the number of failures. */
int store_contract_run(const char *engine_name, store_publisher *publish);
