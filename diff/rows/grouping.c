#include "diff/rows/grouping.h"

#include "base/hash.h"
#include "base/text.h"
#include "diff/names/pattern.h"
#include "diff/names/symbols.h"

#include <inttypes.h>
#include <math.h>

struct builder {
    struct grouping *grouping;
    const struct name_table *name_table;
    struct arena *arena;
    struct arena scratch;
    struct map known; /* an identity to its key */
};

static void builder_release(struct builder *builder)
{
    arena_release(&builder->scratch);
}

const char *frame_dso(const struct stack_table *stack_table, const struct frame *frame)
{
    return frame->mapping == NO_INDEX
               ? ""
               : text_base_name(stack_table->mappings.items[frame->mapping].file);
}

uint64_t frame_file_offset(const struct stack_table *stack_table, const struct frame *frame)
{
    if (frame->mapping == NO_INDEX || !frame->address)
        return frame->address;
    const struct mapping *mapping = &stack_table->mappings.items[frame->mapping];
    return frame->address - mapping->start + mapping->offset;
}

uint64_t frame_identity(const struct named_side *side, uint32_t index, enum stack_detail detail)
{
    uint64_t identity = side->frame_names[index];
    if (detail < DETAIL_LINES)
        return identity;
    const struct frame *frame = &side->stack_table->frames.items[index];
    const struct function *function = &side->stack_table->functions.items[frame->function];
    const uint64_t parts[] = {
        identity, (uint64_t)frame->line, (uint64_t)function->start_line,
        detail == DETAIL_ADDRESSES ? frame_file_offset(side->stack_table, frame) : 0};
    return hash_bytes(parts, sizeof parts, hash_text(function->file, 0));
}

/* The key of that identity. A new one has no name yet. */
static struct key *key_find(struct builder *builder, uint64_t identity, uint32_t *out)
{
    struct grouping *grouping = builder->grouping;
    bool is_new;
    uint64_t *key = map_insert(&builder->scratch, &builder->known, identity, &is_new);
    if (is_new) {
        *key = grouping->keys.count;
        VECTOR_PUSH(builder->arena, &grouping->keys, (struct key){.side = NO_INDEX});
    }
    *out = (uint32_t)*key;
    return &grouping->keys.items[*key];
}

static uint32_t key_of_text(struct builder *builder, const char *text)
{
    uint32_t index;
    struct key *key = key_find(builder, hash_text(text, 1), &index);
    if (!key->name)
        key->name = arena_text(builder->arena, text);
    return index;
}

static void key_take_name(const struct builder *builder, struct key *key, uint32_t name)
{
    key->name = interner_text(&builder->name_table->names, name);
    key->former =
        builder->name_table->former[name].name ? &builder->name_table->former[name] : NULL;
}

static uint32_t key_of_frame(struct builder *builder, const struct named_side *side, uint32_t index)
{
    const struct frame *frame = &side->stack_table->frames.items[index];
    bool is_by_line = builder->grouping->by == BY_LINE;
    uint64_t identity = side->frame_names[index] | (is_by_line ? (uint64_t)frame->line << 32 : 0);
    if (builder->grouping->inputs->options->table.shows_dso)
        identity = hash_text(frame_dso(side->stack_table, frame), identity);
    uint32_t found;
    struct key *key = key_find(builder, identity, &found);
    if (key->name)
        return found;
    key_take_name(builder, key, side->frame_names[index]);
    if (is_by_line && frame->line)
        key->name = arena_printf(
            builder->arena, "%s %s:%" PRId64, key->name,
            text_base_name(side->stack_table->functions.items[frame->function].file), frame->line);
    return found;
}

const char *group_as_function(struct arena *arena, const char *group)
{
    return arena_printf(arena, "%s.", group);
}

