/* Reads ranges as observations, one range after another, by the rules of store/read_plan.h. */
#include "store/sqlite/cover.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/read/engine_api.h"
#include "store/sqlite/read/stack_table_reader.h"
#include "store/sqlite/read_transaction.h"

#include <inttypes.h>

/* The reading of one range. */
struct reader {
    struct sqlite_store *db;
    struct stack_table_reader *stack_table;
    struct arena scratch;
    struct series_record series;
    struct window window;
    bool only_measures;
    VECTOR(struct observation) observations; /* in the stack table's arena */
};

static void reader_release(struct reader *reader)
{
    arena_release(&reader->scratch);
}

static struct error *values_check(struct reader *reader, const struct observation *observation)
{
    const struct sample_types *sample_types = &reader->series.sample_types;
    for (size_t column = 0; column < sample_types->metric_count; column++) {
        int64_t size = 0;
        for (size_t row = 0; row < observation->row_count; row++) {
            int64_t value = observation->values[row * sample_types->metric_count + column];
            size = value_add(size, value < 0 ? -1 : 1, value);
        }
        if (size == VALUE_OVERFLOW)
            return error_new(ERROR_TOO_LARGE,
                             "%s: the sum of %s over %zu snapshots is past the limit of 2^63; ask "
                             "for a shorter time",
                             reader->db->connection.name, sample_types->metrics[column].name,
                             observation->snapshot_count);
    }
    return NULL;
}

static struct error *site_find(void *stack_table, int64_t id, uint32_t *out)
{
    return stack_table_site(stack_table, id, out);
}

static struct error *site_skip(void *unused, int64_t id, uint32_t *out)
{
    (void)unused;
    (void)id;
    *out = NO_INDEX;
    return NULL;
}

static struct error *observe(struct reader *reader, const struct site_sums *site_sums,
                             const struct time_stats *time_stats)
{
    struct arena *arena = reader->stack_table->arena;
    struct observation observation = observation_of(time_stats);
    TRY(observation_fill(&observation, arena, &site_sums->rows,
                         reader->only_measures ? site_skip : site_find, reader->stack_table));
    VECTOR_PUSH(arena, &reader->observations, observation);
    return values_check(reader, &observation);
}

/* One observation each, even of a stale one. */
static struct error *observe_snapshots(struct reader *reader, const struct snapshot *snapshots,
                                       size_t count)
{
    SCOPED(site_sums_release)
    struct site_sums site_sums = site_sums_of_all(&reader->series.sample_types);
    struct snapshot held = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(delta_chain_advance(reader->db, &site_sums, &held, &snapshots[i]));
        held.is_stale = false;
        struct time_stats time_stats = time_stats_of(&held);
        TRY(observe(reader, &site_sums, &time_stats));
    }
    return NULL;
}

static struct error *observe_bucket(struct reader *reader, const struct bucket *bucket)
{
    SCOPED(site_sums_release)
    struct site_sums site_sums = site_sums_of_all(&reader->series.sample_types);
    TRY(bucket_site_sums(reader->db, bucket->id, &site_sums));
    return observe(reader, &site_sums, &bucket->time_stats);
}

static struct error *read_each(struct reader *reader)
{
    snapshot_vector snapshots = {0};
    TRY(snapshots_collect(
        DB_QUERY(reader->db, SNAPSHOTS_FRESH, BIND_SERIES_WINDOW(&reader->series, reader->window)),
        &reader->scratch, &snapshots));
    return observe_snapshots(reader, snapshots.items, snapshots.count);
}

