/* Read transactions, which nest. A write transaction counts as one. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* As in store/engine.h. A reader whose file was replaced or changed unseen connects again first. */
MUST_USE struct error *sqlite_store_begin_read(struct store *store, int64_t deadline_monotonic_ns);
void sqlite_store_end_read(struct store *store);
MUST_USE struct error *sqlite_store_conclude(struct store *store, struct error *error);

/* For work that is many statements, each too short for SQLite to look at the time. */
MUST_USE struct error *sqlite_store_check_deadline(struct sqlite_store *db);
