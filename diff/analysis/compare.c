/* `diff` and `check`: two sides or more to a result. */
#include "diff/analysis/analysis.h"

#include "base/text.h"
#include "base/top_n.h"
#include "diff/analysis/check.h"
#include "diff/analysis/leaks.h"
#include "diff/analysis/warnings.h"
#include "diff/stats/call_tree.h"

#include <math.h>

enum { SECTION_COUNT = ROW_UNCHANGED, LISTED_RENAME_COUNT = 200 };

static void list_rows(const struct inputs *inputs, const struct verdict_details *details,
                      struct diff_result *result)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct diff_options *options = inputs->options;
    const struct comparison *comparison = &details->comparison;
    struct top_n sections[SECTION_COUNT], listed = {0};
    for (size_t i = 0; i < SECTION_COUNT; i++)
        sections[i] = (struct top_n){.limit = (size_t)options->top_count};
    for (uint32_t key = FIRST_ROW_KEY; key < comparison->key_count; key++) {
        const struct key_comparison *sides = &comparison->comparisons[key];
        struct diff_row row = {.estimate = {sides->base.mean, sides->new.mean, sides->delta}};
        if (row.estimate.base == 0 && row.estimate.new == 0)
            continue;
        bool is_significant = verdict_row_is_significant(details, key);
        result->other_count++;
        result->other_significant_count += is_significant;
        /* A row that did not move at all is of use only to a program that asked for everything. */
        if (is_significant ||
            (options->lists_all && (row.estimate.delta != 0 || !options->top_count)))
            top_n_offer(&scratch, &sections[diff_row_section(&row)],
                        (struct top_n_item){key, is_significant, fabs(row.estimate.delta),
                                            details->grouping.keys.items[key].name});
    }
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        top_n_finish(&sections[i]);
        for (size_t row = 0; row < sections[i].rows.count; row++)
            top_n_offer(&scratch, &listed, sections[i].rows.items[row]);
    }
    top_n_finish(&listed);
    long double listed_delta = 0;
    for (size_t i = 0; i < listed.rows.count; i++) {
        struct diff_row row = verdict_row(details, listed.rows.items[i].key);
        VECTOR_PUSH(inputs->arena, &result->rows, row);
        result->other_count--;
        result->other_significant_count -= row.estimate.is_significant;
        listed_delta += row.estimate.delta;
    }
    result->other_delta = result->other_count ? (double)(result->total.delta - listed_delta) : 0;
}

/* Only the pairs that joined something, the heaviest first. */
static void list_renames(const struct inputs *inputs, const struct verdict_details *details,
                         struct diff_result *result)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct key *keys = details->grouping.keys.items;
    struct top_n heaviest = {.limit = LISTED_RENAME_COUNT};
    for (uint32_t key = FIRST_ROW_KEY; key < details->comparison.key_count; key++) {
        const struct key_comparison *row = &details->comparison.comparisons[key];
        if (keys[key].former && row->base.mean != 0)
            top_n_offer(&scratch, &heaviest,
                        (struct top_n_item){key, 0, fabs(row->base.mean) + fabs(row->new.mean),
                                            keys[key].name});
    }
    top_n_finish(&heaviest);
    struct map seen = {0};
    for (size_t i = 0; i < heaviest.rows.count; i++) {
        const struct key *key = &keys[heaviest.rows.items[i].key];
        bool is_new;
        map_insert(&scratch, &seen, (uintptr_t)key->former, &is_new);
        if (is_new)
            VECTOR_PUSH(
                inputs->arena, &result->renames,
                (struct rename){key->former->name, key->former->current_name, key->former->rule});
    }
}

