#include "diff/stats/call_tree.h"

#include "diff/rows/grouping.h"
#include "diff/stats/comparison.h"

#include <math.h>

struct frame_table {
    struct arena *arena, *scratch;
    const struct inputs *inputs;
    enum stack_detail detail;
    struct stack_set *set;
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
        .dso = frame_dso(side->stack_table, frame)};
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

static void add_stack(struct frame_table *table, const struct key *key, struct estimate estimate)
{
    const struct site *site = &table->inputs->name_table.sides[key->side].sites[key->site];
    uint32_t *frames = ARENA_ARRAY(table->arena, uint32_t, site->depth);
    for (uint32_t i = 0; i < site->depth; i++)
        frames[i] = find_frame(table, key->side, site->frames[i]);
    VECTOR_PUSH(
        table->arena, &table->set->stacks,
        (struct stack){frames, site->depth, estimate.base, estimate.new, pow(estimate.error, 2)});
}

struct error *call_tree_collect(const struct inputs *whole, enum stack_detail detail,
                                const struct stack_set **out)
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
    TRY(newest ? comparison_build(&inputs, newest, maps, &comparison)
               : comparison_alone(&inputs, maps, &comparison));
    struct stack_set *set = ARENA_NEW(whole->arena, struct stack_set);
    *set = (struct stack_set){.measure = inputs.measure,
                              .has_base = newest > 0,
                              .base_total = comparison.comparisons[KEY_TOTAL].base.mean,
                              .new_total = comparison.comparisons[KEY_TOTAL].new.mean,
                              .critical_z = comparison.row_z,
                              .min_change = comparison.min_change};
    struct frame_table table = {.arena = whole->arena,
                                .scratch = &scratch,
                                .inputs = &inputs,
                                .detail = detail,
                                .set = set};
    for (size_t side = 0; side <= newest; side++)
        table.positions[side] = ARENA_ARRAY(
            &scratch, uint32_t, inputs.name_table.sides[side].stack_table->frames.count);
    /* The newer side first, so that a frame's file is the one that it has now. */
    for (size_t side = newest + 1; side-- > 0;) {
        for (uint32_t key = FIRST_ROW_KEY; key < grouping.keys.count; key++) {
            const struct key_comparison *row = &comparison.comparisons[key];
            if (grouping.keys.items[key].side == side &&
                (row->base.mean != 0 || row->new.mean != 0))
                add_stack(&table, &grouping.keys.items[key],
                          estimate_difference(&comparison.model, row->base, row->new));
        }
    }
    *out = set;
    return NULL;
}
