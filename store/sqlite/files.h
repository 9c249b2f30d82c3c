/* The store's file and those beside it, where SQLite leaves them to us.
 *
 * SQLite reads a file in WAL mode through two more, PATH-wal and PATH-shm. One who may not write
 * the store must not make them, or its owner could not use them. If they are absent nobody is
 * writing, so such a reader takes the file as *frozen*. SQLite then takes no locks and notices no
 * change, nor does it ever notice that a file in WAL mode was moved. Both are looked for here. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* Sets db->is_frozen, before the connection is opened. */
void files_decide_frozen(struct sqlite_store *db);

/* Whether the connection no longer shows what a new one would. */
bool files_are_outdated(const struct sqlite_store *db);

/* Returns `error`, which may be NULL; but if a frozen file was written to, then neither an answer
 * nor an error means anything, and this fails with ERROR_BUSY. */
MUST_USE struct error *files_vouch(const struct sqlite_store *db, struct error *error);

/* Fails if the file has lost its name, so that what is written to it would be lost too. */
MUST_USE struct error *files_check_in_place(struct sqlite_store *db);

/* The size of PATH-wal; 0 without one. */
int64_t files_log_bytes(const struct sqlite_store *db);

/* Call the next three between write transactions, with the writers' lock. */

/* False if a reader is in the way. It never waits. */
bool files_empty_log(struct sqlite_store *db);

/* Empties a log that is past the limit, and waits a moment for readers if need be. */
void files_limit_log(struct sqlite_store *db, int64_t limit_bytes);

/* Before a write transaction. Fails with ERROR_BUSY while a reader holds a log that is past its
 * cap. */
MUST_USE struct error *files_check_log(struct sqlite_store *db);