static void describe_sensitivity(const struct verdict_details *details, struct diff_result *result)
{
    const struct comparison *comparison = &details->comparison;
    double largest = 0;
    result->largest_row_detectable = NAN;
    for (uint32_t key = FIRST_ROW_KEY; key < comparison->key_count; key++) {
        if (key == comparison->unjudged_key || comparison->comparisons[key].new.mean <= largest)
            continue;
        largest = comparison->comparisons[key].new.mean;
        result->largest_row_name = details->grouping.keys.items[key].name;
        result->largest_row_detectable = comparison_estimate(comparison, key).detectable;
    }
    struct estimate nothing = {0};
    estimate_judge(&comparison->model, comparison->row_z, comparison->min_change, &nothing);
    result->new_row_detectable = nothing.detectable;
}

/* The baseline was never seen at such an age, so this can stop a gate but not fail it. */
static struct error *mind_later_growth(const struct inputs *inputs, struct diff_result *result)
{
    const char *warning;
    TRY(leaks_describe_unseen(inputs, &warning));
    if (warning)
        VECTOR_PUSH(inputs->arena, &result->warnings, warning);
    if (warning && result->gate)
        gate_add(inputs->arena, result->gate, (struct gate_rule){"age", GATE_UNDECIDED, warning});
    return NULL;
}

/* perf's table has its own rows and needs none of the rest. */
static const struct diff_options *
settle_options(struct arena *arena, const struct diff_options *given, size_t side_count)
{
    struct diff_options *options = arena_copy(arena, given, sizeof *given);
    struct table_options *table = &options->table;
    if (!table->compute && (table_is_wanted(table) || side_count > 2))
        table->compute = COMPUTE_DELTA_ABS;
    if (table->compute) {
        options->by = options->by ? options->by : BY_LEAF;
        options->has_findings = false;
    }
    return options;
}

struct error *diff_compare(struct arena *arena, struct side *const *sides, size_t count,
                           const struct compare_request *request, struct diff_result *out)
{
    const struct diff_options *options = settle_options(arena, request->options, count);
    struct inputs inputs;
    struct verdict_details details;
    TRY(inputs_open_calibrated(arena, sides, count, options,
                               (struct inputs_plan){.default_by = BY_OWNER},
                               (struct calibration_request){0}, &inputs));
    TRY(verdict_decide(&inputs, &details));
    *out =
        (struct diff_result){.measure = inputs.measure,
                             .verdict = details.verdict,
                             .is_confident = details.doubt == DOUBT_NONE,
                             .has_noise_model = options->has_noise_model,
                             .sides = ARENA_ARRAY(arena, struct side_summary, count),
                             .side_count = count,
                             .total = details.total,
                             .gauge = details.gauge ? &details.gauge->estimate : NULL,
                             .deciding = verdict_deciding_change(&details),
                             .traffic = traffic_if_known(&inputs.calibration->conditions->traffic),
                             .learned_release_count = verdict_learned_release_count(&details),
                             .causes = details.causes.rises,
                             .moves = details.causes.moves};
    for (size_t i = 0; i < count; i++)
        out->sides[i] = inputs.sides[i].summary;
    describe_sensitivity(&details, out);
    warnings_describe(&inputs, &details, out);
    struct benchmark_set benchmarks = benchmarks_find(&inputs);
    const char *iterations = benchmarks_describe_iterations(arena, &benchmarks);
    if (request->gate)
        TRY(gate_judge(&inputs, &details, &benchmarks, request->gate, out));
    else if (iterations)
        VECTOR_PUSH(arena, &out->warnings, iterations);
    TRY(mind_later_growth(&inputs, out));
    if (!details.comparison.base.count || !details.comparison.new.count)
        return NULL;
    if (options->table.compute)
        TRY(perf_table_fill(&inputs, &details, out));
    else
        list_rows(&inputs, &details, out);
    list_renames(&inputs, &details, out);
    context_describe(&inputs, out);
    if (options->has_findings)
        TRY(findings_collect(&inputs, out));
    return request->stack_detail ? call_tree_collect(&inputs, count == 2 ? &details : NULL,
                                                     request->stack_detail, &out->stacks)
                                 : NULL;
}
