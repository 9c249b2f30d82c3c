/* One writer at a time, through the file PATH-lock. SQLite has locks of its own, but up to 3.51.2 a
 * checkpoint can race with another connection's write, and its waiting is unfair: a long import
 * would shut a collector out. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* Fails with ERROR_BUSY after db->lock_wait_ns. */
MUST_USE struct error *lock_take(struct sqlite_store *db);

/* Another lock, which one shipper at a time holds while it sends. These work likewise. */
MUST_USE struct error *lock_take_shipping(struct sqlite_store *db);
void lock_release_shipping(struct sqlite_store *db);

/* Harmless if the lock is not held. */
void lock_release(struct sqlite_store *db);
