/* Jumps of the collector's clock, as store/maintenance.h describes them. They are kept in the
 * store, because a collector may be started again while its clock is still wrong. */
#pragma once

#include "store/sqlite/sqlite_store.h"

struct clock_jump {
    int64_t from_unix_ns, to_unix_ns;
    bool is_measured; /* otherwise no collector ran, and some of the time did pass */
};

/* The newest jump that passed over `now` and landed by `landed_by`; or {0}. */
MUST_USE struct error *clock_jumps_find_over(struct sqlite_store *db, int64_t now_unix_ns,
                                             int64_t landed_by_unix_ns, struct clock_jump *out);

/* What is older than `age_ns` lies before *out_before, unless it is held: not after *out_held. */
MUST_USE struct error *clock_jumps_find_horizon(struct sqlite_store *db, int64_t now_unix_ns,
                                                int64_t age_ns, int64_t *out_before_unix_ns,
                                                int64_t *out_held_unix_ns);

/* Forgets the jumps that the clock has come back from, and short ones that are past every age. */
MUST_USE struct error *clock_jumps_tidy(struct sqlite_store *db, int64_t now_unix_ns,
                                        int64_t longest_age_ns);
