#include "diff/analysis/course_reader.h"

#include "base/text.h"
#include "base/top_n.h"
#include "base/units.h"
#include "diff/names/filter.h"
#include "diff/side/side_gauges.h"
#include "store/window.h"

#include <math.h>

/* Each piece is this many times as long as the finer ones together, with them. */
enum { PIECE_RATIO = 6, MOST_PIECE_COUNT = 6, FINEST_SNAPSHOT_COUNT = 90 };

enum { EARLIER_RELEASE_COUNT = 3 };

/* Where heaps are too large for this, points are merged. No chosen process is left out. */
enum { PIECE_ROW_BUDGET = 3000000 };

typedef VECTOR(const struct series *) series_refs;

struct pieces {
    struct series_range of[MOST_PIECE_COUNT + 1]; /* finest first */
    size_t count, fine_count;                     /* the second are read reading by reading */
};

static struct pieces cut_life(const struct series *series, int64_t since_unix_ns,
                              bool is_fine_at_start)
{
    int64_t until_unix_ns = series->last_unix_ns, length_ns = until_unix_ns - since_unix_ns;
    struct pieces pieces = {.count = 1, .fine_count = 1};
    size_t count = series->snapshot_count;
    for (size_t most = STORE_RAW_SNAPSHOT_COUNT; count > most && pieces.count < MOST_PIECE_COUNT;
         most = FINEST_SNAPSHOT_COUNT) {
        count /= PIECE_RATIO;
        pieces.count++;
    }
    for (size_t i = pieces.count; i-- > 0; length_ns /= PIECE_RATIO) {
        int64_t finer_ns = i ? length_ns / PIECE_RATIO + 1 : 0;
        pieces.of[i] = is_fine_at_start ? (struct series_range){series, since_unix_ns + finer_ns,
                                                                since_unix_ns + length_ns}
                                        : (struct series_range){series, until_unix_ns - length_ns,
                                                                until_unix_ns - finer_ns};
    }
    return pieces;
}

static struct pieces split_off_end(struct pieces pieces)
{
    if (pieces.count == 1)
        return pieces;
    memmove(pieces.of + 1, pieces.of, pieces.count++ * sizeof *pieces.of);
    pieces.of[0].since_unix_ns = pieces.of[1].until_unix_ns--;
    pieces.fine_count++;
    return pieces;
}

static struct pieces pieces_of(const struct course_source *source, const struct series *series)
{
    if (source->later)
        return cut_life(series, series->first_unix_ns, true);
    struct pieces pieces =
        cut_life(series, series_settled_unix_ns(series, source->options->warmup_ns), false);
    return source->ends_exactly ? split_off_end(pieces) : pieces;
}

/* Whole hours come from rollups, which cost far less than their snapshots. */
static size_t point_count_of(const struct series_range *piece)
{
    size_t hour_count = (size_t)((piece->until_unix_ns - piece->since_unix_ns) / HOUR_NS);
    return hour_count < STRETCH_PART_COUNT ? PIECE_POINT_COUNT
                                           : MIN(hour_count - 1, PIECE_POINT_COUNT);
}

static int compare_gauge_points(const void *left, const void *right)
{
    return COMPARE(((const struct gauge_point *)left)->time_unix_ns,
                   ((const struct gauge_point *)right)->time_unix_ns);
}

static struct error *read_pieces(struct arena *arena, struct store *store,
                                 const struct pieces *pieces, gauge_point_list *out)
{
    *out = (gauge_point_list){0};
    for (size_t i = 0; i < pieces->count; i++) {
        gauge_point_list points = {0};
        TRY(store_read_gauge_points(store, arena, &pieces->of[i], 1,
                                    i >= pieces->fine_count
                                        ? MIN(2 * point_count_of(&pieces->of[i]), PIECE_POINT_COUNT)
                                        : STORE_RAW_SNAPSHOT_COUNT,
                                    &points));
        if (!i)
            *out = points;
        for (size_t at = 0; i && at < points.count; at++)
            VECTOR_PUSH(arena, out, points.items[at]);
    }
    if (pieces->count > 1)
        VECTOR_SORT(out, compare_gauge_points);
    return NULL;
}

