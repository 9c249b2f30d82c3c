/* `export`: a side as one profile. */
#include "diff/analysis/analysis.h"

#include "base/text.h"
#include "diff/rows/aggregate.h"
#include "diff/rows/inputs.h"
#include "store/list_helpers.h"

#include <math.h>

/* Levels and counters may be read apart, with a stack table each, which are laid end to end. */
struct merger {
    struct arena *arena;
    struct profile *profile;
    const struct stack_table *stack_tables[2];
    size_t first_sites[2];
    size_t stack_table_count;
};

static void append_stack_table(struct arena *arena, const struct stack_table *from,
                               const struct site *sites, struct stack_table *to)
{
    uint32_t functions = (uint32_t)to->functions.count, mappings = (uint32_t)to->mappings.count;
    uint32_t frames = (uint32_t)to->frames.count, label_sets = (uint32_t)to->label_sets.count;
    for (size_t i = 0; i < from->functions.count; i++)
        VECTOR_PUSH(arena, &to->functions, from->functions.items[i]);
    for (size_t i = 0; i < from->mappings.count; i++)
        VECTOR_PUSH(arena, &to->mappings, from->mappings.items[i]);
    for (size_t i = 0; i < from->label_sets.count; i++)
        VECTOR_PUSH(arena, &to->label_sets, from->label_sets.items[i]);
    for (size_t i = 0; i < from->frames.count; i++) {
        struct frame frame = from->frames.items[i];
        frame.function += functions;
        frame.mapping += frame.mapping == NO_INDEX ? 0 : mappings;
        VECTOR_PUSH(arena, &to->frames, frame);
    }
    for (size_t i = 0; i < from->sites.count; i++) {
        struct site site = sites[i];
        site.depth = site.depth == DROPPED_DEPTH ? 0 : site.depth;
        uint32_t *moved = ARENA_ARRAY(arena, uint32_t, site.depth);
        for (uint32_t depth = 0; depth < site.depth; depth++)
            moved[depth] = site.frames[depth] + frames;
        site.frames = moved;
        site.label_set += site.label_set == NO_INDEX ? 0 : label_sets;
        VECTOR_PUSH(arena, &to->sites, site);
    }
}

/* The position in the profile of the inputs' first site. */
static size_t place_stack_table(struct merger *merger, const struct inputs *inputs)
{
    const struct named_side *side = &inputs->name_table.sides[0];
    for (size_t i = 0; i < merger->stack_table_count; i++)
        if (merger->stack_tables[i] == side->stack_table)
            return merger->first_sites[i];
    struct profile *profile = merger->profile;
    size_t first = profile->stack_table.sites.count,
           first_function = profile->stack_table.functions.count;
    size_t row_bytes = profile->sample_types.metric_count * sizeof(int64_t);
    append_stack_table(merger->arena, side->stack_table, side->sites, &profile->stack_table);
    for (size_t i = 0; i < side->stack_table->functions.count; i++)
        profile->stack_table.functions.items[first_function + i].name =
            interner_text(&inputs->name_table.names, side->function_names[i]);
    int64_t *values = arena_allocate(merger->arena, profile->stack_table.sites.count, row_bytes);
    profile->values = first ? memcpy(values, profile->values, first * row_bytes) : values;
    size_t slot = MIN(merger->stack_table_count, COUNT_OF(merger->stack_tables) - 1);
    merger->stack_tables[slot] = side->stack_table;
    merger->first_sites[slot] = first;
    merger->stack_table_count = slot + 1;
    return first;
}

/* The mean time that a value of the inputs covers. */
static double mean_seconds(const struct inputs *inputs)
{
    const struct input_side *side = &inputs->sides[0];
    double sum = 0;
    for (size_t i = 0; i < side->series_data.count; i++) {
        const struct series_data *data = side->series_data.items[i];
        struct columns columns = columns_find(data, inputs->measure.metric);
        bool is_differenced = columns_are_differenced(&columns, inputs->is_rate);
        double seconds = 0;
        for (size_t at = 0; at < data->observation_count; at++)
            seconds += observation_weight(data, at, &columns, true) *
                       (is_differenced || columns.temporality != TEMPORALITY_COUNTER);
        sum += is_differenced ? seconds : seconds / series_weight(data, &columns, false);
    }
    return sum / (double)MAX(side->series_data.count, 1);
}

static void fill_column(struct merger *merger, const struct inputs *inputs, size_t column)
{
    size_t first = place_stack_table(merger, inputs);
    struct profile *profile = merger->profile;
    double seconds = mean_seconds(inputs), factor = inputs->is_rate ? seconds : 1;
    /* A duration would make a reader take the levels of a heap for changes. */
    if (inputs->temporality == TEMPORALITY_DELTA)
        profile->duration_ns = llround(seconds * 1e9);
    for (size_t site = 0; site < inputs->name_table.sides[0].stack_table->sites.count; site++)
        profile->values[(first + site) * profile->sample_types.metric_count + column] =
            llround(inputs->sides[0].site_means[site] * factor);
}

static void drop_empty_sites(struct profile *profile)
{
    size_t width = profile->sample_types.metric_count, kept = 0;
    for (size_t site = 0; site < profile->stack_table.sites.count; site++) {
        bool is_empty = true;
        for (size_t column = 0; column < width; column++)
            is_empty &= profile->values[site * width + column] == 0;
        if (is_empty)
            continue;
        profile->stack_table.sites.items[kept] = profile->stack_table.sites.items[site];
        memmove(profile->values + kept++ * width, profile->values + site * width,
                width * sizeof(int64_t));
    }
    profile->stack_table.sites.count = kept;
}

/* The store keeps a build ID with the process, so that builds can share their stacks. A mean over
 * several binaries is of none. */
static void restore_build_id(struct arena *arena, const struct dataset *dataset,
                             struct stack_table *stack_table)
{
    const struct series *first = dataset->series_data[0].series;
    for (size_t i = 1; i < dataset->series_count; i++)
        if (!text_equal(dataset->series_data[i].series->binary, first->binary))
            return;
    if (first->is_binary_certain && first->executable)
        stack_table_lead_with(arena, stack_table, first->executable, first->binary);
}

struct error *export_profile(struct arena *arena, struct side *side,
                             const struct diff_options *options, const struct profile **out)
{
    struct inputs inputs;
    TRY(inputs_open(arena, &side, 1, options, (struct inputs_plan){.default_by = BY_LEAF},
                    &inputs));
    const struct dataset *dataset = &inputs.sides[0].side_data->dataset;
    struct merger merger = {.arena = arena, .profile = ARENA_NEW(arena, struct profile)};
    struct profile *profile = merger.profile;
    profile->sample_types = *dataset->series_data[dataset->series_count - 1].series->sample_types;
    profile->time_unix_ns = inputs.sides[0].summary.last_unix_ns;
    for (size_t column = 0; column < profile->sample_types.metric_count; column++) {
        struct inputs of_column;
        TRY(inputs_derive(&inputs, inputs.measure.kind, profile->sample_types.metrics[column].name,
                          (struct inputs_plan){0}, &of_column));
        fill_column(&merger, &of_column, column);
    }
    if (inputs.sides[0].summary.snapshot_count == 1)
        profile->duration_ns = dataset->series_data[0].observations[0].duration_ns;
    drop_empty_sites(profile);
    restore_build_id(arena, dataset, &profile->stack_table);
    *out = profile;
    return NULL;
}
