#include "diff/rows/rename_history.h"

#include "base/text.h"
#include "diff/names/pattern.h"

struct rename_history_row {
    const char *name;
    bool is_chosen; /* under this name or, once renames are paired, an earlier one */
    bool has_sites; /* that stayed, if only for their leaves */
};

struct error *rename_history_open(struct arena *arena, struct followed followed, enum row_key by,
                                  size_t release_count, struct rename_history *out)
{
    *out = (struct rename_history){.arena = arena,
                                   .pattern_text = followed.pattern,
                                   .name = followed.name,
                                   .by = by,
                                   .release_count = release_count,
                                   .lists = ARENA_ARRAY(arena, struct name_list, release_count)};
    return followed.pattern
               ? name_pattern_compile(arena, followed.pattern, &(text_vector){0}, &out->pattern)
               : NULL;
}

static uint32_t number_name(struct rename_history *rename_history, const char *name)
{
    SCOPED(arena_release) struct arena scratch = {0};
    bool is_group = rename_history->by == BY_PACKAGE || rename_history->by == BY_MODULE;
    uint32_t number = interner_add_text(rename_history->arena, &rename_history->names,
                                        is_group ? group_as_function(&scratch, name) : name);
    if (number == rename_history->rows.count)
        VECTOR_PUSH(rename_history->arena, &rename_history->rows,
                    (struct rename_history_row){arena_text(rename_history->arena, name),
                                                rename_history->pattern
                                                    ? regex_matches(rename_history->pattern, name)
                                                    : text_equal(rename_history->name, name)});
    return number;
}

static uint32_t find_row(struct rename_history *rename_history, size_t release, const char *name)
{
    uint32_t number = number_name(rename_history, name);
    return number < rename_history->final_count ? rename_history->finals[release][number] : number;
}

/* The pattern is read anew when a release shows that it is a name. */
static void learn_pattern(struct rename_history *rename_history, const struct grouping *grouping)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct arena *arena = rename_history->arena;
    struct interner *known = &rename_history->pattern_names;
    size_t known_count = known->keys.count;
    text_vector names = grouping_names(&scratch, grouping);
    for (size_t i = 0; i < names.count; i++)
        if (name_pattern_holds_name(rename_history->pattern_text, names.items[i]))
            interner_add_text(arena, known, names.items[i]);
    if (known->keys.count == known_count)
        return;
    names = interner_texts(&scratch, known);
    error_free(name_pattern_compile(arena, rename_history->pattern_text, &names,
                                    &rename_history->pattern));
    struct rename_history_row *rows = rename_history->rows.items;
    for (size_t i = 0; i < rename_history->rows.count; i++)
        rows[i].is_chosen = regex_matches(rename_history->pattern, rows[i].name);
    rename_history->has_late_pattern = rename_history->rows.count > 0;
}

void rename_history_learn(struct rename_history *rename_history, size_t release,
                          const struct grouping *grouping)
{
    if (rename_history->pattern)
        learn_pattern(rename_history, grouping);
    size_t count = grouping->keys.count - FIRST_ROW_KEY;
    uint32_t *numbers = ARENA_ARRAY(rename_history->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_name(rename_history, grouping->keys.items[FIRST_ROW_KEY + i].name);
    rename_history->lists[release] = (struct name_list){numbers, count};
}

static bool is_chosen(struct rename_history *rename_history, size_t release, const char *name)
{
    uint32_t row = find_row(rename_history, release, name);
    return rename_history->rows.items[row].is_chosen;
}

bool rename_history_keep(struct rename_history *rename_history, size_t oldest, size_t newest,
                         struct grouping *grouping)
{
    bool *keeps_key = ARENA_ARRAY(grouping->inputs->arena, bool, grouping->keys.count);
    for (size_t key = FIRST_ROW_KEY; key < grouping->keys.count; key++) {
        const char *name = grouping->keys.items[key].name;
        keeps_key[key] = is_chosen(rename_history, newest, name) ||
                         (oldest != newest && is_chosen(rename_history, oldest, name));
    }
    return grouping_keep(grouping, keeps_key, rename_history->pattern);
}

struct site_groups rename_history_map(struct rename_history *rename_history, size_t release,
                                      const struct grouping *grouping, size_t side)
{
    size_t site_count = grouping->inputs->name_table.sides[side].stack_table->sites.count;
    uint32_t *site_keys = ARENA_ARRAY(grouping->inputs->arena, uint32_t, site_count);
    for (size_t site = 0; site < site_count; site++) {
        uint32_t key = grouping->site_keys[side][site];
        site_keys[site] = NO_INDEX;
        if (key == NO_INDEX || key == grouping->profiler_key)
            continue;
        uint32_t row = find_row(rename_history, release, grouping->keys.items[key].name);
        rename_history->rows.items[row].has_sites = true;
        site_keys[site] = FIRST_ROW_KEY + row;
    }
    return (struct site_groups){site_keys, FIRST_ROW_KEY + rename_history->rows.count, NO_INDEX};
}

const char *rename_history_name(const struct rename_history *rename_history, uint32_t key)
{
    return rename_history->rows.items[key - FIRST_ROW_KEY].name;
}

bool rename_history_pair_renames(struct rename_history *rename_history)
{
    SCOPED(arena_release) struct arena scratch = {0};
    text_vector stable = names_stable_forms(&scratch, &rename_history->names);
    for (size_t i = 0; i < stable.count; i++)
        number_name(rename_history, stable.items[i]);
    size_t count = rename_history->final_count = rename_history->rows.count;
    rename_history->finals = names_follow(rename_history->arena, &rename_history->names,
                                          rename_history->lists, rename_history->release_count,
                                          ARENA_ARRAY(&scratch, struct former_name, count));
    const struct rename_history_row *seen =
        arena_copy(&scratch, rename_history->rows.items, count * sizeof *seen);
    bool has_renamed = false;
    for (size_t release = 0; release < rename_history->release_count; release++) {
        const struct name_list *list = &rename_history->lists[release];
        for (size_t i = 0; i < list->count; i++) {
            uint32_t own = list->names[i], final = rename_history->finals[release][own];
            rename_history->rows.items[final].is_chosen |= seen[own].is_chosen;
            has_renamed |= own != final && (seen[own].is_chosen || seen[own].has_sites ||
                                            seen[final].is_chosen || seen[final].has_sites);
        }
    }
    return has_renamed;
}
