#include "diff/names/name_table.h"

#include "diff/names/renames.h"
#include "diff/names/symbols.h"

enum { ON_OLD_SIDE = 1, ON_NEW_SIDE = 2 };

struct lone_names {
    text_vector texts;
    index_vector names;
};

static rename_pair_list pair_neighbours(struct arena *arena, const struct interner *names,
                                        const struct name_list sides[2], struct lone_names lone[2])
{
    uint8_t *presence = ARENA_ARRAY(arena, uint8_t, names->keys.count);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            presence[sides[side].names[i]] |= side ? ON_NEW_SIDE : ON_OLD_SIDE;
    for (uint32_t name = 0; name < names->keys.count; name++) {
        if (presence[name] != ON_OLD_SIDE && presence[name] != ON_NEW_SIDE)
            continue;
        struct lone_names *list = &lone[presence[name] == ON_NEW_SIDE];
        VECTOR_PUSH(arena, &list->texts, interner_text(names, name));
        VECTOR_PUSH(arena, &list->names, name);
    }
    return renames_find(arena, &lone[0].texts, &lone[1].texts);
}

static uint32_t **follow_renames(struct arena *arena, const struct interner *names,
                                 const struct name_list *sides, size_t side_count,
                                 struct former_name *former)
{
    size_t count = names->keys.count;
    uint32_t **finals = ARENA_ARRAY(arena, uint32_t *, side_count);
    finals[side_count - 1] = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t name = 0; name < count; name++)
        finals[side_count - 1][name] = name;
    for (size_t side = side_count - 1; side-- > 0;) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct lone_names lone[2] = {0};
        rename_pair_list pairs = pair_neighbours(&scratch, names, sides + side, lone);
        finals[side] = arena_copy(arena, finals[side + 1], count * sizeof(uint32_t));
        for (const struct rename_pair *pair = pairs.items; pair < pairs.items + pairs.count;
             pair++) {
            uint32_t old = lone[0].names.items[pair->vanished],
                     new = lone[1].names.items[pair->appeared];
            if (pair->keeps_old_name) {
                for (size_t later = side + 1; later < side_count; later++)
                    finals[later][new] = old;
                continue;
            }
            finals[side][old] = finals[side + 1][new];
            former[finals[side][old]] = (struct former_name){
                interner_text(names, old), pair->rule, interner_text(names, finals[side][old])};
        }
    }
    return finals;
}

uint32_t **names_follow(struct arena *arena, const struct interner *names,
                        const struct name_list *sides, size_t side_count,
                        struct former_name *former)
{
    SCOPED(arena_release) struct arena scratch = {0};
    size_t count = names->keys.count;
    const uint32_t *merged = names_merge_unstable(&scratch, names, sides, side_count, former);
    if (!merged)
        return follow_renames(arena, names, sides, side_count, former);
    struct name_list *lists = ARENA_ARRAY(&scratch, struct name_list, side_count);
    for (size_t side = 0; side < side_count; side++) {
        uint32_t *list = ARENA_ARRAY(&scratch, uint32_t, sides[side].count);
        for (size_t i = 0; i < sides[side].count; i++)
            list[i] = merged[sides[side].names[i]];
        lists[side] = (struct name_list){list, sides[side].count};
    }
    uint32_t **finals = follow_renames(arena, names, lists, side_count, former);
    for (size_t side = 0; side < side_count; side++) {
        const uint32_t *paired = arena_copy(&scratch, finals[side], count * sizeof *paired);
        for (size_t name = 0; name < count; name++)
            finals[side][name] = paired[merged[name]];
    }
    return finals;
}

static struct error *name_side(struct arena *arena, struct filter *filter,
                               const struct stack_table *stack_table, struct name_table *name_table,
                               struct named_side *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    uint32_t *names = ARENA_ARRAY(arena, uint32_t, stack_table->functions.count);
    const char **texts = ARENA_ARRAY(&scratch, const char *, stack_table->functions.count);
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        texts[i] = filter_rename(&scratch, filter, stack_table->functions.items[i].name);
        names[i] = interner_add_text(arena, &name_table->names, texts[i]);
    }
    *out = (struct named_side){.stack_table = stack_table, .function_names = names};
    return filter_apply(arena, filter, stack_table, texts, &out->sites);
}

