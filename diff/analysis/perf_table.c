/* The table of `perf diff`: each row's share of the baseline, and a result for every further side.
 */
#include "diff/analysis/analysis.h"

#include "base/top_n.h"

#include <math.h>

static double percent(double part, double whole)
{
    return whole != 0 ? 100 * part / whole : 0;
}

/* As in perf, a row that only the baseline has gets no result, and one that it lacks only a delta.
 */
static double compute_result(const struct table_options *table,
                             const struct key_comparison *comparisons, uint32_t key)
{
    double old = comparisons[key].base.mean, new = comparisons[key].new.mean;
    if (new == 0 || (old == 0 && table->compute >= COMPUTE_RATIO))
        return NAN;
    if (table->compute == COMPUTE_RATIO)
        return new / old;
    if (table->compute == COMPUTE_WDIFF)
        return new * table->new_weight - old * table->base_weight;
    return percent(new, comparisons[KEY_TOTAL].new.mean) -
           percent(old, comparisons[KEY_TOTAL].base.mean);
}

static struct top_n_item rank_row(const struct table_options *table,
                                  const struct key_comparison *comparisons, uint32_t key,
                                  const char *name)
{
    enum sort_order order = table->sort;
    if (order == SORT_DEFAULT)
        order = table->compute == COMPUTE_DELTA_ABS ? SORT_DELTA_ABS : SORT_DELTA;
    double result = compute_result(table, comparisons, key);
    if (order == SORT_NAME)
        return (struct top_n_item){key, 0, 0, name};
    if (order != SORT_BASELINE && isnan(result) && comparisons[key].new.mean != 0)
        return (struct top_n_item){key, 1, comparisons[key].new.mean, name};
    if (order == SORT_BASELINE || isnan(result))
        return (struct top_n_item){key, 0, comparisons[key].base.mean, name};
    return (struct top_n_item){key, 2, order == SORT_DELTA_ABS ? fabs(result) : result, name};
}

struct error *perf_table_fill(const struct inputs *inputs, const struct verdict_details *details,
                              struct diff_result *result)
{
    struct arena *arena = inputs->arena;
    const struct table_options *table = &inputs->options->table;
    size_t further_count = inputs->side_count - 1;
    struct comparison *comparisons = ARENA_ARRAY(arena, struct comparison, further_count);
    comparisons[0] = details->comparison;
    for (size_t i = 1; i < further_count; i++) {
        struct site_groups map = grouping_map(&details->grouping, i + 1);
        TRY(comparison_processes(inputs, comparisons[0].base,
                                 processes_aggregate(arena, inputs, i + 1, &map), &map,
                                 &comparisons[i]));
    }
    const struct key_comparison *first = comparisons[0].comparisons;
    struct top_n top_n = {.limit = (size_t)inputs->options->top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < comparisons[0].key_count; key++) {
        bool is_anywhere = first[key].base.mean != 0;
        for (size_t i = 0; i < further_count; i++)
            is_anywhere |= comparisons[i].comparisons[key].new.mean != 0;
        if (is_anywhere)
            top_n_offer(arena, &top_n,
                        rank_row(table, first, key, details->grouping.keys.items[key].name));
        result->other_count += is_anywhere;
    }
    top_n_finish(&top_n);
    result->other_count -= top_n.rows.count;
    result->other_delta = result->other_count ? result->total.delta : 0;
    for (size_t rank = 0; rank < top_n.rows.count; rank++) {
        uint32_t key = top_n.rows.items[rank].key;
        struct diff_row row = verdict_row(details, key);
        double *computed = ARENA_ARRAY(arena, double, further_count);
        for (size_t i = 0; i < further_count; i++)
            computed[i] = compute_result(table, comparisons[i].comparisons, key);
        row.computed = computed;
        row.baseline_percent =
            row.estimate.base != 0 ? percent(row.estimate.base, first[KEY_TOTAL].base.mean) : NAN;
        result->other_delta -= result->other_count ? row.estimate.delta : 0;
        VECTOR_PUSH(arena, &result->rows, row);
    }
    result->compute = table->compute;
    result->shows_dso = table->shows_dso;
    return NULL;
}
