/* Reads spans as observations, by the rules of store/sqlite/read.c. All spans go through each stage
 * together, so that the number of requests does not grow with the number of processes. */
#include "store/answers.h"
#include "store/clickhouse/sum.h"
#include "store/clickhouse/tiling.h"
#include "store/rows.h"

/* What is still to be done for a span. */
enum stage { STAGE_DONE, STAGE_SURVEY, STAGE_NEAREST, STAGE_EACH, STAGE_POINTS, STAGE_SLICES };

struct job {
    const struct member *member;
    struct window window;
    enum stage stage;
    struct extent extent;
    block_vector points;
    struct track *track;
};

struct reader {
    struct cluster *cluster;
    struct arena *arena; /* of the answer */
    const struct read_plan *plan;
    struct job *jobs;
    size_t job_count;
    struct arena scratch;
    VECTOR(struct order) orders;
};

static void reader_release(struct reader *reader)
{
    arena_release(&reader->scratch);
}

static void track_reserve(struct reader *reader, struct job *job, size_t count)
{
    job->track->observations = ARENA_ARRAY(reader->arena, struct observation, count);
    job->stage = STAGE_DONE;
}

static void observe(struct reader *reader, struct job *job, const struct block *blocks,
                    size_t count)
{
    struct extent extent = {0};
    for (size_t i = 0; i < count; i++)
        extent_add(&extent, &blocks[i].extent);
    if (!extent.fresh_count) /* one stale snapshot, for want of a better */
        extent = extent_at(blocks->start_unix_ns, blocks->extent.duration_ns, false);
    struct track *track = job->track;
    struct observation *into =
        (struct observation *)&track->observations[track->observation_count++];
    *into = (struct observation){extent_mean_unix_ns(&extent), extent.duration_ns,
                                 (size_t)extent.fresh_count};
    struct order order = {job->member->series.layout,
                          arena_copy(&reader->scratch, blocks, count * sizeof *blocks), count,
                          track->has_counters, into};
    VECTOR_PUSH(&reader->scratch, &reader->orders, order);
}

static void observe_each(struct reader *reader, struct job *job, const struct block *blocks,
                         size_t count)
{
    track_reserve(reader, job, count);
    for (size_t i = 0; i < count; i++)
        observe(reader, job, &blocks[i], 1);
}

static block_vector tiles_fresh(struct tiling *tiling)
{
    block_vector *tiles = &tiling->tiles;
    size_t count = 0;
    for (size_t i = 0; i < tiles->count; i++)
        if (tiles->items[i].extent.fresh_count)
            tiles->items[count++] = tiles->items[i];
    tiles->count = count;
    return *tiles;
}

static size_t wanted_count(const struct reader *reader)
{
    return MAX(reader->plan->observation_count, 1);
}

static enum stage stage_of_long_span(const struct reader *reader, const struct job *job)
{
    bool has_counters = layout_has_temporality(job->member->series.layout, TEMPORALITY_COUNTER);
    return reader->plan->wants_counters && has_counters ? STAGE_POINTS : STAGE_SLICES;
}

static void job_read_slices(struct reader *reader, struct job *job, struct tiling *tiling)
{
    block_vector tiles = tiles_fresh(tiling);
    job->track->has_counters = false;
    track_reserve(reader, job, tiling->slices.count);
    for (size_t first = 0, end = 0; first < tiles.count; first = end) {
        size_t slice =
            slices_find(&tiling->slices, extent_mean_unix_ns(&tiles.items[first].extent));
        while (end < tiles.count &&
               slices_find(&tiling->slices, extent_mean_unix_ns(&tiles.items[end].extent)) <= slice)
            end++;
        observe(reader, job, &tiles.items[first], end - first);
    }
}

static void job_read_each(struct reader *reader, struct job *job, struct tiling *tiling)
{
    if (tiling->is_thinned) {
        job->stage = stage_of_long_span(reader, job);
        return;
    }
    block_vector tiles = tiles_fresh(tiling);
    job->track->fresh_count = tiles.count;
    observe_each(reader, job, tiles.items, tiles.count);
}

static void job_survey(struct reader *reader, struct job *job, struct tiling *tiling)
{
    job->extent = tiling->extent;
    job->track->fresh_count = (size_t)job->extent.fresh_count;
    bool has_sums = false;
    for (size_t i = 0; i < tiling->tiles.count; i++)
        has_sums |= tiling->tiles.items[i].tier != BLOCK_SNAPSHOT;
    if (!job->extent.fresh_count)
        job->stage = STAGE_NEAREST;
    else if (job->extent.fresh_count > STORE_RAW_SNAPSHOT_COUNT)
        job->stage = stage_of_long_span(reader, job);
    else if (has_sums)
        job->stage = STAGE_EACH;
    else
        job_read_each(reader, job, tiling);
}

