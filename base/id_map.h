/* From ids that are dense, as a table's row numbers are, to 32-bit values. Neighbours share a page,
 * so ids that come in order cost no hashing and few cache misses. Ids that are scattered waste most
 * of each page: use a struct map for those. {0} is empty. */
#pragma once

#include "base/map.h"

enum { ID_MAP_PAGE_COUNT = 32 };

struct id_map {
    struct map index_of_page;
    VECTOR(uint32_t *) pages;
    uint64_t last_page;
    uint32_t *last_values;
};

void id_map_turn_to(struct arena *arena, struct id_map *map, uint64_t page);

/* The id's value, which is 0 for a new one. It stays where it is. */
static inline uint32_t *id_map_at(struct arena *arena, struct id_map *map, int64_t id)
{
    uint64_t page = (uint64_t)id / ID_MAP_PAGE_COUNT;
    if (page != map->last_page || !map->last_values)
        id_map_turn_to(arena, map, page);
    return &map->last_values[(uint64_t)id % ID_MAP_PAGE_COUNT];
}
