#include "store/clickhouse/blocks.h"

#include <inttypes.h>

/* A shard tests every row that it reads against every range of the request. */
enum { RANGES_PER_REQUEST = 256 };

int block_compare(const void *left, const void *right)
{
    const struct block *a = left, *b = right;
    return COMPARE(a->stream, b->stream)
           ?: COMPARE(a->extent.first_unix_ns, b->extent.first_unix_ns)
           ?: COMPARE(a->progress, b->progress)
           ?: COMPARE(a->hash, b->hash)
           ?: COMPARE(a->id, b->id)
           ?: COMPARE(a->source, b->source);
}

/* The earliest start of a block that reaches a time. */
static int64_t start_bound(enum block_tier tier, int64_t time_unix_ns)
{
    if (tier == BLOCK_SUMMARY)
        return 0;
    return time_unix_ns - (tier == BLOCK_DAY ? DAY_NS : tier == BLOCK_HOUR ? HOUR_NS : 0);
}

static struct error *blocks_request(struct cluster *cluster, struct arena *arena,
                                    const struct block_query *query, const char *ranges,
                                    block_vector *out)
{
    SCOPED(wire_release) struct wire wire = {0};
    const struct parameter *parameters = PARAMETERS(
        WITH_INTEGER("tier", query->tier), WITH_SQL("ranges", ranges),
        WITH_INTEGER("only_pinned", query->only_pinned), WITH_INTEGER("step_ns", query->step_ns),
        WITH_SQL("gauges", query->wants_gauges ? "gauges" : "emptyArrayFloat64()"));
    TRY(client_select(&cluster->client,
                      query->step_ns ? STATEMENT(BLOCKS_LIST_STEPS) : STATEMENT(BLOCKS_LIST),
                      parameters, &wire));
    while (wire_has_row(&wire))
        VECTOR_PUSH(arena, out, block_read(&wire, arena));
    return wire_finish(&wire);
}

static int range_compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return COMPARE(a->stream, b->stream)
               ?: COMPARE(a->window.since_unix_ns, b->window.since_unix_ns);
}

