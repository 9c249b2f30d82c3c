#include "diff/analysis/memory.h"

#include "diff/analysis/course_reader.h"
#include "diff/analysis/memory_course.h"
#include "diff/side/lives.h"

#include <math.h>

enum { POINT_COUNT = 120, FIGURE_COUNT = 8 };

static double *figure_of(struct memory_point *point, size_t index)
{
    struct memory_parts *parts = &point->parts;
    double *const figures[FIGURE_COUNT] = {&parts->rss,     &parts->live,      &parts->garbage,
                                           &parts->stacks,  &parts->runtime,   &parts->other,
                                           &point->traffic, &point->goroutines};
    return figures[index];
}

struct point_sum {
    double of[FIGURE_COUNT], counts[FIGURE_COUNT];
};

static void sum_add(struct point_sum *sum, struct memory_point point)
{
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (isnan(*figure_of(&point, i)))
            continue;
        sum->of[i] += *figure_of(&point, i);
        sum->counts[i]++;
    }
}

/* Parts that only some of the processes give would not add up to the RSS of all. */
static struct memory_point sum_mean(const struct point_sum *sum, int64_t time_unix_ns)
{
    struct memory_point mean = {time_unix_ns};
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        double *figure = figure_of(&mean, i);
        bool is_part = figure != &mean.traffic && figure != &mean.goroutines;
        *figure = is_part && sum->counts[i] < sum->counts[0] ? NAN : sum->of[i] / sum->counts[i];
    }
    return mean;
}

/* At each time, a process that ran then counts with its nearest point. */
static void average_processes(struct arena *arena, struct memory_result *result)
{
    const struct process_memory *end = result->processes.items + result->processes.count;
    int64_t first_ns = INT64_MAX, last_ns = 0, step_ns = INT64_MAX;
    for (const struct process_memory *one = result->processes.items; one < end; one++) {
        int64_t from_ns = one->points.items[0].time_unix_ns,
                to_ns = one->points.items[one->points.count - 1].time_unix_ns;
        first_ns = MIN(first_ns, from_ns);
        last_ns = MAX(last_ns, to_ns);
        if (to_ns > from_ns)
            step_ns = MIN(step_ns, (to_ns - from_ns) / (int64_t)(one->points.count - 1));
    }
    step_ns = MAX(step_ns == INT64_MAX ? 0 : step_ns, (last_ns - first_ns) / (POINT_COUNT - 1) + 1);
    for (int64_t at = (last_ns - first_ns + step_ns / 2) / step_ns; at >= 0; at--) {
        int64_t time_ns = MAX(last_ns - at * step_ns, first_ns);
        struct point_sum sum = {0};
        for (const struct process_memory *one = result->processes.items; one < end; one++) {
            const struct memory_point *point = one->points.items,
                                      *last = point + one->points.count - 1;
            if (time_ns <= point->time_unix_ns - step_ns || time_ns >= last->time_unix_ns + step_ns)
                continue;
            while (point < last && point[1].time_unix_ns - time_ns < time_ns - point->time_unix_ns)
                point++;
            sum_add(&sum, *point);
        }
        if (sum.counts[0] > 0)
            VECTOR_PUSH(arena, &result->points, sum_mean(&sum, time_ns));
    }
}

static int compare_ends(const void *left, const void *right)
{
    const struct life *a = left, *b = right;
    return COMPARE(b->last_unix_ns, a->last_unix_ns) ?: COMPARE(a->series->id, b->series->id);
}

static struct error *add_process(struct arena *arena, struct store *store, const struct life *life,
                                 snapshot_list *heaps, struct memory_course *course,
                                 struct memory_result *result)
{
    const struct series *series = life->series;
    struct series_range range = {series, series->first_unix_ns, series->last_unix_ns};
    gauge_point_list readings;
    struct gauge_set gauges;
    TRY(store_read_gauge_points(store, arena, &range, 1, POINT_COUNT, &readings));
    TRY(store_read_gauges(store, &range, 1, &gauges));
    if (!heaps->count && memory_needs_heaps(&readings))
        TRY(memory_list_heaps(arena, store,
                              (struct store_filter){series->service, result->side.release, NULL,
                                                    result->side.first_unix_ns,
                                                    result->side.last_unix_ns},
                              heaps));
    *course = memory_course_of(arena, readings, heaps, series->process);
    if (course->points.count)
        VECTOR_PUSH(arena, &result->processes,
                    (struct process_memory){series, course->points,
                                            gauges.of[GAUGE_RSS_BYTES].maximum,
                                            memory_course_last(course, GAUGE_CONTAINER_LIMIT_BYTES),
                                            memory_course_last(course, GAUGE_MEMORY_LIMIT_BYTES)});
    return NULL;
}

struct error *memory_describe(struct arena *arena, const struct side *side,
                              const struct diff_options *options, struct memory_result *out)
{
    *out = (struct memory_result){.side = side_summarize(side)};
    life_list lives = side->store ? lives_of(arena, &side->ranges) : (life_list){0};
    VECTOR_SORT(&lives, compare_ends);
    snapshot_list heaps = {0};
    struct gauge_point ends[2] = {{INT64_MAX}, {0}}; /* the earliest reading, and the latest */
    for (size_t i = 0; i < MIN(lives.count, GAUGED_PROCESS_COUNT); i++) {
        struct memory_course course;
        TRY(add_process(arena, side->store, &lives.items[i], &heaps, &course, out));
        if (course.points.count && course.readings.items[0].time_unix_ns < ends[0].time_unix_ns)
            ends[0] = course.readings.items[0];
        if (course.points.count && !ends[1].time_unix_ns)
            ends[1] = course.readings.items[course.readings.count - 1];
    }
    if (!out->processes.count)
        return error_new(ERROR_NOT_FOUND, NO_RSS_FORMAT, side->selector);
    if (lives.count > GAUGED_PROCESS_COUNT)
        ADD_MESSAGE(arena, &out->notes, "Gauges were followed in the newest %d processes.",
                    GAUGED_PROCESS_COUNT);
    average_processes(arena, out);
    out->parts = out->points.items[out->points.count - 1].parts;
    out->change = memory_change_explain(arena, &out->points.items[0].parts, &out->parts, ends[0].of,
                                        ends[1].of);
    if (isnan(out->parts.live))
        VECTOR_PUSH(arena, &out->notes,
                    "The parts of RSS need the go_memstats_* series on the metrics page.");
    if (options->top_count && out->processes.count > (size_t)options->top_count) {
        out->other_count = out->processes.count - (size_t)options->top_count;
        out->processes.count = (size_t)options->top_count;
    }
    return NULL;
}
