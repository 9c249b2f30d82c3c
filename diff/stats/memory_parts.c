#include "diff/stats/memory_parts.h"

#include "base/units.h"
#include "diff/stats/live_heap.h"

#include <math.h>

static double first_known(double a, double b, double c)
{
    return !isnan(a) ? a : !isnan(b) ? b : c;
}

bool memory_parts_of(const double reading[GAUGE_COUNT], double profile_bytes,
                     struct memory_parts *out)
{
    double held = first_known(reading[GAUGE_SYS_BYTES] - reading[GAUGE_HEAP_RELEASED_BYTES],
                              reading[GAUGE_GO_MEMORY_USED_BYTES], NAN);
    if (isnan(reading[GAUGE_RSS_BYTES]) || isnan(held))
        return false;
    double stacks =
        first_known(reading[GAUGE_STACK_SYS_BYTES], reading[GAUGE_STACK_INUSE_BYTES], 0);
    double runtime =
        first_known(reading[GAUGE_SYS_BYTES] - reading[GAUGE_HEAP_INUSE_BYTES] -
                        reading[GAUGE_HEAP_IDLE_BYTES] - stacks,
                    reading[GAUGE_RUNTIME_METADATA_BYTES] + reading[GAUGE_PROFILER_BYTES], 0);
    double heap = held - stacks - runtime;
    double live = fmin(heap, first_known(live_heap_beside(reading, profile_bytes), profile_bytes,
                                         reading[GAUGE_HEAP_ALLOC_BYTES]));
    *out = (struct memory_parts){reading[GAUGE_RSS_BYTES],       live, heap - live, stacks, runtime,
                                 reading[GAUGE_RSS_BYTES] - held};
    return true;
}

static const char *gogc_text(struct arena *arena, double percent)
{
    return percent < 0 ? "off" : arena_printf(arena, "%.0f", percent);
}

static const char *limit_text(struct arena *arena, double bytes)
{
    return isnan(bytes) ? "none" : arena_text(arena, value_format(bytes, "bytes").text);
}

static const char *explain_garbage(struct arena *arena, double change, const double *before,
                                   const double *after)
{
    if (fabs(before[GAUGE_GOGC_PERCENT] - after[GAUGE_GOGC_PERCENT]) >= 1)
        return arena_printf(arena, "GOGC went from %s to %s",
                            gogc_text(arena, before[GAUGE_GOGC_PERCENT]),
                            gogc_text(arena, after[GAUGE_GOGC_PERCENT]));
    double old_limit = before[GAUGE_MEMORY_LIMIT_BYTES],
           new_limit = after[GAUGE_MEMORY_LIMIT_BYTES];
    if (isnan(old_limit) != isnan(new_limit) || fabs(new_limit / old_limit - 1) > 0.01)
        return arena_printf(arena, "GOMEMLIMIT went from %s to %s", limit_text(arena, old_limit),
                            limit_text(arena, new_limit));
    if ((after[GAUGE_HEAP_INUSE_BYTES] - after[GAUGE_HEAP_ALLOC_BYTES]) -
            (before[GAUGE_HEAP_INUSE_BYTES] - before[GAUGE_HEAP_ALLOC_BYTES]) >
        change / 2)
        return "the heap is fragmented; a few objects that live long keep many pages in use";
    return "a higher GOGC does that, as do bursts of allocation; GOMEMLIMIT bounds it";
}

static const char *explain_stacks(struct arena *arena, const double *before, const double *after)
{
    if (after[GAUGE_GOROUTINES] > 1.25 * before[GAUGE_GOROUTINES])
        return arena_printf(
            arena, "goroutines went from %.0f to %.0f; a goroutine profile shows where they wait",
            before[GAUGE_GOROUTINES], after[GAUGE_GOROUTINES]);
    return "look for deep recursion, or large arrays in local variables";
}

const char *memory_parts_explain(struct arena *arena, const struct memory_parts *before,
                                 const struct memory_parts *after,
                                 const double reading_before[GAUGE_COUNT],
                                 const double reading_after[GAUGE_COUNT])
{
    /* The collector leaves room for garbage in step with the live heap, so that much is its doing.
     */
    double live = after->live - before->live, garbage = after->garbage - before->garbage;
    double following =
        before->live > 0 ? fmax(0, fmin(garbage, live * before->garbage / before->live)) : 0;
    const struct {
        double weight, change;
        const char *name, *advice;
    } parts[] = {
        {live + following, live, "the live heap", "a heap profile shows who allocated it"},
        {garbage - following, garbage, "garbage and idle heap",
         explain_garbage(arena, garbage, reading_before, reading_after)},
        {after->stacks - before->stacks, after->stacks - before->stacks, "stacks",
         explain_stacks(arena, reading_before, reading_after)},
        {after->runtime - before->runtime, after->runtime - before->runtime,
         "the runtime's own tables",
         "they follow the heap's peak, and the profiler's number of stacks"},
        {after->other - before->other, after->other - before->other, "memory outside the Go heap",
         "cgo or mmap; a heap profile cannot show it"},
    };
    size_t largest = 0;
    for (size_t i = 1; i < COUNT_OF(parts); i++)
        largest = parts[i].weight > parts[largest].weight ? i : largest;
    return arena_printf(arena, "%s grew by %s: %s", parts[largest].name,
                        value_format(parts[largest].change, "bytes").text, parts[largest].advice);
}
