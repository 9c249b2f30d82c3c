#include "server/querier/totals.h"

#include "base/text.h"
#include "server/querier/observed_spans.h"
#include "server/querier/stack_tree.h"

/* The store lists one total with each snapshot, at little cost. Any other total is the sum of an
 * observation's rows. Past these counts for one chart, snapshots are sampled and steps are merged.
 */
enum { MAX_LISTED_COUNT = 200000, MAX_SUMMED_COUNT = 2000, LEAST_SUMMED_PER_SERIES = 2 };

/* Only so many observations are in memory at a time. */
enum { RANGE_OBSERVATION_COUNT = 32, BATCH_RANGE_COUNT = 3 };

enum { MARGIN_SNAPSHOT_COUNT = 3 };

static struct series_range range_for_chart(const struct typed_series *typed, struct window window)
{
    return range_around(typed, window,
                        MARGIN_SNAPSHOT_COUNT * MIN(typed->interval_ns, INT64_MAX / 16));
}

static void totals_add(struct arena *arena, struct series_totals *totals,
                       struct observation observation, double total)
{
    size_t count = totals->observations.count;
    /* A range without a fresh snapshot gives one that has been seen already. */
    if (count && observation.time_unix_ns <= totals->observations.items[count - 1].time_unix_ns)
        return;
    VECTOR_PUSH(arena, &totals->observations,
                (struct observation){observation.time_unix_ns, observation.duration_ns,
                                     observation.snapshot_count});
    VECTOR_PUSH(arena, &totals->totals, total);
}

static bool is_listed(const struct typed_series *typed)
{
    return typed->temporality == TEMPORALITY_LEVEL &&
           typed->column == sample_types_preferred_metric(typed->series->sample_types);
}

/* Of the series from `first` to `end`, which are of one service. */
static struct error *list_service(const struct querier_call *call, const selection *selected,
                                  size_t first, size_t end, struct snapshot_query query,
                                  struct series_totals *totals)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map last_of_process = {0}; /* to its position, plus 1 */
    size_t *earlier = ARENA_ARRAY(&scratch, size_t, end - first);
    for (size_t i = first; i < end; i++) {
        uint64_t *last = map_insert(&scratch, &last_of_process,
                                    (uint64_t)selected->items[i].series->process, NULL);
        earlier[i - first] = *last;
        *last = i + 1;
    }
    snapshot_list snapshots;
    TRY(store_list_snapshots(call->store, &scratch, &query, &snapshots));
    for (size_t i = 0; i < snapshots.count; i++) {
        const struct snapshot_info *snapshot = &snapshots.items[i];
        const uint64_t *last = map_find(&last_of_process, (uint64_t)snapshot->process);
        for (size_t place = last ? *last : 0; place; place = earlier[place - 1 - first]) {
            const struct typed_series *typed = &selected->items[place - 1];
            const struct metric *metric = &typed->series->sample_types->metrics[typed->column];
            if (text_equal(metric->name, snapshot->metric) &&
                text_equal(metric->unit, snapshot->unit))
                totals_add(call->arena, &totals[place - 1],
                           (struct observation){snapshot->time_unix_ns, 0, 1},
                           (double)snapshot->total);
        }
    }
    return NULL;
}

static struct error *list_totals(const struct querier_call *call, const selection *selected,
                                 struct window window, struct series_totals *totals)
{
    double count = 0, length_ns = 0;
    for (size_t i = 0; i < selected->count; i++) {
        struct series_range range = range_for_chart(&selected->items[i], window);
        length_ns += (double)(range.until_unix_ns - range.since_unix_ns);
        count += (double)(range.until_unix_ns - range.since_unix_ns) /
                 (double)selected->items[i].interval_ns;
    }
    for (size_t first = 0, end = 0; first < selected->count; first = end) {
        const struct series *series = selected->items[first].series;
        struct snapshot_query query = {
            {series->service, series->release, series->sample_types->kind, INT64_MAX},
            .step_ns = count > MAX_LISTED_COUNT ? (int64_t)(length_ns / MAX_LISTED_COUNT) : 0};
        struct store_filter *filter = &query.filter;
        for (; end < selected->count &&
               text_equal(selected->items[end].series->service, series->service);
             end++) {
            struct series_range range = range_for_chart(&selected->items[end], window);
            filter->since_unix_ns = MIN(filter->since_unix_ns, range.since_unix_ns);
            filter->until_unix_ns = MAX(filter->until_unix_ns, range.until_unix_ns);
            if (!text_equal(filter->release, range.series->release))
                filter->release = NULL;
        }
        TRY(list_service(call, selected, first, end, query, totals));
    }
    return NULL;
}

