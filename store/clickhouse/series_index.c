#include "store/clickhouse/series_index.h"

#include "base/text.h"
#include "base/units.h"
#include "store/content_hash.h"

/* A start time is worked out from the target's boot time, which wavers. */
#define SAME_START_NS (2 * SECOND_NS)

struct series_index {
    struct series_index *next;
    const char *service; /* NULL for all */
    struct merged_series *merged_list;
    size_t count;
    struct map index_of_id;
};

/* The series that one source has of one process. */
struct finding {
    const struct source_series *sources;
    size_t count;
    struct window window;
};
typedef VECTOR(struct finding) finding_vector;

static int source_series_compare_stream(const void *left, const void *right)
{
    const struct source_series *a = left, *b = right;
    return COMPARE(a->stream, b->stream)   ?: COMPARE(a->source, b->source)
           ?: COMPARE(a->series.first_unix_ns, b->series.first_unix_ns)
           ?: COMPARE(b->version, a->version);
}

/* When a late snapshot joins two processes, the row of one is left behind under the other's. */
static void source_series_drop_replaced(source_series_vector *sources)
{
    VECTOR_SORT(sources, source_series_compare_stream);
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++) {
        const struct source_series *next = &sources->items[i];
        struct source_series *last = count ? &sources->items[count - 1] : NULL;
        if (!last || last->stream != next->stream || last->source != next->source ||
            last->series.last_unix_ns < next->series.first_unix_ns)
            sources->items[count++] = *next;
        else if (next->version > last->version)
            *last = *next;
    }
    sources->count = count;
}

static int source_series_compare_process(const void *left, const void *right)
{
    const struct source_series *a = left, *b = right;
    return COMPARE(a->instance_hash, b->instance_hash) ?: COMPARE(a->source, b->source)
           ?: COMPARE(a->series.process, b->series.process);
}

static int finding_compare(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return COMPARE(a->sources->instance_hash, b->sources->instance_hash)
           ?: COMPARE(a->window.since_unix_ns, b->window.since_unix_ns)
           ?: COMPARE(a->sources->source, b->sources->source);
}

/* By instance, then by time. */
static finding_vector findings_of(struct arena *arena, source_series_vector *sources)
{
    finding_vector findings = {0};
    VECTOR_SORT(sources, source_series_compare_process);
    for (size_t i = 0; i < sources->count; i++) {
        const struct source_series *sourced = &sources->items[i];
        if (!i || source_series_compare_process(sourced - 1, sourced))
            VECTOR_PUSH(arena, &findings, (struct finding){sourced, 0, {INT64_MAX, 0}});
        struct finding *finding = &findings.items[findings.count - 1];
        struct window *window = &finding->window;
        finding->count++;
        window->since_unix_ns = MIN(window->since_unix_ns, sourced->series.first_unix_ns);
        window->until_unix_ns = MAX(window->until_unix_ns, sourced->series.last_unix_ns);
    }
    VECTOR_SORT(&findings, finding_compare);
    return findings;
}

static bool finding_joins(const struct finding *next, const struct finding *group, size_t count)
{
    const struct series *own = &next->sources->series;
    bool is_same = false;
    for (size_t i = 0; i < count; i++) {
        const struct source_series *other = group[i].sources;
        if (other->instance_hash != next->sources->instance_hash ||
            other->source == next->sources->source ||
            (own->is_binary_certain && other->series.is_binary_certain &&
             !text_equal(own->binary, other->series.binary)))
            return false;
        is_same |= next->window.since_unix_ns <= group[i].window.until_unix_ns ||
                   llabs(own->started_unix_ns - other->series.started_unix_ns) < SAME_START_NS;
    }
    return is_same;
}

static void merged_series_add(struct merged_series *merged, const struct source_series *sourced)
{
    struct series *series = &merged->series;
    series->first_unix_ns = MIN(series->first_unix_ns, sourced->series.first_unix_ns);
    series->last_unix_ns = MAX(series->last_unix_ns, sourced->series.last_unix_ns);
    series->snapshot_count += sourced->series.snapshot_count;
    series->stale_count += sourced->series.stale_count;
    merged->top_tier = MAX(merged->top_tier, sourced->top_tier);
    merged->has_gauges |= sourced->has_gauges;
    merged->source_count++;
}

/* The earliest finding gives the process its number, and the best informed one its release. */
static void series_index_add_process(struct series_index *series_index, struct arena *arena,
                                     const struct finding *group, size_t count)
{
    const struct source_series *earliest = group->sources, *namer = earliest, *latest = earliest;
    int64_t started_unix_ns = INT64_MAX;
    source_series_vector all = {0};
    for (size_t i = 0; i < count; i++) {
        for (const struct source_series *next = group[i].sources;
             next < group[i].sources + group[i].count; next++) {
            namer = next->release_source < namer->release_source ? next : namer;
            if (next->series.request_counter &&
                (!latest->series.request_counter || next->version > latest->version))
                latest = next;
            started_unix_ns = MIN(started_unix_ns, next->series.started_unix_ns);
            VECTOR_PUSH(arena, &all, *next);
        }
    }
    VECTOR_SORT(&all, source_series_compare_stream);
    uint64_t hash = hash_join(hash_join(earliest->instance_hash, earliest->source),
                              (uint64_t)earliest->series.process);
    size_t first = series_index->count;
    for (const struct source_series *next = all.items; next < all.items + all.count; next++) {
        if (next > all.items && next[-1].stream == next->stream) {
            merged_series_add(&series_index->merged_list[series_index->count - 1], next);
            continue;
        }
        struct merged_series merged = {next->series,
                                       next->stream,
                                       namer->release_source,
                                       next->top_tier,
                                       next->has_gauges,
                                       next,
                                       1};
        merged.series.id = number_from_hash(hash_join(hash, next->stream));
        merged.series.process = number_from_hash(hash);
        merged.series.release = namer->series.release;
        merged.series.started_unix_ns = started_unix_ns;
        merged.series.request_counter = latest->series.request_counter;
        *map_insert(arena, &series_index->index_of_id, (uint64_t)merged.series.id, NULL) =
            series_index->count;
        series_index->merged_list[series_index->count++] = merged;
    }
    for (size_t i = first; i < series_index->count; i++) {
        series_index->merged_list[i].siblings = &series_index->merged_list[first];
        series_index->merged_list[i].sibling_count = series_index->count - first;
    }
}