/* Tiles the windows of the jobs at a stage, and hands each tiling to `use`. */
static struct error *stage_tile(struct reader *reader, enum stage stage,
                                void (*use)(struct reader *, struct job *, struct tiling *))
{
    SCOPED(arena_release) struct arena arena = {0};
    struct tiling *tilings = ARENA_ARRAY(&arena, struct tiling, reader->job_count);
    for (size_t i = 0; i < reader->job_count; i++) {
        const struct job *job = &reader->jobs[i];
        if (job->stage != stage)
            continue;
        tilings[i] =
            (struct tiling){job->member, job->window, .wants_snapshots = stage == STAGE_EACH};
        if (stage == STAGE_SLICES)
            tilings[i].slices = slices_plan(job->extent.first_unix_ns, job->extent.last_unix_ns,
                                            wanted_count(reader));
    }
    TRY(tilings_find(reader->cluster, &arena, tilings, reader->job_count, false));
    for (size_t i = 0; i < reader->job_count; i++)
        if (tilings[i].member)
            use(reader, &reader->jobs[i], &tilings[i]);
    return NULL;
}

/* The last snapshot for each job at a stage: by the window's end if stale ones will do, else within
 * the window. */
static struct error *stage_seek_last(struct reader *reader, enum stage stage, bool allows_stale,
                                     struct seek **out)
{
    *out = ARENA_ARRAY(&reader->scratch, struct seek, reader->job_count);
    for (size_t i = 0; i < reader->job_count; i++) {
        const struct job *job = &reader->jobs[i];
        struct window window = {allows_stale ? 0 : job->window.since_unix_ns,
                                job->window.until_unix_ns};
        if (job->stage == stage)
            (*out)[i] = (struct seek){job->member, window, true, allows_stale};
    }
    return blocks_seek(reader->cluster, *out, reader->job_count);
}

/* Adds the first snapshot after each of a few even steps, and the last. */
static struct error *points_seek(struct reader *reader)
{
    struct seek *lasts, *seeks = ARENA_ARRAY(&reader->scratch, struct seek, reader->job_count);
    TRY(stage_seek_last(reader, STAGE_POINTS, false, &lasts));
    for (size_t i = 0; i < reader->job_count; i++)
        if (lasts[i].found.id)
            seeks[i] = (struct seek){
                lasts[i].member,
                {reader->jobs[i].extent.first_unix_ns, lasts[i].found.start_unix_ns - 1}};
    int64_t step_count = (int64_t)wanted_count(reader);
    for (int64_t step = 1; step <= step_count; step++) {
        TRY(blocks_seek(reader->cluster, seeks, reader->job_count));
        for (size_t i = 0; i < reader->job_count; i++) {
            struct job *job = &reader->jobs[i];
            if (!seeks[i].found.id) {
                seeks[i].member = NULL;
                continue;
            }
            VECTOR_PUSH(&reader->scratch, &job->points, seeks[i].found);
            int64_t first_ns = job->extent.first_unix_ns;
            int64_t step_ns = (lasts[i].found.start_unix_ns - first_ns) / step_count;
            seeks[i].window.since_unix_ns =
                MAX(first_ns + step * step_ns, seeks[i].found.start_unix_ns + 1);
        }
    }
    for (size_t i = 0; i < reader->job_count; i++)
        if (lasts[i].found.id)
            VECTOR_PUSH(&reader->scratch, &reader->jobs[i].points, lasts[i].found);
    return NULL;
}

static void points_add_anchors(struct reader *reader, struct job *job, const block_vector *fetched)
{
    block_vector anchors = blocks_of(&reader->scratch, fetched, job->member, job->window);
    for (size_t i = 0; i < anchors.count; i++) {
        bool is_known = false;
        for (size_t j = 0; j < job->points.count; j++)
            is_known |= job->points.items[j].start_unix_ns == anchors.items[i].start_unix_ns;
        if (!is_known)
            VECTOR_PUSH(&reader->scratch, &job->points, anchors.items[i]);
    }
    VECTOR_SORT(&job->points, block_compare);
}

static struct error *stage_points(struct reader *reader)
{
    TRY(points_seek(reader));
    struct job *end = reader->jobs + reader->job_count;
    struct block_query query = {BLOCK_ANCHOR};
    for (const struct job *job = reader->jobs; job < end; job++)
        if (job->stage == STAGE_POINTS && job->member->top_tier >= BLOCK_ANCHOR)
            VECTOR_PUSH(&reader->scratch, &query.ranges,
                        (struct range){job->member->stream, job->window});
    block_vector fetched;
    TRY(blocks_fetch(reader->cluster, &reader->scratch, &query, &fetched));
    for (struct job *job = reader->jobs; job < end; job++) {
        if (job->stage != STAGE_POINTS)
            continue;
        points_add_anchors(reader, job, &fetched);
        job->track->has_levels = !job->points.count;
        if (job->points.count)
            observe_each(reader, job, job->points.items, job->points.count);
        else
            job->stage = STAGE_SLICES;
    }
    return NULL;
}

