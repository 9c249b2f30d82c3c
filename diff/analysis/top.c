/* `top`: one side, flat and cumulative. */
#include "diff/analysis/analysis.h"

#include "base/top_n.h"
#include "diff/analysis/warnings.h"
#include "diff/rows/location.h"
#include "diff/stats/call_tree.h"
#include "diff/stats/comparison.h"

#include <math.h>

/* A site counts once for each row that any of its frames is in. `frames` gets each row's frame with
 * the lowest line, which does not depend on the order of the sites. */
static const double *sum_cumulative(const struct grouping *grouping, uint32_t *frames)
{
    const struct inputs *inputs = grouping->inputs;
    const struct named_side *side = &inputs->name_table.sides[0];
    double *sums = ARENA_ARRAY(inputs->arena, double, grouping->keys.count);
    size_t *last_sites = ARENA_ARRAY(inputs->arena, size_t, grouping->keys.count);
    const struct frame *all = side->stack_table->frames.items;
    for (size_t key = 0; key < grouping->keys.count; key++)
        frames[key] = NO_INDEX;
    for (size_t site = 0; site < side->stack_table->sites.count; site++) {
        double value = inputs->sides[0].site_means[site];
        if (value == 0)
            continue;
        uint32_t own = grouping->site_keys[0][site];
        sums[own] += value;
        last_sites[own] = site + 1;
        for (uint32_t depth = 0; grouping->frame_keys && depth < side->sites[site].depth; depth++) {
            uint32_t frame = side->sites[site].frames[depth], key = grouping->frame_keys[0][frame];
            if (frames[key] == NO_INDEX || all[frame].line < all[frames[key]].line)
                frames[key] = frame;
            sums[key] += last_sites[key] == site + 1 ? 0 : value;
            last_sites[key] = site + 1;
        }
    }
    return sums;
}

/* A row that only calls others has no site of its own, and is placed at `caller_frame`. */
static struct location locate_row(const struct grouping *grouping, uint32_t key,
                                  uint32_t caller_frame)
{
    struct location location = location_of_key(grouping, key);
    if (caller_frame != NO_INDEX) {
        const struct stack_table *stack_table = grouping->inputs->name_table.sides[0].stack_table;
        const struct frame *frame = &stack_table->frames.items[caller_frame];
        location.file = stack_table->functions.items[frame->function].file;
        location.line = frame->line;
        location.dso = frame_dso(stack_table, frame);
    }
    return location;
}

struct error *top_list(const struct inputs *inputs, enum stack_detail detail,
                       struct top_result *out)
{
    struct arena *arena = inputs->arena;
    *out = (struct top_result){.measure = inputs->measure, .side = inputs->sides[0].summary};
    warnings_describe_measure(inputs, &out->warnings, &out->notes);
    struct grouping grouping;
    grouping_build(inputs, inputs->measure.by, DETAIL_FUNCTIONS, &grouping);
    struct site_groups map = grouping_map(&grouping, 0);
    struct comparison comparison;
    TRY(comparison_alone(inputs, &map, &comparison));
    uint32_t *frames = ARENA_ARRAY(arena, uint32_t, grouping.keys.count);
    const double *cumulative = sum_cumulative(&grouping, frames);
    struct top_n top_n = {.limit = (size_t)inputs->options->top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < grouping.keys.count; key++) {
        double flat = comparison.comparisons[key].new.mean;
        if (flat == 0 && (cumulative[key] == 0 || grouping.by == BY_OWNER))
            continue;
        top_n_offer(arena, &top_n,
                    (struct top_n_item){key, flat != 0, fabs(flat != 0 ? flat : cumulative[key]),
                                        grouping.keys.items[key].name});
        out->other_count++;
    }
    top_n_finish(&top_n);
    out->other_count -= top_n.rows.count;
    long double listed = 0;
    for (size_t i = 0; i < top_n.rows.count; i++) {
        uint32_t key = top_n.rows.items[i].key;
        double flat = comparison.comparisons[key].new.mean;
        struct top_row row = {locate_row(&grouping, key, flat == 0 ? frames[key] : NO_INDEX), flat,
                              cumulative[key]};
        VECTOR_PUSH(arena, &out->rows, row);
        listed += row.flat;
    }
    out->other_flat = out->other_count ? (double)(out->side.total - listed) : 0;
    return detail ? call_tree_collect(inputs, NULL, detail, &out->stacks) : NULL;
}
