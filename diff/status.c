#include "diff/status.h"

#include "base/units.h"

const char *health_name(enum health state)
{
    static const char *const names[] = {"ok", "failing", "idle", "gone"};
    return names[state];
}

static int64_t polled_unix_ns(const struct target_info *target)
{
    return MAX(target->last_success_unix_ns, target->last_error_unix_ns);
}

const enum health *status_judge_targets(struct arena *arena, const struct status_result *status)
{
    /* The store does not know a target's interval, so these allow for an hourly job. */
    const int64_t idle_after_ns = 2 * HOUR_NS, gone_after_ns = DAY_NS;
    const target_list *targets = &status->targets;
    int64_t newest_unix_ns = 0;
    for (size_t i = 0; i < targets->count; i++)
        newest_unix_ns = MAX(newest_unix_ns, polled_unix_ns(&targets->items[i]));
    enum health *states = ARENA_ARRAY(arena, enum health, targets->count);
    for (size_t i = 0; i < targets->count; i++) {
        int64_t polled_ns = polled_unix_ns(&targets->items[i]);
        bool is_gone = targets->items[i].left_unix_ns || newest_unix_ns - polled_ns > gone_after_ns;
        states[i] = is_gone                                           ? HEALTH_GONE
                    : status->now_unix_ns - polled_ns > idle_after_ns ? HEALTH_IDLE
                    : targets->items[i].failing_count                 ? HEALTH_FAILING
                                                                      : HEALTH_OK;
    }
    return states;
}
