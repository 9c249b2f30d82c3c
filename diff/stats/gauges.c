#include "diff/stats/gauges.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

enum { DEFAULT_GOGC_PERCENT = 100, SMALLEST_GOAL_BYTES = 4 * MIB };

/* Replicas of real services differ by about 3% on this gauge. With fewer than three a side cannot
 * show that it differs by more, so more is assumed. */
static double live_heap_spread(size_t process_count)
{
    return process_count >= 3 ? 0.03 : 0.05;
}

static double gogc_percent(const struct gauge_set *gauges)
{
    return gauges->of[GAUGE_GOGC_PERCENT].count ? gauges->of[GAUGE_GOGC_PERCENT].mean
                                                : DEFAULT_GOGC_PERCENT;
}

/* The goal is the live heap times 1 + GOGC/100, unless GOGC is off or changes, a memory limit holds
 * it down, or the heap is so small that the runtime's minimum holds it up. */
static struct gauge_summary live_heap_from_goal(const struct gauge_set *gauges)
{
    struct gauge_summary goal = gauges->of[GAUGE_NEXT_GC_BYTES];
    const struct gauge_summary *limit = &gauges->of[GAUGE_MEMORY_LIMIT_BYTES],
                               *gogc = &gauges->of[GAUGE_GOGC_PERCENT];
    double percent = gogc_percent(gauges), factor = 1 + percent / 100;
    if (percent <= 0 || percent > 1e6 || (gogc->count && gogc->minimum != gogc->maximum) ||
        (limit->count && goal.maximum > 0.7 * limit->minimum) ||
        goal.mean <= 1.05 * SMALLEST_GOAL_BYTES * percent / 100)
        return (struct gauge_summary){0};
    goal.mean /= factor;
    goal.variance /= factor * factor;
    return goal;
}

static struct gauge_summary live_heap(const struct gauge_set *gauges, bool is_from_goal)
{
    return is_from_goal ? live_heap_from_goal(gauges) : gauges->of[GAUGE_LIVE_HEAP_BYTES];
}

/* Returns the processes that have the gauge, or 0 if a quarter or more lack it. */
static size_t live_heap_moments(const struct side_data *side_data, bool is_from_goal,
                                struct moments *out)
{
    struct moments sums = {0};
    size_t count = 0;
    for (size_t i = 0; side_data->gauges && i < side_data->dataset.series_count; i++) {
        struct gauge_summary live = live_heap(&side_data->gauges[i], is_from_goal);
        if (!live.count || live.mean <= 0)
            continue;
        /* The gauge moves only when the profile does, so stale snapshots are no new readings. */
        size_t reading_count = MIN(live.count, side_data->dataset.series_data[i].fresh_count);
        sums.mean += live.mean;
        sums.square += live.mean * live.mean;
        sums.noise += fluctuation_variance(live.mean, live.variance, reading_count, reading_count);
        count++;
    }
    if (4 * count <= 3 * side_data->dataset.series_count)
        return 0;
    *out = (struct moments){sums.mean / (double)count, sums.square / (double)count,
                            sums.noise / (double)count};
    return count;
}

const struct estimate *gauges_compare(const struct inputs *inputs, double min_change)
{
    const struct diff_options *options = inputs->options;
    if (!text_equal(inputs->measure.metric, "inuse_space") || !options->has_noise_model ||
        options->normalizes || filter_drops_samples(&options->filters))
        return NULL;
    /* Both sides by one method: the goal also covers stacks and globals. */
    for (int is_from_goal = 0; is_from_goal < 2; is_from_goal++) {
        struct moments base, new;
        struct noise_model model = {
            .is_on = true,
            .base_count = live_heap_moments(inputs->sides[0].side_data, is_from_goal, &base),
            .new_count = live_heap_moments(inputs->sides[1].side_data, is_from_goal, &new)};
        if (!model.base_count || !model.new_count)
            continue;
        model.spread = options->replica_spread.is_given
                           ? options->replica_spread.value / 100
                           : live_heap_spread(MAX(model.base_count, model.new_count));
        struct estimate *estimate = ARENA_NEW(inputs->arena, struct estimate);
        *estimate = estimate_difference(&model, base, new);
        estimate_judge(&model, critical_z(FALSE_ALARM_RATE / 2), min_change, estimate);
        return estimate;
    }
    return NULL;
}

double gauges_mean(const struct side_data *side_data, enum gauge gauge)
{
    double sum = 0, count = 0;
    for (size_t i = 0; side_data->gauges && i < side_data->dataset.series_count; i++) {
        struct gauge_summary summary = side_data->gauges[i].of[gauge];
        if (!summary.count && gauge == GAUGE_LIVE_HEAP_BYTES)
            summary = live_heap_from_goal(&side_data->gauges[i]);
        sum += summary.count ? summary.mean : 0;
        count += summary.count > 0;
    }
    return count > 0 ? sum / count : NAN;
}