/* The package or module of each function. */
static struct name_list group_functions(struct builder *builder, const struct named_side *side,
                                        struct interner *groups)
{
    struct arena *scratch = &builder->scratch;
    const struct stack_table *stack_table = side->stack_table;
    uint32_t *found = ARENA_ARRAY(scratch, uint32_t, stack_table->functions.count);
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        const char *name = interner_text(&builder->name_table->names, side->function_names[i]);
        const char *group = builder->grouping->by == BY_PACKAGE ? symbol_package(scratch, name)
                                                                : symbol_module(scratch, name);
        const char *file = stack_table->functions.items[i].file;
        group = group ? group : *file ? file : "[no package]";
        found[i] = interner_add_text(scratch, groups, group_as_function(scratch, group));
    }
    return (struct name_list){found, stack_table->functions.count};
}

static const char *group_name(struct arena *arena, const char *text)
{
    return arena_text_part(arena, text, strlen(text) - 1);
}

/* Packages are paired as wholes: a function that only one side sampled still moves with its
 * package. */
static void key_frames_by_group(struct builder *builder)
{
    struct grouping *grouping = builder->grouping;
    const struct name_table *name_table = builder->name_table;
    struct arena *scratch = &builder->scratch;
    struct interner groups = {0};
    struct name_list *lists = ARENA_ARRAY(scratch, struct name_list, 2 * name_table->side_count);
    for (size_t side = 0; side < name_table->side_count; side++)
        lists[side] = group_functions(builder, &name_table->sides[side], &groups);
    struct former_name *former = ARENA_ARRAY(builder->arena, struct former_name, groups.keys.count);
    const struct name_list *paired =
        grouping->inputs->options->pairs_renames ? lists : lists + name_table->side_count;
    uint32_t **finals = names_follow(scratch, &groups, paired, name_table->side_count, former);
    for (uint32_t group = 0; group < groups.keys.count; group++) {
        const char *name = group_name(builder->arena, interner_text(&groups, group));
        if (former[group].name)
            former[group] = (struct former_name){group_name(builder->arena, former[group].name),
                                                 former[group].rule, name};
        VECTOR_PUSH(builder->arena, &grouping->keys,
                    (struct key){name, former[group].name ? &former[group] : NULL, NO_INDEX, 0});
    }
    for (size_t side = 0; side < name_table->side_count; side++) {
        const struct stack_table *stack_table = name_table->sides[side].stack_table;
        for (size_t i = 0; i < stack_table->frames.count; i++)
            grouping->frame_keys[side][i] =
                FIRST_ROW_KEY +
                finals[side][lists[side].names[stack_table->frames.items[i].function]];
    }
}

static void key_frames(struct builder *builder)
{
    struct grouping *grouping = builder->grouping;
    const struct name_table *name_table = builder->name_table;
    grouping->frame_keys = ARENA_ARRAY(builder->arena, uint32_t *, name_table->side_count);
    for (size_t side = 0; side < name_table->side_count; side++)
        grouping->frame_keys[side] = ARENA_ARRAY(builder->arena, uint32_t,
                                                 name_table->sides[side].stack_table->frames.count);
    if (grouping->by == BY_PACKAGE || grouping->by == BY_MODULE) {
        key_frames_by_group(builder);
        return;
    }
    for (size_t side = name_table->side_count; side-- > 0;)
        for (uint32_t i = 0; i < name_table->sides[side].stack_table->frames.count; i++)
            grouping->frame_keys[side][i] = key_of_frame(builder, &name_table->sides[side], i);
}

static const char *frame_name(const struct builder *builder, size_t side, uint32_t frame)
{
    return interner_text(&builder->name_table->names,
                         builder->name_table->sides[side].frame_names[frame]);
}

static uint32_t key_by_owner(struct builder *builder, size_t side, const struct site *site)
{
    const struct name_table *name_table = builder->name_table;
    uint32_t owner = site->frames[name_table_find_owner(name_table, side, site)];
    /* Under a router, the profile endpoint's own work would be charged to the router. A goroutine
     * profile holds the one goroutine that writes it, which is as well left out. */
    if (name_table_site_classes(name_table, side, site) & SYMBOL_PROFILER)
        return builder->grouping->profiler_key = key_of_text(builder, "[profiler]");
    if (name_table->classes[name_table->sides[side].frame_names[owner]] & SYMBOL_RUNTIME &&
        text_equal(builder->grouping->inputs->measure.kind, "heap")) {
        for (uint32_t i = site->depth; i-- > 0;) {
            if (text_equal(frame_name(builder, side, site->frames[i]), "runtime.allocm"))
                return key_of_text(builder, "[threads]");
            if (text_equal(frame_name(builder, side, site->frames[i]), "runtime.malg"))
                return key_of_text(builder, "[goroutines]");
        }
    }
    return builder->grouping->frame_keys[side][owner];
}

