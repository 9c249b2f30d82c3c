/* Reads ranges as observations, by the rules of store/read_plan.h. All ranges go through each stage
 * together, so that the number of requests does not grow with the number of processes. */
#include "store/clickhouse/cover.h"
#include "store/clickhouse/sum.h"
#include "store/list_helpers.h"

struct job {
    const struct merged_series *merged;
    struct window window;
    struct time_stats time_stats;
    enum read_method method;
    bool is_done;
    struct sample_points sample_points;
    block_vector points;
    struct series_data *data;
};

struct reader {
    struct clickhouse_store *cluster;
    struct arena *arena; /* of the answer */
    const struct read_plan *plan;
    struct job *jobs;
    size_t job_count;
    struct arena scratch;
    VECTOR(struct sum_request) requests;
};

static void reader_release(struct reader *reader)
{
    arena_release(&reader->scratch);
}

static void job_set_method(struct job *job, enum read_method method)
{
    job->method = method;
    series_set_method(job->data, method);
}

static bool job_awaits(const struct job *job, enum read_method method)
{
    return !job->is_done && job->method == method;
}

static void series_reserve(struct reader *reader, struct job *job, size_t count)
{
    job->data->observations = ARENA_ARRAY(reader->arena, struct observation, count);
    job->is_done = true;
}

static void observe(struct reader *reader, struct job *job, const struct block *blocks,
                    size_t count)
{
    struct time_stats time_stats = {0};
    for (size_t i = 0; i < count; i++)
        time_stats_add(&time_stats, &blocks[i].time_stats);
    if (!time_stats.fresh_count) /* one stale snapshot, for want of a better */
        time_stats = time_stats_at(blocks->start_unix_ns, blocks->time_stats.duration_ns, false);
    struct series_data *data = job->data;
    struct observation *into = (struct observation *)&data->observations[data->observation_count++];
    *into = observation_of(&time_stats);
    struct sum_request request = {job->merged->series.sample_types,
                                  arena_copy(&reader->scratch, blocks, count * sizeof *blocks),
                                  count, data->has_counters, into};
    VECTOR_PUSH(&reader->scratch, &reader->requests, request);
}

static void observe_each(struct reader *reader, struct job *job, const struct block *blocks,
                         size_t count)
{
    series_reserve(reader, job, count);
    for (size_t i = 0; i < count; i++)
        observe(reader, job, &blocks[i], 1);
}

static block_vector blocks_fresh(struct block_cover *cover)
{
    block_vector *blocks = &cover->blocks;
    size_t count = 0;
    for (size_t i = 0; i < blocks->count; i++)
        if (blocks->items[i].time_stats.fresh_count)
            blocks->items[count++] = blocks->items[i];
    blocks->count = count;
    return *blocks;
}

static void job_read_slices(struct reader *reader, struct job *job, struct block_cover *cover)
{
    block_vector blocks = blocks_fresh(cover);
    series_reserve(reader, job, cover->slices.count);
    for (size_t first = 0, end = 0; first < blocks.count; first = end) {
        size_t slice = slices_find(&cover->slices, &blocks.items[first].time_stats);
        while (end < blocks.count &&
               slices_find(&cover->slices, &blocks.items[end].time_stats) <= slice)
            end++;
        observe(reader, job, &blocks.items[first], end - first);
    }
}

static void job_choose(const struct reader *reader, struct job *job,
                       const struct block_cover *cover)
{
    job_set_method(job, read_method_choose(reader->plan, job->merged->series.sample_types,
                                           &job->time_stats, cover->is_downsampled));
}

/* That a sum was downsampled shows only once it has been opened. */
static void job_read_each(struct reader *reader, struct job *job, struct block_cover *cover)
{
    job_choose(reader, job, cover);
    if (job->method != READ_EACH)
        return;
    block_vector blocks = blocks_fresh(cover);
    job->data->fresh_count = blocks.count;
    observe_each(reader, job, blocks.items, blocks.count);
}

static void job_survey(struct reader *reader, struct job *job, struct block_cover *cover)
{
    job->time_stats = cover->time_stats;
    job->data->fresh_count = (size_t)job->time_stats.fresh_count;
    job_choose(reader, job, cover);
    bool has_sums = false;
    for (size_t i = 0; i < cover->blocks.count; i++)
        has_sums |= cover->blocks.items[i].tier != BLOCK_SNAPSHOT;
    if (!has_sums)
        job_read_each(reader, job, cover);
}

