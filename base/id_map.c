#include "base/id_map.h"

void id_map_turn_to(struct arena *arena, struct id_map *map, uint64_t page)
{
    bool is_new;
    uint64_t *index = map_insert(arena, &map->index_of_page, page, &is_new);
    if (is_new) {
        *index = map->pages.count;
        VECTOR_PUSH(arena, &map->pages, ARENA_ARRAY(arena, uint32_t, ID_MAP_PAGE_COUNT));
    }
    map->last_page = page;
    map->last_values = map->pages.items[*index];
}
