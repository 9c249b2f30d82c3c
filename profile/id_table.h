/* The ids that a file gives its records, to the records' positions. Most writers count from 1,
 * which needs no table; other ids go to a hash map. {0} is empty. */
#pragma once

#include "base/map.h"

struct id_table {
    uint32_t count;
    uint32_t counted; /* the first `counted` records have the ids 1, 2, 3... */
    struct map others;
};

/* NO_INDEX if absent. */
static inline uint32_t id_table_find(const struct id_table *table, uint64_t id)
{
    if (id - 1 < table->counted)
        return (uint32_t)(id - 1);
    const uint64_t *position = map_find(&table->others, id);
    return position ? (uint32_t)*position : NO_INDEX;
}

/* Gives `id` the next position, unless it has one already. */
static inline bool id_table_add(struct arena *arena, struct id_table *table, uint64_t id)
{
    if (id_table_find(table, id) != NO_INDEX)
        return false;
    if (table->counted == table->count && id == table->count + 1)
        table->counted++;
    else
        *map_insert(arena, &table->others, id, NULL) = table->count;
    table->count++;
    return true;
}
