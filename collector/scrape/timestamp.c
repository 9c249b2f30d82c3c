#include "collector/scrape/timestamp.h"

#include "base/log.h"
#include "base/units.h"

#include <stdlib.h>

static const int64_t least_step_ns = 2 * SECOND_NS;
static const int64_t longest_hold_ns = HOUR_NS;

int64_t timestamp_clock_read(struct timestamp_clock *clock, int64_t unix_ns, int64_t monotonic_ns)
{
    bool is_first = !clock->last_monotonic_ns;
    int64_t step_ns = unix_ns - monotonic_ns - clock->offset_ns;
    if (!is_first && llabs(step_ns) >= least_step_ns)
        log_event(LOG_LEVEL_WARN,
                  step_ns < 0 ? "the clock stepped back" : "the clock stepped ahead", "by",
                  duration_format(llabs(step_ns)).text, NULL);
    int64_t elapsed_ns = is_first ? 0 : monotonic_ns - clock->last_monotonic_ns;
    int64_t least_unix_ns = clock->last_unix_ns + MAX(elapsed_ns / 2, 1);
    bool is_held = unix_ns < least_unix_ns && least_unix_ns - unix_ns <= longest_hold_ns;
    *clock = (struct timestamp_clock){.last_unix_ns = is_held ? least_unix_ns : unix_ns,
                                      .last_monotonic_ns = monotonic_ns,
                                      .offset_ns = unix_ns - monotonic_ns};
    return clock->last_unix_ns;
}
