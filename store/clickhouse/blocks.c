#include "store/clickhouse/blocks.h"

#include <inttypes.h>

/* A window costs a shard far more than a stream does, since every row is tested against it. */
enum { WINDOWS_PER_REQUEST = 64, RANGES_PER_REQUEST = 4096 };

int block_compare(const void *left, const void *right)
{
    const struct block *a = left, *b = right;
    return COMPARE(a->stream, b->stream)
           ?: COMPARE(a->time_stats.first_unix_ns, b->time_stats.first_unix_ns)
           ?: COMPARE(a->progress, b->progress)
           ?: COMPARE(a->hash, b->hash)
           ?: COMPARE(a->id, b->id)
           ?: COMPARE(a->source, b->source);
}

/* The starts of the blocks that reach into a window. They are rounded, so that the series of one
 * release share a few windows, unless the query picks by time itself. */
static struct window starts_within(const struct block_query *query, struct window window)
{
    if (query->step_ns)
        return window;
    if (query->tier == BLOCK_SUMMARY || query->tier == BLOCK_CHECKPOINT)
        return ALL_TIME;
    int64_t unit_ns = query->tier == BLOCK_DAY    ? DAY_NS
                      : query->tier == BLOCK_HOUR ? HOUR_NS
                                                  : 5 * MINUTE_NS;
    /* The pieces of a series' first minutes do not begin on the hour. */
    int64_t lead_ns = query->tier == BLOCK_HOUR ? HOUR_NS : 0;
    return (struct window){time_floor(window.since_unix_ns, unit_ns) - lead_ns,
                           time_floor(MIN(window.until_unix_ns, INT64_MAX - unit_ns), unit_ns) +
                               unit_ns - 1};
}

static struct error *blocks_request(struct clickhouse_store *cluster, struct arena *arena,
                                    const struct block_query *query, const char *stream_ranges,
                                    block_vector *out)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    const struct query_parameter *parameters = PARAMETERS(
        WITH_INTEGER("tier", query->tier), WITH_SQL("ranges", stream_ranges),
        WITH_INTEGER("only_pinned", query->only_pinned), WITH_INTEGER("step_ns", query->step_ns),
        WITH_SQL("gauges",
                 query->wants_gauges ? "packed_gauges, gauges" : "'', emptyArrayFloat64()"));
    TRY(client_select(&cluster->client,
                      query->step_ns ? STATEMENT(BLOCKS_LIST_STEPS) : STATEMENT(BLOCKS_LIST),
                      parameters, &reply));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, block_read(&reply, arena));
    return row_binary_finish(&reply);
}

static int range_compare(const void *left, const void *right)
{
    const struct window *a = &((const struct stream_range *)left)->window;
    const struct window *b = &((const struct stream_range *)right)->window;
    return COMPARE(a->since_unix_ns, b->since_unix_ns)
               ?: COMPARE(a->until_unix_ns, b->until_unix_ns);
}

/* Adds the condition for as many ranges as one request takes, and returns how many those are. */
static size_t ranges_write(const struct stream_range *stream_ranges, size_t count,
                           struct buffer *out)
{
    count = MIN(count, RANGES_PER_REQUEST);
    size_t end = 0;
    for (size_t windows = 0; end < count && windows < WINDOWS_PER_REQUEST; windows++) {
        const struct stream_range *first = &stream_ranges[end++];
        sql_add_item(out, " OR ",
                     "(start_unix_ns >= %" PRId64 " AND start_unix_ns <= %" PRId64
                     " AND stream IN (%" PRIu64,
                     first->window.since_unix_ns, first->window.until_unix_ns, first->stream);
        for (; end < count && !range_compare(first, &stream_ranges[end]); end++)
            buffer_printf(out, ",%" PRIu64, stream_ranges[end].stream);
        buffer_add_text(out, "))");
    }
    return end;
}

struct error *blocks_fetch(struct clickhouse_store *cluster, struct arena *arena,
                           const struct block_query *query, block_vector *out)
{
    *out = (block_vector){0};
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(struct stream_range) stream_ranges = {0};
    for (size_t i = 0; i < query->stream_ranges.count; i++) {
        struct stream_range stream_range = query->stream_ranges.items[i];
        if (!window_is_empty(stream_range.window))
            VECTOR_PUSH(&scratch, &stream_ranges,
                        (struct stream_range){stream_range.stream,
                                              starts_within(query, stream_range.window)});
    }
    VECTOR_SORT(&stream_ranges, range_compare);
    for (size_t done = 0; done < stream_ranges.count;) {
        SCOPED(buffer_release) struct buffer condition = {0};
        done += ranges_write(stream_ranges.items + done, stream_ranges.count - done, &condition);
        TRY(blocks_request(cluster, arena, query, buffer_text(&condition), out));
    }
    VECTOR_SORT(out, block_compare);
    return NULL;
}

