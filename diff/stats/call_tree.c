#include "diff/stats/call_tree.h"

#include "diff/rows/grouping.h"
#include "diff/stats/comparison.h"

#include <math.h>

struct frame_table {
    struct arena *arena, *scratch;
    const struct study *study;
    enum stack_detail detail;
    struct stack_set *set;
    struct map known;       /* a frame's identity to its place in the set, plus one */
    uint32_t *positions[2]; /* the same for each frame of each side */
};

static struct stack_frame describe_frame(const struct frame_table *table,
                                         const struct named_side *side, uint32_t index)
{
    const struct frame *frame = &side->catalog->frames.items[index];
    const struct function *function = &side->catalog->functions.items[frame->function];
    return (struct stack_frame){
        .name = interner_text(&table->study->naming.names, side->frame_names[index]),
        .file = function->file,
        .line = table->detail >= DETAIL_LINES ? frame->line : 0,
        .address = table->detail == DETAIL_ADDRESSES ? frame_file_offset(side->catalog, frame) : 0,
        .start_line = function->start_line,
        .dso = frame_dso(side->catalog, frame)};
}

static uint32_t find_frame(struct frame_table *table, size_t side, uint32_t index)
{
    uint32_t *position = &table->positions[side][index];
    if (!*position) {
        const struct named_side *named = &table->study->naming.sides[side];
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
    const struct site *site = &table->study->naming.sides[key->side].sites[key->site];
    uint32_t *frames = ARENA_ARRAY(table->arena, uint32_t, site->depth);
    for (uint32_t i = 0; i < site->depth; i++)
        frames[i] = find_frame(table, key->side, site->frames[i]);
    VECTOR_PUSH(
        table->arena, &table->set->stacks,
        (struct stack){frames, site->depth, estimate.base, estimate.new, pow(estimate.error, 2)});
}

struct error *stacks_collect(const struct study *whole, enum stack_detail detail,
                             const struct stack_set **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct study study = *whole;
    study.arena = &scratch;
    study.side_count = MIN(study.side_count, 2);
    struct keying keying;
    keying_build(&study, BY_STACK, detail, &keying);
    size_t newest = study.side_count - 1;
    struct key_map maps[] = {keying_map(&keying, 0), keying_map(&keying, newest)};
    struct contrast contrast;
    TRY(newest ? contrast_build(&study, newest, maps, &contrast)
               : contrast_alone(&study, maps, &contrast));
    struct stack_set *set = ARENA_NEW(whole->arena, struct stack_set);
    *set = (struct stack_set){.measure = study.measure,
                              .has_base = newest > 0,
                              .base_total = contrast.comparisons[KEY_TOTAL].base.mean,
                              .new_total = contrast.comparisons[KEY_TOTAL].new.mean,
                              .critical_z = contrast.row_z,
                              .floor = contrast.floor};
    struct frame_table table = {
        .arena = whole->arena, .scratch = &scratch, .study = &study, .detail = detail, .set = set};
    for (size_t side = 0; side <= newest; side++)
        table.positions[side] =
            ARENA_ARRAY(&scratch, uint32_t, study.naming.sides[side].catalog->frames.count);
    /* The newer side first, so that a frame's file is the one that it has now. */
    for (size_t side = newest + 1; side-- > 0;) {
        for (uint32_t key = FIRST_ROW_KEY; key < keying.keys.count; key++) {
            const struct key_comparison *row = &contrast.comparisons[key];
            if (keying.keys.items[key].side == side && (row->base.mean != 0 || row->new.mean != 0))
                add_stack(&table, &keying.keys.items[key],
                          estimate_difference(&contrast.model, row->base, row->new));
        }
    }
    *out = set;
    return NULL;
}
