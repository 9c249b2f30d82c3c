#include "diff/rows/inputs.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/rows/aggregate.h"
#include "diff/side/conversion.h"
#include "diff/side/default_metric.h"
#include "diff/side/metric.h"

#include <math.h>

/* Caches fill with age, so sides whose ages differ by both of these are not compared as they are.
 */
enum { UNLIKE_AGE_RATIO = 3 };
static const int64_t unlike_age_gap_ns = 10 * MINUTE_NS;

/* Returns the side to cut to inputs->like_age_ns, or NO_INDEX. */
static uint32_t match_ages(struct inputs *inputs, struct side *const *sides)
{
    if (inputs->side_count != 2 || (!sides[0]->store && !sides[1]->store))
        return NO_INDEX;
    const char *kind = inputs->measure.kind, *metric = inputs->measure.metric;
    const int64_t ages_ns[] = {side_oldest_age_ns(sides[0], kind, metric),
                               side_oldest_age_ns(sides[1], kind, metric)};
    uint32_t older = ages_ns[1] > ages_ns[0];
    int64_t young_ns = ages_ns[!older], old_ns = ages_ns[older];
    bool is_age_unknown = !sides[!older]->is_stored && young_ns == 0; /* as of a lone file */
    if (is_age_unknown || old_ns / UNLIKE_AGE_RATIO <= young_ns ||
        old_ns - young_ns <= unlike_age_gap_ns)
        return NO_INDEX;
    inputs->has_unlike_ages = !inputs->options->matches_ages || !sides[older]->has_whole_lives ||
                              !side_has_young_data(sides[older], kind, metric, young_ns);
    if (inputs->has_unlike_ages)
        return NO_INDEX;
    inputs->like_age_ns = young_ns;
    inputs->has_cut_newer = older == 1;
    return older;
}

/* Counters become rates once a process has several snapshots, and deltas if their durations are
 * known too. */
static void decide_rate(struct inputs *inputs, bool wants_rate)
{
    bool has_several = wants_rate, has_durations = true;
    for (size_t side = 0; side < inputs->side_count; side++) {
        const struct dataset *dataset = &inputs->sides[side].side_data->dataset;
        for (const struct series_data *data = dataset->series_data;
             data < dataset->series_data + dataset->series_count; data++) {
            inputs->temporality = columns_find(data, inputs->measure.metric).temporality;
            has_several |= data->series->snapshot_count > 1;
            for (size_t i = 0;
                 i < data->observation_count && inputs->temporality == TEMPORALITY_DELTA; i++)
                has_durations &= data->observations[i].duration_ns > 0;
        }
    }
    inputs->is_rate = inputs->temporality != TEMPORALITY_LEVEL && has_several && has_durations;
    if (!inputs->is_rate)
        return;
    inputs->measure.unit = arena_printf(inputs->arena, "%s/second", inputs->measure.unit);
    if (inputs->measure.objects_unit)
        inputs->measure.objects_unit = "count/second";
}

static void choose_series(const struct inputs *inputs, struct input_side *side)
{
    const struct dataset *dataset = &side->side_data->dataset;
    /* One interval gives a rate but no idea of its noise, so it counts only for want of better. */
    for (size_t needed = 2; needed > 0 && !side->series_data.count; needed--) {
        for (const struct series_data *data = dataset->series_data;
             data < dataset->series_data + dataset->series_count; data++) {
            struct columns columns = columns_find(data, inputs->measure.metric);
            bool is_counted = columns_are_differenced(&columns, inputs->is_rate);
            if (columns.is_filled && series_weight(data, &columns, inputs->is_rate) > 0 &&
                (!is_counted || data->observation_count > needed))
                VECTOR_PUSH(inputs->arena, &side->series_data, data);
        }
    }
}

/* Returns the total before filters. */
static double sum_sites(const struct inputs *inputs, size_t index)
{
    struct input_side *side = &inputs->sides[index];
    size_t site_count = side->side_data->dataset.stack_table.sites.count;
    double *means = ARENA_ARRAY(inputs->arena, double, site_count);
    for (size_t i = 0; i < side->series_data.count; i++)
        series_add_site_means(side->series_data.items[i], inputs->measure.metric, inputs->is_rate,
                              1 / (double)side->series_data.count, means);
    long double whole = 0, kept = 0;
    for (size_t site = 0; site < site_count; site++)
        whole += means[site];
    double base_whole = inputs->sides[0].unfiltered_total;
    side->scale = 1;
    if (index && inputs->options->normalizes)
        side->scale = whole == 0 ? 0 : base_whole / (double)whole;
    for (size_t site = 0; site < site_count; site++) {
        means[site] *=
            inputs->name_table.sides[index].sites[site].depth == DROPPED_DEPTH ? 0 : side->scale;
        kept += means[site];
    }
    side->site_means = means;
    side->summary = side->side_data->summary;
    side->summary.total = side->series_data.count ? (double)kept : NAN;
    return (double)whole;
}

