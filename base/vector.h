/* Growing arrays in an arena. {0} is empty. A push may move the items, so keep indexes, not
 * pointers, and push into one vector through one arena only. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"

#include <stdlib.h>

#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `wanted` items in all. */
#define VECTOR_RESERVE(arena, vector, wanted)                                                     \
    do {                                                                                          \
        size_t wanted_ = (wanted);                                                                \
        if (wanted_ > (vector)->capacity)                                                         \
            (vector)->items = vector_enlarge(arena, (void *)(vector)->items, &(vector)->capacity, \
                                             wanted_, sizeof(__typeof__(*(vector)->items)));      \
    } while (0)

/* The item must not read the vector's own count. */
#define VECTOR_PUSH(arena, vector, ...)                     \
    do {                                                    \
        VECTOR_RESERVE(arena, vector, (vector)->count + 1); \
        (vector)->items[(vector)->count] = (__VA_ARGS__);   \
        (vector)->count++;                                  \
    } while (0)

#define VECTOR_SORT(vector, compare)                                                              \
    do {                                                                                          \
        if ((vector)->count > 1)                                                                  \
            qsort((void *)(vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), \
                  compare);                                                                       \
    } while (0)

static inline void *vector_enlarge(struct arena *arena, void *items, size_t *capacity,
                                   size_t wanted, size_t item_bytes)
{
    size_t old_bytes = *capacity * item_bytes;
    *capacity = MAX(wanted, MAX(2 * *capacity, 4));
    return arena_grow(arena, items, old_bytes, memory_product(*capacity, item_bytes));
}

typedef VECTOR(const char *) text_vector;
typedef VECTOR(uint32_t) index_vector;
