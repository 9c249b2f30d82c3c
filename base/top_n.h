/* Keeps the first N of many rows without sorting them all. */
#pragma once

#include "base/vector.h"

struct ranked {
    uint32_t key;
    int tier;         /* a higher one comes first, */
    double size;      /* then a larger size, */
    const char *name; /* then the name in byte order */
};

struct ranking {
    size_t limit; /* 0 keeps all */
    VECTOR(struct ranked) rows;
    bool has_cut;
};

void ranking_offer(struct arena *arena, struct ranking *ranking, struct ranked row);

/* Leaves the kept rows in order. */
void ranking_finish(struct ranking *ranking);
