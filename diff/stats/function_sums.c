#include "diff/stats/function_sums.h"

#include "base/hash.h"

#include <math.h>
#include <string.h>

static bool site_counts(const struct grouping *grouping, size_t side, size_t site)
{
    uint32_t key = grouping->site_keys[side][site];
    return key != NO_INDEX && key != grouping->profiler_key &&
           grouping->inputs->sides[side].site_means[site] != 0 &&
           grouping->inputs->name_table.sides[side].sites[site].depth;
}

static void sum_deltas(struct arena *scratch, const struct grouping *grouping,
                       struct function_sums *sums)
{
    const struct inputs *inputs = grouping->inputs;
    const struct name_table *name_table = &inputs->name_table;
    size_t name_count = name_table->names.keys.count;
    double *deltas = ARENA_ARRAY(inputs->arena, double, name_count),
           *owned = ARENA_ARRAY(inputs->arena, double, name_count);
    const struct site **last_sites = ARENA_ARRAY(scratch, const struct site *, name_count);
    for (size_t side = 0; side < 2; side++) {
        const struct named_side *named = &name_table->sides[side];
        memset(last_sites, 0, name_count * sizeof *last_sites);
        for (size_t i = 0; i < named->stack_table->sites.count; i++) {
            if (!site_counts(grouping, side, i))
                continue;
            const struct site *site = &named->sites[i];
            double change = (side ? 1 : -1) * inputs->sides[side].site_means[i];
            owned[named
                      ->frame_names[site->frames[name_table_find_owner(name_table, side, site)]]] +=
                change;
            for (uint32_t depth = 0; depth < site->depth; depth++) {
                uint32_t name = named->frame_names[site->frames[depth]];
                deltas[name] += last_sites[name] == site ? 0 : change;
                last_sites[name] = site;
            }
        }
    }
    sums->deltas = deltas;
    sums->owned_deltas = owned;
}

struct classifier {
    struct arena *scratch;
    struct function_sums *sums;
    struct map known;       /* the hash of a class to its position */
    index_vector functions; /* of the site in hand */
    size_t *last_visits;    /* of each key: the visit that last met it */
    size_t visit;
};

static uint32_t classify(struct classifier *classifier, size_t side, const struct site *site)
{
    struct function_sums *sums = classifier->sums;
    const struct name_table *name_table = &sums->inputs->name_table;
    const uint32_t *names = name_table->sides[side].frame_names;
    uint32_t owner_depth = name_table_find_owner(name_table, side, site),
             owner = names[site->frames[owner_depth]];
    uint64_t identity = hash_mix(owner);
    size_t callee_count = 0;
    classifier->functions.count = 0;
    classifier->visit++;
    for (uint32_t depth = 0; depth < site->depth; depth++) {
        uint32_t key = sums->keys[names[site->frames[depth]]];
        if (key == NO_INDEX || classifier->last_visits[key] == classifier->visit)
            continue;
        classifier->last_visits[key] = classifier->visit;
        VECTOR_PUSH(classifier->scratch, &classifier->functions, key);
        identity = hash_step(identity, key);
        callee_count += depth < owner_depth;
    }
    bool is_new;
    uint64_t *position = map_insert(classifier->scratch, &classifier->known,
                                    hash_step(identity, callee_count), &is_new);
    if (is_new) {
        struct arena *arena = sums->inputs->arena;
        size_t count = classifier->functions.count;
        index_vector functions = {
            arena_copy(arena, classifier->functions.items, count * sizeof(uint32_t)), count, count};
        *position = sums->classes.count;
        VECTOR_PUSH(
            arena, &sums->classes,
            (struct stack_class){functions, callee_count, owner, .heaviest = {NO_INDEX, NO_INDEX}});
    }
    return (uint32_t)*position;
}

