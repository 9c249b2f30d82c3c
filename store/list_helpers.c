#include "store/list_helpers.h"

#include "base/text.h"

void series_set_extent(struct series *series, const struct extent *extent)
{
    series->first_unix_ns = extent->first_unix_ns;
    series->last_unix_ns = extent->last_unix_ns;
    series->snapshot_count = (size_t)extent_count(extent);
    series->stale_count = (size_t)extent->stale_count;
}

static int series_compare(const void *left, const void *right)
{
    const struct series *a = left, *b = right;
    if (a->first_unix_ns != b->first_unix_ns)
        return COMPARE(a->first_unix_ns, b->first_unix_ns);
    int order = strcmp(a->instance, b->instance);
    order = order ? order : strcmp(a->release, b->release);
    order = order ? order : strcmp(a->layout->kind, b->layout->kind);
    return order ? order : COMPARE(a->id, b->id);
}

void series_sort(series_list *series)
{
    VECTOR_SORT(series, series_compare);
}

static int snapshot_compare(const void *left, const void *right)
{
    const struct snapshot_info *a = left, *b = right;
    return a->time_unix_ns != b->time_unix_ns ? COMPARE(a->time_unix_ns, b->time_unix_ns)
                                              : COMPARE(a->id, b->id);
}

void snapshots_keep_newest(snapshot_list *snapshots, size_t count)
{
    VECTOR_SORT(snapshots, snapshot_compare);
    if (!count || snapshots->count <= count)
        return;
    memmove(snapshots->items, snapshots->items + snapshots->count - count,
            count * sizeof *snapshots->items);
    snapshots->count = count;
}

void catalog_lead_with(struct arena *arena, struct catalog *catalog, const char *file,
                       const char *build_id)
{
    uint32_t found = 0;
    while (found < catalog->mappings.count &&
           !text_equal(catalog->mappings.items[found].file, file))
        found++;
    if (found == catalog->mappings.count)
        VECTOR_PUSH(arena, &catalog->mappings, (struct mapping){file, "", .limit = 1});
    struct mapping executable = catalog->mappings.items[found];
    executable.build_id = build_id;
    catalog->mappings.items[found] = catalog->mappings.items[0];
    catalog->mappings.items[0] = executable;
    for (size_t i = 0; i < catalog->frames.count; i++) {
        uint32_t *mapping = &catalog->frames.items[i].mapping;
        if (*mapping == 0 || *mapping == found)
            *mapping = found - *mapping;
    }
}
