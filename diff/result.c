#include "diff/result.h"

#include "base/hash.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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

const char *growth_status_name(enum growth_status status)
{
    static const char *const names[] = {"unchanged", "grew", "filling", "grew", "leak"};
    return names[status];
}

bool pace_is_hourly(int64_t watched_ns)
{
    return watched_ns >= 5 * MINUTE_NS;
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

const char *result_type_name(enum result_type type)
{
    static const char *const names[] = {"diff",   "top",      "history",    "leaks",     "why",
                                        "source", "services", "releases",   "snapshots", "status",
                                        "gate",   "memory",   "postmortem", "fleet",     "profile"};
    return names[type];
}

const struct stack_set *result_stacks(const struct result *result)
{
    if (result->type == RESULT_DIFF)
        return result->diff->stacks;
    return result->type == RESULT_TOP ? result->top->stacks : NULL;
}

struct short_text location_stack_id(const struct location *location)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < location->frames.count; i++)
        hash = hash_bytes(location->frames.items[i], strlen(location->frames.items[i]), hash);
    struct short_text id;
    snprintf(id.text, sizeof id.text, "%016" PRIx64, hash);
    return id;
}
