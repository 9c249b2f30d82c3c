#include "diff/analysis/drift.h"

#include "base/text.h"

enum { DRIFT_RELEASE_COUNT = 20 };

const struct acceptance *acceptance_find(const acceptance_list *acceptances, const char *release)
{
    for (size_t i = 0; i < acceptances->count; i++)
        if (text_equal(acceptances->items[i].release, release))
            return &acceptances->items[i];
    return NULL;
}

static bool was_rolled_back(const release_list *releases, size_t index)
{
    return index && releases->items[index - 1].last_unix_ns > releases->items[index].last_unix_ns;
}

size_t drift_find_anchor(const release_list *releases, size_t newest,
                         const acceptance_list *acceptances)
{
    for (size_t i = newest + 1; acceptances->count && i-- > 0;)
        if (acceptance_find(acceptances, releases->items[i].name) &&
            (i == newest || !was_rolled_back(releases, i)))
            return i;
    return newest - MIN(newest, DRIFT_RELEASE_COUNT - 1);
}