/* Of a series whose snapshots are gone: the last sum before the window's end, else the first. */
static struct error *job_read_remnant(struct reader *reader, struct job *job)
{
    struct tiling tiling = {job->member, ALL_TIME, .wants_snapshots = true};
    TRY(tilings_find(reader->cluster, &reader->scratch, &tiling, 1, false));
    block_vector tiles = tiles_fresh(&tiling);
    while (tiles.count > 1 &&
           tiles.items[tiles.count - 1].extent.first_unix_ns > job->window.until_unix_ns)
        tiles.count--;
    if (!tiles.count || tiles.items[tiles.count - 1].tier == BLOCK_SNAPSHOT)
        return error_new(ERROR_NOT_FOUND, "there is no snapshot of %s by that time",
                         job->member->series.instance);
    job->track->has_counters = false;
    observe_each(reader, job, &tiles.items[tiles.count - 1], 1);
    return NULL;
}

static struct error *stage_nearest(struct reader *reader)
{
    struct seek *seeks;
    TRY(stage_seek_last(reader, STAGE_NEAREST, true, &seeks));
    for (size_t i = 0; i < reader->job_count; i++) {
        if (seeks[i].found.id)
            observe_each(reader, &reader->jobs[i], &seeks[i].found, 1);
        else if (seeks[i].member)
            TRY(job_read_remnant(reader, &reader->jobs[i]));
    }
    return NULL;
}

static struct error *job_start(struct reader *reader, struct job *job, const struct span *span)
{
    *job->track = (struct track){.series = span->series, .has_levels = true, .has_counters = true};
    if (!span->snapshot) {
        job->stage = STAGE_SURVEY;
        job->window = window_of(span->since_unix_ns, span->until_unix_ns);
        return roster_find(reader->cluster, span->series, &job->member);
    }
    struct block block;
    TRY(block_need(reader->cluster, span->snapshot, &job->member, &block));
    job->track->fresh_count = (size_t)block.extent.fresh_count;
    observe_each(reader, job, &block, 1);
    return NULL;
}

struct error *cluster_read(struct cluster *cluster, struct arena *arena, const struct span *spans,
                           size_t span_count, const struct read_plan *plan, struct dataset *out)
{
    SCOPED(reader_release) struct reader reader = {cluster, arena, plan, NULL, span_count};
    reader.jobs = ARENA_ARRAY(&reader.scratch, struct job, span_count);
    out->tracks = ARENA_ARRAY(arena, struct track, span_count);
    out->track_count = span_count;
    for (size_t i = 0; i < span_count; i++) {
        reader.jobs[i].track = &out->tracks[i];
        TRY(job_start(&reader, &reader.jobs[i], &spans[i]));
    }
    TRY(stage_tile(&reader, STAGE_SURVEY, job_survey));
    TRY(stage_nearest(&reader));
    TRY(stage_tile(&reader, STAGE_EACH, job_read_each));
    TRY(stage_points(&reader));
    TRY(stage_tile(&reader, STAGE_SLICES, job_read_slices));
    for (size_t i = 0; i < span_count; i++)
        if (!out->tracks[i].observation_count)
            return error_new(ERROR_NOT_FOUND, "the snapshots were deleted meanwhile");
    return orders_fill(cluster, arena, reader.orders.items, reader.orders.count, &out->catalog);
}

struct error *cluster_read_snapshot(struct cluster *cluster, struct arena *arena, int64_t id,
                                    struct profile **out)
{
    const struct member *member;
    struct block block;
    TRY(block_need(cluster, id, &member, &block));
    const struct series *series = &member->series;
    struct profile *profile = ARENA_NEW(arena, struct profile);
    struct observation observation = {0};
    /* The catalog is new, so its sites come in the order of the rows. */
    TRY(orders_fill(cluster, arena, &(struct order){series->layout, &block, 1, true, &observation},
                    1, &profile->catalog));
    if (*series->binary)
        catalog_lead_with(arena, &profile->catalog, arena_text(arena, member->executable),
                          series->is_binary_certain ? arena_text(arena, series->binary) : "");
    profile->layout = *layout_copy(arena, series->layout);
    profile->values = (int64_t *)observation.values;
    profile->time_unix_ns = block.start_unix_ns;
    profile->duration_ns = block.extent.duration_ns;
    *out = profile;
    return NULL;
}