static void name_frames(struct arena *arena, bool pairs_renames, struct name_table *name_table)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct name_list *lists = ARENA_ARRAY(&scratch, struct name_list, name_table->side_count);
    for (size_t i = 0; i < name_table->side_count && pairs_renames; i++)
        lists[i] = (struct name_list){name_table->sides[i].function_names,
                                      name_table->sides[i].stack_table->functions.count};
    uint32_t **finals = names_follow(&scratch, &name_table->names, lists, name_table->side_count,
                                     name_table->former);
    for (size_t i = 0; i < name_table->side_count; i++) {
        struct named_side *side = &name_table->sides[i];
        side->frame_names = ARENA_ARRAY(arena, uint32_t, side->stack_table->frames.count);
        for (size_t frame = 0; frame < side->stack_table->frames.count; frame++)
            side->frame_names[frame] =
                finals[i][side->function_names[side->stack_table->frames.items[frame].function]];
    }
}

static void classify_frames(struct arena *arena, struct name_table *name_table,
                            struct named_side *side)
{
    const struct stack_table *stack_table = side->stack_table;
    uint8_t *libraries = ARENA_ARRAY(arena, uint8_t, stack_table->mappings.count);
    for (size_t i = 0; i < stack_table->mappings.count; i++)
        libraries[i] = library_classes(stack_table->mappings.items[i].file);
    side->frame_classes = ARENA_ARRAY(arena, uint8_t, stack_table->frames.count);
    for (size_t i = 0; i < stack_table->frames.count; i++) {
        uint32_t mapping = stack_table->frames.items[i].mapping;
        side->frame_classes[i] = name_table->classes[side->frame_names[i]] |
                                 (mapping == NO_INDEX ? 0 : libraries[mapping]);
        name_table->has_entries |= (side->frame_classes[i] & SYMBOL_ENTRY) != 0;
    }
}

struct error *name_table_build(struct arena *arena, const struct stack_table *const *stack_tables,
                               size_t count, const struct diff_options *options,
                               struct name_table *out)
{
    struct filter *filter;
    TRY(filter_compile(arena, &options->filters, stack_tables, count, &filter));
    *out = (struct name_table){.sides = ARENA_ARRAY(arena, struct named_side, count),
                               .side_count = count};
    for (size_t i = 0; i < count; i++)
        TRY(name_side(arena, filter, stack_tables[i], out, &out->sides[i]));
    text_vector stable = count > 1 ? names_stable_forms(arena, &out->names) : (text_vector){0};
    for (size_t i = 0; i < stable.count; i++)
        interner_add_text(arena, &out->names, stable.items[i]);
    uint8_t *classes = ARENA_ARRAY(arena, uint8_t, out->names.keys.count);
    for (uint32_t name = 0; name < out->names.keys.count; name++)
        classes[name] = symbol_classes(interner_text(&out->names, name));
    out->classes = classes;
    out->former = ARENA_ARRAY(arena, struct former_name, out->names.keys.count);
    name_frames(arena, options->pairs_renames, out);
    for (size_t i = 0; i < count; i++)
        classify_frames(arena, out, &out->sides[i]);
    return NULL;
}

uint32_t name_table_find_owner(const struct name_table *name_table, size_t side,
                               const struct site *site)
{
    const uint8_t *frame_classes = name_table->sides[side].frame_classes;
    uint32_t first = name_table->has_entries ? site->depth : 0, fallback = NO_INDEX;
    while (first && !(frame_classes[site->frames[first - 1]] & SYMBOL_ENTRY))
        first--;
    for (uint32_t i = first; i < site->depth; i++) {
        uint8_t classes = frame_classes[site->frames[i]];
        if (!(classes & SYMBOL_STANDARD))
            return i;
        if (fallback == NO_INDEX && !(classes & SYMBOL_RUNTIME))
            fallback = i;
    }
    return fallback != NO_INDEX ? fallback : first ? first - 1 : 0;
}

unsigned name_table_site_classes(const struct name_table *name_table, size_t side,
                                 const struct site *site)
{
    const uint32_t *names = name_table->sides[side].frame_names;
    unsigned classes = 0;
    for (uint32_t i = 0; i < site->depth; i++)
        classes |= name_table->classes[names[site->frames[i]]];
    return classes;
}
