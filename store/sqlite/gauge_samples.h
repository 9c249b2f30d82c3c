/* Runtime gauges: a row of readings beside a snapshot, and their moments in each bucket. */
#pragma once

#include "store/gauge_stats.h"
#include "store/sqlite/sqlite_store.h"

/* `gauges` has NAN where there is no reading. */
MUST_USE struct error *readings_put(struct database *db, int64_t snapshot, const double *gauges);

MUST_USE struct error *readings_add_snapshot(struct database *db, struct readings *readings,
                                             int64_t snapshot);
MUST_USE struct error *readings_add_bucket(struct database *db, struct readings *readings,
                                           int64_t bucket);

/* Sets the bucket's moments. */
MUST_USE struct error *readings_write(struct database *db, const struct readings *readings,
                                      int64_t bucket);
