/* What is known beside the profiles: runtime gauges, the targets' health, and the cluster's size.
 */
#include "store/clickhouse/cover.h"

static void gauge_stats_add(struct gauge_stats *sum, const struct block *block)
{
    for (size_t i = 0; block->gauge_stats && i < GAUGE_COUNT; i++)
        gauge_moments_add(&sum->of[i], &block->gauge_stats->of[i]);
}

struct error *clickhouse_store_read_gauges(struct store *store, const struct series_range *ranges,
                                           size_t range_count, struct gauge_set *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(arena_release) struct arena arena = {0};
    struct gauge_stats *sums = ARENA_ARRAY(&arena, struct gauge_stats, range_count);
    VECTOR(struct block_cover) covers = {0};
    index_vector owners = {0};
    for (uint32_t i = 0; i < range_count; i++) {
        const struct merged_series *merged;
        if (ranges[i].snapshot) {
            struct block block;
            TRY(block_locate(cluster, ranges[i].snapshot, &merged, &block));
            if (merged)
                gauge_stats_add(&sums[i], &block);
            continue;
        }
        /* The process's kinds of profile are scraped apart, and any may carry the readings. */
        TRY(series_index_find(cluster, ranges[i].series, &merged));
        struct window window = window_of(ranges[i].since_unix_ns, ranges[i].until_unix_ns);
        for (size_t j = 0; j < merged->sibling_count; j++) {
            if (!merged->siblings[j].has_gauges)
                continue;
            VECTOR_PUSH(&arena, &covers, (struct block_cover){&merged->siblings[j], window});
            VECTOR_PUSH(&arena, &owners, i);
        }
    }
    TRY(block_covers_find(cluster, &arena, covers.items, covers.count, true));
    for (size_t i = 0; i < covers.count; i++)
        for (size_t j = 0; j < covers.items[i].blocks.count; j++)
            gauge_stats_add(&sums[owners.items[i]], &covers.items[i].blocks.items[j]);
    for (size_t i = 0; i < range_count; i++)
        gauge_stats_summarize(&sums[i], out[i].of);
    return NULL;
}

struct error *clickhouse_store_list_targets(struct store *store, struct arena *arena,
                                            target_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(&cluster->client, TARGETS_LIST, &reply));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, target_read(&reply, arena));
    return row_binary_finish(&reply);
}

struct error *clickhouse_store_list_gaps(struct store *store, struct arena *arena,
                                         const struct store_filter *filter, size_t newest_count,
                                         gap_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    TRY(SELECT(&cluster->client, GAPS_LIST, &reply, WITH_TEXT("service", filter->service),
               WITH_INTEGER("is_any_service", !filter->service), WITH_TEXT("kind", filter->kind),
               WITH_INTEGER("is_any_kind", !filter->kind),
               WITH_INTEGER("since_unix_ns", window.since_unix_ns),
               WITH_INTEGER("until_unix_ns", window.until_unix_ns),
               WITH_UNSIGNED("newest_count", newest_count ?: INT32_MAX)));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, gap_read(&reply, arena));
    return row_binary_finish(&reply);
}

struct error *clickhouse_store_describe(struct store *store, struct arena *arena,
                                        struct store_info *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(client_select(&cluster->client,
                      cluster->schema.is_sharded ? STATEMENT(SIZE_OF_CLUSTER)
                                                 : STATEMENT(SIZE_OF_SERVER),
                      PARAMETERS(), &reply));
    *out = (struct store_info){arena_text(arena, cluster->client.address.name),
                               cluster->schema.settings.format};
    while (row_binary_has_row(&reply))
        out->size_bytes += row_binary_integer(&reply);
    return row_binary_finish(&reply);
}
