#include "store/slices.h"

#include "base/units.h"

struct slices slices_plan(int64_t first_unix_ns, int64_t last_unix_ns, size_t wanted_count)
{
    int64_t length_ns = last_unix_ns - first_unix_ns;
    int64_t widest_ns = MAX(length_ns / (int64_t)MAX(wanted_count, 1), 1);
    int64_t unit_ns = widest_ns >= DAY_NS ? DAY_NS : widest_ns >= HOUR_NS ? HOUR_NS : 1;
    int64_t width_ns = time_floor(widest_ns, unit_ns);
    return (struct slices){
        /* The nearest boundary, so that the first slice is no sliver. */
        .origin_unix_ns = time_floor(first_unix_ns + unit_ns / 2, unit_ns),
        .width_ns = width_ns,
        .count = (size_t)MAX(length_ns / width_ns, 1),
    };
}

size_t slices_find(const struct slices *slices, int64_t time_unix_ns)
{
    int64_t index = MAX(time_unix_ns - slices->origin_unix_ns, 0) / slices->width_ns;
    return MIN((size_t)index, slices->count - 1);
}
