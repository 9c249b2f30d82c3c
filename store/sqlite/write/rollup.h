/* Rolling snapshots up into buckets. It is put off until an hour is over, so that a bucket is
 * mostly written once. No answer depends on whether it has happened. */
#pragma once

#include "base/units.h"
#include "store/sqlite/bucket.h"

/* Reports skip up to this much of a process as warm-up. It is kept out of the hours and days, so
 * that those fit such a report whole. */
#define SERIES_START_NS (10 * MINUTE_NS)

/* Rolls up the snapshots in a window that are not yet. */
MUST_USE struct error *series_rollup(struct sqlite_store *db, const struct series_record *series,
                                     struct window window);

/* The same for all that is worth it: neither the start, nor an hour that is still being collected.
 */
MUST_USE struct error *series_rollup_due(struct sqlite_store *db, int64_t id);

/* Deletes a bucket that is not a day's, if it exists, and leaves its snapshots to be rolled up
 * again. */
MUST_USE struct error *bucket_dissolve(struct sqlite_store *db, int64_t id);