/* Covers the windows of the jobs that await a method, and hands each cover to `use`. */
static struct error *stage_cover(struct reader *reader, enum read_method method,
                                 void (*use)(struct reader *, struct job *, struct block_cover *))
{
    SCOPED(arena_release) struct arena arena = {0};
    struct block_cover *covers = ARENA_ARRAY(&arena, struct block_cover, reader->job_count);
    for (size_t i = 0; i < reader->job_count; i++) {
        const struct job *job = &reader->jobs[i];
        if (!job_awaits(job, method))
            continue;
        covers[i] =
            (struct block_cover){job->merged, job->window, .wants_snapshots = method == READ_EACH};
        if (method == READ_SLICES)
            covers[i].slices = slices_plan(reader->plan, &job->time_stats);
    }
    TRY(block_covers_find(reader->cluster, &arena, covers, reader->job_count, false));
    for (size_t i = 0; i < reader->job_count; i++)
        if (covers[i].merged)
            use(reader, &reader->jobs[i], &covers[i]);
    return NULL;
}

/* The last snapshot for each job that awaits a method: by the window's end if stale ones will do,
 * else within the window. */
static struct error *stage_seek_last(struct reader *reader, enum read_method method,
                                     bool allows_stale, struct seek **out)
{
    *out = ARENA_ARRAY(&reader->scratch, struct seek, reader->job_count);
    for (size_t i = 0; i < reader->job_count; i++) {
        const struct job *job = &reader->jobs[i];
        struct window window = {allows_stale ? 0 : job->window.since_unix_ns,
                                job->window.until_unix_ns};
        if (job_awaits(job, method))
            (*out)[i] = (struct seek){job->merged, window, true, allows_stale};
    }
    return blocks_seek(reader->cluster, *out, reader->job_count);
}

/* Takes the point that a seek has found, and aims it at the next. False if there is no next. */
static bool job_step(struct reader *reader, struct job *job, struct seek *seek)
{
    if (seek->found.id) {
        VECTOR_PUSH(&reader->scratch, &job->points, seek->found);
        sample_points_advance(&job->sample_points, seek->found.start_unix_ns);
    }
    bool has_next = seek->found.id && !window_is_empty(job->sample_points.rest);
    *seek = (struct seek){has_next ? job->merged : NULL, job->sample_points.rest};
    return has_next;
}

