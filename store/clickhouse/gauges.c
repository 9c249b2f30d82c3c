/* Finds the gauges of ranges, in the same blocks as their profiles. */
#include "store/clickhouse/cover.h"

static void search_keep(struct arena *arena, struct gauge_search *search, const struct block *block)
{
    if (block->gauges.size)
        VECTOR_PUSH(arena, &search->pieces,
                    (struct gauge_piece){time_stats_window(&block->time_stats), block->gauges});
}

struct error *clickhouse_store_find_gauges(struct store *store, struct arena *arena,
                                           struct gauge_search *searches, size_t count)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    VECTOR(struct block_cover) covers = {0};
    index_vector owners = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct series_range *range = searches[i].range;
        const struct merged_series *merged;
        if (searches[i].is_done)
            continue;
        if (range->snapshot) {
            struct block block;
            TRY(block_locate(cluster, range->snapshot, &merged, &block));
            if (merged)
                search_keep(arena, &searches[i], &block);
            continue;
        }
        /* The process's kinds of profile are scraped apart, and any may carry the readings. */
        TRY(series_index_find(cluster, range->series, &merged));
        struct window window = window_of(range->since_unix_ns, range->until_unix_ns);
        for (size_t j = 0; j < merged->sibling_count; j++) {
            if (!merged->siblings[j].has_gauges)
                continue;
            VECTOR_PUSH(arena, &covers,
                        (struct block_cover){&merged->siblings[j], window, searches[i].slices});
            VECTOR_PUSH(arena, &owners, i);
        }
    }
    TRY(block_covers_find(cluster, arena, covers.items, covers.count, true));
    for (size_t i = 0; i < covers.count; i++)
        for (size_t j = 0; j < covers.items[i].blocks.count; j++)
            search_keep(arena, &searches[owners.items[i]], &covers.items[i].blocks.items[j]);
    return NULL;
}
