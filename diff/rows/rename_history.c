#include "diff/rows/rename_history.h"

#include "base/text.h"

struct lineage_row {
    const char *name;
    bool is_chosen; /* under this name or, once renames are paired, an earlier one */
    bool has_sites; /* that stayed, if only for their leaves */
};

struct error *lineage_open(struct arena *arena, struct followed followed, enum row_key by,
                           size_t release_count, struct lineage *out)
{
    *out = (struct lineage){.arena = arena,
                            .name = followed.name,
                            .by = by,
                            .release_count = release_count,
                            .lists = ARENA_ARRAY(arena, struct name_list, release_count)};
    return followed.pattern ? regex_compile(arena, followed.pattern, REGEX_ANYWHERE, &out->pattern)
                            : NULL;
}

static uint32_t number_name(struct lineage *lineage, const char *name)
{
    SCOPED(arena_release) struct arena scratch = {0};
    bool is_group = lineage->by == BY_PACKAGE || lineage->by == BY_MODULE;
    uint32_t number = interner_add_text(lineage->arena, &lineage->names,
                                        is_group ? group_as_function(&scratch, name) : name);
    if (number == lineage->rows.count)
        VECTOR_PUSH(lineage->arena, &lineage->rows,
                    (struct lineage_row){arena_text(lineage->arena, name),
                                         lineage->pattern ? regex_matches(lineage->pattern, name)
                                                          : text_equal(lineage->name, name)});
    return number;
}

static uint32_t find_row(struct lineage *lineage, size_t release, const char *name)
{
    uint32_t number = number_name(lineage, name);
    return number < lineage->final_count ? lineage->finals[release][number] : number;
}

void lineage_learn(struct lineage *lineage, size_t release, const struct keying *keying)
{
    size_t count = keying->keys.count - FIRST_ROW_KEY;
    uint32_t *numbers = ARENA_ARRAY(lineage->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_name(lineage, keying->keys.items[FIRST_ROW_KEY + i].name);
    lineage->lists[release] = (struct name_list){numbers, count};
}

static bool is_chosen(struct lineage *lineage, size_t release, const char *name)
{
    uint32_t row = find_row(lineage, release, name);
    return lineage->rows.items[row].is_chosen;
}

bool lineage_keep(struct lineage *lineage, size_t oldest, size_t newest, struct keying *keying)
{
    bool *keeps_key = ARENA_ARRAY(keying->study->arena, bool, keying->keys.count);
    for (size_t key = FIRST_ROW_KEY; key < keying->keys.count; key++) {
        const char *name = keying->keys.items[key].name;
        keeps_key[key] = is_chosen(lineage, newest, name) ||
                         (oldest != newest && is_chosen(lineage, oldest, name));
    }
    return keying_keep(keying, keeps_key, lineage->pattern);
}

struct key_map lineage_map(struct lineage *lineage, size_t release, const struct keying *keying,
                           size_t side)
{
    size_t site_count = keying->study->naming.sides[side].catalog->sites.count;
    uint32_t *site_keys = ARENA_ARRAY(keying->study->arena, uint32_t, site_count);
    for (size_t site = 0; site < site_count; site++) {
        uint32_t key = keying->site_keys[side][site];
        site_keys[site] = NO_INDEX;
        if (key == NO_INDEX || key == keying->profiler_key)
            continue;
        uint32_t row = find_row(lineage, release, keying->keys.items[key].name);
        lineage->rows.items[row].has_sites = true;
        site_keys[site] = FIRST_ROW_KEY + row;
    }
    return (struct key_map){site_keys, FIRST_ROW_KEY + lineage->rows.count, NO_INDEX};
}

const char *lineage_name(const struct lineage *lineage, uint32_t key)
{
    return lineage->rows.items[key - FIRST_ROW_KEY].name;
}

bool lineage_pair_renames(struct lineage *lineage)
{
    SCOPED(arena_release) struct arena scratch = {0};
    size_t count = lineage->final_count = lineage->rows.count;
    lineage->finals =
        names_follow(lineage->arena, &lineage->names, lineage->lists, lineage->release_count,
                     ARENA_ARRAY(&scratch, struct former_name, count));
    const struct lineage_row *seen =
        arena_copy(&scratch, lineage->rows.items, count * sizeof *seen);
    bool has_renamed = false;
    for (size_t release = 0; release < lineage->release_count; release++) {
        const struct name_list *list = &lineage->lists[release];
        for (size_t i = 0; i < list->count; i++) {
            uint32_t own = list->names[i], final = lineage->finals[release][own];
            lineage->rows.items[final].is_chosen |= seen[own].is_chosen;
            has_renamed |= own != final && (seen[own].is_chosen || seen[own].has_sites ||
                                            seen[final].is_chosen || seen[final].has_sites);
        }
    }
    return has_renamed;
}
