#include "store/clickhouse/cover.h"

/* Two sources' sums cannot be joined, only chosen between. Up to this many snapshots, those of all
 * sources are used instead. */
enum { MERGED_SNAPSHOT_COUNT = 1000 };

/* Time that is left for the lower tiers. */
struct hole {
    struct window window;
    uint32_t parent; /* the opened block that it is in, or NO_INDEX */
};
typedef VECTOR(struct hole) hole_vector;

struct opened {
    struct block block;
    int64_t found_count; /* the snapshots that the blocks right under it account for */
};

struct search {
    struct block_cover *cover;
    struct arena *arena, *scratch; /* for the blocks, and for the rest */
    struct window window;
    hole_vector holes;
    VECTOR(struct opened) opened; /* higher tiers first */
};

static bool block_fits(const struct search *search, const struct block *block)
{
    const struct block_cover *cover = search->cover;
    const struct merged_series *merged = cover->merged;
    if (cover->wants_snapshots ||
        (merged->source_count > 1 && merged->series.snapshot_count <= MERGED_SNAPSHOT_COUNT))
        return false;
    return sum_fits(&block->time_stats, search->window, &cover->slices);
}

/* Of one source the later block is right, and of two sources the fuller one is better. */
static bool block_beats(const struct block *a, const struct block *b)
{
    return a->source == b->source
               ? a->version > b->version
               : time_stats_count(&a->time_stats) > time_stats_count(&b->time_stats);
}

static void blocks_drop_overlaps(block_vector *blocks)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *next = &blocks->items[i];
        struct block *last = count ? &blocks->items[count - 1] : NULL;
        if (!last || last->time_stats.last_unix_ns < next->time_stats.first_unix_ns)
            blocks->items[count++] = *next;
        else if (block_beats(next, last))
            *last = *next;
    }
    blocks->count = count;
}

static void hole_add(struct search *search, struct window window, uint32_t parent)
{
    if (!window_is_empty(window) && (parent != NO_INDEX || windows_overlap(window, search->window)))
        VECTOR_PUSH(search->scratch, &search->holes, (struct hole){window, parent});
}

static void block_place(struct search *search, const struct block *block, uint32_t parent)
{
    if (parent != NO_INDEX)
        search->opened.items[parent].found_count += time_stats_count(&block->time_stats);
    if (!windows_overlap(time_stats_window(&block->time_stats), search->window))
        return;
    if (block->tier == BLOCK_SNAPSHOT || block_fits(search, block)) {
        VECTOR_PUSH(search->arena, &search->cover->blocks, *block);
        return;
    }
    hole_add(search, time_stats_window(&block->time_stats), (uint32_t)search->opened.count);
    VECTOR_PUSH(search->scratch, &search->opened, (struct opened){*block});
}

static void hole_fill(struct search *search, struct hole hole, enum block_tier tier,
                      const block_vector *fetched)
{
    SCOPED(arena_release) struct arena arena = {0};
    block_vector blocks = blocks_of(&arena, fetched, search->cover->merged, hole.window);
    if (tier != BLOCK_SNAPSHOT)
        blocks_drop_overlaps(&blocks);
    int64_t next_ns = hole.window.since_unix_ns;
    for (size_t i = 0; i < blocks.count; i++) {
        const struct time_stats *time_stats = &blocks.items[i].time_stats;
        /* Whole hours are rolled up, so there is nothing between the blocks of adjacent hours. */
        if (tier != BLOCK_SNAPSHOT &&
            (!i || time_stats->first_unix_ns / HOUR_NS > (next_ns - 1) / HOUR_NS + 1))
            hole_add(search, (struct window){next_ns, time_stats->first_unix_ns - 1}, hole.parent);
        block_place(search, &blocks.items[i], hole.parent);
        next_ns = time_stats->last_unix_ns + 1;
    }
    hole_add(search, (struct window){next_ns, hole.window.until_unix_ns}, hole.parent);
}

