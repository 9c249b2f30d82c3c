#include "collector/scrape/scraper_private.h"

void schedule_push(struct arena *arena, schedule *loops, struct scrape_loop *loop)
{
    size_t hole = loops->count;
    VECTOR_PUSH(arena, loops, loop);
    for (; hole && loops->items[(hole - 1) / 2]->due_ns > loop->due_ns; hole = (hole - 1) / 2)
        loops->items[hole] = loops->items[(hole - 1) / 2];
    loops->items[hole] = loop;
}

struct scrape_loop *schedule_pop(schedule *loops)
{
    struct scrape_loop **items = loops->items;
    struct scrape_loop *earliest = items[0], *moved = items[--loops->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < loops->count; hole = child) {
        if (child + 1 < loops->count && items[child + 1]->due_ns < items[child]->due_ns)
            child++;
        if (moved->due_ns <= items[child]->due_ns)
            break;
        items[hole] = items[child];
    }
    items[hole] = moved;
    return earliest;
}