static struct error *points_seek(struct reader *reader)
{
    struct seek *lasts, *seeks = ARENA_ARRAY(&reader->scratch, struct seek, reader->job_count);
    TRY(stage_seek_last(reader, READ_POINTS, false, &lasts));
    for (size_t i = 0; i < reader->job_count; i++) {
        struct job *job = &reader->jobs[i];
        if (!lasts[i].found.id)
            continue;
        job->sample_points = sample_points_plan(reader->plan, job->time_stats.first_unix_ns,
                                                lasts[i].found.start_unix_ns);
        seeks[i] = (struct seek){job->merged, job->sample_points.rest};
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

static void points_add_checkpoints(struct reader *reader, struct job *job,
                                   const block_vector *fetched)
{
    block_vector checkpoints = blocks_of(&reader->scratch, fetched, job->merged, job->window);
    for (size_t i = 0; i < checkpoints.count; i++) {
        bool is_known = false;
        for (size_t j = 0; j < job->points.count; j++)
            is_known |= job->points.items[j].start_unix_ns == checkpoints.items[i].start_unix_ns;
        if (!is_known)
            VECTOR_PUSH(&reader->scratch, &job->points, checkpoints.items[i]);
    }
    VECTOR_SORT(&job->points, block_compare);
}

static struct error *stage_points(struct reader *reader)
{
    TRY(points_seek(reader));
    struct job *end = reader->jobs + reader->job_count;
    struct block_query query = {BLOCK_CHECKPOINT};
    for (const struct job *job = reader->jobs; job < end; job++)
        if (job_awaits(job, READ_POINTS) && job->merged->top_tier >= BLOCK_CHECKPOINT)
            VECTOR_PUSH(&reader->scratch, &query.stream_ranges,
                        (struct stream_range){job->merged->stream, job->window});
    block_vector fetched;
    TRY(blocks_fetch(reader->cluster, &reader->scratch, &query, &fetched));
    for (struct job *job = reader->jobs; job < end; job++) {
        if (!job_awaits(job, READ_POINTS))
            continue;
        points_add_checkpoints(reader, job, &fetched);
        if (job->points.count)
            observe_each(reader, job, job->points.items, job->points.count);
        else
            job_set_method(job, READ_SLICES);
    }
    return NULL;
}

/* Of a series whose snapshots are gone: the last sum before the window's end, else the first. */
static struct error *job_read_remnant(struct reader *reader, struct job *job)
{
    struct block_cover cover = {job->merged, ALL_TIME, .wants_snapshots = true};
    TRY(block_covers_find(reader->cluster, &reader->scratch, &cover, 1, false));
    block_vector blocks = blocks_fresh(&cover);
    while (blocks.count > 1 &&
           blocks.items[blocks.count - 1].time_stats.first_unix_ns > job->window.until_unix_ns)
        blocks.count--;
    if (!blocks.count || blocks.items[blocks.count - 1].tier == BLOCK_SNAPSHOT)
        return error_new(ERROR_NOT_FOUND, "there is no snapshot of %s by that time",
                         job->merged->series.instance);
    job_set_method(job, READ_SLICES);
    observe_each(reader, job, &blocks.items[blocks.count - 1], 1);
    return NULL;
}

static struct error *stage_nearest(struct reader *reader)
{
    struct seek *seeks;
    TRY(stage_seek_last(reader, READ_NEAREST, true, &seeks));
    for (size_t i = 0; i < reader->job_count; i++) {
        if (seeks[i].found.id)
            observe_each(reader, &reader->jobs[i], &seeks[i].found, 1);
        else if (seeks[i].merged)
            TRY(job_read_remnant(reader, &reader->jobs[i]));
    }
    return NULL;
}

static struct error *job_start(struct reader *reader, struct job *job,
                               const struct series_range *range)
{
    *job->data = (struct series_data){.series = range->series};
    if (!range->snapshot) {
        job->window = window_of(range->since_unix_ns, range->until_unix_ns);
        return series_index_find(reader->cluster, range->series, &job->merged);
    }
    struct block block;
    TRY(block_need(reader->cluster, range->snapshot, &job->merged, &block));
    job_set_method(job, READ_EACH);
    job->data->fresh_count = (size_t)block.time_stats.fresh_count;
    observe_each(reader, job, &block, 1);
    return NULL;
}

struct error *clickhouse_store_read(struct store *store, struct arena *arena,
                                    const struct series_range *ranges, size_t range_count,
                                    const struct read_plan *plan, struct dataset *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(reader_release) struct reader reader = {cluster, arena, plan, NULL, range_count};
    reader.jobs = ARENA_ARRAY(&reader.scratch, struct job, range_count);
    out->series_data = ARENA_ARRAY(arena, struct series_data, range_count);
    out->series_count = range_count;
    for (size_t i = 0; i < range_count; i++) {
        reader.jobs[i].data = &out->series_data[i];
        TRY(job_start(&reader, &reader.jobs[i], &ranges[i]));
    }
    TRY(stage_cover(&reader, READ_NONE, job_survey));
    TRY(stage_nearest(&reader));
    TRY(stage_cover(&reader, READ_EACH, job_read_each));
    TRY(stage_points(&reader));
    TRY(stage_cover(&reader, READ_SLICES, job_read_slices));
    for (size_t i = 0; i < range_count; i++)
        if (!out->series_data[i].observation_count)
            return error_new(ERROR_NOT_FOUND, "the snapshots were deleted meanwhile");
    return sum_requests_fill(cluster, arena, reader.requests.items, reader.requests.count,
                             &out->stack_table);
}

struct error *clickhouse_store_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                             struct profile **out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    const struct merged_series *merged;
    struct block block;
    TRY(block_need(cluster, id, &merged, &block));
    const struct series *series = &merged->series;
    struct profile *profile = ARENA_NEW(arena, struct profile);
    struct observation observation = {0};
    /* The stack table is new, so its sites come in the order of the rows. */
    TRY(sum_requests_fill(
        cluster, arena, &(struct sum_request){series->sample_types, &block, 1, true, &observation},
        1, &profile->stack_table));
    if (*series->binary)
        stack_table_lead_with(arena, &profile->stack_table, arena_text(arena, series->executable),
                              series->is_binary_certain ? arena_text(arena, series->binary) : "");
    profile->sample_types = *sample_types_copy(arena, series->sample_types);
    profile->values = (int64_t *)observation.values;
    profile->time_unix_ns = block.start_unix_ns;
    profile->duration_ns = block.time_stats.duration_ns;
    *out = profile;
    return NULL;
}
