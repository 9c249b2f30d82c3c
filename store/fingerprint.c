#include "store/fingerprint.h"

#include "base/text.h"

#include <endian.h>
#include <string.h>

enum { LANDMARK_BYTES = 8, MAX_LANDMARK_COUNT = 1024, CONVINCING_TAIL_COUNT = 3 };

typedef VECTOR(uint64_t) landmark_vector; /* the call's hash above, its offset below */

static uint64_t landmark_at(struct bytes set, size_t index)
{
    uint64_t stored;
    memcpy(&stored, set.data + index * LANDMARK_BYTES, sizeof stored);
    return be64toh(stored);
}

static uint32_t landmark_call(uint64_t landmark)
{
    return (uint32_t)(landmark >> 32);
}

static int landmark_compare(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Keeping the lowest hashes makes every set of one binary a sample of the same calls. */
static struct bytes landmarks_encode(landmark_vector *landmarks)
{
    VECTOR_SORT(landmarks, landmark_compare);
    size_t count = 0;
    uint64_t previous = 0;
    for (size_t i = 0; i < landmarks->count && count < MAX_LANDMARK_COUNT; i++) {
        uint64_t landmark = landmarks->items[i];
        if (landmark != previous)
            landmarks->items[count++] = htobe64(landmark);
        previous = landmark;
    }
    return (struct bytes){(const uint8_t *)landmarks->items, count * LANDMARK_BYTES};
}

bool landmarks_suit_kind(const char *kind)
{
    return !text_equal(kind, "goroutine") && !text_equal(kind, "mutex") &&
           !text_equal(kind, "block");
}

struct bytes landmarks_of(struct arena *arena, const struct content *content)
{
    const struct catalog *catalog = content->catalog;
    const struct frame *frames = catalog->frames.items;
    bool *is_taken = ARENA_ARRAY(arena, bool, catalog->frames.count);
    landmark_vector landmarks = {0};
    for (size_t i = 0; i < catalog->sites.count; i++) {
        const struct site *site = &catalog->sites.items[i];
        /* A leaf can be anywhere in its line, and inlined code has many addresses. */
        for (uint32_t depth = 1; depth < site->depth; depth++) {
            uint32_t index = site->frames[depth];
            const struct frame *frame = &frames[index];
            if (is_taken[index] || frame->mapping != 0 || !frame->address || frame->is_unnamed ||
                frame->is_inlined || frames[site->frames[depth - 1]].is_inlined)
                continue;
            is_taken[index] = true;
            const char *name = catalog->functions.items[frame->function].name;
            uint64_t call = hash_text(name, (uint64_t)frame->line);
            uint32_t offset = (uint32_t)content_file_offset(content, frame);
            VECTOR_PUSH(arena, &landmarks, call << 32 | offset);
        }
    }
    return landmarks_encode(&landmarks);
}

struct likeness landmarks_compare(struct bytes seen, struct bytes known)
{
    struct likeness likeness = {0};
    uint64_t differing[MAX_LANDMARK_COUNT];
    uint32_t last_agreeing_offset = 0;
    size_t known_count = known.size / LANDMARK_BYTES, next = 0;
    for (size_t i = 0; i < MIN(seen.size / LANDMARK_BYTES, MAX_LANDMARK_COUNT); i++) {
        uint64_t landmark = landmark_at(seen, i);
        while (next < known_count && landmark_at(known, next) < landmark)
            next++;
        uint64_t below = next > 0 ? landmark_at(known, next - 1) : 0;
        uint64_t above = next < known_count ? landmark_at(known, next) : 0;
        if (above == landmark) {
            likeness.agreeing_count++;
            last_agreeing_offset = MAX(last_agreeing_offset, (uint32_t)landmark);
        } else if (landmark_call(above) == landmark_call(landmark) ||
                   landmark_call(below) == landmark_call(landmark)) {
            differing[likeness.differing_count++] = landmark;
        } else {
            likeness.unknown_count++;
        }
    }
    for (size_t i = 0; i < likeness.differing_count; i++) {
        bool is_another_line = !i || landmark_call(differing[i]) != landmark_call(differing[i - 1]);
        likeness.tail_count += is_another_line && (uint32_t)differing[i] > last_agreeing_offset;
    }
    return likeness;
}

bool likeness_rules_out(struct likeness likeness)
{
    size_t shared_count = likeness.agreeing_count + likeness.differing_count;
    if (likeness.differing_count == 1)
        return shared_count == 1;
    return likeness.differing_count * 10 > shared_count ||
           likeness.tail_count >= CONVINCING_TAIL_COUNT;
}

struct bytes landmarks_merge(struct arena *arena, struct bytes seen, struct bytes known)
{
    landmark_vector landmarks = {0};
    for (size_t i = 0; i < seen.size / LANDMARK_BYTES; i++)
        VECTOR_PUSH(arena, &landmarks, landmark_at(seen, i));
    for (size_t i = 0; i < known.size / LANDMARK_BYTES; i++)
        VECTOR_PUSH(arena, &landmarks, landmark_at(known, i));
    return landmarks_encode(&landmarks);
}
