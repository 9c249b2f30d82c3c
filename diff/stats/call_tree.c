#include "diff/stats/call_tree.h"

#include <math.h>

struct frame_table {
    struct arena *arena, *scratch;
    const struct inputs *inputs;
    enum stack_detail detail;
    struct stack_set *set;
    const struct function_sums *functions; /* or NULL */
    struct map known;       /* a frame's identity to its place in the set, plus one */
    uint32_t *positions[2]; /* the same for each frame of each side */
};

static struct stack_frame describe_frame(const struct frame_table *table,
                                         const struct named_side *side, uint32_t index)
{
    const struct frame *frame = &side->stack_table->frames.items[index];
    const struct function *function = &side->stack_table->functions.items[frame->function];
    return (struct stack_frame){
        .name = interner_text(&table->inputs->name_table.names, side->frame_names[index]),
        .file = function->file,
        .line = table->detail >= DETAIL_LINES ? frame->line : 0,
        .address =
            table->detail == DETAIL_ADDRESSES ? frame_file_offset(side->stack_table, frame) : 0,
        .start_line = function->start_line,
        .dso = frame_dso(side->stack_table, frame),
        .is_within_noise = table->functions &&
                           !function_is_significant(table->functions, side->frame_names[index])};
}

static uint32_t find_frame(struct frame_table *table, size_t side, uint32_t index)
{
    uint32_t *position = &table->positions[side][index];
    if (!*position) {
        const struct named_side *named = &table->inputs->name_table.sides[side];
        uint64_t *known = map_insert(table->scratch, &table->known,
                                     frame_identity(named, index, table->detail), NULL);
        if (!*known) {
            VECTOR_PUSH(table->arena, &table->set->frames, describe_frame(table, named, index));
            *known = table->set->frames.count;
        }
        *position = (uint32_t)*known;
    }
    return *position - 1;
}

/* Without what is only assumed of a process with few observations, which does not add up. */
static double measured_noise(struct moments side, double few_share)
{
    return fmax(0,
                side.noise - few_share * ASSUMED_FLUCTUATION * ASSUMED_FLUCTUATION * side.square);
}

static void add_stack(struct frame_table *table, const struct key *key,
                      const struct key_comparison *row, const double *groups)
{
    const struct noise_model *model = &table->set->model;
    const struct site *site = &table->inputs->name_table.sides[key->side].sites[key->site];
    uint32_t *frames = ARENA_ARRAY(table->arena, uint32_t, site->depth);
    for (uint32_t i = 0; i < site->depth; i++)
        frames[i] = find_frame(table, key->side, site->frames[i]);
    VECTOR_PUSH(table->arena, &table->set->stacks,
                (struct stack){frames, site->depth, row->base.mean, row->new.mean,
                               pow(estimate_difference(model, row->base, row->new).error, 2),
                               measured_noise(row->base, model->base_few_share),
                               measured_noise(row->new, model->new_few_share), groups});
}

/* Returns, key by key, the mean in each group of processes. */
static const double *sum_groups(struct arena *arena, const struct comparison *comparison,
                                struct stack_set *set)
{
    const process_list *const sides[] = {&comparison->base, &comparison->new};
    for (size_t side = 0; side < 2; side++)
        set->group_counts[side] = set->has_base && sides[side]->count > 1
                                      ? MIN(sides[side]->count, MOST_PROCESS_GROUPS)
                                      : 0;
    size_t width = set->group_counts[0] + set->group_counts[1];
    double *groups = ARENA_ARRAY(arena, double, width * comparison->key_count);
    for (size_t side = 0; side < 2; side++) {
        size_t group_count = set->group_counts[side], first = side ? set->group_counts[0] : 0;
        for (size_t i = 0; group_count && i < sides[side]->count; i++) {
            const struct process_stats *process = &sides[side]->items[i];
            size_t group = i % group_count,
                   size = (sides[side]->count - group + group_count - 1) / group_count;
            for (size_t row = 0; row < process->rows.count; row++)
                groups[process->rows.items[row].key * width + first + group] +=
                    process->rows.items[row].mean / (double)size;
        }
    }
    return groups;
}

/* Pictures mark nothing that the verdict, or `why`, would call noise. */
static struct error *follow_verdict(struct frame_table *table,
                                    const struct verdict_details *details)
{
    struct verdict_details *own = ARENA_NEW(table->scratch, struct verdict_details);
    if (!details) {
        struct inputs *by_owner = arena_copy(table->scratch, table->inputs, sizeof *by_owner);
        by_owner->measure.by = BY_OWNER;
        TRY(verdict_decide(by_owner, own));
        details = own;
    }
    table->set->model = details->comparison.model;
    table->set->has_no_verdict = details->verdict == VERDICT_INSUFFICIENT;
    table->set->is_total_within_noise = !details->total.is_significant;
    table->functions = details->functions;
    if (table->functions || !details->comparison.model.is_on)
        return NULL;
    struct function_sums *functions = ARENA_NEW(table->scratch, struct function_sums);
    table->functions = functions;
    return function_sums_build(&details->grouping, &details->comparison, functions);
}

struct error *call_tree_collect(const struct inputs *whole, const struct verdict_details *details,
                                enum stack_detail detail, const struct stack_set **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct inputs inputs = *whole;
    inputs.arena = &scratch;
    inputs.side_count = MIN(inputs.side_count, 2);
    struct grouping grouping;
    grouping_build(&inputs, BY_STACK, detail, &grouping);
    size_t newest = inputs.side_count - 1;
    struct site_groups maps[] = {grouping_map(&grouping, 0), grouping_map(&grouping, newest)};
    struct comparison comparison;
    comparison_means(&inputs, newest, maps, &comparison);
    struct stack_set *set = ARENA_NEW(whole->arena, struct stack_set);
    *set = (struct stack_set){.measure = inputs.measure,
                              .has_base = newest > 0,
                              .base_total = comparison.comparisons[KEY_TOTAL].base.mean,
                              .new_total = comparison.comparisons[KEY_TOTAL].new.mean,
                              .model = comparison.model,
                              .critical_z = comparison.row_z,
                              .min_change = comparison.min_change};
    struct frame_table table = {.arena = whole->arena,
                                .scratch = &scratch,
                                .inputs = &inputs,
                                .detail = detail,
                                .set = set};
    if (newest)
        TRY(follow_verdict(&table, details));
    const double *groups = sum_groups(whole->arena, &comparison, set);
    size_t width = set->group_counts[0] + set->group_counts[1];
    for (size_t side = 0; side <= newest; side++)
        table.positions[side] = ARENA_ARRAY(
            &scratch, uint32_t, inputs.name_table.sides[side].stack_table->frames.count);
    /* The newer side first, so that a frame's file is the one that it has now. */
    for (size_t side = newest + 1; side-- > 0;) {
        for (uint32_t key = FIRST_ROW_KEY; key < grouping.keys.count; key++) {
            const struct key_comparison *row = &comparison.comparisons[key];
            if (grouping.keys.items[key].side == side &&
                (row->base.mean != 0 || row->new.mean != 0))
                add_stack(&table, &grouping.keys.items[key], row, groups + key * width);
        }
    }
    *out = set;
    return NULL;
}
