#include "diff/names/merging.h"

#include "diff/names/stable_name.h"

/* The names that share a stable form. Sides and names count from 1, so that 0 is none. */
struct family {
    const char *rule;
    uint32_t oldest, newest, newest_side;
    uint32_t name_count;
    bool has_several; /* on one side */
    bool has_changed; /* some name is missing from some side */
};

struct member {
    uint32_t family; /* the number of its stable form */
    uint32_t side_count, last_side;
};

text_vector names_stable_forms(struct arena *arena, const struct interner *names)
{
    struct stabilizer *stabilizer = stabilizer_new(arena);
    text_vector forms = {0};
    for (uint32_t name = 0; name < names->keys.count; name++) {
        struct stable_name stable = stable_name_of(stabilizer, interner_text(names, name));
        if (stable.rule)
            VECTOR_PUSH(arena, &forms, stable.text);
    }
    return forms;
}

/* Returns whether any name is unstable. */
static bool find_families(struct arena *arena, const struct interner *names, struct member *members,
                          struct family *families)
{
    struct stabilizer *stabilizer = stabilizer_new(arena);
    bool has_any = false;
    for (uint32_t name = 0; name < names->keys.count; name++) {
        struct stable_name stable = stable_name_of(stabilizer, interner_text(names, name));
        uint32_t form = stable.rule ? interner_find_text(names, stable.text) : NO_INDEX;
        members[name].family = form == NO_INDEX ? name : form;
        if (form != NO_INDEX)
            families[form].rule = stable.rule;
        has_any |= form != NO_INDEX;
    }
    return has_any;
}

static void count_side(struct name_list list, uint32_t side, struct member *members,
                       struct family *families)
{
    for (const uint32_t *name = list.names; name < list.names + list.count; name++) {
        struct member *member = &members[*name];
        struct family *family = &families[member->family];
        if (member->last_side == side)
            continue;
        member->last_side = side;
        family->name_count += !member->side_count++;
        family->has_several |= family->newest_side == side;
        family->oldest = family->oldest ? family->oldest : *name + 1;
        family->newest = *name + 1;
        family->newest_side = side;
    }
}

const uint32_t *names_merge_unstable(struct arena *arena, const struct interner *names,
                                     const struct name_list *sides, size_t side_count,
                                     struct former_name *former)
{
    size_t count = names->keys.count;
    struct member *members = ARENA_ARRAY(arena, struct member, count);
    struct family *families = ARENA_ARRAY(arena, struct family, count);
    if (side_count < 2 || !find_families(arena, names, members, families))
        return NULL;
    for (uint32_t side = 0; side < side_count; side++)
        count_side(sides[side], side + 1, members, families);
    for (const struct member *member = members; member < members + count; member++)
        families[member->family].has_changed |=
            member->side_count && member->side_count < side_count;
    uint32_t *merged = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t name = 0; name < count; name++) {
        const struct family *family = &families[members[name].family];
        merged[name] = name;
        if (!family->has_changed || family->name_count < 2)
            continue;
        uint32_t target = family->has_several ? members[name].family : family->newest - 1;
        merged[name] = target;
        if (family->oldest - 1 != target)
            former[target] = (struct former_name){interner_text(names, family->oldest - 1),
                                                  family->rule, interner_text(names, target)};
    }
    return merged;
}