/* The first block that is not before a time of a stream. */
static size_t blocks_search(const block_vector *blocks, uint64_t stream, int64_t time_unix_ns)
{
    size_t low = 0, high = blocks->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct block *block = &blocks->items[middle];
        if ((COMPARE(block->stream, stream)
                 ?: COMPARE(block->time_stats.first_unix_ns, time_unix_ns)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

block_vector blocks_of(struct arena *arena, const block_vector *fetched,
                       const struct merged_series *merged, struct window window)
{
    block_vector own = {0};
    for (size_t i = blocks_search(fetched, merged->stream, window.since_unix_ns);
         i < fetched->count; i++) {
        const struct block *block = &fetched->items[i];
        if (block->stream != merged->stream ||
            block->time_stats.first_unix_ns > window.until_unix_ns)
            break;
        if (block->time_stats.last_unix_ns > window.until_unix_ns ||
            !merged_series_owns(merged, block))
            continue;
        struct block *last = own.count ? &own.items[own.count - 1] : NULL;
        if (!last || block->tier != BLOCK_SNAPSHOT || last->id != block->id)
            VECTOR_PUSH(arena, &own, *block);
        else if (block->time_stats
                     .stale_count) /* the other source missed the one that it repeats */
            *last = *block;
    }
    return own;
}

/* The part of the window that is within reach of the end where the search begins. */
static struct window seek_reach(const struct clickhouse_store *cluster, const struct seek *seek,
                                int64_t reach_ns, bool *out_is_all)
{
    struct window window = merged_series_clip(cluster, seek->merged, seek->window);
    *out_is_all = window.until_unix_ns - window.since_unix_ns <= reach_ns;
    if (!*out_is_all && seek->wants_last)
        window.since_unix_ns = window.until_unix_ns - reach_ns;
    else if (!*out_is_all)
        window.until_unix_ns = window.since_unix_ns + reach_ns;
    return window;
}

static struct error *seeks_try(struct clickhouse_store *cluster, struct seek *seeks,
                               index_vector *pending, int64_t reach_ns)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct block_query query = {BLOCK_SNAPSHOT};
    bool is_all;
    for (size_t i = 0; i < pending->count; i++) {
        const struct seek *seek = &seeks[pending->items[i]];
        struct stream_range stream_range = {seek->merged->stream,
                                            seek_reach(cluster, seek, reach_ns, &is_all)};
        VECTOR_PUSH(&arena, &query.stream_ranges, stream_range);
    }
    block_vector fetched;
    TRY(blocks_fetch(cluster, &arena, &query, &fetched));
    size_t left_count = 0;
    for (size_t i = 0; i < pending->count; i++) {
        struct seek *seek = &seeks[pending->items[i]];
        block_vector own =
            blocks_of(&arena, &fetched, seek->merged, seek_reach(cluster, seek, reach_ns, &is_all));
        for (size_t j = 0; j < own.count && (seek->wants_last || !seek->found.id); j++)
            if (seek->allows_stale || own.items[j].time_stats.fresh_count)
                seek->found = own.items[j];
        if (!seek->found.id && !is_all)
            pending->items[left_count++] = pending->items[i];
    }
    pending->count = left_count;
    return NULL;
}

struct error *blocks_seek(struct clickhouse_store *cluster, struct seek *seeks, size_t count)
{
    SCOPED(arena_release) struct arena arena = {0};
    index_vector pending = {0};
    for (uint32_t i = 0; i < count; i++) {
        seeks[i].found = (struct block){0};
        if (seeks[i].merged)
            VECTOR_PUSH(&arena, &pending, i);
    }
    for (int64_t reach_ns = FIRST_REACH_NS; pending.count; reach_ns = reach_widen(reach_ns))
        TRY(seeks_try(cluster, seeks, &pending, reach_ns));
    return NULL;
}

/* A number is a hash, so this reads the column of all numbers. */
static struct error *place_find(struct clickhouse_store *cluster, int64_t id)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    cluster->place = (struct snapshot_place){0};
    TRY(SELECT(&cluster->client, SNAPSHOT_LOCATE, &reply, WITH_INTEGER("id", id)));
    if (!row_binary_has_row(&reply))
        return NULL;
    struct snapshot_place place = {id, row_binary_unsigned(&reply)};
    place.time_unix_ns = row_binary_integer(&reply);
    TRY(row_binary_finish(&reply));
    TRY(SELECT(&cluster->client, STREAM_SERVICE, &reply, WITH_UNSIGNED("stream", place.stream)));
    if (!row_binary_has_row(&reply))
        return NULL;
    place.service = row_binary_text(&reply, &cluster->read_arena);
    cluster->place = place;
    return row_binary_finish(&reply);
}

struct error *block_locate(struct clickhouse_store *cluster, int64_t id,
                           const struct merged_series **out_merged, struct block *out)
{
    const struct snapshot_place *place = &cluster->place;
    *out_merged = NULL;
    if (place->id != id)
        TRY(place_find(cluster, id));
    if (!place->id)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct window moment = {place->time_unix_ns, place->time_unix_ns};
    struct block_query query = {BLOCK_SNAPSHOT, .wants_gauges = true};
    VECTOR_PUSH(&scratch, &query.stream_ranges, (struct stream_range){place->stream, moment});
    block_vector fetched;
    TRY(blocks_fetch(cluster, &cluster->read_arena, &query, &fetched));
    merged_series_vector merged_list = {0};
    TRY(series_index_select(cluster, &scratch, &(struct store_filter){place->service},
                            &merged_list));
    for (size_t i = 0; i < merged_list.count && !*out_merged; i++) {
        const struct merged_series *merged = merged_list.items[i];
        block_vector own =
            blocks_of(&scratch, &fetched, merged, merged_series_clip(cluster, merged, moment));
        for (size_t j = 0; j < own.count; j++) {
            if (own.items[j].id == (uint64_t)id) {
                *out_merged = merged;
                *out = own.items[j];
            }
        }
    }
    return NULL;
}

struct error *block_need(struct clickhouse_store *cluster, int64_t id,
                         const struct merged_series **out_merged, struct block *out)
{
    TRY(block_locate(cluster, id, out_merged, out));
    return *out_merged ? NULL : error_new(ERROR_NOT_FOUND, "there is no snapshot %" PRId64, id);
}