struct error *course_read_gauge_points(struct arena *arena, struct store *store,
                                       const struct series *series, gauge_point_list *out)
{
    struct pieces pieces = split_off_end(cut_life(series, series->first_unix_ns, false));
    return read_pieces(arena, store, &pieces, out);
}

/* Single hours, ever further apart towards the start, and then the last minutes. */
static struct error *read_sketch(struct arena *arena, const struct course_source *source,
                                 const struct series *series, gauge_point_list *out)
{
    int64_t since_ns = series_settled_unix_ns(series, source->options->warmup_ns),
            recent_ns = time_floor(series->last_unix_ns - 15 * MINUTE_NS, HOUR_NS),
            widest_ns =
                MAX(time_floor((recent_ns - since_ns) / STRETCH_PART_COUNT, HOUR_NS), HOUR_NS);
    range_list hours = {0};
    for (int64_t start_ns = recent_ns - HOUR_NS; start_ns >= since_ns;
         start_ns -= MIN(MAX(time_floor((recent_ns - start_ns) / 2, HOUR_NS), HOUR_NS), widest_ns))
        VECTOR_PUSH(arena, &hours, (struct series_range){series, start_ns, start_ns + HOUR_NS - 1});
    struct gauge_set *sums = ARENA_ARRAY(arena, struct gauge_set, hours.count);
    TRY(store_read_gauges(source->side->store, hours.items, hours.count, sums));
    TRY(store_read_gauge_points(source->side->store, arena,
                                &(struct series_range){series, recent_ns, series->last_unix_ns}, 1,
                                PIECE_POINT_COUNT, out));
    for (size_t i = 0; i < hours.count; i++) {
        struct gauge_point point = {hours.items[i].since_unix_ns + HOUR_NS / 2};
        gauge_sets_mean(&sums[i], 1, point.of);
        for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++)
            point.reading_count = MAX(point.reading_count, sums[i].of[gauge].count);
        if (point.reading_count)
            VECTOR_PUSH(arena, out, point);
    }
    VECTOR_SORT(out, compare_gauge_points);
    return NULL;
}

static bool has_course(const struct series_range *range)
{
    return !range->snapshot && range->series->snapshot_count > 1;
}

/* The series of each process that has the most snapshots. */
static series_refs list_processes(struct arena *arena, const struct side *side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map places = {0};
    series_refs processes = {0};
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series *series = side->ranges.items[i].series;
        if (!has_course(&side->ranges.items[i]))
            continue;
        bool is_new;
        uint64_t *place =
            map_insert(&scratch, &places, side->store ? (uint64_t)series->process : i, &is_new);
        if (is_new) {
            *place = processes.count;
            VECTOR_PUSH(arena, &processes, series);
        } else if (series->snapshot_count > processes.items[*place]->snapshot_count) {
            processes.items[*place] = series;
        }
    }
    return processes;
}

/* Those with enough readings for a verdict first, and of those the ones that were seen last. */
static series_refs keep_most_telling(struct arena *arena, series_refs all, size_t count)
{
    if (all.count <= count)
        return all;
    struct top_n top_n = {.limit = count};
    for (uint32_t i = 0; i < all.count; i++)
        top_n_offer(arena, &top_n,
                    (struct top_n_item){i, all.items[i]->snapshot_count >= LEAK_COLLECTION_COUNT,
                                        (double)all.items[i]->last_unix_ns,
                                        all.items[i]->instance});
    top_n_finish(&top_n);
    series_refs kept = {0};
    for (size_t i = 0; i < top_n.rows.count; i++)
        VECTOR_PUSH(arena, &kept, all.items[top_n.rows.items[i].key]);
    return kept;
}

/* A saved baseline has only each gauge's least and greatest value. It may have risen from the one
 * to the other, so that is what later releases are allowed. */