static struct error *read_slice(struct reader *reader, const struct cover *cover,
                                const struct slices *slices, size_t index,
                                struct chain_cursor *cursor)
{
    SCOPED(site_sums_release)
    struct site_sums site_sums = site_sums_of_levels(&reader->series.sample_types);
    struct time_stats time_stats = {0};
    id_list buckets = {0};
    for (size_t i = 0; i < cover->buckets.count; i++) {
        const struct bucket *bucket = &cover->buckets.items[i];
        if (slices_find(slices, &bucket->time_stats) != index)
            continue;
        time_stats_add(&time_stats, &bucket->time_stats);
        VECTOR_PUSH(&reader->scratch, &buckets, bucket->id);
    }
    TRY(buckets_sum(reader->db, &buckets, &site_sums));
    snapshot_vector snapshots = {0};
    for (size_t i = 0; i < cover->snapshots.count; i++) {
        const struct snapshot *snapshot = &cover->snapshots.items[i];
        struct time_stats own = time_stats_of(snapshot);
        if (slices_find(slices, &own) != index)
            continue;
        time_stats_add(&time_stats, &own);
        VECTOR_PUSH(&reader->scratch, &snapshots, *snapshot);
    }
    TRY(delta_chain_sum_fresh(reader->db, cursor, snapshots.items, snapshots.count, &site_sums));
    return time_stats.fresh_count ? observe(reader, &site_sums, &time_stats) : NULL;
}

static struct error *read_slices(struct reader *reader, const struct slices *slices)
{
    struct cover cover;
    TRY(cover_find(reader->db, &reader->scratch, &reader->series, reader->window, slices, &cover));
    SCOPED(chain_cursor_release)
    struct chain_cursor cursor = {site_sums_of_levels(&reader->series.sample_types)};
    for (size_t i = 0; i < slices->count; i++)
        TRY(read_slice(reader, &cover, slices, i, &cursor));
    return NULL;
}

static struct error *snapshot_find_last(struct reader *reader, struct window window,
                                        bool allows_stale, struct snapshot *out)
{
    return snapshot_first(DB_QUERY(reader->db, SNAPSHOT_LAST,
                                   BIND_SERIES_WINDOW(&reader->series, window),
                                   BIND_INTEGER("allows_stale", allows_stale)),
                          out);
}

static int observation_compare(const void *a, const void *b)
{
    return COMPARE(((const struct observation *)a)->time_unix_ns,
                   ((const struct observation *)b)->time_unix_ns);
}

static struct error *read_points(struct reader *reader, const struct cover *cover,
                                 const struct read_plan *plan)
{
    struct snapshot last;
    TRY(snapshot_find_last(reader, reader->window, false, &last));
    snapshot_vector points = {0};
    struct sample_points sample_points =
        sample_points_plan(plan, cover->time_stats.first_unix_ns, last.time_unix_ns);
    while (!window_is_empty(sample_points.rest)) {
        struct snapshot point;
        TRY(snapshot_first(DB_QUERY(reader->db, SNAPSHOTS_FRESH,
                                    BIND_SERIES_WINDOW(&reader->series, sample_points.rest)),
                           &point));
        if (!point.id)
            break;
        VECTOR_PUSH(&reader->scratch, &points, point);
        sample_points_advance(&sample_points, point.time_unix_ns);
    }
    if (last.id)
        VECTOR_PUSH(&reader->scratch, &points, last);
    TRY(observe_snapshots(reader, points.items, points.count));
    for (size_t i = 0; i < cover->checkpoints.count; i++)
        TRY(observe_bucket(reader, &cover->checkpoints.items[i]));
    VECTOR_SORT(&reader->observations, observation_compare);
    return NULL;
}

/* The best that there is for a window without anything fresh. */
static struct error *read_nearest(struct reader *reader, struct series_data *data)
{
    struct window before = {0, reader->window.until_unix_ns};
    struct snapshot snapshot;
    TRY(snapshot_find_last(reader, before, true, &snapshot));
    struct bucket bucket = {0};
    if (!snapshot.id)
        TRY(bucket_first(DB_QUERY(reader->db, BUCKET_NEAREST,
                                  BIND_INTEGER("series", reader->series.id),
                                  BIND_INTEGER("until_unix_ns", before.until_unix_ns)),
                         &bucket));
    if (bucket.id) {
        if (bucket.tier != TIER_CHECKPOINT)
            series_set_method(data, READ_SLICES);
        return observe_bucket(reader, &bucket);
    }
    if (!snapshot.id)
        return error_new(ERROR_NOT_FOUND, "%s has no snapshot of %s by that time",
                         reader->db->connection.name, data->series->instance);
    return observe_snapshots(reader, &snapshot, 1);
}

