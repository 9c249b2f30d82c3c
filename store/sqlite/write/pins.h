/* Pins: the last snapshots of a process that has ended, which retention spares. It loses them if it
 * answers or pushes after all.
 *
 * Nobody says that a pusher has ended, and several can push under one name. So one counts as ended
 * once another has begun and it has missed its turn, or else after a longer silence. */
#pragma once

#include "store/sqlite/records.h"

/* Pins the last snapshots of each of the process's series, and no others. */
MUST_USE struct error *process_pin(struct sqlite_store *db, int64_t id);

MUST_USE struct error *process_unpin(struct sqlite_store *db, int64_t id);

/* Pins the processes that count as ended, of every instance with the origin's service and name. */
MUST_USE struct error *pushers_pin_ended(struct sqlite_store *db, const struct origin *origin);
