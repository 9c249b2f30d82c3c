#include "diff/analysis/leaks.h"

#include "base/text.h"
#include "base/top_n.h"
#include "base/units.h"
#include "diff/analysis/check.h"
#include "diff/analysis/warnings.h"
#include "diff/rows/location.h"
#include "diff/side/rollout.h"
#include "diff/stats/trend.h"

#include <math.h>

enum { WANTED_OBSERVATION_COUNT = 2 * LEAK_PART_COUNT };

struct search {
    struct inputs inputs;
    struct grouping grouping;
    struct trends trends;
    size_t collection_count;
    bool has_merged; /* some process had enough collections, but only their sums are left */
    enum verdict verdict;
};

static struct error *search_open(struct arena *arena, struct side *side,
                                 const struct diff_options *options, struct search *search)
{
    TRY(inputs_open(arena, &side, 1, options,
                    (struct inputs_plan){BY_OWNER, WANTED_OBSERVATION_COUNT, 0}, &search->inputs));
    if (search->inputs.temporality != TEMPORALITY_LEVEL)
        return error_new(ERROR_USAGE,
                         "in %s, %s adds up what happened, so it cannot leak; leaks are found in "
                         "snapshots of inuse_space, inuse_objects and goroutines",
                         side->selector, search->inputs.measure.metric);
    grouping_build(&search->inputs, search->inputs.measure.by, DETAIL_FUNCTIONS, &search->grouping);
    return NULL;
}

static struct error *search_run(struct arena *arena, struct side *side,
                                const struct diff_options *options, struct search *search)
{
    *search = (struct search){.verdict = VERDICT_NO_LEAK};
    TRY(search_open(arena, side, options, search));
    const struct input_side *source = &search->inputs.sides[0];
    for (size_t i = 0; i < source->series_data.count; i++) {
        const struct series_data *data = source->series_data.items[i];
        bool is_merged =
            data->fresh_count >= LEAK_COLLECTION_COUNT && data->observation_count < LEAK_PART_COUNT;
        search->has_merged |= is_merged;
        search->collection_count =
            MAX(search->collection_count, is_merged ? data->observation_count : data->fresh_count);
    }
    search->trends = trends_test(&search->grouping, 0);
    for (size_t key = KEY_JUDGED; search->trends.of && key < search->grouping.keys.count; key++)
        if (search->trends.of[key].is_leak)
            search->verdict = VERDICT_LEAK;
    if (search->trends.of)
        return NULL;
    /* With so few collections, those of the warm-up are needed too. */
    struct diff_options *whole = arena_copy(arena, options, sizeof *options);
    whole->warmup_ns = MAX(whole->warmup_ns, 0);
    TRY(search_open(arena, side, whole, search));
    search->trends = trends_find_rising_minima(&search->grouping, 0);
    search->verdict = VERDICT_INSUFFICIENT;
    return NULL;
}

static struct leak_row describe_row(const struct search *search, uint32_t key)
{
    struct trend trend = search->trends.of
                             ? search->trends.of[key]
                             : (struct trend){.per_hour = NAN,
                                              .now = search->inputs.sides[0].summary.total,
                                              .kept_share = NAN};
    double reach = INTERVAL_Z * trend.error_per_hour;
    return (struct leak_row){.location = location_of_key(&search->grouping, key),
                             .is_leak = trend.is_leak,
                             .per_hour = trend.per_hour,
                             .low = trend.per_hour - reach,
                             .high = trend.per_hour + reach,
                             .now = trend.now,
                             .kept_share = trend.kept_share};
}

static void trace_longest_process(const struct search *search, const struct top_n *listed,
                                  struct leaks_result *result)
{
    const struct inputs *inputs = &search->inputs;
    const struct series_data *data = NULL;
    for (size_t i = 0; i < inputs->sides[0].series_data.count; i++)
        if (!data ||
            series_length_ns(inputs->sides[0].series_data.items[i]) > series_length_ns(data))
            data = inputs->sides[0].series_data.items[i];
    struct site_groups map = grouping_map(&search->grouping, 0);
    struct row_sums row_sums = row_sums_new(inputs->arena, map.key_count);
    for (size_t at = 0; data && at < data->observation_count; at++) {
        struct columns columns = columns_find(data, inputs->measure.metric);
        const struct observation *observation = &data->observations[at];
        double count = (double)observation->snapshot_count;
        row_sums_clear(&row_sums, true);
        row_sums_add(&row_sums, inputs->name_table.sides[0].stack_table, data, at, &columns, &map);
        VECTOR_PUSH(
            inputs->arena, &result->total.points,
            (struct point){observation->time_unix_ns, row_sums.of[KEY_JUDGED].value / count});
        for (size_t i = 0; i < listed->rows.count; i++)
            VECTOR_PUSH(inputs->arena, &result->rows.items[i].points,
                        (struct point){observation->time_unix_ns,
                                       row_sums.of[listed->rows.items[i].key].value / count});
    }
}