static void add_saved_gauges(struct course_table *table, const struct side_data *saved)
{
    for (size_t i = 0; saved->gauges && i < saved->dataset.series_count; i++) {
        const struct series_data *data = &saved->dataset.series_data[i];
        uint32_t process = course_table_find_process(table, data->series);
        struct gauge_point ends[] = {
            {data->observations[0].time_unix_ns, 1},
            {data->observations[data->observation_count - 1].time_unix_ns, 1}};
        for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++) {
            const struct gauge_summary *summary = &saved->gauges[i].of[gauge];
            ends[0].of[gauge] = summary->count ? summary->minimum : NAN;
            ends[1].of[gauge] = summary->count ? summary->maximum : NAN;
        }
        if (process != NO_INDEX && ends[0].time_unix_ns < ends[1].time_unix_ns)
            course_table_add_gauges(table, process, &(gauge_point_list){ends, 2, 2});
    }
}

struct error *course_read_gauges(const struct course_source *source, struct course_table *out)
{
    const struct side *side = source->side;
    series_refs all = list_processes(source->arena, side),
                kept = keep_most_telling(source->arena, all, GAUGED_PROCESS_COUNT);
    *out = course_table_new(source->arena, kept.items, kept.count);
    course_table_add_gauge_rows(out);
    if (!side->store && source->later && kept.count)
        add_saved_gauges(out, side->side_data[0]);
    for (size_t i = 0; side->store && i < kept.count; i++) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct pieces pieces = pieces_of(source, kept.items[i]);
        gauge_point_list points;
        bool is_long = kept.items[i]->last_unix_ns - kept.items[i]->first_unix_ns > 6 * HOUR_NS;
        TRY(source->is_sketch && is_long ? read_sketch(&scratch, source, kept.items[i], &points)
                                         : read_pieces(&scratch, side->store, &pieces, &points));
        course_table_add_gauges(out, i, &points);
    }
    return NULL;
}

/* How far the end of a course is above its lowest part. */
static double final_rise(const struct course *course)
{
    if (!course->points.count)
        return 0;
    struct stretch stretch = stretch_measure(course, 0);
    double lowest = INFINITY;
    for (size_t i = 0; i < stretch.part_count; i++)
        lowest = fmin(lowest, stretch.parts[i].value);
    return course_last(course)->value - lowest;
}

/* From the totals of the snapshots, for processes without gauges. */
static struct error *rate_by_totals(const struct course_source *source,
                                    const struct course_table *table, double *rises)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct series *first = table->processes[0];
    struct snapshot_query query = {
        .filter = {first->service, first->release, first->sample_types->kind, INT64_MAX}};
    struct map places = {0};
    for (size_t i = 0; i < table->process_count; i++) {
        const struct series *series = table->processes[i];
        *map_insert(&scratch, &places, (uint64_t)series->process, NULL) = i;
        if (!text_equal(series->release, query.filter.release))
            query.filter.release = NULL;
        query.filter.since_unix_ns = MIN(query.filter.since_unix_ns, series->first_unix_ns);
        query.filter.until_unix_ns = MAX(query.filter.until_unix_ns, series->last_unix_ns);
        query.step_ns += (series->last_unix_ns - series->first_unix_ns) /
                         (int64_t)(table->process_count * PIECE_POINT_COUNT);
    }
    snapshot_list snapshots = {0};
    TRY(store_list_snapshots(source->side->store, &scratch, &query, &snapshots));
    struct course *totals = ARENA_ARRAY(&scratch, struct course, table->process_count);
    for (const struct snapshot_info *snapshot = snapshots.items;
         snapshot < snapshots.items + snapshots.count; snapshot++) {
        const uint64_t *place = map_find(&places, (uint64_t)snapshot->process);
        if (place && snapshot->time_unix_ns >= series_settled_unix_ns(table->processes[*place],
                                                                      source->options->warmup_ns))
            VECTOR_PUSH(&scratch, &totals[*place].points,
                        (struct course_point){snapshot->time_unix_ns, 1, (double)snapshot->total});
    }
    for (size_t i = 0; i < table->process_count; i++)
        if (isnan(rises[i]))
            rises[i] = final_rise(&totals[i]);
    return NULL;
}