/* Ranges that wait to be read together. */
struct batch {
    const struct querier_call *call;
    const Querier__V1__StackSelector *stacks;
    struct read_plan plan;
    size_t count;
    struct series_range ranges[BATCH_RANGE_COUNT];
    const struct typed_series *typed[BATCH_RANGE_COUNT];
    struct series_totals *totals[BATCH_RANGE_COUNT];
};

static struct error *batch_read(struct batch *batch)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct dataset dataset = {0};
    if (batch->count)
        TRY(store_read(batch->call->store, &scratch, batch->ranges, batch->count, &batch->plan,
                       &dataset));
    const struct stack_table *stack_table = &dataset.stack_table;
    bool *is_left_out = ARENA_ARRAY(&scratch, bool, stack_table->sites.count);
    for (size_t i = 0; batch->stacks && i < stack_table->sites.count; i++)
        is_left_out[i] =
            !stack_selector_matches(batch->stacks, stack_table, &stack_table->sites.items[i]);
    for (size_t i = 0; i < batch->count; i++) {
        const struct series_data *data = &dataset.series_data[i];
        size_t width = data->series->sample_types->metric_count, column = batch->typed[i]->column;
        if (batch->plan.wants_counters && !data->has_counters)
            continue;
        for (size_t j = 0; j < data->observation_count; j++) {
            const struct observation *rows = &data->observations[j];
            double total = 0;
            for (size_t row = 0; row < rows->row_count; row++)
                if (!batch->stacks || !is_left_out[rows->sites ? rows->sites[row] : row])
                    total += (double)rows->values[row * width + column];
            totals_add(batch->call->arena, batch->totals[i], *rows, total);
        }
    }
    batch->count = 0;
    return NULL;
}

/* Reads the range in parts, with an observation for about every `width_ns`. */
static struct error *batch_add(struct batch *batch, const struct typed_series *typed,
                               struct series_range range, int64_t width_ns,
                               struct series_totals *totals)
{
    int64_t length_ns = range.until_unix_ns - range.since_unix_ns;
    size_t wanted = (size_t)MAX(length_ns / width_ns, LEAST_SUMMED_PER_SERIES);
    size_t part_count = (wanted + RANGE_OBSERVATION_COUNT - 1) / RANGE_OBSERVATION_COUNT;
    size_t each = (wanted + part_count - 1) / part_count;
    struct read_plan plan = {.wants_counters = typed->temporality == TEMPORALITY_COUNTER,
                             .observation_count = each,
                             .raw_count = 2 * each,
                             .only_measures = !batch->stacks};
    int64_t part_ns = length_ns / (int64_t)part_count + 1;
    for (int64_t since_ns = range.since_unix_ns; since_ns <= range.until_unix_ns;
         since_ns += part_ns) {
        if (batch->count == BATCH_RANGE_COUNT ||
            plan.wants_counters != batch->plan.wants_counters ||
            plan.observation_count != batch->plan.observation_count)
            TRY(batch_read(batch));
        batch->plan = plan;
        batch->ranges[batch->count] = (struct series_range){
            range.series, since_ns, MIN(since_ns + part_ns - 1, range.until_unix_ns)};
        batch->typed[batch->count] = typed;
        batch->totals[batch->count++] = totals;
    }
    return NULL;
}

struct error *totals_read(const struct querier_call *call, const selection *selected,
                          struct window window, int64_t step_ns,
                          const Querier__V1__StackSelector *stacks, struct series_totals **out)
{
    struct series_totals *totals = *out =
        ARENA_ARRAY(call->arena, struct series_totals, selected->count);
    struct batch batch = {call, stacks && stacks->n_call_site ? stacks : NULL};
    bool are_listed = !batch.stacks;
    double length_ns = 0;
    for (size_t i = 0; i < selected->count; i++) {
        struct series_range range = range_for_chart(&selected->items[i], window);
        length_ns += (double)(range.until_unix_ns - range.since_unix_ns);
        are_listed &= is_listed(&selected->items[i]);
    }
    if (are_listed)
        TRY(list_totals(call, selected, window, totals));
    /* Half a step, since observations do not begin where steps do. */
    int64_t width_ns = MAX(step_ns / 2, (int64_t)(length_ns / MAX_SUMMED_COUNT));
    for (size_t i = 0; i < selected->count; i++) {
        const struct typed_series *typed = &selected->items[i];
        /* Of a process that has expired into a summary, no snapshot is listed. */
        if (!totals[i].observations.count)
            TRY(batch_add(&batch, typed, range_for_chart(typed, window),
                          MAX(width_ns, typed->interval_ns), &totals[i]));
    }
    return batch_read(&batch);
}
