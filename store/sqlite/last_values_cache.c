#include "store/sqlite/last_values_cache.h"

#include "base/clock.h"

#include <string.h>

enum { SLOT_COUNT = 1 << 16, SLOTS_AGED_PER_KEEP = 8 };
#define MAX_HELD_BYTES ((size_t)(96 * MIB))
#define MAX_IDLE_NS HOUR_NS

struct cache_entry {
    int64_t snapshot, kept_monotonic_ns;
    size_t bytes;
    uint8_t packed[];
};

bool last_values_cache_find(const struct last_values_cache *last_values, struct arena *arena,
                            int64_t stream, int64_t snapshot, struct rows *out)
{
    const struct cache_entry *entry =
        last_values->slots ? last_values->slots[(uint64_t)stream % SLOT_COUNT] : NULL;
    if (!entry || entry->snapshot != snapshot)
        return false;
    *out = rows_unpack(arena, entry->packed);
    return true;
}

static void last_values_cache_drop(struct last_values_cache *last_values, size_t slot)
{
    if (!last_values->slots[slot])
        return;
    last_values->held_bytes -= last_values->slots[slot]->bytes;
    free(last_values->slots[slot]);
    last_values->slots[slot] = NULL;
}

void last_values_cache_keep(struct last_values_cache *last_values, int64_t stream, int64_t snapshot,
                            const struct rows *values)
{
    if (!last_values->slots)
        last_values->slots =
            (struct cache_entry **)memory_allocate(SLOT_COUNT * sizeof(struct cache_entry *));
    int64_t now_ns = clock_monotonic_ns();
    for (int i = 0; i < SLOTS_AGED_PER_KEEP;
         i++, last_values->hand = (last_values->hand + 1) % SLOT_COUNT) {
        const struct cache_entry *entry = last_values->slots[last_values->hand];
        if (entry && now_ns - entry->kept_monotonic_ns > MAX_IDLE_NS)
            last_values_cache_drop(last_values, last_values->hand);
    }
    size_t slot = (uint64_t)stream % SLOT_COUNT;
    last_values_cache_drop(last_values, slot);
    /* Streams come round in turn, so making room would throw out the ones that are needed next. */
    if (last_values->held_bytes > MAX_HELD_BYTES)
        return;
    SCOPED(buffer_release) struct buffer packed = {0};
    rows_pack(values, &packed);
    size_t bytes = sizeof(struct cache_entry) + packed.size;
    struct cache_entry *entry = memory_allocate(bytes);
    *entry = (struct cache_entry){snapshot, now_ns, bytes};
    memcpy(entry->packed, packed.data, packed.size);
    last_values->slots[slot] = entry;
    last_values->held_bytes += bytes;
}

void last_values_cache_release(struct last_values_cache *last_values)
{
    for (size_t slot = 0; last_values->held_bytes > 0; slot++)
        last_values_cache_drop(last_values, slot);
    free((void *)last_values->slots);
    *last_values = (struct last_values_cache){0};
}
