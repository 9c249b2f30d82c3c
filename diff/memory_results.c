#include "diff/memory_results.h"

const char *death_cause_name(enum death_cause cause)
{
    static const char *const names[] = {"unknown", "oom", "evicted", "crash"};
    return names[cause];
}
