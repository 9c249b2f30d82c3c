/* Reads spans as observations, by the rules of store/read_plan.h. All spans go through each stage
 * together, so that the number of requests does not grow with the number of processes. */
#include "store/clickhouse/cover.h"
#include "store/clickhouse/sum.h"
#include "store/list_helpers.h"

struct job {
    const struct member *member;
    struct window window;
    struct extent extent;
    enum method method;
    bool is_done;
    struct steps steps;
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

static void job_set_method(struct job *job, enum method method)
{
    job->method = method;
    track_set_method(job->track, method);
}

static bool job_awaits(const struct job *job, enum method method)
{
    return !job->is_done && job->method == method;
}

static void track_reserve(struct reader *reader, struct job *job, size_t count)
{
    job->track->observations = ARENA_ARRAY(reader->arena, struct observation, count);
    job->is_done = true;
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
    *into = observation_of(&extent);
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

static void job_read_slices(struct reader *reader, struct job *job, struct tiling *tiling)
{
    block_vector tiles = tiles_fresh(tiling);
    track_reserve(reader, job, tiling->slices.count);
    for (size_t first = 0, end = 0; first < tiles.count; first = end) {
        size_t slice = slices_find(&tiling->slices, &tiles.items[first].extent);
        while (end < tiles.count && slices_find(&tiling->slices, &tiles.items[end].extent) <= slice)
            end++;
        observe(reader, job, &tiles.items[first], end - first);
    }
}

static void job_choose(const struct reader *reader, struct job *job, const struct tiling *tiling)
{
    job_set_method(job, method_choose(reader->plan, job->member->series.layout, &job->extent,
                                      tiling->is_thinned));
}

/* That a sum was thinned shows only once it has been opened. */
static void job_read_each(struct reader *reader, struct job *job, struct tiling *tiling)
{
    job_choose(reader, job, tiling);
    if (job->method != METHOD_EACH)
        return;
    block_vector tiles = tiles_fresh(tiling);
    job->track->fresh_count = tiles.count;
    observe_each(reader, job, tiles.items, tiles.count);
}

static void job_survey(struct reader *reader, struct job *job, struct tiling *tiling)
{
    job->extent = tiling->extent;
    job->track->fresh_count = (size_t)job->extent.fresh_count;
    job_choose(reader, job, tiling);
    bool has_sums = false;
    for (size_t i = 0; i < tiling->tiles.count; i++)
        has_sums |= tiling->tiles.items[i].tier != BLOCK_SNAPSHOT;
    if (!has_sums)
        job_read_each(reader, job, tiling);
}

/* Tiles the windows of the jobs that await a method, and hands each tiling to `use`. */
static struct error *stage_tile(struct reader *reader, enum method method,
                                void (*use)(struct reader *, struct job *, struct tiling *))
{
    SCOPED(arena_release) struct arena arena = {0};
    struct tiling *tilings = ARENA_ARRAY(&arena, struct tiling, reader->job_count);
    for (size_t i = 0; i < reader->job_count; i++) {
        const struct job *job = &reader->jobs[i];
        if (!job_awaits(job, method))
            continue;
        tilings[i] =
            (struct tiling){job->member, job->window, .wants_snapshots = method == METHOD_EACH};
        if (method == METHOD_SLICES)
            tilings[i].slices = slices_plan(reader->plan, &job->extent);
    }
    TRY(tilings_find(reader->cluster, &arena, tilings, reader->job_count, false));
    for (size_t i = 0; i < reader->job_count; i++)
        if (tilings[i].member)
            use(reader, &reader->jobs[i], &tilings[i]);
    return NULL;
}

/* The last snapshot for each job that awaits a method: by the window's end if stale ones will do,
 * else within the window. */
static struct error *stage_seek_last(struct reader *reader, enum method method, bool allows_stale,
                                     struct seek **out)
{
    *out = ARENA_ARRAY(&reader->scratch, struct seek, reader->job_count);
    for (size_t i = 0; i < reader->job_count; i++) {
        const struct job *job = &reader->jobs[i];
        struct window window = {allows_stale ? 0 : job->window.since_unix_ns,
                                job->window.until_unix_ns};
        if (job_awaits(job, method))
            (*out)[i] = (struct seek){job->member, window, true, allows_stale};
    }
    return blocks_seek(reader->cluster, *out, reader->job_count);
}

/* Takes the point that a seek has found, and aims it at the next. False if there is no next. */
static bool job_step(struct reader *reader, struct job *job, struct seek *seek)
{
    if (seek->found.id) {
        VECTOR_PUSH(&reader->scratch, &job->points, seek->found);
        steps_pass(&job->steps, seek->found.start_unix_ns);
    }
    bool has_next = seek->found.id && !window_is_empty(job->steps.rest);
    *seek = (struct seek){has_next ? job->member : NULL, job->steps.rest};
    return has_next;
}

static struct error *points_seek(struct reader *reader)
{
    struct seek *lasts, *seeks = ARENA_ARRAY(&reader->scratch, struct seek, reader->job_count);
    TRY(stage_seek_last(reader, METHOD_POINTS, false, &lasts));
    for (size_t i = 0; i < reader->job_count; i++) {
        struct job *job = &reader->jobs[i];
        if (!lasts[i].found.id)
            continue;
        job->steps =
            steps_plan(reader->plan, job->extent.first_unix_ns, lasts[i].found.start_unix_ns);
        seeks[i] = (struct seek){job->member, job->steps.rest};
    }
    for (bool has_next = true; has_next;) {
        TRY(blocks_seek(reader->cluster, seeks, reader->job_count));
        has_next = false;
        for (size_t i = 0; i < reader->job_count; i++)
            has_next |= job_step(reader, &reader->jobs[i], &seeks[i]);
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
        if (job_awaits(job, METHOD_POINTS) && job->member->top_tier >= BLOCK_ANCHOR)
            VECTOR_PUSH(&reader->scratch, &query.ranges,
                        (struct range){job->member->stream, job->window});
    block_vector fetched;
    TRY(blocks_fetch(reader->cluster, &reader->scratch, &query, &fetched));
    for (struct job *job = reader->jobs; job < end; job++) {
        if (!job_awaits(job, METHOD_POINTS))
            continue;
        points_add_anchors(reader, job, &fetched);
        if (job->points.count)
            observe_each(reader, job, job->points.items, job->points.count);
        else
            job_set_method(job, METHOD_SLICES);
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
    job_set_method(job, METHOD_SLICES);
    observe_each(reader, job, &tiles.items[tiles.count - 1], 1);
    return NULL;
}

static struct error *stage_nearest(struct reader *reader)
{
    struct seek *seeks;
    TRY(stage_seek_last(reader, METHOD_NEAREST, true, &seeks));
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
    *job->track = (struct track){.series = span->series};
    if (!span->snapshot) {
        job->window = window_of(span->since_unix_ns, span->until_unix_ns);
        return roster_find(reader->cluster, span->series, &job->member);
    }
    struct block block;
    TRY(block_need(reader->cluster, span->snapshot, &job->member, &block));
    job_set_method(job, METHOD_EACH);
    job->track->fresh_count = (size_t)block.extent.fresh_count;
    observe_each(reader, job, &block, 1);
    return NULL;
}

struct error *cluster_read(struct store *store, struct arena *arena, const struct span *spans,
                           size_t span_count, const struct read_plan *plan, struct dataset *out)
{
    struct cluster *cluster = cluster_of(store);
    SCOPED(reader_release) struct reader reader = {cluster, arena, plan, NULL, span_count};
    reader.jobs = ARENA_ARRAY(&reader.scratch, struct job, span_count);
    out->tracks = ARENA_ARRAY(arena, struct track, span_count);
    out->track_count = span_count;
    for (size_t i = 0; i < span_count; i++) {
        reader.jobs[i].track = &out->tracks[i];
        TRY(job_start(&reader, &reader.jobs[i], &spans[i]));
    }
    TRY(stage_tile(&reader, METHOD_NONE, job_survey));
    TRY(stage_nearest(&reader));
    TRY(stage_tile(&reader, METHOD_EACH, job_read_each));
    TRY(stage_points(&reader));
    TRY(stage_tile(&reader, METHOD_SLICES, job_read_slices));
    for (size_t i = 0; i < span_count; i++)
        if (!out->tracks[i].observation_count)
            return error_new(ERROR_NOT_FOUND, "the snapshots were deleted meanwhile");
    return orders_fill(cluster, arena, reader.orders.items, reader.orders.count, &out->catalog);
}

struct error *cluster_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                    struct profile **out)
{
    struct cluster *cluster = cluster_of(store);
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
