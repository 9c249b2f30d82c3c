/* Two open-addressing hash tables in an arena. {0} is empty, and nothing is ever removed. Use one
 * table through one arena only. Where a key lies differs from run to run, so there is no walking
 * over the slots. */
#pragma once

#include "base/vector.h"

/* Any 64-bit key to a 64-bit value. */
struct map {
    struct map_slot *slots;
    size_t count, capacity;
    uint64_t zero_value; /* key 0 marks a free slot, so its value is kept here */
    bool has_zero;
};

/* NULL if the key is absent. */
const uint64_t *map_find(const struct map *map, uint64_t key);

/* The key's value, which is 0 for a new key. Valid until the next insertion. `is_new` may be NULL.
 */
uint64_t *map_insert(struct arena *arena, struct map *map, uint64_t key, bool *is_new);

/* Numbers distinct byte strings 0, 1, 2... in order of arrival, and keeps a copy of each, aligned
 * to 8 bytes and followed by a NUL. A key is new if its number equals the count before the call. */
struct interner {
    VECTOR(struct bytes) keys;
    struct interner_slot *slots;
    size_t capacity;
};

uint32_t interner_add(struct arena *arena, struct interner *interner, const void *key, size_t size);
uint32_t interner_add_text(struct arena *arena, struct interner *interner, const char *text);

/* NO_INDEX if absent. */
uint32_t interner_find(const struct interner *interner, const void *key, size_t size);
uint32_t interner_find_text(const struct interner *interner, const char *text);

static inline const char *interner_text(const struct interner *interner, uint32_t index)
{
    return (const char *)interner->keys.items[index].data;
}

/* Every key, in order. */
text_vector interner_texts(struct arena *arena, const struct interner *interner);