static struct error *rate_processes(const struct course_source *source,
                                    const struct course_table *gauges,
                                    const struct course_table *table, double *rises)
{
    size_t row = text_equal(source->options->kind, "heap") ? COURSE_LIVE : COURSE_GOROUTINES;
    bool lacks_gauges = false;
    for (size_t i = 0; i < table->process_count; i++) {
        uint32_t process = course_table_find_process(gauges, table->processes[i]);
        const struct course *course =
            process == NO_INDEX ? NULL : &gauges->rows.items[row].courses[process];
        rises[i] = course && course->points.count ? final_rise(course) : NAN;
        lacks_gauges |= isnan(rises[i]);
    }
    return lacks_gauges ? rate_by_totals(source, table, rises) : NULL;
}

/* Half are spread evenly over those that have enough snapshots, and the rest grew most. */
static struct error *choose_processes(const struct course_source *source,
                                      const struct course_table *gauges, struct course_table *table)
{
    SCOPED(arena_release) struct arena scratch = {0};
    size_t count = table->process_count;
    double *rises = ARENA_ARRAY(&scratch, double, count);
    TRY(rate_processes(source, gauges, table, rises));
    index_vector mature = {0};
    for (uint32_t i = 0; i < count; i++)
        if (table->processes[i]->snapshot_count > LEAK_COLLECTION_COUNT)
            VECTOR_PUSH(&scratch, &mature, i);
    size_t pool_count = mature.count ? mature.count : count,
           typical_count = MIN(pool_count, DETAILED_PROCESS_COUNT / 2);
    series_refs chosen = {0};
    for (size_t i = 0; i < typical_count; i++) {
        size_t place = i * (pool_count - 1) / MAX(typical_count - 1, 1);
        place = mature.count ? mature.items[place] : place;
        VECTOR_PUSH(source->arena, &chosen, table->processes[place]);
        rises[place] = NAN;
    }
    struct top_n top_n = {.limit = DETAILED_PROCESS_COUNT - typical_count};
    for (uint32_t i = 0; i < count; i++)
        if (!isnan(rises[i]))
            top_n_offer(&scratch, &top_n,
                        (struct top_n_item){i, 0, rises[i], table->processes[i]->instance});
    top_n_finish(&top_n);
    for (size_t i = 0; i < top_n.rows.count; i++)
        VECTOR_PUSH(source->arena, &chosen, table->processes[top_n.rows.items[i].key]);
    *table = course_table_new(source->arena, chosen.items, chosen.count);
    table->typical_count = typical_count;
    table->candidate_count = count;
    return NULL;
}

static bool has_levels_of(const struct side *side, const struct series_range *range,
                          const struct diff_options *options)
{
    const struct sample_types *types = range->series->sample_types;
    return side_range_has(side, range, options->kind, options->metric) &&
           types->metrics[sample_types_find_metric(types, options->metric)].temporality ==
               TEMPORALITY_LEVEL;
}

/* A side reads all that its series span, so a piece is a series of its own. */
static const struct series *add_piece(struct side *side, const struct series_range *piece)
{
    struct series *series = arena_copy(side->arena, piece->series, sizeof *series);
    series->first_unix_ns = piece->since_unix_ns;
    series->last_unix_ns = piece->until_unix_ns;
    VECTOR_PUSH(side->arena, &side->ranges,
                (struct series_range){series, piece->since_unix_ns, piece->until_unix_ns});
    return series;
}

static struct side side_for_pieces(struct arena *arena, const struct side *whole)
{
    struct side side = *whole;
    side.arena = arena;
    if (side.store)
        side.ranges = (range_list){0};
    return side;
}

