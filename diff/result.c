#include "diff/result.h"

#include "base/units.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        "NO SIGNIFICANT CHANGE", "IMPROVED", "REGRESSED", "MIXED",
        "INSUFFICIENT DATA",     "LEAK",     "NO LEAK",
    };
    return names[verdict];
}

const char *row_key_name(enum row_key key)
{
    static const char *const names[] = {"",     "owner",   "leaf",   "stack",
                                        "type", "package", "module", "line"};
    return names[key];
}

const char *row_status_name(enum row_status status)
{
    static const char *const names[] = {"regressed", "improved", "removed", "new", "unchanged"};
    return names[status];
}

const char *compute_name(enum compute compute)
{
    static const char *const names[] = {"", "delta", "delta-abs", "ratio", "wdiff"};
    return names[compute];
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"info", "warning", "critical"};
    return names[severity];
}

const char *finding_state_name(enum finding_state state)
{
    static const char *const names[] = {"new", "resolved", "persistent"};
    return names[state];
}

enum row_status diff_row_section(const struct diff_row *row)
{
    if (row->estimate.base == 0 && row->estimate.new != 0)
        return ROW_NEW;
    if (row->estimate.new == 0 && row->estimate.base != 0)
        return ROW_REMOVED;
    return row->estimate.delta < 0 ? ROW_IMPROVED : ROW_REGRESSED;
}

const char *gate_outcome_name(enum gate_outcome outcome)
{
    return outcome == GATE_PASSED ? "passed" : outcome == GATE_FAILED ? "failed" : "undecided";
}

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
        states[i] = newest_unix_ns - polled_ns > gone_after_ns        ? HEALTH_GONE
                    : status->now_unix_ns - polled_ns > idle_after_ns ? HEALTH_IDLE
                    : targets->items[i].failing_count                 ? HEALTH_FAILING
                                                                      : HEALTH_OK;
    }
    return states;
}

const char *result_type_name(enum result_type type)
{
    static const char *const names[] = {"diff",      "top",    "history",  "leaks",
                                        "why",       "source", "services", "releases",
                                        "snapshots", "status", "profile"};
    return names[type];
}

const struct stack_set *result_stacks(const struct result *result)
{
    if (result->type == RESULT_DIFF)
        return result->diff->stacks;
    return result->type == RESULT_TOP ? result->top->stacks : NULL;
}
