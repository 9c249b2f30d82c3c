/* How a long span is cut into observations. The cuts depend on the times of its first and last
 * snapshot alone, never on how the snapshots are stored, so every engine and every order of arrival
 * gives the same observations. They fall on whole days or hours where the span is long enough, so
 * that rollups fit between them. */
#pragma once

#include "base/common.h"

struct slices {
    int64_t origin_unix_ns, width_ns;
    size_t count;
};

/* From `wanted_count` to twice that many, unless the span has fewer nanoseconds. */
struct slices slices_plan(int64_t first_unix_ns, int64_t last_unix_ns, size_t wanted_count);

/* The first and the last slice take in whatever lies beyond them. */
size_t slices_find(const struct slices *slices, int64_t time_unix_ns);

/* The start of the period of `width_ns` that holds a time after 1970. */
static inline int64_t time_floor(int64_t time_unix_ns, int64_t width_ns)
{
    return time_unix_ns - time_unix_ns % width_ns;
}
