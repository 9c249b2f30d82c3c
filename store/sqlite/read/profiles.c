/* Reads spans as observations, one span after another, by the rules of store/read_plan.h. */
#include "store/sqlite/cover.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/read/engine_api.h"
#include "store/sqlite/read/stack_table_reader.h"
#include "store/sqlite/read_transaction.h"

#include <inttypes.h>

/* The reading of one span. */
struct reader {
    struct database *db;
    struct catalog_reader *catalog;
    struct arena scratch;
    struct series_record series;
    struct window window;
    VECTOR(struct observation) observations; /* in the catalog's arena */
};

static void reader_release(struct reader *reader)
{
    arena_release(&reader->scratch);
}

static struct error *values_check(struct reader *reader, const struct observation *observation)
{
    const struct layout *layout = &reader->series.layout;
    for (size_t column = 0; column < layout->metric_count; column++) {
        int64_t size = 0;
        for (size_t row = 0; row < observation->row_count; row++) {
            int64_t value = observation->values[row * layout->metric_count + column];
            size = value_add(size, value < 0 ? -1 : 1, value);
        }
        if (size == VALUE_OVERFLOW)
            return error_new(ERROR_TOO_LARGE,
                             "%s: the sum of %s over %zu snapshots is past the limit of 2^63; ask "
                             "for a shorter time",
                             reader->db->connection.name, layout->metrics[column].name,
                             observation->snapshot_count);
    }
    return NULL;
}

static struct error *site_find(void *catalog, int64_t id, uint32_t *out)
{
    return catalog_site(catalog, id, out);
}

static struct error *observe(struct reader *reader, const struct tally *tally,
                             const struct extent *extent)
{
    struct arena *arena = reader->catalog->arena;
    struct observation observation = observation_of(extent);
    TRY(observation_fill(&observation, arena, &tally->rows, site_find, reader->catalog));
    VECTOR_PUSH(arena, &reader->observations, observation);
    return values_check(reader, &observation);
}

/* One observation each, even of a stale one. */
static struct error *observe_snapshots(struct reader *reader, const struct snapshot *snapshots,
                                       size_t count)
{
    SCOPED(tally_release) struct tally tally = tally_of_all(&reader->series.layout);
    struct snapshot held = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(chain_advance(reader->db, &tally, &held, &snapshots[i]));
        held.is_stale = false;
        struct extent extent = extent_of(&held);
        TRY(observe(reader, &tally, &extent));
    }
    return NULL;
}

static struct error *observe_bucket(struct reader *reader, const struct bucket *bucket)
{
    SCOPED(tally_release) struct tally tally = tally_of_all(&reader->series.layout);
    TRY(bucket_tally(reader->db, bucket->id, &tally));
    return observe(reader, &tally, &bucket->extent);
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
                                const struct slices *slices, size_t index)
{
    SCOPED(tally_release) struct tally tally = tally_of_levels(&reader->series.layout);
    struct extent extent = {0};
    for (size_t i = 0; i < cover->buckets.count; i++) {
        const struct bucket *bucket = &cover->buckets.items[i];
        if (slices_find(slices, &bucket->extent) != index)
            continue;
        extent_add(&extent, &bucket->extent);
        TRY(bucket_tally(reader->db, bucket->id, &tally));
    }
    snapshot_vector snapshots = {0};
    for (size_t i = 0; i < cover->snapshots.count; i++) {
        const struct snapshot *snapshot = &cover->snapshots.items[i];
        struct extent own = extent_of(snapshot);
        if (slices_find(slices, &own) != index)
            continue;
        extent_add(&extent, &own);
        VECTOR_PUSH(&reader->scratch, &snapshots, *snapshot);
    }
    TRY(chain_sum_fresh(reader->db, snapshots.items, snapshots.count, &tally));
    return extent.fresh_count ? observe(reader, &tally, &extent) : NULL;
}

static struct error *read_slices(struct reader *reader, const struct slices *slices)
{
    struct cover cover;
    TRY(cover_find(reader->db, &reader->scratch, &reader->series, reader->window, slices, &cover));
    for (size_t i = 0; i < slices->count; i++)
        TRY(read_slice(reader, &cover, slices, i));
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
    struct steps steps = steps_plan(plan, cover->extent.first_unix_ns, last.time_unix_ns);
    while (!window_is_empty(steps.rest)) {
        struct snapshot point;
        TRY(snapshot_first(
            DB_QUERY(reader->db, SNAPSHOTS_FRESH, BIND_SERIES_WINDOW(&reader->series, steps.rest)),
            &point));
        if (!point.id)
            break;
        VECTOR_PUSH(&reader->scratch, &points, point);
        steps_pass(&steps, point.time_unix_ns);
    }
    if (last.id)
        VECTOR_PUSH(&reader->scratch, &points, last);
    TRY(observe_snapshots(reader, points.items, points.count));
    for (size_t i = 0; i < cover->anchors.count; i++)
        TRY(observe_bucket(reader, &cover->anchors.items[i]));
    VECTOR_SORT(&reader->observations, observation_compare);
    return NULL;
}