static uint32_t key_by_stack(struct builder *builder, size_t side, const struct site *site)
{
    const struct named_side *named = &builder->name_table->sides[side];
    enum stack_detail detail = builder->grouping->detail;
    uint64_t identity = hash_mix(site->depth);
    for (uint32_t i = 0; i < site->depth; i++) {
        uint32_t frame = site->frames[i];
        identity =
            hash_step(identity, detail < DETAIL_LINES ? named->frame_names[frame]
                                                      : frame_identity(named, frame, detail));
    }
    uint32_t found;
    struct key *key = key_find(builder, identity, &found);
    if (!key->name)
        key_take_name(builder, key, named->frame_names[site->frames[0]]);
    return found;
}

static uint32_t key_by_type(struct builder *builder, size_t side, const struct site *site)
{
    SCOPED(arena_release) struct arena scratch = {0};
    uint32_t owner = site->frames[name_table_find_owner(builder->name_table, side, site)];
    return key_of_text(builder,
                       symbol_guess_type(&scratch, frame_name(builder, side, site->frames[0]),
                                         frame_name(builder, side, owner), site->object_bytes));
}

static uint32_t key_of_site(struct builder *builder, size_t side, const struct site *site)
{
    if (site->depth == DROPPED_DEPTH)
        return NO_INDEX;
    if (!site->depth)
        return key_of_text(builder, "[no stack]");
    switch (builder->grouping->by) {
    case BY_OWNER:
        return key_by_owner(builder, side, site);
    case BY_STACK:
        return key_by_stack(builder, side, site);
    case BY_TYPE:
        return key_by_type(builder, side, site);
    case BY_PACKAGE:
    case BY_MODULE:
        return builder->grouping
            ->frame_keys[side]
                        [site->frames[name_table_find_owner(builder->name_table, side, site)]];
    default:
        return builder->grouping->frame_keys[side][site->frames[0]];
    }
}

/* Sampled values are often equal, so lines break a tie: the order of sites differs between a file
 * and each engine. */
static bool site_outweighs(const struct named_side *named, const double *means, uint32_t site,
                           uint32_t other)
{
    if (fabs(means[site]) != fabs(means[other]))
        return fabs(means[site]) > fabs(means[other]);
    const struct site *a = &named->sites[site], *b = &named->sites[other];
    const struct frame *frames = named->stack_table->frames.items;
    for (uint32_t i = 0; i < MIN(a->depth, b->depth); i++)
        if (frames[a->frames[i]].line != frames[b->frames[i]].line)
            return frames[a->frames[i]].line < frames[b->frames[i]].line;
    return a->depth < b->depth;
}

static void key_sites(struct builder *builder, uint32_t side)
{
    struct grouping *grouping = builder->grouping;
    const struct named_side *named = &builder->name_table->sides[side];
    const struct input_side *sides = grouping->inputs->sides;
    uint32_t *keys = grouping->site_keys[side] =
        ARENA_ARRAY(builder->arena, uint32_t, named->stack_table->sites.count);
    for (uint32_t site = 0; site < named->stack_table->sites.count; site++) {
        /* Most sites of a heap hold nothing, and keys by stack or type are dear. */
        bool is_skipped = !grouping->frame_keys && sides[side].site_means[site] == 0;
        keys[site] = is_skipped ? NO_INDEX : key_of_site(builder, side, &named->sites[site]);
        if (keys[site] == NO_INDEX)
            continue;
        struct key *key = &grouping->keys.items[keys[site]];
        const double *means = sides[side].site_means;
        if (key->side == NO_INDEX ||
            (means[site] != 0 &&
             (key->side != side || site_outweighs(named, means, site, key->site)))) {
            key->side = side;
            key->site = site;
        }
    }
}

