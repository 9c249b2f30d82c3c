/* SelectSeries. Points lie at start + k * step, and each is of the step that ends there: the mean
 * of a level, and the amount of anything else, which Grafana divides by the step. */
#include "base/allowance_check.h"
#include "base/units.h"
#include "server/querier/messages.h"
#include "server/querier/methods.h"
#include "server/querier/observed_spans.h"
#include "server/querier/stack_tree.h"
#include "server/querier/totals.h"

#include <math.h>

enum { MAX_POINT_COUNT = 1000000 };

struct cell {
    double value, process_count; /* a process counts by the share of the step that it ran */
};

struct chart {
    struct window window; /* from the start of the first step to the end of the last */
    int64_t step_ns;
    size_t step_count;
};

static struct error *chart_plan(const struct querier_call *call,
                                const Querier__V1__TimeSeriesQuery *query, struct chart *out)
{
    static const double least_step = 0.001, longest_step = 366 * 86400;
    struct window window;
    TRY(window_of_request(query->start, query->end, &window));
    if (!(query->step >= least_step && query->step <= longest_step))
        return error_new(ERROR_USAGE, "the step must be from a millisecond to a year, in seconds");
    int64_t step_ns = llround(query->step * 1e3) * MILLISECOND_NS;
    int64_t length_ns = MIN(window.until_unix_ns, call->now_unix_ns) - window.since_unix_ns;
    int64_t count = length_ns < 0 ? 0 : length_ns / step_ns + 1;
    int64_t since_ns = window.since_unix_ns - step_ns;
    *out = (struct chart){{since_ns, since_ns + count * step_ns}, step_ns, (size_t)count};
    return NULL;
}

static void add_series(const struct chart *chart, const struct typed_series *typed,
                       const struct series_totals *totals, struct cell *cells)
{
    SCOPED(arena_release) struct arena scratch = {0};
    observed_span_list spans =
        observed_spans_of(&scratch, typed, totals->observations.items, totals->observations.count);
    double step_ns = (double)chart->step_ns;
    int64_t origin_ns = chart->window.since_unix_ns;
    for (size_t i = 0; i < spans.count; i++) {
        const struct observed_span *span = &spans.items[i];
        const double *total = &totals->totals.items[span->observation];
        double per_ns = (span->is_difference ? fmax(*total - total[-1], 0) : *total) * span->per_ns;
        for (int64_t step =
                 (MAX(span->window.since_unix_ns, origin_ns) - origin_ns) / chart->step_ns;
             step < (int64_t)chart->step_count; step++) {
            int64_t since_ns = origin_ns + step * chart->step_ns;
            double overlap_ns = observed_span_overlap_ns(
                span, (struct window){since_ns, since_ns + chart->step_ns});
            if (overlap_ns <= 0)
                break;
            double share = overlap_ns / step_ns;
            cells[step].value +=
                per_ns * (typed->temporality == TEMPORALITY_LEVEL ? share : overlap_ns);
            cells[step].process_count += share;
        }
    }
}

struct ranked_group {
    double sum;
    size_t group;
};

static int compare_sums(const void *first, const void *second)
{
    const struct ranked_group *a = first, *b = second;
    int order = COMPARE(b->sum, a->sum);
    return order ? order : COMPARE(a->group, b->group);
}

/* Whether each group is past the `limit` largest, if there is a limit. */
static bool *groups_past_limit(struct arena *arena, const struct chart *chart,
                               const struct cell *cells, size_t count, int64_t limit)
{
    struct ranked_group *ranked = ARENA_ARRAY(arena, struct ranked_group, count);
    for (size_t i = 0; i < count; i++) {
        ranked[i].group = i;
        for (size_t step = 0; step < chart->step_count; step++)
            ranked[i].sum += cells[i * chart->step_count + step].value;
    }
    qsort(ranked, count, sizeof *ranked, compare_sums);
    bool *is_past = ARENA_ARRAY(arena, bool, count);
    for (size_t i = limit > 0 ? (size_t)limit : count; i < count; i++)
        is_past[ranked[i].group] = true;
    return is_past;
}

/* A step in which no process ran has no point. */
static Querier__V1__TimeSeries *series_message(struct arena *arena, const struct chart *chart,
                                               const Querier__V1__LabelSet *labels,
                                               const struct cell *cells)
{
    Querier__V1__TimeSeries *series = message_new(arena, &querier__v1__time_series__descriptor);
    series->labels = labels->labels;
    series->n_labels = labels->n_labels;
    series->points = ARENA_ARRAY(arena, Querier__V1__Point *, chart->step_count);
    for (size_t step = 0; step < chart->step_count; step++) {
        if (cells[step].process_count <= 0)
            continue;
        Querier__V1__Point *point = message_new(arena, &querier__v1__point__descriptor);
        point->value = round(cells[step].value * 1e3) / 1e3; /* without the dust of adding shares */
        point->timestamp =
            (chart->window.since_unix_ns + (int64_t)(step + 1) * chart->step_ns) / MILLISECOND_NS;
        series->points[series->n_points++] = point;
    }
    return series;
}

struct error *querier_time_series(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__TimeSeriesQuery *query = request;
    Querier__V1__TimeSeriesList *answer = out;
    struct arena *arena = call->arena;
    struct chart chart = {0};
    selection selected;
    TRY(stack_selector_check(query->stack_trace_selector));
    TRY(chart_plan(call, query, &chart));
    TRY(selection_of_type(call, query->profile_typeid, query->label_selector, chart.window,
                          &selected));
    struct label_groups groups = label_groups_of(
        arena, &selected, &(text_vector){(const char **)query->group_by, query->n_group_by});
    if (groups.count && chart.step_count > MAX_POINT_COUNT / groups.count)
        return error_new(ERROR_TOO_LARGE,
                         "%zu series of %zu steps are past the limit of %d points; take longer "
                         "steps, or group by fewer labels",
                         groups.count, chart.step_count, MAX_POINT_COUNT);
    struct series_totals *totals;
    TRY(totals_read(call, &selected, chart.window, chart.step_ns, query->stack_trace_selector,
                    &totals));
    size_t cell_count = groups.count * chart.step_count;
    struct cell *cells = ARENA_ARRAY(arena, struct cell, cell_count);
    for (size_t i = 0; i < selected.count; i++)
        add_series(&chart, &selected.items[i], &totals[i],
                   &cells[groups.of_series[i] * chart.step_count]);
    bool is_mean =
        query->aggregation == QUERIER__V1__AGGREGATION__TIME_SERIES_AGGREGATION_TYPE_AVERAGE;
    for (size_t i = 0; is_mean && i < cell_count; i++)
        cells[i].value /= cells[i].process_count > 0 ? cells[i].process_count : 1;
    const bool *is_past_limit = groups_past_limit(arena, &chart, cells, groups.count, query->limit);
    answer->series = ARENA_ARRAY(arena, Querier__V1__TimeSeries *, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        if (is_past_limit[i])
            continue;
        Querier__V1__TimeSeries *series =
            series_message(arena, &chart, groups.sets[i], &cells[i * chart.step_count]);
        if (series->n_points)
            answer->series[answer->n_series++] = series;
        TRY(allowance_check());
    }
    return NULL;
}
