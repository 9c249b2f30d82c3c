/* The fewest stored pieces that make up a window of a series: days where they fit, then hours, then
 * single snapshots. It is exact while the snapshots exist. Of a downsampled bucket that does not
 * count in the window, the snapshots that it still has there do. */
#pragma once

#include "store/read_plan.h"
#include "store/sqlite/bucket.h"

struct cover {
    bucket_vector buckets;
    snapshot_vector snapshots; /* stale ones too */
    bucket_vector checkpoints; /* not counted in the time stats */
    struct time_stats time_stats;
    bool is_downsampled;
};

/* With `slices`, which may be NULL, no piece that can be divided lies in two of them. */
MUST_USE struct error *cover_find(struct sqlite_store *db, struct arena *arena,
                                  const struct series_record *series, struct window window,
                                  const struct slices *slices, struct cover *out);