static void sum_sides(struct inputs *inputs, struct inputs_plan plan)
{
    decide_rate(inputs, plan.wants_rate);
    for (size_t i = 0; i < inputs->side_count; i++) {
        choose_series(inputs, &inputs->sides[i]);
        inputs->sides[i].unfiltered_total = sum_sites(inputs, i);
    }
}

struct error *inputs_open(struct arena *arena, struct side *const *sides, size_t count,
                          const struct diff_options *options, struct inputs_plan plan,
                          struct inputs *out)
{
    *out = (struct inputs){.arena = arena,
                           .options = options,
                           .measure.by = options->by ? options->by : plan.default_by,
                           .sides = ARENA_ARRAY(arena, struct input_side, count),
                           .side_count = count};
    TRY(metric_choose(arena, sides, count, options, &out->measure));
    TRY(default_metric_check(arena, sides, count, options, &out->measure, &out->warnings));
    TRY_WRAP(amount_check(options->min_change, out->measure.unit), "--min-change");
    uint32_t cut_side = match_ages(out, sides);
    const struct stack_table **stack_tables = ARENA_ARRAY(arena, const struct stack_table *, count);
    for (size_t i = 0; i < count; i++) {
        struct side_query request =
            side_query_new(out->measure.kind, out->measure.metric, options->warmup_ns);
        request.max_age_ns = i == cut_side ? out->like_age_ns : 0;
        request.observation_count =
            plan.observation_count ? plan.observation_count : request.observation_count;
        request.budget =
            (struct read_budget){plan.row_budget ?: request.budget.row_count,
                                 plan.process_budget ?: request.budget.process_count,
                                 plan.least_process_count ?: request.budget.least_process_count};
        out->sides[i].side = sides[i];
        TRY(side_read(sides[i], &request, &out->sides[i].side_data));
        TRY(conversion_apply(arena, out->measure.metric, out->measure.unit,
                             &out->sides[i].side_data));
        stack_tables[i] = &out->sides[i].side_data->dataset.stack_table;
    }
    TRY(name_table_build(arena, stack_tables, count, options, &out->name_table));
    sum_sides(out, plan);
    return NULL;
}

static bool has_read_enough(const struct inputs *inputs, const char *metric,
                            struct inputs_plan plan)
{
    for (size_t side = 0; side < inputs->side_count; side++) {
        const struct dataset *dataset = &inputs->sides[side].side_data->dataset;
        for (const struct series_data *data = dataset->series_data;
             data < dataset->series_data + dataset->series_count; data++)
            if (!columns_find(data, metric).is_filled ||
                (inputs->sides[side].side->store &&
                 data->observation_count < MIN(data->fresh_count, plan.observation_count)))
                return false;
    }
    return true;
}

struct error *inputs_derive(const struct inputs *inputs, const char *kind, const char *metric,
                            struct inputs_plan plan, struct inputs *out)
{
    struct arena *arena = inputs->arena;
    struct diff_options *options = arena_copy(arena, inputs->options, sizeof *options);
    options->kind = kind;
    options->metric = metric;
    options->unit = NULL;
    options->by = BY_OWNER;
    options->normalizes = false;
    options->min_change = (struct amount){0};
    struct side **sides = ARENA_ARRAY(arena, struct side *, inputs->side_count);
    for (size_t i = 0; i < inputs->side_count; i++)
        sides[i] = inputs->sides[i].side;
    if (!text_equal(kind, inputs->measure.kind) || !has_read_enough(inputs, metric, plan))
        return inputs_open(arena, sides, inputs->side_count, options, plan, out);
    *out = *inputs;
    out->calibration = NULL;
    out->options = options;
    out->measure.by = BY_OWNER;
    if (text_equal(metric, inputs->measure.metric) &&
        inputs->sides[inputs->side_count - 1].scale == 1)
        return NULL;
    TRY(metric_choose(arena, sides, inputs->side_count, options, &out->measure));
    out->sides = ARENA_ARRAY(arena, struct input_side, inputs->side_count);
    for (size_t i = 0; i < inputs->side_count; i++) {
        out->sides[i] =
            (struct input_side){.side = sides[i], .side_data = inputs->sides[i].side_data};
        TRY(conversion_apply(arena, out->measure.metric, out->measure.unit,
                             &out->sides[i].side_data));
    }
    sum_sides(out, plan);
    return NULL;
}

void inputs_scale(struct inputs *inputs, size_t side, double factor)
{
    struct input_side *scaled = &inputs->sides[side];
    size_t count = scaled->side_data->dataset.stack_table.sites.count;
    double *means = ARENA_ARRAY(inputs->arena, double, count);
    for (size_t site = 0; site < count; site++)
        means[site] = scaled->site_means[site] * factor;
    scaled->site_means = means;
    scaled->scale *= factor;
    scaled->summary.total *= factor;
}

struct error *inputs_need_values(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->side_count; i++)
        if (!inputs->sides[i].series_data.count)
            return error_new(ERROR_NOT_FOUND, NO_RATE_FORMAT, inputs->sides[i].summary.selector,
                             inputs->measure.metric);
    return NULL;
}
