#include "collector/ingest/clock_watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "store/maintenance.h"

static const int64_t least_jump_ns = 2 * SECOND_NS;

static struct error *warn_of_hold(struct store *store, int64_t now_unix_ns)
{
    int64_t held_ns;
    TRY(store_find_hold(store, now_unix_ns, &held_ns));
    if (held_ns)
        log_event(LOG_LEVEL_WARN,
                  "the clock jumped far past the stored data, so retention keeps all from before "
                  "the jump",
                  "kept_until", time_format_rfc3339(held_ns).text, "clock",
                  time_format_rfc3339(now_unix_ns).text, "advice",
                  "if the clock is right, confirm it by running pprof-diff db prune --keep-raw 0",
                  NULL);
    return NULL;
}

struct error *clock_watch_look(struct clock_watch *watch, struct store *store, int64_t unix_ns,
                               int64_t monotonic_ns)
{
    bool is_first = !watch->unix_ns;
    int64_t jump_ns = unix_ns - watch->unix_ns - (monotonic_ns - watch->monotonic_ns);
    if (is_first)
        TRY(store_note_start(store, unix_ns));
    else if (jump_ns >= least_jump_ns)
        /* When it came is not known, so it is put as early as it can have been. */
        TRY(store_note_clock_jump(store, watch->unix_ns, watch->unix_ns + jump_ns));
    *watch = (struct clock_watch){unix_ns, monotonic_ns};
    return is_first || jump_ns > STORE_LONG_JUMP_NS ? warn_of_hold(store, unix_ns) : NULL;
}
