#include "profile/java_symbols.h"

/* "NAME (FILE:LINE)", "NAME (LIBRARY)" or "NAME". */
static uint32_t symbol_frame(struct builder *builder, struct bytes symbol)
{
    struct frame frame = {.mapping = NO_INDEX};
    struct bytes name = symbol, file = bytes_of("");
    if (bytes_end_with(symbol, ")") && bytes_split_last(symbol, " (", &name, &file))
        file = bytes_to_position(bytes_before(file, file.size - 1), &frame.line);
    else if (bytes_contain(symbol, "generated stub/JIT"))
        name = bytes_of("STUB");
    frame.function = builder_function(builder, bytes_trim(name), file, 0);
    return builder_frame(builder, frame);
}

struct error *java_symbols_take(struct address_space *space, struct lines *lines)
{
    struct builder *builder = space->builder;
    struct lines table = *lines;
    for (struct bytes line; lines_take_content(&table, &line);) {
        const uint8_t *start = line.data;
        uint64_t id = 0;
        if (!scan_text(&line, "0x") || !scan_hex(&line, &id) || !bytes_trim(line).size)
            continue;
        lines->rest.size = MIN(lines->rest.size, (size_t)(start - lines->rest.data));
        uint32_t frame = symbol_frame(builder, bytes_trim(line));
        *map_insert(&builder->scratch, &space->frames, id, NULL) = frame;
        TRY(builder_afford(builder, 0));
    }
    return NULL;
}

struct error *java_symbols_check(struct builder *builder)
{
    const struct stack_table *stack_table = &builder->profile.stack_table;
    size_t unnamed_count = 0;
    for (size_t i = 0; i < stack_table->frames.count; i++)
        unnamed_count += stack_table->frames.items[i].is_unnamed;
    if (unnamed_count && unnamed_count == stack_table->frames.count)
        return truncated_profile_error("it ends before its table of names");
    if (unnamed_count)
        builder_warn(builder, "its table of names lacks %zu, so it may have been cut short",
                     unnamed_count);
    return NULL;
}