/* Returns the growth per hour of the rows that grew, together. */
static double list_rows(const struct search *search, struct leaks_result *result)
{
    struct arena *arena = search->inputs.arena;
    struct top_n top_n = {.limit = (size_t)search->inputs.options->top_count};
    double per_hour = 0;
    for (uint32_t key = FIRST_ROW_KEY; search->trends.of && key < search->grouping.keys.count;
         key++) {
        const struct trend *trend = &search->trends.of[key];
        if (!trend->has_grown)
            continue;
        top_n_offer(arena, &top_n,
                    (struct top_n_item){key, trend->is_leak, trend->per_hour,
                                        search->grouping.keys.items[key].name});
        per_hour += trend->is_leak || search->verdict != VERDICT_LEAK ? trend->per_hour : 0;
        result->other_count++;
    }
    top_n_finish(&top_n);
    result->other_count -= top_n.rows.count;
    for (size_t i = 0; i < top_n.rows.count; i++)
        VECTOR_PUSH(arena, &result->rows, describe_row(search, top_n.rows.items[i].key));
    trace_longest_process(search, &top_n, result);
    return per_hour;
}

static void project_limit(const struct search *search, double rows_per_hour,
                          struct leaks_result *result)
{
    result->limit = search->inputs.options->limit ? (double)search->inputs.options->limit : NAN;
    double per_hour = result->has_total_grown ? result->total.per_hour : rows_per_hour;
    /* Growth that has stopped reaches no limit. */
    bool is_growing = per_hour > 0 && search->verdict != VERDICT_NO_LEAK && !isnan(result->limit);
    const point_list *points = &result->total.points;
    double now = points->count ? fmax(result->total.now, points->items[points->count - 1].value)
                               : result->total.now;
    result->seconds_left = is_growing ? fmax(0, result->limit - now) / per_hour * 3600 : NAN;
    if (is_growing && text_equal(result->measure.unit, "bytes"))
        VECTOR_PUSH(search->inputs.arena, &result->notes,
                    "The limit is held against the live heap. Without GOMEMLIMIT a Go process "
                    "takes about twice that, so it meets a container's limit sooner.");
}

static struct gate_rule judge_search(const struct search *search)
{
    struct arena *arena = search->inputs.arena;
    const char *name = arena_printf(arena, "%s leaks", search->inputs.measure.kind);
    if (search->verdict == VERDICT_INSUFFICIENT)
        return (struct gate_rule){name, GATE_UNDECIDED,
                                  arena_printf(arena, "%zu of the %d collections needed",
                                               search->collection_count, LEAK_COLLECTION_COUNT)};
    const char *window = arena_text(arena, duration_format(search->trends.window_ns).text);
    if (search->verdict == VERDICT_NO_LEAK)
        return (struct gate_rule){name, GATE_PASSED,
                                  arena_printf(arena, "nothing kept growing for %s", window)};
    uint32_t worst = KEY_JUDGED;
    for (uint32_t key = FIRST_ROW_KEY; key < search->grouping.keys.count; key++)
        if (search->trends.of[key].is_leak &&
            (worst == KEY_JUDGED ||
             search->trends.of[key].per_hour > search->trends.of[worst].per_hour))
            worst = key;
    return (struct gate_rule){
        name, GATE_FAILED,
        arena_printf(
            arena, "%s grew by %s%s an hour for %s", search->grouping.keys.items[worst].name,
            value_format(search->trends.of[worst].per_hour, search->inputs.measure.unit).text,
            text_equal(search->inputs.measure.kind, "goroutine") ? " goroutines" : "", window)};
}

static struct error *check_goroutines(struct arena *arena, struct side *side,
                                      const struct diff_options *given, struct gate *gate,
                                      struct leaks_result *result)
{
    struct diff_options *options = arena_copy(arena, given, sizeof *given);
    options->kind = "goroutine";
    options->metric = "goroutine";
    options->min_change = (struct amount){0};
    struct search search;
    struct error *error = search_run(arena, side, options, &search);
    if (error && error->kind == ERROR_NOT_FOUND) {
        error_free(error);
        return NULL;
    }
    TRY(error);
    struct gate_rule rule = judge_search(&search);
    gate_add(arena, gate, rule);
    if (search.verdict == VERDICT_LEAK)
        ADD_MESSAGE(arena, &result->warnings, "goroutines leak: %s; see leaks --kind goroutine",
                    rule.reason);
    return NULL;
}

