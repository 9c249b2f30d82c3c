#include "diff/stats/course_table.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "diff/rows/location.h"
#include "diff/stats/comparison.h"
#include "diff/stats/live_heap.h"
#include "diff/stats/memory_parts.h"

#include <math.h>

/* How far real services wander with no leak. RSS also holds whatever pages of the binary and of
 * other files happen to be mapped, which come and go by tens of MiB. */
static const double heap_drift_share = 0.02, count_drift_share = 0.03, rss_drift_share = 0.05;
static const double file_drift = 8 * MIB, part_drift = 2 * MIB;

/* A sound heap takes at most this many times the collector's goal. */
static const double usual_heap_ratio = 1.25;

struct course_table course_table_new(struct arena *arena, const struct series **processes,
                                     size_t count)
{
    struct course_table table = {arena, processes, count, count, count};
    for (size_t i = 0; i < count; i++)
        course_table_alias(&table, processes[i], i);
    return table;
}

void course_table_alias(struct course_table *table, const struct series *series, size_t process)
{
    *map_insert(table->arena, &table->processes_by_series, (uintptr_t)series, NULL) = process;
}

double course_min_change(const struct diff_options *options, const char *unit, double size)
{
    if (options->min_change.is_given)
        return amount_resolve(options->min_change, size, unit);
    return fmax(measure_least_change(&(struct measure){.unit = unit}), size / 100);
}

static uint64_t location_hash(const struct location *location)
{
    uint64_t hash = hash_text(location->name, 0);
    for (size_t i = 0; i < location->frames.count; i++)
        hash = hash_text(location->frames.items[i], hash);
    return hash;
}

static void add_row(struct course_table *table, struct course_row row)
{
    row.courses = ARENA_ARRAY(table->arena, struct course, table->process_count);
    row.witnesses = NULL;
    for (size_t i = 0; i < table->process_count; i++)
        row.courses[i].started_unix_ns = table->processes[i]->started_unix_ns;
    if (table->rows.count != COURSE_TOTAL)
        *map_insert(table->arena, &table->rows_by_name, location_hash(&row.location), NULL) =
            table->rows.count;
    VECTOR_PUSH(table->arena, &table->rows, row);
}

void course_table_copy_rows(struct course_table *table, const struct course_table *other)
{
    for (size_t i = 0; i < other->rows.count; i++)
        add_row(table, other->rows.items[i]);
}

static void sum_observation(const struct grouping *grouping, size_t side,
                            const struct series_data *data, size_t at, struct row_sums *sums)
{
    const struct inputs *inputs = grouping->inputs;
    struct site_groups map = grouping_map(grouping, side);
    struct columns columns = columns_find(data, inputs->measure.metric);
    row_sums_clear(sums, true);
    row_sums_add(sums, inputs->name_table.sides[side].stack_table, data, at, &columns, &map);
}

void course_table_choose_rows(struct course_table *table, const struct grouping *grouping,
                              size_t side)
{
    enum { LAST_COUNT = 3 };
    SCOPED(arena_release) struct arena scratch = {0};
    const struct inputs *inputs = grouping->inputs;
    const char *unit = arena_text(table->arena, inputs->measure.unit);
    struct row_sums sums = row_sums_new(&scratch, grouping->keys.count);
    bool *is_chosen = ARENA_ARRAY(&scratch, bool, grouping->keys.count);
    for (size_t i = 0; i < inputs->sides[side].series_data.count; i++) {
        const struct series_data *data = inputs->sides[side].series_data.items[i];
        if (!map_find(&table->processes_by_series, (uintptr_t)data->series))
            continue;
        for (size_t at = data->observation_count - MIN(data->observation_count, LAST_COUNT);
             at < data->observation_count; at++) {
            sum_observation(grouping, side, data, at, &sums);
            double count = (double)data->observations[at].snapshot_count;
            double least =
                course_min_change(inputs->options, unit, sums.of[KEY_JUDGED].value / count);
            for (size_t k = 0; k < sums.count; k++)
                is_chosen[sums.keys[k]] |= sums.of[sums.keys[k]].value / count >= least;
        }
    }
    bool is_count = text_equal(unit, "count");
    struct trend_rule rule = {.drift_share = is_count ? count_drift_share : heap_drift_share,
                              .is_count = is_count};
    for (uint32_t key = KEY_JUDGED; key < grouping->keys.count; key++) {
        if (key != KEY_JUDGED && (!is_chosen[key] || key == grouping->profiler_key))
            continue;
        struct location location = location_of_key(grouping, key);
        add_row(table, (struct course_row){location_copy(table->arena, &location), unit,
                                           .rule = rule, .is_judged = true});
    }
}

