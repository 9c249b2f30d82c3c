#include "diff/rows/location.h"

#include "base/text.h"
#include "diff/names/symbols.h"

uint32_t location_depth(const struct grouping *grouping, size_t side, const struct site *site)
{
    bool is_at_leaf =
        grouping->by == BY_LEAF || grouping->by == BY_STACK || grouping->by == BY_LINE;
    return is_at_leaf ? 0 : name_table_find_owner(&grouping->inputs->name_table, side, site);
}

static const struct function *function_at(const struct stack_table *stack_table,
                                          const struct site *site, uint32_t depth)
{
    return &stack_table->functions.items[stack_table->frames.items[site->frames[depth]].function];
}

/* Go records a dependency's files under "module@version" or "vendor/". The main module has a
 * version only if it was installed by one, and then main.main's file shows which. */
static bool is_in_main_module(const struct stack_table *stack_table,
                              const struct function *function)
{
    if (text_starts_with(function->name, "main."))
        return true;
    const char *version = strstr(function->file, "@v");
    if (!version)
        return *function->file && symbol_package_length(function->name) &&
               !strstr(function->file, "/vendor/");
    size_t length = (size_t)(version - function->file) + 1;
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        const struct function *other = &stack_table->functions.items[i];
        if (text_starts_with(other->name, "main."))
            return strncmp(other->file, function->file, length) == 0;
    }
    return false;
}

static const char *find_via(const struct name_table *name_table, size_t side,
                            const struct site *site, uint32_t owner)
{
    const struct named_side *named = &name_table->sides[side];
    for (uint32_t depth = owner; depth < site->depth; depth++) {
        uint32_t name = named->frame_names[site->frames[depth]];
        if (!(name_table->classes[name] & SYMBOL_STANDARD) &&
            is_in_main_module(named->stack_table, function_at(named->stack_table, site, depth)))
            return depth == owner ? NULL : interner_text(&name_table->names, name);
    }
    return NULL;
}

struct location location_of_key(const struct grouping *grouping, uint32_t index)
{
    const struct key *key = &grouping->keys.items[index];
    struct location location = {.name = key->name, .file = "", .dso = ""};
    if (key->side == NO_INDEX || index == grouping->profiler_key)
        return location;
    const struct name_table *name_table = &grouping->inputs->name_table;
    const struct named_side *named = &name_table->sides[key->side];
    const struct site *site = &named->sites[key->site];
    if (!site->depth)
        return location;
    uint32_t depth = location_depth(grouping, key->side, site);
    const struct frame *frame = &named->stack_table->frames.items[site->frames[depth]];
    location.file = function_at(named->stack_table, site, depth)->file;
    location.line = frame->line;
    location.dso = frame_dso(named->stack_table, frame);
    if (grouping->by == BY_OWNER)
        location.via = find_via(name_table, key->side, site, depth);
    for (uint32_t i = 0; i < site->depth && grouping->by == BY_STACK; i++)
        VECTOR_PUSH(grouping->inputs->arena, &location.frames,
                    interner_text(&name_table->names, named->frame_names[site->frames[i]]));
    return location;
}

struct location location_copy(struct arena *arena, const struct location *location)
{
    struct location copy = {arena_text(arena, location->name), arena_text(arena, location->file),
                            location->line, arena_text(arena, location->via),
                            arena_text(arena, location->dso)};
    for (size_t i = 0; i < location->frames.count; i++)
        VECTOR_PUSH(arena, &copy.frames, arena_text(arena, location->frames.items[i]));
    return copy;
}