static const char *choose_advice(const struct search *search)
{
    if (search->verdict == VERDICT_LEAK)
        return "A cache that is still filling looks the same as a leak, and a profile shows who "
               "allocated, not who holds on.";
    if (search->verdict == VERDICT_NO_LEAK)
        return NULL;
    if (search->has_merged)
        return "Retention or saving has merged the other collections into sums, which show no "
               "course: look at a side that is still kept in detail.";
    return search->inputs.sides[0].summary.stale_count
               ? "A heap profile changes only when the garbage collector runs: collect one process "
                 "for longer, or with --gc."
               : "Collect one process for longer: its warm-up does not count.";
}

static void describe_search(const struct search *search, struct leaks_result *out)
{
    *out = (struct leaks_result){.measure = search->inputs.measure,
                                 .verdict = search->verdict,
                                 .side = search->inputs.sides[0].summary,
                                 .window_ns = search->trends.window_ns,
                                 .collection_count = search->collection_count,
                                 .needed_count = LEAK_COLLECTION_COUNT,
                                 .total = describe_row(search, KEY_JUDGED),
                                 .has_total_grown =
                                     search->trends.of && search->trends.of[KEY_JUDGED].has_grown,
                                 .advice = choose_advice(search)};
    warnings_describe_measure(&search->inputs, &out->warnings, &out->notes);
    project_limit(search, list_rows(search, out), out);
}

/* The part of a side that its `current` would be, as far as it has the measure. */
static struct side narrow_to_newest(struct arena *arena, const struct side *side,
                                    const struct measure *measure)
{
    series_list series = {0};
    for (size_t i = 0; i < side->ranges.count; i++)
        if (side_range_has(side, &side->ranges.items[i], measure->kind, measure->metric))
            VECTOR_PUSH(arena, &series, *side->ranges.items[i].series);
    const char *release = rollout_find(&series).current;
    return side_of_store(arena, side->store, release, ranges_of(arena, &series, release, 0));
}

/* A mean over several releases thins out the leak of the newest, and keeps that of a mended one. */
static struct error *mind_releases(const struct inputs *inputs, struct gate *gate,
                                   struct leaks_result *result)
{
    struct arena *arena = inputs->arena;
    const struct side *side = inputs->sides[0].side;
    if (!side->is_stored || result->side.release)
        return NULL;
    struct side newest = narrow_to_newest(arena, side, &inputs->measure);
    struct search search;
    struct leaks_result alone;
    TRY(search_run(arena, &newest, inputs->options, &search));
    describe_search(&search, &alone);
    if (search.verdict != VERDICT_INSUFFICIENT || !isnan(alone.seconds_left))
        result->seconds_left = alone.seconds_left;
    struct gate_rule rule = judge_search(&search);
    rule.reason = arena_printf(arena, "in %s alone, %s", newest.selector, rule.reason);
    if (search.verdict == VERDICT_LEAK)
        gate_add(arena, gate, rule);
    if (result->rows.count || alone.rows.count)
        ADD_MESSAGE(arena, &result->warnings,
                    "%s holds several releases, and growth is a mean over all; %s", side->selector,
                    rule.reason);
    return NULL;
}

struct error *leaks_find(struct arena *arena, struct side *side, const struct diff_options *options,
                         bool is_gate, struct leaks_result *out)
{
    struct search search;
    TRY(search_run(arena, side, options, &search));
    describe_search(&search, out);
    struct gate *gate = ARENA_NEW(arena, struct gate);
    gate_add(arena, gate, judge_search(&search));
    gate_need_data(&search.inputs, gate);
    TRY(mind_releases(&search.inputs, gate, out));
    out->gate = is_gate ? gate : NULL;
    bool checks_more = !options->kind && !options->metric && text_equal(out->measure.kind, "heap");
    return checks_more ? check_goroutines(arena, side, options, gate, out) : NULL;
}

struct error *leaks_describe_unseen(const struct inputs *comparison, const char **out)
{
    *out = NULL;
    if (!comparison->has_cut_newer || comparison->temporality != TEMPORALITY_LEVEL)
        return NULL;
    struct diff_options options = *comparison->options;
    options.kind = comparison->measure.kind;
    options.metric = comparison->measure.metric;
    struct search search;
    SCOPED(arena_release) struct arena scratch = {0};
    TRY(search_run(&scratch, comparison->sides[1].side, &options, &search));
    if (search.verdict == VERDICT_LEAK)
        *out = arena_printf(
            comparison->arena, "%s kept growing after the %s that were compared: %s",
            comparison->sides[1].summary.selector, duration_format(comparison->like_age_ns).text,
            judge_search(&search).reason);
    return NULL;
}