void grouping_build(const struct inputs *inputs, enum row_key by, enum stack_detail detail,
                    struct grouping *out)
{
    *out =
        (struct grouping){.inputs = inputs,
                          .by = by,
                          .detail = detail,
                          .profiler_key = NO_INDEX,
                          .site_keys = ARENA_ARRAY(inputs->arena, uint32_t *, inputs->side_count)};
    SCOPED(builder_release)
    struct builder builder = {
        .grouping = out, .name_table = &inputs->name_table, .arena = inputs->arena};
    for (size_t i = 0; i < FIRST_ROW_KEY; i++)
        VECTOR_PUSH(inputs->arena, &out->keys, (struct key){.name = "total", .side = NO_INDEX});
    if (by != BY_STACK && by != BY_TYPE)
        key_frames(&builder);
    for (uint32_t side = 0; side < inputs->side_count; side++)
        key_sites(&builder, side);
}

struct site_groups grouping_map(const struct grouping *grouping, size_t side)
{
    return (struct site_groups){grouping->site_keys[side], grouping->keys.count,
                                grouping->profiler_key};
}

text_vector grouping_names(struct arena *arena, const struct grouping *grouping)
{
    text_vector names = interner_texts(arena, &grouping->inputs->name_table.names);
    for (size_t i = FIRST_ROW_KEY; i < grouping->keys.count; i++)
        VECTOR_PUSH(arena, &names, grouping->keys.items[i].name);
    return names;
}

struct error *grouping_compile_pattern(struct arena *arena, const struct grouping *grouping,
                                       const char *text, struct regex **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    text_vector names = grouping_names(&scratch, grouping);
    return name_pattern_compile(arena, text, &names, out);
}

/* Keeps the sites of the kept keys, and those with a kept name within `reach` frames of the leaf.
 */
static bool keep_sites(struct grouping *grouping, const bool *keeps_key, const bool *keeps_name,
                       uint32_t reach)
{
    const struct inputs *inputs = grouping->inputs;
    bool keeps_any = false;
    uint32_t **site_keys = ARENA_ARRAY(inputs->arena, uint32_t *, inputs->side_count);
    for (size_t side = 0; side < inputs->side_count; side++) {
        const struct named_side *named = &inputs->name_table.sides[side];
        site_keys[side] = ARENA_ARRAY(inputs->arena, uint32_t, named->stack_table->sites.count);
        for (size_t i = 0; i < named->stack_table->sites.count; i++) {
            uint32_t key = grouping->site_keys[side][i];
            const struct site *site = &named->sites[i];
            bool stays = key != NO_INDEX && keeps_key && keeps_key[key];
            for (uint32_t depth = 0; key != NO_INDEX && !stays && depth < MIN(site->depth, reach);
                 depth++)
                stays = keeps_name[named->frame_names[site->frames[depth]]];
            site_keys[side][i] = stays ? key : NO_INDEX;
            keeps_any |= stays;
        }
    }
    grouping->site_keys = site_keys;
    return keeps_any;
}

bool grouping_keep(struct grouping *grouping, const bool *keeps_key, struct regex *leaves)
{
    const struct interner *names = &grouping->inputs->name_table.names;
    bool *keeps_leaf = ARENA_ARRAY(grouping->inputs->arena, bool, names->keys.count);
    for (uint32_t name = 0; name < names->keys.count && leaves; name++)
        keeps_leaf[name] = regex_matches(leaves, interner_text(names, name));
    return keep_sites(grouping, keeps_key, keeps_leaf, 1);
}

bool grouping_keep_callers(struct grouping *grouping, struct regex *pattern)
{
    const struct name_table *name_table = &grouping->inputs->name_table;
    bool *keeps_name = ARENA_ARRAY(grouping->inputs->arena, bool, name_table->names.keys.count);
    for (uint32_t name = 0; name < name_table->names.keys.count; name++)
        keeps_name[name] = regex_matches(pattern, interner_text(&name_table->names, name)) ||
                           (name_table->former[name].name &&
                            regex_matches(pattern, name_table->former[name].name));
    return keep_sites(grouping, NULL, keeps_name, UINT32_MAX);
}
