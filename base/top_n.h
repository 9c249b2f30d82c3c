/* Keeps the first N of many rows without sorting them all. */
#pragma once

#include "base/vector.h"

struct top_n_item {
    uint32_t key;
    int tier;         /* a higher one comes first, */
    double size;      /* then a larger size, */
    const char *name; /* then the name in byte order */
};

struct top_n {
    size_t limit; /* 0 keeps all */
    VECTOR(struct top_n_item) rows;
    bool has_cut;
};

void top_n_offer(struct arena *arena, struct top_n *top_n, struct top_n_item row);

/* Leaves the kept rows in order. */
void top_n_finish(struct top_n *top_n);