/* The key of each row, or NO_INDEX. */
static const uint32_t *match_keys(struct arena *arena, const struct course_table *table,
                                  const struct grouping *grouping)
{
    uint32_t *keys = ARENA_ARRAY(arena, uint32_t, table->rows.count);
    struct map names = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        keys[row] = row == COURSE_TOTAL ? KEY_JUDGED : NO_INDEX;
        map_insert(arena, &names, hash_text(table->rows.items[row].location.name, 0), NULL);
    }
    for (uint32_t key = FIRST_ROW_KEY; key < grouping->keys.count; key++) {
        if (!map_find(&names, hash_text(grouping->keys.items[key].name, 0)))
            continue;
        struct location location = location_of_key(grouping, key);
        const uint64_t *row = map_find(&table->rows_by_name, location_hash(&location));
        if (row)
            keys[*row] = key;
    }
    return keys;
}

static void course_insert(struct arena *arena, struct course *course, struct course_point point,
                          double size)
{
    VECTOR_PUSH(arena, &course->points, point);
    size_t at = course->points.count - 1;
    for (; at && course->points.items[at - 1].time_unix_ns > point.time_unix_ns; at--)
        course->points.items[at] = course->points.items[at - 1];
    course->points.items[at] = point;
    if (at == course->points.count - 1)
        course->size = size;
}

void course_table_add_profiles(struct course_table *table, const struct grouping *grouping,
                               size_t side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct input_side *source = &grouping->inputs->sides[side];
    const uint32_t *keys = match_keys(&scratch, table, grouping);
    struct row_sums sums = row_sums_new(&scratch, grouping->keys.count);
    for (size_t i = 0; i < source->series_data.count; i++) {
        const struct series_data *data = source->series_data.items[i];
        const uint64_t *process = map_find(&table->processes_by_series, (uintptr_t)data->series);
        struct columns columns = columns_find(data, grouping->inputs->measure.metric);
        double unknown = columns.allocated == NO_INDEX ? NAN : 0;
        for (size_t at = 0; process && data->fresh_count && at < data->observation_count; at++) {
            sum_observation(grouping, side, data, at, &sums);
            double count = (double)data->observations[at].snapshot_count;
            for (size_t row = 0; row < table->rows.count; row++) {
                struct row_sum sum =
                    keys[row] == NO_INDEX ? (struct row_sum){0} : sums.of[keys[row]];
                struct course *course = &table->rows.items[row].courses[*process];
                course->quantum = columns.sampling == SAMPLED_EXACTLY ? 0 : columns.quantum;
                course_insert(table->arena, course,
                              (struct course_point){data->observations[at].time_unix_ns, count,
                                                    sum.value / count, sum.variance / count,
                                                    sum.allocated / count + unknown,
                                                    sum.allocated_variance / count + unknown, NAN},
                              sums.of[KEY_JUDGED].value / count);
            }
        }
    }
}

