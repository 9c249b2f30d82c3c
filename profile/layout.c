#include "profile/profile.h"

#include "base/text.h"

uint32_t layout_find_metric(const struct layout *layout, const char *name)
{
    for (uint32_t i = 0; i < layout->metric_count; i++)
        if (text_equal(layout->metrics[i].name, name))
            return i;
    return NO_INDEX;
}

uint32_t layout_preferred_metric(const struct layout *layout)
{
    uint32_t in_use = layout_find_metric(layout, "inuse_space");
    return in_use == NO_INDEX ? (uint32_t)layout->default_metric : in_use;
}
