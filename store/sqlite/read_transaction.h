/* Views: read transactions that nest. A batch is a view too. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* As in store/engine.h. A reader whose file was replaced or changed unseen connects again first. */
MUST_USE struct error *database_begin_view(struct store *store, int64_t deadline_monotonic_ns);
void database_end_view(struct store *store);
MUST_USE struct error *database_conclude(struct store *store, struct error *error);

/* For work that is many statements, each too short for SQLite to look at the time. */
MUST_USE struct error *database_check_deadline(struct database *db);