static struct error *read_window(struct reader *reader, const struct read_plan *plan,
                                 struct series_data *data)
{
    struct cover cover;
    TRY(cover_find(reader->db, &reader->scratch, &reader->series, reader->window, NULL, &cover));
    data->fresh_count = (size_t)cover.time_stats.fresh_count;
    enum read_method method = read_method_choose(plan, &reader->series.sample_types,
                                                 &cover.time_stats, cover.is_downsampled);
    series_set_method(data, method);
    if (method == READ_NEAREST)
        return read_nearest(reader, data);
    if (method == READ_EACH)
        return read_each(reader);
    if (method == READ_POINTS)
        TRY(read_points(reader, &cover, plan));
    if (reader->observations.count)
        return NULL;
    series_set_method(data, READ_SLICES);
    struct slices slices = slices_plan(plan, &cover.time_stats);
    return read_slices(reader, &slices);
}

static struct error *snapshot_load(struct sqlite_store *db, int64_t id, struct snapshot *out)
{
    TRY(snapshot_first(DB_QUERY(db, SNAPSHOT_GET, BIND_INTEGER("id", id)), out));
    if (!out->id)
        return error_new(ERROR_NOT_FOUND, "%s has no snapshot %" PRId64, db->connection.name, id);
    return NULL;
}

static struct error *reader_start(struct reader *reader, int64_t series)
{
    TRY(series_load(reader->db, &reader->scratch, series, &reader->series));
    if (!reader->series.id)
        return error_new(ERROR_NOT_FOUND, "%s: the snapshots were deleted meanwhile",
                         reader->db->connection.name);
    return NULL;
}

static struct error *read_range(struct stack_table_reader *stack_table,
                                const struct series_range *range, const struct read_plan *plan,
                                struct series_data *out)
{
    struct sqlite_store *db = stack_table->db;
    TRY(sqlite_store_check_deadline(db));
    SCOPED(reader_release)
    struct reader reader = {db, stack_table,
                            .window = window_of(range->since_unix_ns, range->until_unix_ns),
                            .only_measures = plan->only_measures};
    TRY(reader_start(&reader, range->series->id));
    *out = (struct series_data){.series = range->series};
    if (range->snapshot) {
        struct snapshot snapshot;
        TRY(snapshot_load(db, range->snapshot, &snapshot));
        series_set_method(out, READ_EACH);
        out->fresh_count = !snapshot.is_stale;
        TRY(observe_snapshots(&reader, &snapshot, 1));
    } else {
        TRY(read_window(&reader, plan, out));
    }
    out->observations = reader.observations.items;
    out->observation_count = reader.observations.count;
    return out->observation_count ? NULL : sqlite_store_damaged(db, "snapshot");
}

struct error *sqlite_store_read(struct store *store, struct arena *arena,
                                const struct series_range *ranges, size_t range_count,
                                const struct read_plan *plan, struct dataset *out)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    SCOPED(stack_table_reader_release)
    struct stack_table_reader stack_table = {db, arena, &out->stack_table};
    out->series_data = ARENA_ARRAY(arena, struct series_data, range_count);
    out->series_count = range_count;
    for (size_t i = 0; i < range_count; i++)
        TRY(read_range(&stack_table, &ranges[i], plan, &out->series_data[i]));
    return NULL;
}

struct error *sqlite_store_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                         struct profile **out)
{
    struct sqlite_store *db = (struct sqlite_store *)store;
    struct snapshot snapshot;
    TRY(snapshot_load(db, id, &snapshot));
    struct profile *profile = ARENA_NEW(arena, struct profile);
    SCOPED(stack_table_reader_release)
    struct stack_table_reader stack_table = {db, arena, &profile->stack_table};
    SCOPED(reader_release) struct reader reader = {db, &stack_table};
    TRY(series_load(db, arena, snapshot.series, &reader.series));
    if (!reader.series.id)
        return sqlite_store_damaged(db, "series");
    /* The stack table is new, so its sites come in the order of the rows. */
    TRY(observe_snapshots(&reader, &snapshot, 1));
    TRY(stack_table_restore_executable(&stack_table, snapshot.identity));
    profile->sample_types = reader.series.sample_types;
    profile->values = (int64_t *)reader.observations.items[0].values;
    profile->time_unix_ns = snapshot.time_unix_ns;
    profile->duration_ns = snapshot.duration_ns;
    *out = profile;
    return NULL;
}