struct event_figures {
    double count, mean_seconds, max_seconds;
};

struct event_gauges {
    const char *id, *label;
    enum gauge count, sum, maximum;
};

static struct event_figures sum_events(const struct side_data *side_data,
                                       const struct event_gauges *gauges)
{
    double count = 0, seconds = 0, timed_count = 0, process_count = 0, longest = NAN;
    for (size_t i = 0; side_data->gauges && i < side_data->dataset.series_count; i++) {
        const struct gauge_summary *of = side_data->gauges[i].of, *counts = &of[gauges->count],
                                   *sums = &of[gauges->sum], *maxima = &of[gauges->maximum];
        if (!counts->count)
            continue;
        /* One reading says what happened since the process began. */
        bool is_alone = counts->count == 1;
        double events = counts->maximum - (is_alone ? 0 : counts->minimum);
        count += events;
        process_count++;
        if (sums->count) {
            seconds += sums->maximum - (is_alone ? 0 : sums->minimum);
            timed_count += events;
        }
        longest = maxima->count ? fmax(longest, maxima->maximum) : longest;
    }
    return (struct event_figures){process_count > 0 ? count / process_count : NAN,
                                  timed_count > 0 ? seconds / timed_count : NAN, longest};
}

static void add_figure(struct arena *arena, struct diff_result *result,
                       struct context_figure figure)
{
    if (!isnan(figure.base) || !isnan(figure.new))
        VECTOR_PUSH(arena, &result->context, figure);
}

static void describe_events(const struct inputs *inputs, const struct event_gauges *gauges,
                            struct diff_result *result)
{
    struct arena *arena = inputs->arena;
    struct event_figures base = sum_events(inputs->sides[0].side_data, gauges),
                         new = sum_events(inputs->sides[1].side_data, gauges);
    const char *const parts[] = {"count", "mean", "max"};
    const double values[][2] = {{base.count, new.count},
                                {base.mean_seconds, new.mean_seconds},
                                {base.max_seconds, new.max_seconds}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        add_figure(arena, result,
                   (struct context_figure){arena_printf(arena, "%s_%s", gauges->id, parts[i]),
                                           arena_printf(arena, "%s, %s", gauges->label, parts[i]),
                                           i ? "seconds" : "count", values[i][0], values[i][1]});
}

void gauges_describe(const struct inputs *inputs, struct diff_result *result)
{
    static const enum gauge levels[] = {GAUGE_RSS_BYTES, GAUGE_GOROUTINES};
    static const struct event_gauges events[] = {
        {"gc_pause", "GC pauses", GAUGE_GC_PAUSE_COUNT, GAUGE_GC_PAUSE_SECONDS,
         GAUGE_GC_PAUSE_MAX_SECONDS},
        {"scheduler_wait", "Scheduler waits", GAUGE_SCHEDULER_WAIT_COUNT,
         GAUGE_SCHEDULER_WAIT_SECONDS, GAUGE_SCHEDULER_WAIT_MAX_SECONDS}};
    struct arena *arena = inputs->arena;
    const struct side_data *base = inputs->sides[0].side_data, *new = inputs->sides[1].side_data;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const struct gauge_info *info = &gauge_table[levels[i]];
        add_figure(arena, result,
                   (struct context_figure){info->id, info->label, info->unit,
                                           gauges_mean(base, levels[i]),
                                           gauges_mean(new, levels[i])});
    }
    for (size_t i = 0; i < COUNT_OF(events); i++)
        describe_events(inputs, &events[i], result);
    double share = inputs->sides[1].unfiltered_total / gauges_mean(new, GAUGE_RSS_BYTES);
    if (text_equal(inputs->measure.metric, "inuse_space") && share < 0.8)
        ADD_MESSAGE(
            arena, &result->notes,
            "The profile is %.0f%% of RSS. It holds what was live at the last collection; RSS "
            "adds garbage not yet collected (as much again at GOGC=100), stacks, the runtime "
            "and mapped files.",
            100 * share);
    double base_gogc = gauges_mean(base, GAUGE_GOGC_PERCENT),
           new_gogc = gauges_mean(new, GAUGE_GOGC_PERCENT);
    if (fabs(base_gogc - new_gogc) >= 1)
        ADD_MESSAGE(arena, &result->warnings,
                    "GOGC went from %.0f to %.0f, which moves RSS and GC pauses by itself",
                    base_gogc, new_gogc);
}
