#include "profile/symbol_table.h"

#include "profile/address_space.h"
#include "profile/frames.h"

struct error *symbol_table_take(struct lines *lines, struct bytes *out)
{
    *out = (struct bytes){0};
    struct lines ahead = *lines;
    struct bytes line;
    if (!lines_take_content(&ahead, &line) || !bytes_equal(line, "--- symbol"))
        return NULL;
    struct bytes table = ahead.rest;
    do {
        if (!lines_take(&ahead, &line))
            return truncated_profile_error("it ends within its table of symbols");
    } while (!bytes_start_with(line, "---"));
    *out = bytes_before(table, (size_t)(line.data - table.data));
    *lines = ahead;
    /* One more line names the kind of profile, unless that is the profile's own header. */
    if (lines_take(&ahead, &line) && bytes_start_with(line, "--- ") && !bytes_contain(line, ":"))
        *lines = ahead;
    return NULL;
}

/* Takes the innermost call. "operator--" is a name. */
static struct bytes call_take_last(struct bytes *calls)
{
    struct bytes callers = *calls, after;
    while (bytes_split_last(callers, "--", &callers, &after)) {
        if (bytes_end_with(callers, "operator") || bytes_end_with(callers, "operator-"))
            continue;
        struct bytes call = bytes_from(*calls, callers.size + strlen("--"));
        *calls = callers;
        return call;
    }
    struct bytes call = *calls;
    calls->size = 0;
    return call;
}

static struct error *frame_expand(struct builder *builder, struct frame frame, struct bytes calls,
                                  index_vector *out)
{
    frame.is_unnamed = false;
    while (calls.size) {
        struct bytes name = call_take_last(&calls);
        if (!name.size || bytes_equal(name, "??") || bytes_start_with(name, "0x"))
            continue;
        frame.function = builder_function(builder, name, bytes_of(""), 0);
        frame.is_inlined = calls.size > 0;
        uint32_t index = builder_frame(builder, frame);
        VECTOR_PUSH(&builder->scratch, out, index);
        TRY(builder_afford(builder, 0));
    }
    return NULL;
}

struct error *symbol_table_apply(struct builder *builder, struct bytes table)
{
    if (!table.size)
        return NULL;
    struct map positions = {0};
    VECTOR(struct bytes) calls = {0};
    struct lines lines = {.rest = table};
    for (struct bytes line; lines_take_content(&lines, &line);) {
        uint64_t address = 0;
        if (!scan_text(&line, "0x") || !scan_hex(&line, &address))
            continue;
        *map_insert(&builder->scratch, &positions, address, NULL) = calls.count;
        VECTOR_PUSH(&builder->scratch, &calls, bytes_trim(line));
        TRY(builder_afford(builder, 0));
    }
    const struct stack_table *stack_table = &builder->profile.stack_table;
    size_t frame_count = stack_table->frames.count;
    index_vector *expansions = ARENA_ARRAY(&builder->scratch, index_vector, frame_count);
    for (size_t i = 0; i < frame_count; i++) {
        struct frame frame = stack_table->frames.items[i];
        /* Writers step back from a return address as our readers do, but not at the leaf. */
        const uint64_t *position = map_find(&positions, frame.address);
        position = position ? position : map_find(&positions, frame.address + ADDRESS_OF_RETURN);
        if (frame.is_unnamed && position && *position < calls.count)
            TRY(frame_expand(builder, frame, calls.items[*position], &expansions[i]));
    }
    return frames_replace(builder, expansions);
}
