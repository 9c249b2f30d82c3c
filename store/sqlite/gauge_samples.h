/* Gauges in the file: a packed reading beside a snapshot, and packed stats beside a bucket. */
#pragma once

#include "store/gauge_stats.h"
#include "store/sqlite/records.h"

/* Stores the origin's reading, if it has one. */
MUST_USE struct error *gauge_samples_put(struct sqlite_store *db, const struct snapshot *snapshot,
                                         const struct origin *origin);

/* Empty bytes where there are no readings. */
MUST_USE struct error *gauge_piece_of_snapshot(struct sqlite_store *db, struct arena *arena,
                                               const struct snapshot *snapshot,
                                               struct gauge_piece *out);
MUST_USE struct error *gauge_piece_of_bucket(struct sqlite_store *db, struct arena *arena,
                                             int64_t bucket, struct window window,
                                             struct gauge_piece *out);

MUST_USE struct error *gauge_stats_add_snapshot(struct sqlite_store *db, struct gauge_stats *stats,
                                                const struct snapshot *snapshot);
MUST_USE struct error *gauge_stats_add_bucket(struct sqlite_store *db, struct gauge_stats *stats,
                                              int64_t bucket, struct window window);

/* Sets the stats of the bucket whose first snapshot is at that time. */
MUST_USE struct error *gauge_stats_write(struct sqlite_store *db, const struct gauge_stats *stats,
                                         int64_t bucket, int64_t first_unix_ns);
