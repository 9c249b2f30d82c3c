#include "base/top_n.h"

#include <string.h>

static int compare_items(const void *left, const void *right)
{
    const struct top_n_item *a = left, *b = right;
    int order = COMPARE(b->tier, a->tier);
    if (!order)
        order = COMPARE(b->size, a->size);
    if (!order)
        order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->key, b->key);
}

void top_n_finish(struct top_n *top_n)
{
    VECTOR_SORT(&top_n->rows, compare_items);
    if (top_n->limit && top_n->rows.count > top_n->limit) {
        top_n->rows.count = top_n->limit;
        top_n->has_cut = true;
    }
}

void top_n_offer(struct arena *arena, struct top_n *top_n, struct top_n_item row)
{
    if (top_n->has_cut && compare_items(&row, &top_n->rows.items[top_n->limit - 1]) > 0)
        return;
    VECTOR_PUSH(arena, &top_n->rows, row);
    if (top_n->limit && top_n->rows.count / 2 >= top_n->limit)
        top_n_finish(top_n);
}
