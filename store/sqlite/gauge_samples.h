/* Runtime gauges: a row of readings beside a snapshot, and their moments in each bucket. */
#pragma once

#include "store/gauge_stats.h"
#include "store/sqlite/sqlite_store.h"

/* `gauges` has NAN where there is no reading. */
MUST_USE struct error *gauge_samples_put(struct sqlite_store *db, int64_t snapshot,
                                         const double *gauges);

MUST_USE struct error *gauge_stats_add_snapshot(struct sqlite_store *db,
                                                struct gauge_stats *gauge_stats, int64_t snapshot);
MUST_USE struct error *gauge_stats_add_bucket(struct sqlite_store *db,
                                              struct gauge_stats *gauge_stats, int64_t bucket);

/* Sets the bucket's moments. */
MUST_USE struct error *gauge_stats_write(struct sqlite_store *db,
                                         const struct gauge_stats *gauge_stats, int64_t bucket);