/* Returns the key of each site's class. Those come after the keys of the functions. */
static const uint32_t *classify_sites(struct classifier *classifier,
                                      const struct grouping *grouping, size_t side)
{
    struct function_sums *sums = classifier->sums;
    const struct named_side *named = &sums->inputs->name_table.sides[side];
    const double *means = sums->inputs->sides[side].site_means;
    uint32_t *site_keys =
        ARENA_ARRAY(classifier->scratch, uint32_t, named->stack_table->sites.count);
    for (uint32_t site = 0; site < named->stack_table->sites.count; site++) {
        site_keys[site] = NO_INDEX;
        if (!site_counts(grouping, side, site))
            continue;
        uint32_t position = classify(classifier, side, &named->sites[site]);
        struct stack_class *class = &sums->classes.items[position];
        class->values[side] += means[site];
        if (class->heaviest[side] == NO_INDEX ||
            fabs(means[site]) > fabs(means[class->heaviest[side]]))
            class->heaviest[side] = site;
        if (class->functions.count)
            site_keys[site] = FIRST_ROW_KEY + (uint32_t)sums->names.count + position;
    }
    return site_keys;
}

/* The classes have done their work once the processes are summed. */
static void drop_class_rows(process_list *processes, size_t key_count)
{
    for (struct process_stats *process = processes->items;
         process < processes->items + processes->count; process++) {
        size_t kept = 0;
        for (size_t i = 0; i < process->rows.count; i++)
            if (process->rows.items[i].key < key_count)
                process->rows.items[kept++] = process->rows.items[i];
        process->rows.count = kept;
    }
}

static struct error *compare_functions(struct arena *scratch, const struct grouping *grouping,
                                       struct function_sums *sums)
{
    const struct inputs *inputs = sums->inputs;
    size_t key_count = FIRST_ROW_KEY + sums->names.count;
    struct classifier classifier = {scratch, sums,
                                    .last_visits = ARENA_ARRAY(scratch, size_t, key_count)};
    const uint32_t *site_keys[] = {classify_sites(&classifier, grouping, 0),
                                   classify_sites(&classifier, grouping, 1)};
    index_vector *enclosing = ARENA_ARRAY(scratch, index_vector, key_count + sums->classes.count);
    for (size_t i = 0; i < sums->classes.count; i++)
        enclosing[key_count + i] = sums->classes.items[i].functions;
    process_list processes[2];
    for (size_t side = 0; side < 2; side++) {
        struct site_groups map = {site_keys[side], key_count + sums->classes.count, NO_INDEX,
                                  enclosing};
        processes[side] = processes_aggregate(inputs->arena, inputs, side, &map);
        drop_class_rows(&processes[side], key_count);
    }
    return comparison_processes(inputs, processes[0], processes[1],
                                &(struct site_groups){NULL, key_count, NO_INDEX},
                                &sums->comparison);
}

struct error *function_sums_build(const struct grouping *grouping, const struct comparison *rows,
                                  struct function_sums *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct inputs *inputs = grouping->inputs;
    const struct interner *names = &inputs->name_table.names;
    *out = (struct function_sums){inputs};
    sum_deltas(&scratch, grouping, out);
    uint32_t *keys = ARENA_ARRAY(inputs->arena, uint32_t, names->keys.count);
    for (uint32_t name = 0; name < names->keys.count; name++) {
        bool is_summed = out->deltas[name] != 0 && fabs(out->deltas[name]) >= rows->min_change;
        keys[name] = is_summed ? FIRST_ROW_KEY + (uint32_t)out->names.count : NO_INDEX;
        if (is_summed)
            VECTOR_PUSH(inputs->arena, &out->names, name);
    }
    out->keys = keys;
    if (!out->names.count)
        return NULL;
    TRY(compare_functions(&scratch, grouping, out));
    double *step_variances = ARENA_ARRAY(inputs->arena, double, out->comparison.key_count);
    for (size_t i = 0; i < out->names.count; i++)
        step_variances[FIRST_ROW_KEY + i] =
            calibration_row_variance(inputs, interner_text(names, out->names.items[i]));
    out->comparison.step_variances = step_variances;
    out->comparison.model = rows->model;
    out->comparison.min_change = rows->min_change;
    out->comparison.row_z = rows->row_z;
    return NULL;
}

bool function_is_significant(const struct function_sums *sums, uint32_t name)
{
    return sums->keys[name] != NO_INDEX &&
           comparison_estimate(&sums->comparison, sums->keys[name]).is_significant;
}