/* Adds one piece of each process. A side that is not in a store, or is small, is read whole. */
static struct error *read_piece(const struct course_source *source, size_t piece, bool is_whole,
                                const struct course_table *later_table, struct course_table *table)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct diff_options options = *source->options;
    options.matches_ages = options.normalizes = false;
    options.warmup_ns = is_whole && !source->later ? options.warmup_ns : 0;
    struct side sides[2] = {side_for_pieces(&scratch, source->side)};
    size_t point_count = PIECE_POINT_COUNT;
    if (is_whole)
        sides[0].ranges = source->side->ranges;
    for (size_t i = 0; !is_whole && i < table->process_count; i++) {
        struct pieces pieces = pieces_of(source, table->processes[i]);
        if (piece >= pieces.count)
            continue;
        course_table_alias(table, add_piece(&sides[0], &pieces.of[piece]), i);
        point_count = MIN(point_count, point_count_of(&pieces.of[piece]));
    }
    /* Renames are paired with the last snapshots of the later side. */
    if (source->later)
        sides[1] = side_for_pieces(&scratch, source->later);
    for (size_t i = 0; sides[1].store && i < later_table->process_count; i++) {
        const struct series *series = later_table->processes[i];
        add_piece(&sides[1],
                  &(struct series_range){series, series->last_unix_ns, series->last_unix_ns});
    }
    struct inputs inputs;
    TRY(inputs_open(&scratch, (struct side *const[]){&sides[0], &sides[1]}, source->later ? 2 : 1,
                    &options,
                    (struct inputs_plan){BY_OWNER, point_count, PIECE_ROW_BUDGET,
                                         .least_process_count = DETAILED_PROCESS_COUNT},
                    &inputs));
    struct grouping grouping;
    grouping_build(&inputs, inputs.measure.by, DETAIL_FUNCTIONS, &grouping);
    if (!table->rows.count)
        course_table_choose_rows(table, &grouping, 0);
    course_table_add_profiles(table, &grouping, 0);
    return NULL;
}

struct error *course_read_profiles(const struct course_source *source, struct course_table *gauges,
                                   const struct course_table *later_table, struct course_table *out)
{
    const struct side *side = source->side;
    series_refs processes = {0};
    size_t range_count = 0, piece_count = 0;
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct series_range *range = &side->ranges.items[i];
        if (!has_levels_of(side, range, source->options))
            continue;
        range_count++;
        if (has_course(range))
            VECTOR_PUSH(source->arena, &processes, range->series);
    }
    *out = course_table_new(source->arena, processes.items, processes.count);
    if (!processes.count)
        return NULL;
    if (side->store && processes.count > DETAILED_PROCESS_COUNT)
        TRY(choose_processes(source, gauges, out));
    if (source->later)
        course_table_copy_rows(out, later_table);
    for (size_t i = 0; i < out->process_count; i++)
        piece_count = MAX(piece_count, pieces_of(source, out->processes[i]).count);
    bool is_whole = !side->store || (piece_count == 1 && range_count <= DETAILED_PROCESS_COUNT);
    for (size_t piece = 0; piece < (is_whole ? 1 : piece_count); piece++)
        TRY(read_piece(source, piece, is_whole, later_table, out));
    course_table_join(out, gauges,
                      text_equal(source->options->metric, "inuse_space") &&
                          !filter_drops_samples(&source->options->filters));
    return NULL;
}

struct error *course_find_earlier(struct arena *arena, const struct side *side, struct side *out)
{
    *out = side_of_store(arena, side->store, "earlier releases", (range_list){0});
    if (!side->is_stored)
        return NULL;
    const struct series *newest = side->ranges.items[side->ranges.count - 1].series;
    release_list releases;
    TRY(store_list_releases(side->store, arena, newest->service, &releases));
    for (size_t i = releases.count, count = 0; i-- > 0 && count < EARLIER_RELEASE_COUNT;) {
        const struct release_info *release = &releases.items[i];
        if (text_equal(release->name, newest->release) ||
            release->first_unix_ns >= newest->first_unix_ns)
            continue;
        series_list series;
        TRY(store_list_series(side->store, arena,
                              &(struct store_filter){release->service, release->name}, &series));
        range_list ranges = ranges_of(arena, &series, NULL, 0);
        for (size_t at = 0; at < ranges.count; at++)
            VECTOR_PUSH(arena, &out->ranges, ranges.items[at]);
        count++;
    }
    return NULL;
}
