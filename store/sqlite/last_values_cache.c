#include "store/sqlite/last_values_cache.h"

#include "base/clock.h"

#include <string.h>

enum { SLOT_COUNT = 1 << 16, SLOTS_AGED_PER_KEEP = 8 };
#define MAX_HELD_BYTES ((size_t)(96 * MIB))
#define MAX_IDLE_NS HOUR_NS

struct tip {
    int64_t snapshot, kept_monotonic_ns;
    size_t bytes;
    uint8_t packed[];
};

bool tips_find(const struct tips *tips, struct arena *arena, int64_t stream, int64_t snapshot,
               struct rows *out)
{
    const struct tip *tip = tips->slots ? tips->slots[(uint64_t)stream % SLOT_COUNT] : NULL;
    if (!tip || tip->snapshot != snapshot)
        return false;
    *out = rows_unpack(arena, tip->packed);
    return true;
}

static void tips_drop(struct tips *tips, size_t slot)
{
    if (!tips->slots[slot])
        return;
    tips->held_bytes -= tips->slots[slot]->bytes;
    free(tips->slots[slot]);
    tips->slots[slot] = NULL;
}

void tips_keep(struct tips *tips, int64_t stream, int64_t snapshot, const struct rows *values)
{
    if (!tips->slots)
        tips->slots = (struct tip **)memory_allocate(SLOT_COUNT * sizeof(struct tip *));
    int64_t now_ns = clock_monotonic_ns();
    for (int i = 0; i < SLOTS_AGED_PER_KEEP; i++, tips->hand = (tips->hand + 1) % SLOT_COUNT) {
        const struct tip *tip = tips->slots[tips->hand];
        if (tip && now_ns - tip->kept_monotonic_ns > MAX_IDLE_NS)
            tips_drop(tips, tips->hand);
    }
    size_t slot = (uint64_t)stream % SLOT_COUNT;
    tips_drop(tips, slot);
    /* Streams come round in turn, so making room would throw out the ones that are needed next. */
    if (tips->held_bytes > MAX_HELD_BYTES)
        return;
    SCOPED(buffer_release) struct buffer packed = {0};
    rows_pack(values, &packed);
    size_t bytes = sizeof(struct tip) + packed.size;
    struct tip *tip = memory_allocate(bytes);
    *tip = (struct tip){snapshot, now_ns, bytes};
    memcpy(tip->packed, packed.data, packed.size);
    tips->slots[slot] = tip;
    tips->held_bytes += bytes;
}

void tips_release(struct tips *tips)
{
    for (size_t slot = 0; tips->held_bytes > 0; slot++)
        tips_drop(tips, slot);
    free((void *)tips->slots);
    *tips = (struct tips){0};
}
