#include "collector/scrape/scraper_private.h"

void schedule_push(struct arena *arena, schedule *polls, struct poll *poll)
{
    size_t hole = polls->count;
    VECTOR_PUSH(arena, polls, poll);
    for (; hole && polls->items[(hole - 1) / 2]->due_ns > poll->due_ns; hole = (hole - 1) / 2)
        polls->items[hole] = polls->items[(hole - 1) / 2];
    polls->items[hole] = poll;
}

struct poll *schedule_pop(schedule *polls)
{
    struct poll **items = polls->items;
    struct poll *earliest = items[0], *moved = items[--polls->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < polls->count; hole = child) {
        if (child + 1 < polls->count && items[child + 1]->due_ns < items[child]->due_ns)
            child++;
        if (moved->due_ns <= items[child]->due_ns)
            break;
        items[hole] = items[child];
    }
    items[hole] = moved;
    return earliest;
}
