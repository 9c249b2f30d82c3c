#include "store/fingerprint.h"

#include "base/text.h"

#include <endian.h>
#include <string.h>

enum { CALL_SITE_BYTES = 8, MAX_CALL_SITE_COUNT = 1024, CONVINCING_TAIL_COUNT = 3 };

typedef VECTOR(uint64_t) call_site_vector; /* the call's hash above, its offset below */

static uint64_t call_site_at(struct bytes set, size_t index)
{
    uint64_t stored;
    memcpy(&stored, set.data + index * CALL_SITE_BYTES, sizeof stored);
    return be64toh(stored);
}

static uint32_t call_site_call(uint64_t call_site)
{
    return (uint32_t)(call_site >> 32);
}

static int call_site_compare(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Keeping the lowest hashes makes every set of one binary a sample of the same calls. */
static struct bytes fingerprint_encode(call_site_vector *call_sites)
{
    VECTOR_SORT(call_sites, call_site_compare);
    size_t count = 0;
    uint64_t previous = 0;
    for (size_t i = 0; i < call_sites->count && count < MAX_CALL_SITE_COUNT; i++) {
        uint64_t call_site = call_sites->items[i];
        if (call_site != previous)
            call_sites->items[count++] = htobe64(call_site);
        previous = call_site;
    }
    return (struct bytes){(const uint8_t *)call_sites->items, count * CALL_SITE_BYTES};
}

bool fingerprint_suits_kind(const char *kind)
{
    return !text_starts_with(kind, "goroutine") && !text_equal(kind, "mutex") &&
           !text_equal(kind, "block");
}

struct bytes fingerprint_of(struct arena *arena, const struct content_hashes *content)
{
    const struct stack_table *stack_table = content->stack_table;
    const struct frame *frames = stack_table->frames.items;
    bool *is_taken = ARENA_ARRAY(arena, bool, stack_table->frames.count);
    call_site_vector call_sites = {0};
    for (size_t i = 0; i < stack_table->sites.count; i++) {
        const struct site *site = &stack_table->sites.items[i];
        /* A leaf can be anywhere in its line, and inlined code has many addresses. */
        for (uint32_t depth = 1; depth < site->depth; depth++) {
            uint32_t index = site->frames[depth];
            const struct frame *frame = &frames[index];
            if (is_taken[index] || frame->mapping != 0 || !frame->address || frame->is_unnamed ||
                frame->is_inlined || frames[site->frames[depth - 1]].is_inlined)
                continue;
            is_taken[index] = true;
            const char *name = stack_table->functions.items[frame->function].name;
            uint64_t call = hash_text(name, (uint64_t)frame->line);
            uint32_t offset = (uint32_t)content_file_offset(content, frame);
            VECTOR_PUSH(arena, &call_sites, call << 32 | offset);
        }
    }
    return fingerprint_encode(&call_sites);
}

struct fingerprint_match fingerprint_compare(struct bytes seen, struct bytes known)
{
    struct fingerprint_match match = {0};
    uint64_t differing[MAX_CALL_SITE_COUNT];
    uint32_t last_agreeing_offset = 0;
    size_t known_count = known.size / CALL_SITE_BYTES, next = 0;
    for (size_t i = 0; i < MIN(seen.size / CALL_SITE_BYTES, MAX_CALL_SITE_COUNT); i++) {
        uint64_t call_site = call_site_at(seen, i);
        while (next < known_count && call_site_at(known, next) < call_site)
            next++;
        uint64_t below = next > 0 ? call_site_at(known, next - 1) : 0;
        uint64_t above = next < known_count ? call_site_at(known, next) : 0;
        if (above == call_site) {
            match.agreeing_count++;
            last_agreeing_offset = MAX(last_agreeing_offset, (uint32_t)call_site);
        } else if (call_site_call(above) == call_site_call(call_site) ||
                   call_site_call(below) == call_site_call(call_site)) {
            differing[match.differing_count++] = call_site;
        } else {
            match.unknown_count++;
        }
    }
    for (size_t i = 0; i < match.differing_count; i++) {
        bool is_another_line =
            !i || call_site_call(differing[i]) != call_site_call(differing[i - 1]);
        match.tail_count += is_another_line && (uint32_t)differing[i] > last_agreeing_offset;
    }
    return match;
}

bool fingerprint_match_rules_out(struct fingerprint_match match)
{
    size_t shared_count = match.agreeing_count + match.differing_count;
    if (match.differing_count == 1)
        return shared_count == 1;
    return match.differing_count * 10 > shared_count || match.tail_count >= CONVINCING_TAIL_COUNT;
}

struct bytes fingerprint_merge(struct arena *arena, struct bytes seen, struct bytes known)
{
    call_site_vector call_sites = {0};
    for (size_t i = 0; i < seen.size / CALL_SITE_BYTES; i++)
        VECTOR_PUSH(arena, &call_sites, call_site_at(seen, i));
    for (size_t i = 0; i < known.size / CALL_SITE_BYTES; i++)
        VECTOR_PUSH(arena, &call_sites, call_site_at(known, i));
    return fingerprint_encode(&call_sites);
}
