#include "base/top_n.h"

#include <string.h>

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    int order = COMPARE(b->tier, a->tier);
    if (!order)
        order = COMPARE(b->size, a->size);
    if (!order)
        order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->key, b->key);
}

void ranking_finish(struct ranking *ranking)
{
    VECTOR_SORT(&ranking->rows, compare_ranked);
    if (ranking->limit && ranking->rows.count > ranking->limit) {
        ranking->rows.count = ranking->limit;
        ranking->has_cut = true;
    }
}

void ranking_offer(struct arena *arena, struct ranking *ranking, struct ranked row)
{
    if (ranking->has_cut && compare_ranked(&row, &ranking->rows.items[ranking->limit - 1]) > 0)
        return;
    VECTOR_PUSH(arena, &ranking->rows, row);
    if (ranking->limit && ranking->rows.count / 2 >= ranking->limit)
        ranking_finish(ranking);
}