void course_table_add_gauge_rows(struct course_table *table)
{
    static const struct course_row rows[GAUGE_COURSE_COUNT] = {
        [COURSE_LIVE] = {{"live heap"}, "bytes", .is_judged = true},
        [COURSE_GARBAGE] = {{"garbage and idle heap"}, "bytes"},
        [COURSE_STACKS] = {{"stacks"}, "bytes", .is_judged = true},
        [COURSE_RUNTIME] = {{"the runtime's tables"}, "bytes", .is_judged = true},
        [COURSE_OTHER] = {{"memory outside Go"}, "bytes", .is_judged = true},
        [COURSE_SLACK] = {{"idle and fragmented heap"}, "bytes", .is_judged = true},
        [COURSE_RSS] = {{"RSS"}, "bytes", .is_judged = true},
        [COURSE_UNSPLIT_RSS] = {{"RSS"}, "bytes", .is_judged = true},
        [COURSE_GOROUTINES] = {{"goroutines"}, "count", .is_judged = true},
    };
    const struct trend_rule rules[GAUGE_COURSE_COUNT] = {
        [COURSE_LIVE] = {.drift_share = heap_drift_share},
        [COURSE_GARBAGE] = {.drift_share = rss_drift_share, .drift = part_drift},
        [COURSE_STACKS] = {.drift_share = rss_drift_share, .drift = part_drift},
        [COURSE_RUNTIME] = {.drift_share = rss_drift_share, .drift = part_drift},
        [COURSE_OTHER] = {.drift_share = rss_drift_share, .drift = file_drift, .is_lasting = true},
        [COURSE_SLACK] = {.drift_share = rss_drift_share, .drift = file_drift},
        [COURSE_RSS] = {.drift_share = rss_drift_share, .drift = file_drift},
        [COURSE_UNSPLIT_RSS] = {.drift_share = rss_drift_share, .drift = file_drift},
        [COURSE_GOROUTINES] = {.drift_share = count_drift_share, .is_count = true},
    };
    for (size_t i = 0; i < GAUGE_COURSE_COUNT; i++) {
        struct course_row row = rows[i];
        row.location.file = row.location.dso = "";
        row.rule = rules[i];
        add_row(table, row);
    }
    for (size_t i = COURSE_STACKS; i <= COURSE_SLACK; i++)
        table->rows.items[i].witnesses = table->rows.items[COURSE_RSS].courses;
}

double gauge_points_traffic(const gauge_point_list *points, size_t at)
{
    if (points->count < 2)
        return NAN;
    const struct gauge_point *later = &points->items[MAX(at, 1)], *earlier = later - 1;
    double rate = (later->of[GAUGE_REQUESTS] - earlier->of[GAUGE_REQUESTS]) * SECOND_NS /
                  (double)(later->time_unix_ns - earlier->time_unix_ns);
    return isfinite(rate) && rate >= 0 ? rate : NAN;
}

void course_table_add_gauges(struct course_table *table, size_t process,
                             const gauge_point_list *points)
{
    enum { MISSED_READING_COUNT = 2 };
    for (size_t at = 0; at < points->count; at++) {
        const double *reading = points->items[at].of;
        struct memory_parts parts = {NAN, NAN, NAN, NAN, NAN, NAN};
        memory_parts_of(reading, NAN, &parts);
        /* Stacks that grow must not pass for heap, and mapped files can be dropped at any time. */
        double live = isnan(reading[GAUGE_LIVE_HEAP_BYTES])
                          ? live_heap_of(reading) - live_heap_doubt(reading)
                          : reading[GAUGE_LIVE_HEAP_BYTES];
        double files = fmax(0, reading[GAUGE_RSS_BYTES] - reading[GAUGE_RSS_ANON_BYTES]);
        double slack = parts.live + parts.garbage - usual_heap_ratio * reading[GAUGE_NEXT_GC_BYTES];
        const double values[GAUGE_COURSE_COUNT] = {
            [COURSE_LIVE] = live,
            [COURSE_GARBAGE] = parts.garbage,
            [COURSE_STACKS] = parts.stacks,
            [COURSE_RUNTIME] = parts.runtime,
            [COURSE_OTHER] = parts.other - files,
            [COURSE_SLACK] = slack < 0 ? 0 : slack,
            [COURSE_RSS] = reading[GAUGE_RSS_BYTES],
            [COURSE_UNSPLIT_RSS] = isnan(parts.rss) ? reading[GAUGE_RSS_BYTES] - files : NAN,
            [COURSE_GOROUTINES] = reading[GAUGE_GOROUTINES],
        };
        for (size_t row = 0; row < GAUGE_COURSE_COUNT; row++) {
            bool is_of_rss = row != COURSE_LIVE && row != COURSE_GOROUTINES;
            if (!isnan(values[row]))
                course_insert(table->arena, &table->rows.items[row].courses[process],
                              (struct course_point){points->items[at].time_unix_ns,
                                                    (double)points->items[at].reading_count,
                                                    values[row], 0, NAN, NAN,
                                                    gauge_points_traffic(points, at)},
                              is_of_rss ? values[COURSE_RSS] : values[row]);
        }
    }
    /* Once GOMEMLIMIT holds the collector's goal down, the live heap can no longer be derived. Its
     * past must not be taken for its present. */
    struct course *live = &table->rows.items[COURSE_LIVE].courses[process];
    if (live->points.count && points->count > MISSED_READING_COUNT &&
        course_last(live)->time_unix_ns <
            points->items[points->count - 1 - MISSED_READING_COUNT].time_unix_ns)
        live->points.count = 0;
}

