#include "diff/analysis/memory_course.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/course_reader.h"
#include "diff/stats/live_heap.h"
#include "diff/stats/memory_parts.h"

#include <math.h>

enum { HEAP_TOTAL_COUNT = 240 };

struct memory_parts memory_parts_or_rss(const double reading[GAUGE_COUNT], double profile_bytes)
{
    struct memory_parts parts = {reading[GAUGE_RSS_BYTES], NAN, NAN, NAN, NAN, NAN};
    memory_parts_of(reading, profile_bytes, &parts);
    return parts;
}

/* The collector's goal counts the scanned part of the stacks, which most pages do not state. */
static bool is_blurred_by_stacks(const double reading[GAUGE_COUNT])
{
    return isnan(reading[GAUGE_LIVE_HEAP_BYTES]) &&
           live_heap_doubt(reading) > live_heap_of(reading) / 10;
}

bool memory_needs_heaps(const gauge_point_list *readings)
{
    const double *last = readings->count ? readings->items[readings->count - 1].of : NULL;
    return last && !isnan(last[GAUGE_RSS_BYTES]) && isnan(last[GAUGE_LIVE_HEAP_BYTES]) &&
           (isnan(last[GAUGE_GOGC_PERCENT]) || isnan(live_heap_of(last)) ||
            is_blurred_by_stacks(last));
}

struct error *memory_list_heaps(struct arena *arena, struct store *store,
                                struct store_filter filter, snapshot_list *out)
{
    filter.kind = "heap";
    int64_t step_ns = (filter.until_unix_ns - filter.since_unix_ns) / HEAP_TOTAL_COUNT;
    return store_list_snapshots(store, arena, &(struct snapshot_query){filter, .step_ns = step_ns},
                                out);
}

/* Where the page leaves the live heap unknown, or the profiles refute what it implies. */
static void take_live_from_heaps(gauge_point_list readings, const snapshot_list *heaps,
                                 int64_t process)
{
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(struct point) totals = {0};
    for (const struct snapshot_info *heap = heaps->items; heap < heaps->items + heaps->count;
         heap++)
        if (heap->process == process && text_equal(heap->metric, "inuse_space"))
            VECTOR_PUSH(&scratch, &totals, (struct point){heap->time_unix_ns, (double)heap->total});
    for (size_t i = 0, at = 0; totals.count && i < readings.count; i++) {
        struct gauge_point *point = &readings.items[i];
        while (at + 1 < totals.count && totals.items[at + 1].time_unix_ns - point->time_unix_ns <
                                            point->time_unix_ns - totals.items[at].time_unix_ns)
            at++;
        if (isnan(live_heap_beside(point->of, totals.items[at].value)) ||
            is_blurred_by_stacks(point->of))
            point->of[GAUGE_LIVE_HEAP_BYTES] = totals.items[at].value;
    }
}

struct memory_course memory_course_of(struct arena *arena, gauge_point_list readings,
                                      const snapshot_list *heaps, int64_t process)
{
    struct memory_course course = {readings};
    take_live_from_heaps(readings, heaps, process);
    for (size_t i = 0; i < readings.count; i++) {
        const double *reading = readings.items[i].of;
        if (!isnan(reading[GAUGE_RSS_BYTES]))
            VECTOR_PUSH(arena, &course.points,
                        (struct memory_point){
                            readings.items[i].time_unix_ns, memory_parts_or_rss(reading, NAN),
                            reading[GAUGE_GOROUTINES], gauge_points_traffic(&readings, i)});
    }
    return course;
}

struct error *memory_course_read(struct arena *arena, struct store *store,
                                 const struct series *series, struct memory_course *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    gauge_point_list readings = {0};
    snapshot_list heaps = {0};
    if (store)
        TRY(course_read_gauge_points(arena, store, series, &readings));
    if (memory_needs_heaps(&readings))
        TRY(memory_list_heaps(&scratch, store,
                              (struct store_filter){series->service, series->release, NULL,
                                                    series->first_unix_ns, series->last_unix_ns},
                              &heaps));
    *out = memory_course_of(arena, readings, &heaps, series->process);
    return NULL;
}

const char *memory_change_explain(struct arena *arena, const struct memory_parts *before,
                                  const struct memory_parts *after, const double *reading_before,
                                  const double *reading_after)
{
    return after->rss > 1.05 * before->rss && !isnan(after->garbage - before->garbage)
               ? memory_parts_explain(arena, before, after, reading_before, reading_after)
               : NULL;
}

