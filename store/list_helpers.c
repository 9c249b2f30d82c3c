#include "store/list_helpers.h"

#include "base/text.h"

void series_set_time_stats(struct series *series, const struct time_stats *time_stats)
{
    series->first_unix_ns = time_stats->first_unix_ns;
    series->last_unix_ns = time_stats->last_unix_ns;
    series->snapshot_count = (size_t)time_stats_count(time_stats);
    series->stale_count = (size_t)time_stats->stale_count;
}

static int series_compare(const void *left, const void *right)
{
    const struct series *a = left, *b = right;
    if (a->first_unix_ns != b->first_unix_ns)
        return COMPARE(a->first_unix_ns, b->first_unix_ns);
    int order = strcmp(a->instance, b->instance);
    order = order ? order : strcmp(a->release, b->release);
    order = order ? order : strcmp(a->sample_types->kind, b->sample_types->kind);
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

void stack_table_lead_with(struct arena *arena, struct stack_table *stack_table, const char *file,
                           const char *build_id)
{
    uint32_t found = 0;
    while (found < stack_table->mappings.count &&
           !text_equal(stack_table->mappings.items[found].file, file))
        found++;
    if (found == stack_table->mappings.count)
        VECTOR_PUSH(arena, &stack_table->mappings, (struct mapping){file, "", .limit = 1});
    struct mapping executable = stack_table->mappings.items[found];
    executable.build_id = build_id;
    stack_table->mappings.items[found] = stack_table->mappings.items[0];
    stack_table->mappings.items[0] = executable;
    for (size_t i = 0; i < stack_table->frames.count; i++) {
        uint32_t *mapping = &stack_table->frames.items[i].mapping;
        if (*mapping == 0 || *mapping == found)
            *mapping = found - *mapping;
    }
}