static struct error *series_index_load(struct clickhouse_store *cluster,
                                       struct series_index *series_index)
{
    struct arena *arena = &cluster->read_arena;
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(row_binary_release) struct row_binary reply = {0};
    SCOPED(buffer_release) struct buffer condition = {0};
    buffer_add_text(&condition, series_index->service ? "service = " : "1");
    if (series_index->service)
        sql_add_literal(&condition, series_index->service);
    TRY(SELECT(&cluster->client, SERIES_LIST, &reply,
               WITH_SQL("condition", buffer_text(&condition)),
               WITH_INTEGER("since_unix_ns", cluster->horizon_unix_ns)));
    source_series_vector sources = {0};
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(&scratch, &sources, source_series_read(&reply, arena));
    TRY(row_binary_finish(&reply));
    source_series_drop_replaced(&sources);
    finding_vector findings = findings_of(&scratch, &sources);
    series_index->merged_list = ARENA_ARRAY(arena, struct merged_series, sources.count);
    for (size_t first = 0, count; first < findings.count; first += count) {
        const struct finding *group = &findings.items[first];
        count = 1;
        while (first + count < findings.count && finding_joins(&group[count], group, count))
            count++;
        series_index_add_process(series_index, arena, group, count);
    }
    return NULL;
}

/* The series index may hold other services too. */
static struct error *series_index_get(struct clickhouse_store *cluster, const char *service,
                                      const struct series_index **out)
{
    for (*out = cluster->indexes; *out; *out = (*out)->next)
        if (!(*out)->service || text_equal((*out)->service, service))
            return NULL;
    struct series_index *series_index = ARENA_NEW(&cluster->read_arena, struct series_index);
    *series_index =
        (struct series_index){cluster->indexes, arena_text(&cluster->read_arena, service)};
    TRY(series_index_load(cluster, series_index));
    *out = cluster->indexes = series_index;
    return NULL;
}

bool merged_series_matches(const struct merged_series *merged, const struct store_filter *filter)
{
    const struct series *series = &merged->series;
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    return (!filter->service || text_equal(filter->service, series->service)) &&
           (!filter->release || text_equal(filter->release, series->release)) &&
           (!filter->kind || text_equal(filter->kind, series->sample_types->kind)) &&
           series->last_unix_ns >= window.since_unix_ns &&
           series->first_unix_ns <= window.until_unix_ns;
}

struct error *series_index_select(struct clickhouse_store *cluster, struct arena *arena,
                                  const struct store_filter *filter, merged_series_vector *out)
{
    const struct series_index *series_index;
    TRY(series_index_get(cluster, filter->service, &series_index));
    for (size_t i = 0; i < series_index->count; i++)
        if (merged_series_matches(&series_index->merged_list[i], filter))
            VECTOR_PUSH(arena, out, &series_index->merged_list[i]);
    return NULL;
}

struct error *series_index_find(struct clickhouse_store *cluster, const struct series *series,
                                const struct merged_series **out)
{
    const struct series_index *series_index;
    TRY(series_index_get(cluster, series->service, &series_index));
    const uint64_t *index = map_find(&series_index->index_of_id, (uint64_t)series->id);
    if (!index)
        return error_new(ERROR_NOT_FOUND, "the snapshots were deleted meanwhile");
    *out = &series_index->merged_list[*index];
    return NULL;
}

bool merged_series_owns(const struct merged_series *merged, const struct block *block)
{
    for (size_t i = 0; i < merged->source_count; i++) {
        const struct source_series *sourced = &merged->sources[i];
        if (sourced->source == block->source)
            return block->time_stats.first_unix_ns >= sourced->series.first_unix_ns &&
                   block->time_stats.last_unix_ns <= sourced->series.last_unix_ns;
    }
    return false;
}

struct window merged_series_clip(const struct clickhouse_store *cluster,
                                 const struct merged_series *merged, struct window window)
{
    int64_t first_unix_ns = MAX(merged->series.first_unix_ns, cluster->horizon_unix_ns);
    return window_shared(window, (struct window){first_unix_ns, merged->series.last_unix_ns});
}

const struct sample_types *sample_types_copy(struct arena *arena,
                                             const struct sample_types *sample_types)
{
    struct sample_types *copy = arena_copy(arena, sample_types, sizeof *sample_types);
    copy->kind = arena_text(arena, sample_types->kind);
    copy->period_type = arena_text(arena, sample_types->period_type);
    copy->period_unit = arena_text(arena, sample_types->period_unit);
    copy->metrics = ARENA_ARRAY(arena, struct metric, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const struct metric *metric = &sample_types->metrics[i];
        copy->metrics[i] = (struct metric){arena_text(arena, metric->name),
                                           arena_text(arena, metric->unit), metric->temporality};
    }
    return copy;
}
