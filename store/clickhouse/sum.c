#include "store/clickhouse/sum.h"

#include "store/clickhouse/blocks.h"
#include "store/clickhouse/dictionary.h"
#include "store/read_plan.h"

#include <inttypes.h>

enum { BLOCKS_PER_REQUEST = 2000 };

struct sum {
    struct site_sums site_sums; /* by the sites' hashes */
    int64_t missing_count;      /* rows that the blocks promise and no shard has reported yet */
};

/* The blocks of the next request. */
struct request {
    struct arena arena;
    bool has_counters;
    struct map contents, places;
    struct buffer content_list, observation_list, place_list;
};

struct summation {
    struct clickhouse_store *cluster;
    struct arena *arena;
    const struct sum_request *requests;
    struct sum *sums;
    size_t count, finished_count;
    struct request request;
    struct arena scratch;
    struct numbering sites;
};

static void request_release(struct request *request)
{
    arena_release(&request->arena);
    buffer_release(&request->content_list);
    buffer_release(&request->observation_list);
    buffer_release(&request->place_list);
    *request = (struct request){0};
}

static void summation_release(struct summation *summation)
{
    for (size_t i = summation->finished_count; i < summation->count; i++)
        site_sums_release(&summation->sums[i].site_sums);
    request_release(&summation->request);
    arena_release(&summation->scratch);
}

static struct error *request_send(struct summation *summation)
{
    struct request *request = &summation->request;
    if (!request->contents.count)
        return NULL;
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(&summation->cluster->client, SAMPLES_SUM, &reply,
               WITH_SQL("contents", buffer_text(&request->content_list)),
               WITH_SQL("observations", buffer_text(&request->observation_list)),
               WITH_SQL("places", buffer_text(&request->place_list))));
    request_release(request);
    while (row_binary_has_row(&reply)) {
        uint64_t index = row_binary_unsigned(&reply) - 1, metric = row_binary_unsigned(&reply);
        int64_t site = row_binary_integer(&reply), amount = row_binary_integer(&reply);
        if (index < summation->finished_count || index >= summation->count)
            reply.is_broken = true;
        else if (site)
            site_sums_add(&summation->sums[index].site_sums, site, 1, metric, &amount, 1);
        else
            summation->sums[index].missing_count -= amount;
    }
    return row_binary_finish(&reply);
}

static struct error *site_find(void *context, int64_t hash, uint32_t *out)
{
    struct summation *summation = context;
    *out = numbering_add(&summation->scratch, &summation->sites, (uint64_t)hash);
    return NULL;
}

static struct error *sum_request_finish(struct summation *summation,
                                        const struct sum_request *request, struct sum *sum)
{
    if (sum->missing_count)
        return error_new(ERROR_IO, "some values are missing or doubled: they are being deleted, "
                                   "a replica lags, or the list of shards has changed");
    SCOPED(arena_release) struct arena arena = {0};
    struct rows rows = site_sums_sorted(&arena, &sum->site_sums);
    TRY(observation_fill(request->into, summation->arena, &rows, site_find, summation));
    site_sums_release(&sum->site_sums);
    return NULL;
}

/* Sends what has been asked, which completes the orders before `end`. */
static struct error *summation_flush(struct summation *summation, size_t end)
{
    TRY(request_send(summation));
    for (size_t i = summation->finished_count; i < end; i = ++summation->finished_count)
        TRY(sum_request_finish(summation, &summation->requests[i], &summation->sums[i]));
    return NULL;
}

static void request_add_place(struct request *request, const struct block *block,
                              unsigned is_counter)
{
    uint64_t quarter = block_quarter(block);
    bool is_new;
    map_insert(&request->arena, &request->places,
               block->stream + (quarter << 4 | (unsigned)block->tier << 1 | is_counter), &is_new);
    if (is_new)
        sql_add_item(&request->place_list, ",", "(%" PRIu64 ",%u,%" PRIu64 ",%u)", block->stream,
                     (unsigned)block->tier, quarter, is_counter);
}

static struct error *summation_add(struct summation *summation, size_t index,
                                   const struct block *block)
{
    struct request *request = &summation->request;
    bool has_counters = summation->requests[index].has_counters;
    /* Within a request a block goes to one observation, and its place says which metrics. */
    if (request->contents.count >= BLOCKS_PER_REQUEST ||
        map_find(&request->contents, block->content) || has_counters != request->has_counters)
        TRY(summation_flush(summation, index));
    request->has_counters = has_counters;
    map_insert(&request->arena, &request->contents, block->content, NULL);
    sql_add_item(&request->content_list, ",", "%" PRIu64, block->content);
    sql_add_item(&request->observation_list, ",", "%zu", index + 1);
    for (unsigned is_counter = 0; is_counter <= has_counters; is_counter++) {
        request_add_place(request, block, is_counter);
        summation->sums[index].missing_count += block->row_counts[is_counter];
    }
    return NULL;
}

/* A shard's sum would wrap around in silence. */
static struct error *sum_request_check(const struct sum_request *request)
{
    double magnitude = 0;
    for (size_t i = 0; i < request->block_count; i++)
        magnitude += request->blocks[i].magnitude;
    if (magnitude >= 0x1p63 && request->into->snapshot_count > 1)
        return error_new(
            ERROR_TOO_LARGE,
            "a sum over %zu snapshots is past the limit of 2^63; ask for a shorter time",
            request->into->snapshot_count);
    return NULL;
}

static int sum_request_compare(const void *a, const void *b)
{
    const struct sum_request *left = a, *right = b;
    return COMPARE(left->has_counters, right->has_counters)
               ?: block_compare(left->blocks, right->blocks);
}

struct error *sum_requests_fill(struct clickhouse_store *cluster, struct arena *arena,
                                struct sum_request *requests, size_t count,
                                struct stack_table *stack_table)
{
    /* In the order of the table, so that each request reads one stretch of it. */
    if (count > 1)
        qsort(requests, count, sizeof *requests, sum_request_compare);
    SCOPED(summation_release) struct summation summation = {cluster, arena, requests, NULL, count};
    summation.sums = ARENA_ARRAY(&summation.scratch, struct sum, count);
    for (size_t i = 0; i < count; i++) {
        TRY(sum_request_check(&requests[i]));
        summation.sums[i].site_sums = site_sums_of_all(requests[i].sample_types);
        summation.sums[i].site_sums.is_by_hash = true;
        for (size_t j = 0; j < requests[i].block_count; j++)
            TRY(summation_add(&summation, i, &requests[i].blocks[j]));
    }
    TRY(summation_flush(&summation, count));
    return dictionary_read(&cluster->client, arena, &summation.sites, stack_table);
}