uint32_t course_table_find_process(const struct course_table *table, const struct series *series)
{
    for (uint32_t i = 0; i < table->process_count; i++)
        if (table->processes[i] == series ||
            (series->process && table->processes[i]->process == series->process))
            return i;
    return NO_INDEX;
}

static const struct course *fullest_course(const struct course_table *table, size_t process)
{
    const struct course *fullest = &table->rows.items[0].courses[process];
    for (size_t row = 1; row < table->rows.count; row++)
        if (table->rows.items[row].courses[process].points.count > fullest->points.count)
            fullest = &table->rows.items[row].courses[process];
    return fullest;
}

static void take_traffic(struct course_table *profiles, size_t process, const struct course *gauge)
{
    const struct course *total = &profiles->rows.items[COURSE_TOTAL].courses[process];
    for (size_t at = 0; at < total->points.count && gauge->points.count; at++) {
        size_t nearest =
            MIN(course_find(gauge, total->points.items[at].time_unix_ns), gauge->points.count - 1);
        for (size_t row = 0; row < profiles->rows.count; row++)
            profiles->rows.items[row].courses[process].points.items[at].traffic =
                gauge->points.items[nearest].traffic;
    }
}

void course_table_join(struct course_table *profiles, struct course_table *gauges, bool is_heap)
{
    if (!profiles->rows.count)
        return;
    struct course *totals = ARENA_ARRAY(gauges->arena, struct course, gauges->process_count);
    for (size_t i = 0; i < profiles->process_count; i++) {
        uint32_t process = course_table_find_process(gauges, profiles->processes[i]);
        if (process == NO_INDEX)
            continue;
        take_traffic(profiles, i, fullest_course(gauges, process));
        totals[process] = profiles->rows.items[COURSE_TOTAL].courses[i];
    }
    if (is_heap)
        gauges->rows.items[COURSE_LIVE].witnesses = totals;
}

bool course_table_is_running(const struct course_table *table, size_t process)
{
    enum { MISSED_SCRAPE_COUNT = 3 };
    const struct series *series = table->processes[process];
    int64_t interval_ns = (series->last_unix_ns - series->first_unix_ns) /
                          (int64_t)MAX(series->snapshot_count - 1, 1);
    for (size_t i = 0; i < table->process_count; i++)
        if (table->processes[i]->last_unix_ns >
                series->last_unix_ns + MISSED_SCRAPE_COUNT * interval_ns ||
            (text_equal(table->processes[i]->instance, series->instance) &&
             table->processes[i]->first_unix_ns > series->last_unix_ns))
            return false;
    return true;
}
