/* From a path to a connection on a store of the current format. Nothing is written to a file, or
 * beside it, until it is known to be ours. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* Replaces db->connection. Close that even if this fails. */
MUST_USE struct error *sqlite_store_connect(struct sqlite_store *db, enum store_access access);