struct error *blocks_fetch(struct cluster *cluster, struct arena *arena,
                           const struct block_query *query, block_vector *out)
{
    *out = (block_vector){0};
    VECTOR_SORT(&query->ranges, range_compare);
    SCOPED(buffer_release) struct buffer terms = {0};
    for (size_t i = 0, term_count = 0; i < query->ranges.count; i++) {
        const struct range *range = &query->ranges.items[i];
        if (range->window.since_unix_ns <= range->window.until_unix_ns) {
            sql_add_item(&terms, " OR ",
                         "(stream = %" PRIu64 " AND start_unix_ns >= %" PRId64
                         " AND start_unix_ns <= %" PRId64 ")",
                         range->stream, start_bound(query->tier, range->window.since_unix_ns),
                         range->window.until_unix_ns);
            term_count++;
        }
        if (term_count == RANGES_PER_REQUEST || (term_count && i + 1 == query->ranges.count)) {
            TRY(blocks_request(cluster, arena, query, buffer_text(&terms), out));
            buffer_truncate(&terms, 0);
            term_count = 0;
        }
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
        if ((COMPARE(block->stream, stream) ?: COMPARE(block->extent.first_unix_ns, time_unix_ns)) <
            0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

block_vector blocks_of(struct arena *arena, const block_vector *fetched,
                       const struct member *member, struct window window)
{
    block_vector own = {0};
    for (size_t i = blocks_search(fetched, member->stream, window.since_unix_ns);
         i < fetched->count; i++) {
        const struct block *block = &fetched->items[i];
        if (block->stream != member->stream || block->extent.first_unix_ns > window.until_unix_ns)
            break;
        if (block->extent.last_unix_ns > window.until_unix_ns || !member_owns(member, block))
            continue;
        struct block *last = own.count ? &own.items[own.count - 1] : NULL;
        if (!last || block->tier != BLOCK_SNAPSHOT || last->id != block->id)
            VECTOR_PUSH(arena, &own, *block);
        else if (block->extent.stale_count) /* the other source missed the one that it repeats */
            *last = *block;
    }
    return own;
}

/* The part of the window that is within reach of the end where the search begins. */
static struct window seek_reach(const struct cluster *cluster, const struct seek *seek,
                                int64_t reach_ns, bool *out_is_all)
{
    struct window window = member_clip(cluster, seek->member, seek->window);
    *out_is_all = window.until_unix_ns - window.since_unix_ns <= reach_ns;
    if (!*out_is_all && seek->wants_last)
        window.since_unix_ns = window.until_unix_ns - reach_ns;
    else if (!*out_is_all)
        window.until_unix_ns = window.since_unix_ns + reach_ns;
    return window;
}

static struct error *seeks_try(struct cluster *cluster, struct seek *seeks, index_vector *pending,
                               int64_t reach_ns)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct block_query query = {BLOCK_SNAPSHOT};
    bool is_all;
    for (size_t i = 0; i < pending->count; i++) {
        const struct seek *seek = &seeks[pending->items[i]];
        struct range range = {seek->member->stream, seek_reach(cluster, seek, reach_ns, &is_all)};
        VECTOR_PUSH(&arena, &query.ranges, range);
    }
    block_vector fetched;
    TRY(blocks_fetch(cluster, &arena, &query, &fetched));
    size_t left_count = 0;
    for (size_t i = 0; i < pending->count; i++) {
        struct seek *seek = &seeks[pending->items[i]];
        block_vector own =
            blocks_of(&arena, &fetched, seek->member, seek_reach(cluster, seek, reach_ns, &is_all));
        for (size_t j = 0; j < own.count && (seek->wants_last || !seek->found.id); j++)
            if (seek->allows_stale || own.items[j].extent.fresh_count)
                seek->found = own.items[j];
        if (!seek->found.id && !is_all)
            pending->items[left_count++] = pending->items[i];
    }
    pending->count = left_count;
    return NULL;
}

struct error *blocks_seek(struct cluster *cluster, struct seek *seeks, size_t count)
{
    SCOPED(arena_release) struct arena arena = {0};
    index_vector pending = {0};
    for (uint32_t i = 0; i < count; i++) {
        seeks[i].found = (struct block){0};
        if (seeks[i].member)
            VECTOR_PUSH(&arena, &pending, i);
    }
    for (int64_t reach_ns = FIRST_REACH_NS; pending.count; reach_ns = reach_widen(reach_ns))
        TRY(seeks_try(cluster, seeks, &pending, reach_ns));
    return NULL;
}

/* A number is a hash, so this reads the column of all numbers. */
static struct error *place_find(struct cluster *cluster, int64_t id)
{
    SCOPED(wire_release) struct wire wire = {0};
    cluster->place = (struct snapshot_place){0};
    TRY(SELECT(&cluster->client, SNAPSHOT_LOCATE, &wire, WITH_INTEGER("id", id)));
    if (!wire_has_row(&wire))
        return NULL;
    struct snapshot_place place = {id, wire_unsigned(&wire)};
    place.time_unix_ns = wire_integer(&wire);
    TRY(wire_finish(&wire));
    TRY(SELECT(&cluster->client, STREAM_SERVICE, &wire, WITH_UNSIGNED("stream", place.stream)));
    if (!wire_has_row(&wire))
        return NULL;
    place.service = wire_text(&wire, &cluster->view_arena);
    cluster->place = place;
    return wire_finish(&wire);
}

struct error *block_locate(struct cluster *cluster, int64_t id, const struct member **out_member,
                           struct block *out)
{
    const struct snapshot_place *place = &cluster->place;
    *out_member = NULL;
    if (place->id != id)
        TRY(place_find(cluster, id));
    if (!place->id)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct window moment = {place->time_unix_ns, place->time_unix_ns};
    struct block_query query = {BLOCK_SNAPSHOT, .wants_gauges = true};
    VECTOR_PUSH(&scratch, &query.ranges, (struct range){place->stream, moment});
    block_vector fetched;
    TRY(blocks_fetch(cluster, &cluster->view_arena, &query, &fetched));
    member_vector members = {0};
    TRY(roster_select(cluster, &scratch, &(struct store_filter){place->service}, &members));
    for (size_t i = 0; i < members.count && !*out_member; i++) {
        const struct member *member = members.items[i];
        block_vector own =
            blocks_of(&scratch, &fetched, member, member_clip(cluster, member, moment));
        for (size_t j = 0; j < own.count; j++) {
            if (own.items[j].id == (uint64_t)id) {
                *out_member = member;
                *out = own.items[j];
            }
        }
    }
    return NULL;
}

struct error *block_need(struct cluster *cluster, int64_t id, const struct member **out_member,
                         struct block *out)
{
    TRY(block_locate(cluster, id, out_member, out));
    return *out_member ? NULL : error_new(ERROR_NOT_FOUND, "there is no snapshot %" PRId64, id);
}
