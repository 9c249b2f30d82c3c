#include "profile/address_space.h"

/* The short form abbreviates paths: "build=/opt/app", then "$build/server". */
struct abbreviation {
    struct bytes name, value;
};

enum { MAX_ABBREVIATION_COUNT = 16 };

struct abbreviations {
    struct abbreviation items[MAX_ABBREVIATION_COUNT];
    size_t count;
};

bool file_is_program(struct bytes file)
{
    return file.size && file.data[0] != '[' && !bytes_end_with(file, ".so") &&
           !bytes_contain(file, ".so.") && !bytes_contain(file, ".so_");
}

static const char *path_expand(struct builder *builder, const struct abbreviations *known,
                               struct bytes path)
{
    for (size_t i = known->count; bytes_start_with(path, "$") && i-- > 0;) {
        struct abbreviation item = known->items[i];
        if (item.name.size >= path.size ||
            memcmp(path.data + 1, item.name.data, item.name.size) != 0)
            continue;
        return arena_printf(&builder->arena, "%s%s", builder_text(builder, item.value),
                            builder_text(builder, bytes_from(path, 1 + item.name.size)));
    }
    return builder_text(builder, path);
}

/* What follows the permissions in /proc/PID/maps: "OFFSET MAJOR:MINOR INODE [FILE]". */
static bool take_long_form(struct bytes rest, uint64_t *offset, struct bytes *file)
{
    uint64_t value = 0, ignored = 0;
    if (!scan_hex(&rest, &value) || !scan_hex(&rest, &ignored) || !scan_text(&rest, ":") ||
        !scan_hex(&rest, &ignored))
        return false;
    scan_word(&rest);
    *offset = value;
    *file = bytes_trim(rest);
    if (bytes_end_with(*file, " (deleted)"))
        file->size -= strlen(" (deleted)");
    return true;
}

/* Returns false unless the line is a mapping of code. */
static bool mapping_parse(struct builder *builder, const struct abbreviations *known,
                          struct bytes line, struct mapping *out)
{
    *out = (struct mapping){.build_id = ""};
    if (!scan_hex(&line, &out->start))
        return false;
    scan_text(&line, "-");
    if (!scan_hex(&line, &out->limit) || out->limit <= out->start)
        return false;
    scan_text(&line, ":");
    struct bytes after = line, permissions = scan_word(&after), file;
    if (bytes_consist_of(permissions, "-rwxps")) {
        if (!bytes_contain(permissions, "x"))
            return false;
        line = after;
    }
    if (!take_long_form(line, &out->offset, &file)) {
        file = scan_word(&line);
        if (scan_text(&line, "(@") && scan_hex(&line, &out->offset))
            scan_text(&line, ")");
        if (bytes_consist_of(bytes_trim(line), "0123456789abcdefABCDEF"))
            out->build_id = builder_text(builder, bytes_trim(line));
    }
    out->file = path_expand(builder, known, file);
    return true;
}

static void move_program_first(struct stack_table *stack_table)
{
    for (size_t i = 0; i < stack_table->mappings.count; i++) {
        struct mapping mapping = stack_table->mappings.items[i];
        if (file_is_program(bytes_of(mapping.file))) {
            stack_table->mappings.items[i] = stack_table->mappings.items[0];
            stack_table->mappings.items[0] = mapping;
            return;
        }
    }
}

static int compare_starts(const void *a, const void *b, void *context)
{
    const struct mapping *mappings = context;
    return COMPARE(mappings[*(const uint32_t *)a].start, mappings[*(const uint32_t *)b].start);
}

struct error *address_space_read_map(struct address_space *space, struct bytes text)
{
    struct builder *builder = space->builder;
    struct stack_table *stack_table = &builder->profile.stack_table;
    struct abbreviations known = {0};
    struct lines lines = {.rest = text};
    for (struct bytes line, name, value; lines_take_content(&lines, &line);) {
        struct mapping mapping;
        if (mapping_parse(builder, &known, line, &mapping)) {
            VECTOR_PUSH(&builder->scratch, &space->by_start, (uint32_t)stack_table->mappings.count);
            VECTOR_PUSH(&builder->arena, &stack_table->mappings, mapping);
            TRY(builder_afford(builder, 0));
        } else if (known.count < MAX_ABBREVIATION_COUNT && bytes_split(line, "=", &name, &value)) {
            known.items[known.count++] = (struct abbreviation){bytes_trim(name), bytes_trim(value)};
        }
    }
    move_program_first(stack_table);
    if (space->by_start.count)
        qsort_r(space->by_start.items, space->by_start.count, sizeof(uint32_t), compare_starts,
                stack_table->mappings.items);
    return NULL;
}

struct error *address_space_take_map(struct address_space *space, struct lines *lines)
{
    struct bytes map;
    space->has_map = bytes_split(lines->rest, "MAPPED_LIBRARIES:", &lines->rest, &map) ||
                     bytes_split(lines->rest, "--- Memory map: ---", &lines->rest, &map);
    if (!space->has_map)
        return NULL;
    return bytes_contain(map, "--- Thread ") ? joined_profiles_error()
                                             : address_space_read_map(space, map);
}

static uint32_t mapping_find(const struct address_space *space, uint64_t address)
{
    const struct mapping *mappings = space->builder->profile.stack_table.mappings.items;
    const uint32_t *order = space->by_start.items;
    size_t low = 0, high = space->by_start.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mappings[order[middle]].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low && address < mappings[order[low - 1]].limit)
        return order[low - 1];
    /* The start of a program that was moved to huge pages is missing from the map. */
    const struct mapping *next = low < space->by_start.count ? &mappings[order[low]] : NULL;
    return next && next->start - address <= next->offset ? order[low] : NO_INDEX;
}

struct error *address_space_push(struct address_space *space, uint64_t address)
{
    struct builder *builder = space->builder;
    bool is_new = false;
    uint64_t *frame = map_insert(&builder->scratch, &space->frames, address, &is_new);
    if (is_new)
        *frame = builder_unnamed_frame(builder, mapping_find(space, address), address);
    return builder_push(builder, (uint32_t)*frame);
}

struct error *address_space_push_list(struct address_space *space, struct bytes list,
                                      enum address_meaning meaning)
{
    for (uint64_t address; scan_hex(&list, &address);)
        TRY(address_space_push(space, address ? address - meaning : 0));
    if (bytes_trim(list).size)
        return error_new(ERROR_BAD_INPUT, "expected hexadecimal addresses after the @");
    return NULL;
}
