#include "base/map.h"

#include "base/hash.h"

#include <string.h>
#include <sys/random.h>

enum { FIRST_CAPACITY = 16 };

struct map_slot {
    uint64_t key, value;
};

struct interner_slot {
    uint32_t hash;
    uint32_t position; /* the key's number plus one; 0 marks a free slot */
};

/* Keys come from profiles, and could otherwise be chosen so that all want the same slot. */
static uint64_t seed;

__attribute__((constructor)) static void seed_choose(void)
{
    if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) != sizeof seed)
        seed = hash_mix((uintptr_t)&seed);
}

static bool is_crowded(size_t count, size_t capacity)
{
    return 4 * (count + 1) > 3 * capacity;
}

static struct map_slot *map_probe(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = hash_mix(key ^ seed) & mask;
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void map_enlarge(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    map->slots = ARENA_ARRAY(arena, struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *map_probe(map, old.slots[i].key) = old.slots[i];
    arena_discard(arena, old.slots, old.capacity * sizeof *old.slots);
}

const uint64_t *map_find(const struct map *map, uint64_t key)
{
    if (!key)
        return map->has_zero ? &map->zero_value : NULL;
    if (!map->capacity)
        return NULL;
    const struct map_slot *slot = map_probe(map, key);
    return slot->key ? &slot->value : NULL;
}

uint64_t *map_insert(struct arena *arena, struct map *map, uint64_t key, bool *is_new)
{
    uint64_t *value = &map->zero_value;
    bool was_absent = !map->has_zero;
    if (key) {
        if (is_crowded(map->count, map->capacity))
            map_enlarge(arena, map);
        struct map_slot *slot = map_probe(map, key);
        was_absent = !slot->key;
        slot->key = key;
        value = &slot->value;
    } else {
        map->has_zero = true;
    }
    map->count += was_absent;
    if (is_new)
        *is_new = was_absent;
    return value;
}

static struct interner_slot *interner_probe(const struct interner *interner, uint32_t hash,
                                            const void *key, size_t size)
{
    size_t mask = interner->capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct interner_slot *slot = &interner->slots[at];
        if (!slot->position)
            return slot;
        if (slot->hash != hash)
            continue;
        struct bytes known = interner->keys.items[slot->position - 1];
        if (known.size == size && (!size || memcmp(known.data, key, size) == 0))
            return slot;
    }
}

static void interner_enlarge(struct arena *arena, struct interner *interner)
{
    struct interner_slot *old = interner->slots;
    size_t old_capacity = interner->capacity;
    interner->capacity = MAX(2 * old_capacity, FIRST_CAPACITY);
    interner->slots = ARENA_ARRAY(arena, struct interner_slot, interner->capacity);
    size_t mask = interner->capacity - 1;
    for (size_t i = 0; i < old_capacity; i++) {
        if (!old[i].position)
            continue;
        size_t at = old[i].hash & mask;
        while (interner->slots[at].position)
            at = (at + 1) & mask;
        interner->slots[at] = old[i];
    }
    arena_discard(arena, old, old_capacity * sizeof *old);
}

uint32_t interner_add(struct arena *arena, struct interner *interner, const void *key, size_t size)
{
    if (is_crowded(interner->keys.count, interner->capacity))
        interner_enlarge(arena, interner);
    uint32_t hash = (uint32_t)hash_bytes(key, size, seed);
    struct interner_slot *slot = interner_probe(interner, hash, key, size);
    if (!slot->position) {
        const uint8_t *copy = (const uint8_t *)arena_text_part(arena, key, size);
        VECTOR_PUSH(arena, &interner->keys, (struct bytes){copy, size});
        *slot = (struct interner_slot){hash, (uint32_t)interner->keys.count};
    }
    return slot->position - 1;
}

uint32_t interner_add_text(struct arena *arena, struct interner *interner, const char *text)
{
    return interner_add(arena, interner, text, strlen(text));
}

uint32_t interner_find(const struct interner *interner, const void *key, size_t size)
{
    if (!interner->capacity)
        return NO_INDEX;
    uint32_t position =
        interner_probe(interner, (uint32_t)hash_bytes(key, size, seed), key, size)->position;
    return position ? position - 1 : NO_INDEX;
}

uint32_t interner_find_text(const struct interner *interner, const char *text)
{
    return interner_find(interner, text, strlen(text));
}

text_vector interner_texts(struct arena *arena, const struct interner *interner)
{
    text_vector texts = {0};
    for (uint32_t i = 0; i < interner->keys.count; i++)
        VECTOR_PUSH(arena, &texts, interner_text(interner, i));
    return texts;
}