/* The best that there is for a window without anything fresh. */
static struct error *read_nearest(struct reader *reader, struct track *track)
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
        if (bucket.tier != TIER_ANCHOR)
            track_set_method(track, METHOD_SLICES);
        return observe_bucket(reader, &bucket);
    }
    if (!snapshot.id)
        return error_new(ERROR_NOT_FOUND, "%s has no snapshot of %s by that time",
                         reader->db->connection.name, track->series->instance);
    return observe_snapshots(reader, &snapshot, 1);
}

static struct error *read_window(struct reader *reader, const struct read_plan *plan,
                                 struct track *track)
{
    struct cover cover;
    TRY(cover_find(reader->db, &reader->scratch, &reader->series, reader->window, NULL, &cover));
    track->fresh_count = (size_t)cover.extent.fresh_count;
    enum method method =
        method_choose(plan, &reader->series.layout, &cover.extent, cover.is_thinned);
    track_set_method(track, method);
    if (method == METHOD_NEAREST)
        return read_nearest(reader, track);
    if (method == METHOD_EACH)
        return read_each(reader);
    if (method == METHOD_POINTS)
        TRY(read_points(reader, &cover, plan));
    if (reader->observations.count)
        return NULL;
    track_set_method(track, METHOD_SLICES);
    struct slices slices = slices_plan(plan, &cover.extent);
    return read_slices(reader, &slices);
}

static struct error *snapshot_load(struct database *db, int64_t id, struct snapshot *out)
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

static struct error *read_span(struct catalog_reader *catalog, const struct span *span,
                               const struct read_plan *plan, struct track *out)
{
    struct database *db = catalog->db;
    TRY(database_check_deadline(db));
    SCOPED(reader_release)
    struct reader reader = {db, catalog,
                            .window = window_of(span->since_unix_ns, span->until_unix_ns)};
    TRY(reader_start(&reader, span->series->id));
    *out = (struct track){.series = span->series};
    if (span->snapshot) {
        struct snapshot snapshot;
        TRY(snapshot_load(db, span->snapshot, &snapshot));
        track_set_method(out, METHOD_EACH);
        out->fresh_count = !snapshot.is_stale;
        TRY(observe_snapshots(&reader, &snapshot, 1));
    } else {
        TRY(read_window(&reader, plan, out));
    }
    out->observations = reader.observations.items;
    out->observation_count = reader.observations.count;
    return out->observation_count ? NULL : database_damaged(db, "snapshot");
}

struct error *database_read(struct store *store, struct arena *arena, const struct span *spans,
                            size_t span_count, const struct read_plan *plan, struct dataset *out)
{
    struct database *db = (struct database *)store;
    SCOPED(catalog_reader_release) struct catalog_reader catalog = {db, arena, &out->catalog};
    out->tracks = ARENA_ARRAY(arena, struct track, span_count);
    out->track_count = span_count;
    for (size_t i = 0; i < span_count; i++)
        TRY(read_span(&catalog, &spans[i], plan, &out->tracks[i]));
    return NULL;
}

struct error *database_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                     struct profile **out)
{
    struct database *db = (struct database *)store;
    struct snapshot snapshot;
    TRY(snapshot_load(db, id, &snapshot));
    struct profile *profile = ARENA_NEW(arena, struct profile);
    SCOPED(catalog_reader_release) struct catalog_reader catalog = {db, arena, &profile->catalog};
    SCOPED(reader_release) struct reader reader = {db, &catalog};
    TRY(series_load(db, arena, snapshot.series, &reader.series));
    if (!reader.series.id)
        return database_damaged(db, "series");
    /* The catalog is new, so its sites come in the order of the rows. */
    TRY(observe_snapshots(&reader, &snapshot, 1));
    TRY(catalog_restore_executable(&catalog, snapshot.traits));
    profile->layout = reader.series.layout;
    profile->values = (int64_t *)reader.observations.items[0].values;
    profile->time_unix_ns = snapshot.time_unix_ns;
    profile->duration_ns = snapshot.duration_ns;
    *out = profile;
    return NULL;
}
