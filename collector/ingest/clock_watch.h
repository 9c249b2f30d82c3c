/* Tells the store when the wall clock jumps ahead, before anything is stored or removed by the new
 * time, and tells the user when retention holds off for that. */
#pragma once

#include "store/store.h"

/* {0} is one that has not looked yet. */
struct clock_watch {
    int64_t unix_ns, monotonic_ns; /* at the last look that the store knows of */
};

/* Takes a reading of both clocks. Unless this succeeds, retention must not use that time. */
MUST_USE struct error *clock_watch_look(struct clock_watch *watch, struct store *store,
                                        int64_t unix_ns, int64_t monotonic_ns);
