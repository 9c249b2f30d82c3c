/* The runtime's figures beside a comparison: RSS and its parts, goroutines, pauses and waits. */
#include "base/text.h"
#include "diff/analysis/analysis.h"
#include "diff/stats/memory_parts.h"

#include <math.h>

struct event_gauges {
    const char *id, *label;
    enum gauge count, sum, maximum;
};

struct event_figures {
    double count, mean_seconds, max_seconds;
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

static void describe_memory(const struct inputs *inputs, struct diff_result *result)
{
    /* A rise of RSS is worth a sentence from this share on. */
    static const double telling_share = 0.1;
    struct arena *arena = inputs->arena;
    const double(*readings)[GAUGE_COUNT] = inputs->calibration->conditions->mean_readings;
    bool is_heap = text_equal(inputs->measure.metric, "inuse_space"), has_parts = true;
    struct memory_parts *parts = ARENA_ARRAY(arena, struct memory_parts, 2);
    for (size_t side = 0; side < 2; side++)
        has_parts &= memory_parts_of(
            readings[side], is_heap ? inputs->sides[side].unfiltered_total : NAN, &parts[side]);
    result->memory = has_parts ? parts : NULL;
    double share = inputs->sides[1].unfiltered_total / readings[1][GAUGE_RSS_BYTES];
    if (has_parts && parts[1].rss > (1 + telling_share) * parts[0].rss)
        ADD_MESSAGE(arena, &result->notes, "Of RSS, %s.",
                    memory_parts_explain(arena, &parts[0], &parts[1], readings[0], readings[1]));
    if (!has_parts && is_heap && share < 0.8)
        ADD_MESSAGE(
            arena, &result->notes,
            "The profile is %.0f%% of RSS. It holds what was live at the last collection; RSS "
            "adds garbage not yet collected (as much again at GOGC=100), stacks, the runtime "
            "and mapped files.",
            100 * share);
    if (fabs(readings[0][GAUGE_GOGC_PERCENT] - readings[1][GAUGE_GOGC_PERCENT]) >= 1)
        ADD_MESSAGE(arena, &result->warnings,
                    "GOGC went from %.0f to %.0f, which moves RSS and GC pauses by itself",
                    readings[0][GAUGE_GOGC_PERCENT], readings[1][GAUGE_GOGC_PERCENT]);
}

void context_describe(const struct inputs *inputs, struct diff_result *result)
{
    static const enum gauge levels[] = {GAUGE_RSS_BYTES, GAUGE_GOROUTINES};
    static const struct event_gauges events[] = {
        {"gc_pause", "GC pauses", GAUGE_GC_PAUSE_COUNT, GAUGE_GC_PAUSE_SECONDS,
         GAUGE_GC_PAUSE_MAX_SECONDS},
        {"scheduler_wait", "Scheduler waits", GAUGE_SCHEDULER_WAIT_COUNT,
         GAUGE_SCHEDULER_WAIT_SECONDS, GAUGE_SCHEDULER_WAIT_MAX_SECONDS}};
    const double(*readings)[GAUGE_COUNT] = inputs->calibration->conditions->mean_readings;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const struct gauge_info *info = &gauge_table[levels[i]];
        add_figure(inputs->arena, result,
                   (struct context_figure){info->id, info->label, info->unit,
                                           readings[0][levels[i]], readings[1][levels[i]]});
    }
    for (size_t i = 0; i < COUNT_OF(events); i++)
        describe_events(inputs, &events[i], result);
    describe_memory(inputs, result);
}
