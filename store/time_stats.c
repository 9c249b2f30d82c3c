#include "store/time_stats.h"

#include "base/units.h"
#include "store/rows.h"

struct extent extent_at(int64_t time_unix_ns, int64_t duration_ns, bool is_stale)
{
    if (is_stale)
        return (struct extent){time_unix_ns, time_unix_ns, .stale_count = 1};
    return (struct extent){time_unix_ns, time_unix_ns, 1, 0, time_unix_ns / MILLISECOND_NS,
                           duration_ns};
}

void extent_add(struct extent *extent, const struct extent *other)
{
    if (!extent_count(extent) || other->first_unix_ns < extent->first_unix_ns)
        extent->first_unix_ns = other->first_unix_ns;
    extent->last_unix_ns = MAX(extent->last_unix_ns, other->last_unix_ns);
    extent->fresh_count += other->fresh_count;
    extent->stale_count += other->stale_count;
    extent->time_sum_ms += other->time_sum_ms;
    extent->duration_ns = value_add(extent->duration_ns, 1, other->duration_ns);
}

int64_t extent_mean_unix_ns(const struct extent *extent)
{
    if (!extent->fresh_count)
        return extent->first_unix_ns + (extent->last_unix_ns - extent->first_unix_ns) / 2;
    int64_t mean_ns = (int64_t)(extent->time_sum_ms * MILLISECOND_NS / extent->fresh_count);
    return MAX(mean_ns, extent->first_unix_ns);
}

void extent_clip(struct extent *extent, struct window window)
{
    extent->first_unix_ns = MAX(extent->first_unix_ns, window.since_unix_ns);
    extent->last_unix_ns = MIN(extent->last_unix_ns, window.until_unix_ns);
}
