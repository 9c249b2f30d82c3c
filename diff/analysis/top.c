#include "diff/analysis/top.h"

#include "base/top_n.h"
#include "diff/analysis/warnings.h"
#include "diff/rows/location.h"
#include "diff/stats/call_tree.h"
#include "diff/stats/comparison.h"

#include <math.h>

/* A site counts once for each row that any of its frames is in. `frames` gets each row's frame with
 * the lowest line, which does not depend on the order of the sites. */
static const double *sum_cumulative(const struct keying *keying, uint32_t *frames)
{
    const struct study *study = keying->study;
    const struct named_side *side = &study->naming.sides[0];
    double *sums = ARENA_ARRAY(study->arena, double, keying->keys.count);
    size_t *last_sites = ARENA_ARRAY(study->arena, size_t, keying->keys.count);
    const struct frame *all = side->catalog->frames.items;
    for (size_t key = 0; key < keying->keys.count; key++)
        frames[key] = NO_INDEX;
    for (size_t site = 0; site < side->catalog->sites.count; site++) {
        double value = study->sides[0].site_means[site];
        if (value == 0)
            continue;
        uint32_t own = keying->site_keys[0][site];
        sums[own] += value;
        last_sites[own] = site + 1;
        for (uint32_t depth = 0; keying->frame_keys && depth < side->sites[site].depth; depth++) {
            uint32_t frame = side->sites[site].frames[depth], key = keying->frame_keys[0][frame];
            if (frames[key] == NO_INDEX || all[frame].line < all[frames[key]].line)
                frames[key] = frame;
            sums[key] += last_sites[key] == site + 1 ? 0 : value;
            last_sites[key] = site + 1;
        }
    }
    return sums;
}

/* A row that only calls others has no site of its own, and is placed at `caller_frame`. */
static struct place place_row(const struct keying *keying, uint32_t key, uint32_t caller_frame)
{
    struct place place = place_of_key(keying, key);
    if (caller_frame != NO_INDEX) {
        const struct catalog *catalog = keying->study->naming.sides[0].catalog;
        const struct frame *frame = &catalog->frames.items[caller_frame];
        place.file = catalog->functions.items[frame->function].file;
        place.line = frame->line;
        place.dso = frame_dso(catalog, frame);
    }
    return place;
}

struct error *top_list(const struct study *study, enum stack_detail detail, struct top_result *out)
{
    struct arena *arena = study->arena;
    *out = (struct top_result){.measure = study->measure, .side = study->sides[0].summary};
    doubts_describe_measure(study, &out->warnings, &out->notes);
    struct keying keying;
    keying_build(study, study->measure.by, DETAIL_FUNCTIONS, &keying);
    struct key_map map = keying_map(&keying, 0);
    struct contrast contrast;
    TRY(contrast_alone(study, &map, &contrast));
    uint32_t *frames = ARENA_ARRAY(arena, uint32_t, keying.keys.count);
    const double *cumulative = sum_cumulative(&keying, frames);
    struct ranking ranking = {.limit = (size_t)study->options->top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < keying.keys.count; key++) {
        double flat = contrast.comparisons[key].new.mean;
        if (flat == 0 && (cumulative[key] == 0 || keying.by == BY_OWNER))
            continue;
        ranking_offer(arena, &ranking,
                      (struct ranked){key, flat != 0, fabs(flat != 0 ? flat : cumulative[key]),
                                      keying.keys.items[key].name});
        out->other_count++;
    }
    ranking_finish(&ranking);
    out->other_count -= ranking.rows.count;
    long double listed = 0;
    for (size_t i = 0; i < ranking.rows.count; i++) {
        uint32_t key = ranking.rows.items[i].key;
        double flat = contrast.comparisons[key].new.mean;
        struct top_row row = {place_row(&keying, key, flat == 0 ? frames[key] : NO_INDEX), flat,
                              cumulative[key]};
        VECTOR_PUSH(arena, &out->rows, row);
        listed += row.flat;
    }
    out->other_flat = out->other_count ? (double)(out->side.total - listed) : 0;
    return detail ? stacks_collect(study, detail, &out->stacks) : NULL;
}
