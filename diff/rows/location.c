#include "diff/rows/location.h"

#include "base/text.h"
#include "diff/names/symbols.h"

uint32_t place_depth(const struct keying *keying, size_t side, const struct site *site)
{
    bool is_at_leaf = keying->by == BY_LEAF || keying->by == BY_STACK || keying->by == BY_LINE;
    return is_at_leaf ? 0 : naming_find_owner(&keying->study->naming, side, site);
}

static const struct function *function_at(const struct catalog *catalog, const struct site *site,
                                          uint32_t depth)
{
    return &catalog->functions.items[catalog->frames.items[site->frames[depth]].function];
}

/* Go records a dependency's files under "module@version" or "vendor/". The main module has a
 * version only if it was installed by one, and then main.main's file shows which. */
static bool is_in_main_module(const struct catalog *catalog, const struct function *function)
{
    if (text_starts_with(function->name, "main."))
        return true;
    const char *version = strstr(function->file, "@v");
    if (!version)
        return *function->file && symbol_package_length(function->name) &&
               !strstr(function->file, "/vendor/");
    size_t length = (size_t)(version - function->file) + 1;
    for (size_t i = 0; i < catalog->functions.count; i++) {
        const struct function *other = &catalog->functions.items[i];
        if (text_starts_with(other->name, "main."))
            return strncmp(other->file, function->file, length) == 0;
    }
    return false;
}

static const char *find_via(const struct naming *naming, size_t side, const struct site *site,
                            uint32_t owner)
{
    const struct named_side *named = &naming->sides[side];
    for (uint32_t depth = owner; depth < site->depth; depth++) {
        uint32_t name = named->frame_names[site->frames[depth]];
        if (!(naming->traits[name] & SYMBOL_STANDARD) &&
            is_in_main_module(named->catalog, function_at(named->catalog, site, depth)))
            return depth == owner ? NULL : interner_text(&naming->names, name);
    }
    return NULL;
}

struct place place_of_key(const struct keying *keying, uint32_t index)
{
    const struct key *key = &keying->keys.items[index];
    struct place place = {.name = key->name, .file = "", .dso = ""};
    if (key->side == NO_INDEX || index == keying->profiler_key)
        return place;
    const struct naming *naming = &keying->study->naming;
    const struct named_side *named = &naming->sides[key->side];
    const struct site *site = &named->sites[key->site];
    if (!site->depth)
        return place;
    uint32_t depth = place_depth(keying, key->side, site);
    const struct frame *frame = &named->catalog->frames.items[site->frames[depth]];
    place.file = function_at(named->catalog, site, depth)->file;
    place.line = frame->line;
    place.dso = frame_dso(named->catalog, frame);
    if (keying->by == BY_OWNER)
        place.via = find_via(naming, key->side, site, depth);
    for (uint32_t i = 0; i < site->depth && keying->by == BY_STACK; i++)
        VECTOR_PUSH(keying->study->arena, &place.frames,
                    interner_text(&naming->names, named->frame_names[site->frames[i]]));
    return place;
}

struct place place_copy(struct arena *arena, const struct place *place)
{
    struct place copy = {arena_text(arena, place->name), arena_text(arena, place->file),
                         place->line, arena_text(arena, place->via), arena_text(arena, place->dso)};
    for (size_t i = 0; i < place->frames.count; i++)
        VECTOR_PUSH(arena, &copy.frames, arena_text(arena, place->frames.items[i]));
    return copy;
}
