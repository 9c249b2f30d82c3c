/* --binary names one file, or a directory in which the file of each mapping is looked for. */
#include "profile/frames.h"

#include "base/file.h"
#include "base/text.h"
#include "profile/binary.h"
#include "profile/scanner.h"

#include <strings.h>

struct symbolizer {
    struct builder *builder;
    struct stack_table *stack_table;
    size_t frame_count;       /* before any was added */
    index_vector *expansions; /* for each of those */
    size_t named_count;
};

static bool frame_needs_name(const struct frame *frame)
{
    return frame->is_unnamed && frame->address;
}

static struct error *frame_expand(struct symbolizer *symbolizer, struct binary *binary,
                                  size_t index)
{
    struct builder *builder = symbolizer->builder;
    struct frame frame = symbolizer->stack_table->frames.items[index];
    const struct mapping *mapping =
        frame.mapping == NO_INDEX ? NULL : &symbolizer->stack_table->mappings.items[frame.mapping];
    source_call_vector calls = binary_calls_at(binary, mapping, frame.address);
    index_vector *expansion = &symbolizer->expansions[index];
    frame.is_unnamed = false;
    for (size_t i = calls.count; i-- > 0;) {
        const struct source_call *call = &calls.items[i];
        if (!*call->function)
            continue;
        frame.function = builder_function(builder, bytes_of(call->function), bytes_of(call->file),
                                          call->start_line);
        frame.line = call->line;
        frame.is_inlined = i > 0;
        VECTOR_PUSH(&builder->scratch, expansion, builder_frame(builder, frame));
    }
    symbolizer->named_count += expansion->count > 0;
    return builder_afford(builder, 0);
}

/* Names the frames in every mapping of one file, or with NULL those that have no mapping. */
static struct error *file_symbolize(struct symbolizer *symbolizer, struct binary *binary,
                                    const char *file)
{
    const struct stack_table *stack_table = symbolizer->stack_table;
    for (size_t i = 0; i < symbolizer->frame_count; i++) {
        const struct frame *frame = &stack_table->frames.items[i];
        const char *frame_file =
            frame->mapping == NO_INDEX ? NULL : stack_table->mappings.items[frame->mapping].file;
        if (frame_needs_name(frame) && text_equal(frame_file, file))
            TRY(frame_expand(symbolizer, binary, i));
    }
    return NULL;
}

static bool builds_differ(const struct mapping *mapping, const struct binary *binary)
{
    const char *id = binary_build_id(binary);
    return *id && bytes_consist_of(bytes_of(mapping->build_id), "0123456789abcdefABCDEF") &&
           strcasecmp(id, mapping->build_id) != 0;
}

/* By build ID, else by name, else the main program. NULL if the profile has no mappings. */
static const struct mapping *mapping_choose(const struct stack_table *stack_table, const char *path,
                                            const char *build_id)
{
    const struct mapping *namesake = NULL;
    for (size_t i = 0; i < stack_table->mappings.count; i++) {
        const struct mapping *mapping = &stack_table->mappings.items[i];
        if (*build_id && strcasecmp(mapping->build_id, build_id) == 0)
            return mapping;
        if (!namesake && text_equal(text_base_name(mapping->file), text_base_name(path)))
            namesake = mapping;
    }
    return namesake ? namesake : stack_table->mappings.items;
}

/* A profile that has names of its own is useful even if the binary adds none. */
static struct error *symbolize_from_file(struct symbolizer *symbolizer, const char *path,
                                         bool has_names)
{
    SCOPED(binary_close) struct binary *binary = NULL;
    TRY(binary_open(&symbolizer->builder->scratch, path, &binary));
    const struct mapping *mapping =
        mapping_choose(symbolizer->stack_table, path, binary_build_id(binary));
    if (mapping && builds_differ(mapping, binary))
        return has_names ? NULL
                         : error_new(ERROR_BAD_INPUT,
                                     "this is another build: its ID is %s, and the profile's is %s",
                                     binary_build_id(binary), mapping->build_id);
    return file_symbolize(symbolizer, binary, mapping ? mapping->file : NULL);
}

static struct error *symbolize_from_directory(struct symbolizer *symbolizer, const char *directory)
{
    struct arena *scratch = &symbolizer->builder->scratch;
    struct interner seen = {0};
    for (size_t i = 0; i < symbolizer->stack_table->mappings.count; i++) {
        const struct mapping *mapping = &symbolizer->stack_table->mappings.items[i];
        size_t seen_count = seen.keys.count;
        if (interner_add_text(scratch, &seen, mapping->file) < seen_count)
            continue;
        const char *path = arena_printf(scratch, "%s/%s", directory, mapping->file);
        if (strstr(mapping->file, "..") || !file_is_regular(path))
            path = arena_printf(scratch, "%s/%s", directory, text_base_name(mapping->file));
        if (!file_is_regular(path))
            continue;
        SCOPED(binary_close) struct binary *binary = NULL;
        TRY_WRAP(binary_open(scratch, path, &binary), "%s", path);
        if (!builds_differ(mapping, binary))
            TRY(file_symbolize(symbolizer, binary, mapping->file));
    }
    return NULL;
}

struct error *frames_replace(struct builder *builder, const index_vector *expansions)
{
    const struct stack_table *stack_table = &builder->profile.stack_table;
    for (struct site *site = stack_table->sites.items;
         site < stack_table->sites.items + stack_table->sites.count; site++) {
        for (size_t i = 0; i < site->depth; i++) {
            const index_vector *expansion = &expansions[site->frames[i]];
            if (!expansion->count)
                TRY(builder_push(builder, site->frames[i]));
            for (size_t j = 0; j < expansion->count; j++)
                TRY(builder_push(builder, expansion->items[j]));
        }
        builder_take_stack(builder, site);
    }
    return NULL;
}

struct error *frames_symbolize(struct builder *builder)
{
    struct stack_table *stack_table = &builder->profile.stack_table;
    const char *path = builder->options.binary_path;
    bool has_names = false, needs_names = false;
    for (size_t i = 0; i < stack_table->frames.count; i++) {
        has_names |= !stack_table->frames.items[i].is_unnamed;
        needs_names |= frame_needs_name(&stack_table->frames.items[i]);
    }
    if (!needs_names)
        return NULL;
    struct symbolizer symbolizer = {
        .builder = builder,
        .stack_table = stack_table,
        .frame_count = stack_table->frames.count,
        .expansions = ARENA_ARRAY(&builder->scratch, index_vector, stack_table->frames.count)};
    TRY(file_is_directory(path) ? symbolize_from_directory(&symbolizer, path)
                                : symbolize_from_file(&symbolizer, path, has_names));
    if (!symbolizer.named_count && !has_names)
        return error_new(ERROR_BAD_INPUT, "it names none of the profile's addresses; "
                                          "is it stripped, or another program?");
    return frames_replace(builder, symbolizer.expansions);
}