static bool search_has_tier(const struct search *search, enum block_tier tier)
{
    const struct merged_series *merged = search->cover->merged;
    return merged && tier <= merged->top_tier;
}

static struct error *searches_descend(struct clickhouse_store *cluster, struct search *searches,
                                      size_t count, struct block_query query)
{
    /* Gauges live in the arena that they are read into. */
    SCOPED(arena_release) struct arena scratch = {0};
    for (const struct search *search = searches; search < searches + count; search++) {
        for (size_t i = 0; search_has_tier(search, query.tier) && i < search->holes.count; i++) {
            struct hole hole = search->holes.items[i];
            struct stream_range stream_range = {search->cover->merged->stream, hole.window};
            if (hole.parent == NO_INDEX)
                stream_range.window = window_shared(hole.window, search->window);
            VECTOR_PUSH(&scratch, &query.stream_ranges, stream_range);
        }
    }
    block_vector fetched;
    TRY(blocks_fetch(cluster, query.wants_gauges ? searches->arena : &scratch, &query, &fetched));
    for (struct search *search = searches; search < searches + count; search++) {
        if (!search_has_tier(search, query.tier))
            continue;
        hole_vector holes = search->holes;
        search->holes = (hole_vector){0};
        for (size_t i = 0; i < holes.count; i++)
            hole_fill(search, holes.items[i], query.tier, &fetched);
    }
    return NULL;
}

static void blocks_replace(struct search *search, const struct block *whole)
{
    block_vector *blocks = &search->cover->blocks;
    size_t count = 0;
    for (size_t i = 0; i < blocks->count; i++)
        if (!windows_overlap(time_stats_window(&blocks->items[i].time_stats),
                             time_stats_window(&whole->time_stats)))
            blocks->items[count++] = blocks->items[i];
    blocks->count = count;
    VECTOR_PUSH(search->arena, blocks, *whole);
}

static void search_finish(struct search *search)
{
    struct block_cover *cover = search->cover;
    for (size_t i = search->opened.count; i-- > 0;) {
        const struct block *block = &search->opened.items[i].block;
        if (search->opened.items[i].found_count < time_stats_count(&block->time_stats) &&
            downsampled_sum_counts(&block->time_stats, search->window)) {
            blocks_replace(search, block);
            cover->is_downsampled = true;
        }
    }
    VECTOR_SORT(&cover->blocks, block_compare);
    for (size_t i = 0; i < cover->blocks.count; i++)
        time_stats_add(&cover->time_stats, &cover->blocks.items[i].time_stats);
    time_stats_clip(&cover->time_stats, search->window);
}

struct error *block_covers_find(struct clickhouse_store *cluster, struct arena *arena,
                                struct block_cover *covers, size_t count, bool wants_gauges)
{
    static const enum block_tier tiers[] = {BLOCK_SUMMARY, BLOCK_DAY, BLOCK_HOUR, BLOCK_SNAPSHOT};
    SCOPED(arena_release) struct arena scratch = {0};
    struct search *searches = ARENA_ARRAY(&scratch, struct search, count);
    for (size_t i = 0; i < count; i++) {
        struct block_cover *cover = &covers[i];
        const struct merged_series *merged = cover->merged;
        searches[i] = (struct search){cover, arena, &scratch};
        if (!merged)
            continue;
        *cover = (struct block_cover){merged, cover->window, cover->slices, cover->wants_snapshots};
        searches[i].window = merged_series_clip(cluster, merged, cover->window);
        if (!window_is_empty(searches[i].window))
            hole_add(&searches[i],
                     (struct window){merged->series.first_unix_ns, merged->series.last_unix_ns},
                     NO_INDEX);
    }
    for (size_t i = 0; count && i < COUNT_OF(tiers); i++)
        TRY(searches_descend(cluster, searches, count,
                             (struct block_query){tiers[i], .wants_gauges = wants_gauges}));
    for (size_t i = 0; i < count; i++)
        if (covers[i].merged)
            search_finish(&searches[i]);
    return NULL;
}
