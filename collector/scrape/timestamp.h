/* The times that scrapes are stamped with. They follow the wall clock, but for one case: after it
 * steps back, they advance at half speed until it has caught up. Otherwise new snapshots would sort
 * among older ones, where their larger counters would look like a run of restarts. */
#pragma once

#include "base/common.h"

/* {0} is ready. Set last_unix_ns to go on from the timestamps of an earlier run. */
struct timestamp_clock {
    int64_t last_unix_ns, last_monotonic_ns;
    int64_t offset_ns; /* of the wall clock from the monotonic one */
};

/* Logs a step of the wall clock. One of over an hour back is taken for a correction, and followed.
 */
int64_t timestamp_clock_read(struct timestamp_clock *clock, int64_t unix_ns, int64_t monotonic_ns);