const char *memory_course_explain(struct arena *arena, const struct memory_course *course,
                                  int64_t since_unix_ns)
{
    const struct gauge_point *first = NULL, *last = NULL;
    struct memory_parts before = {0}, after = {0};
    for (const struct gauge_point *point = course->readings.items;
         point < course->readings.items + course->readings.count; point++) {
        if (!memory_parts_of(point->of, NAN, &after))
            continue;
        last = point;
        if (!first || point->time_unix_ns <= since_unix_ns) {
            first = point;
            before = after;
        }
    }
    return first ? memory_change_explain(arena, &before, &after, first->of, last->of) : NULL;
}

double memory_course_last(const struct memory_course *course, enum gauge gauge)
{
    for (size_t i = course->readings.count; i-- > 0;)
        if (!isnan(course->readings.items[i].of[gauge]))
            return course->readings.items[i].of[gauge];
    return NAN;
}

enum held { HELD_HEAP, HELD_RSS, HELD_RSS_WITHOUT_GARBAGE, HELD_GO_WITHOUT_GARBAGE };

static double held_bytes(enum held held, const struct gauge_point *point)
{
    struct memory_parts parts = memory_parts_or_rss(point->of, NAN);
    switch (held) {
    case HELD_RSS:
        return parts.rss;
    case HELD_RSS_WITHOUT_GARBAGE:
        return parts.rss - parts.garbage;
    case HELD_GO_WITHOUT_GARBAGE:
        return parts.live + parts.stacks + parts.runtime;
    default:
        return point->of[GAUGE_LIVE_HEAP_BYTES];
    }
}

/* GOMEMLIMIT takes the room for garbage away before a higher limit is reached. Once it does, the
 * parts are known only from a page that states the live heap. */
static enum held choose_held(const struct memory_course *course, double limit, bool is_go_limit)
{
    if (!course->points.count)
        return HELD_HEAP;
    const double *last = course->readings.items[course->readings.count - 1].of;
    bool has_parts = !isnan(course->points.items[course->points.count - 1].parts.garbage) &&
                     !isnan(live_heap_of(last));
    if (is_go_limit)
        return has_parts ? HELD_GO_WITHOUT_GARBAGE : HELD_HEAP;
    return has_parts && last[GAUGE_MEMORY_LIMIT_BYTES] < limit ? HELD_RSS_WITHOUT_GARBAGE
                                                               : HELD_RSS;
}

struct memory_limit memory_course_project(const struct memory_course *course, int64_t given,
                                          const struct memory_growth *growth)
{
    static const char *const names[] = {"the live heap", "RSS", "RSS without garbage",
                                        "Go's memory without garbage"};
    double container = memory_course_last(course, GAUGE_CONTAINER_LIMIT_BYTES),
           go_limit = memory_course_last(course, GAUGE_MEMORY_LIMIT_BYTES);
    struct memory_limit limit = {NAN, .now = NAN, .seconds_left = NAN};
    bool is_go_limit = !given && isnan(container);
    if (is_go_limit && isnan(go_limit))
        return limit;
    limit.value = given ? (double)given : is_go_limit ? go_limit : container;
    limit.source = given ? "--limit" : is_go_limit ? "GOMEMLIMIT" : "container";
    enum held held = choose_held(course, limit.value, is_go_limit);
    /* GOMEMLIMIT knows nothing of memory outside Go, but it is the best guess at the container's.
     */
    if (is_go_limit && growth->is_outside_heap && course->points.count)
        held = HELD_RSS;
    limit.held = names[held];
    SCOPED(arena_release) struct arena scratch = {0};
    struct course since = {0};
    limit.now = growth->heap_bytes;
    for (const struct gauge_point *point = course->readings.items;
         point < course->readings.items + course->readings.count; point++) {
        double value = held_bytes(held, point);
        if (isnan(value))
            continue;
        limit.now = value;
        if (point->time_unix_ns >= growth->onset_unix_ns)
            VECTOR_PUSH(&scratch, &since.points,
                        (struct course_point){point->time_unix_ns, (double)point->reading_count,
                                              value, 0, NAN, NAN, NAN});
    }
    /* RSS can lag behind a leak, where an earlier peak has left it room. */
    double per_hour = growth->per_hour;
    if (growth->onset_unix_ns && since.points.count >= GROWTH_COLLECTION_COUNT) {
        struct stretch stretch = stretch_measure(&since, 0);
        per_hour = fmax(per_hour, stretch_recent_pace(&stretch));
    }
    if (per_hour > 0 && !isnan(limit.now))
        limit.seconds_left = fmax(0, limit.value - limit.now) / per_hour * 3600;
    return limit;
}
