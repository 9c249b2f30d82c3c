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
    struct tiling *tiling;
    struct arena *arena, *scratch; /* for the tiles, and for the rest */
    struct window window;
    hole_vector holes;
    VECTOR(struct opened) opened; /* higher tiers first */
};

static bool block_fits(const struct search *search, const struct block *block)
{
    const struct tiling *tiling = search->tiling;
    const struct member *member = tiling->member;
    if (tiling->wants_snapshots ||
        (member->sighting_count > 1 && member->series.snapshot_count <= MERGED_SNAPSHOT_COUNT))
        return false;
    return sum_fits(&block->extent, search->window, &tiling->slices);
}

/* Of one source the later block is right, and of two sources the fuller one is better. */
static bool block_beats(const struct block *a, const struct block *b)
{
    return a->source == b->source ? a->version > b->version
                                  : extent_count(&a->extent) > extent_count(&b->extent);
}

static void blocks_drop_overlaps(block_vector *blocks)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *next = &blocks->items[i];
        struct block *last = count ? &blocks->items[count - 1] : NULL;
        if (!last || last->extent.last_unix_ns < next->extent.first_unix_ns)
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
        search->opened.items[parent].found_count += extent_count(&block->extent);
    if (!windows_overlap(extent_window(&block->extent), search->window))
        return;
    if (block->tier == BLOCK_SNAPSHOT || block_fits(search, block)) {
        VECTOR_PUSH(search->arena, &search->tiling->tiles, *block);
        return;
    }
    hole_add(search, extent_window(&block->extent), (uint32_t)search->opened.count);
    VECTOR_PUSH(search->scratch, &search->opened, (struct opened){*block});
}

static void hole_fill(struct search *search, struct hole hole, enum block_tier tier,
                      const block_vector *fetched)
{
    SCOPED(arena_release) struct arena arena = {0};
    block_vector blocks = blocks_of(&arena, fetched, search->tiling->member, hole.window);
    if (tier != BLOCK_SNAPSHOT)
        blocks_drop_overlaps(&blocks);
    int64_t next_ns = hole.window.since_unix_ns;
    for (size_t i = 0; i < blocks.count; i++) {
        const struct extent *extent = &blocks.items[i].extent;
        /* Whole hours are rolled up, so there is nothing between the blocks of adjacent hours. */
        if (tier != BLOCK_SNAPSHOT &&
            (!i || extent->first_unix_ns / HOUR_NS > (next_ns - 1) / HOUR_NS + 1))
            hole_add(search, (struct window){next_ns, extent->first_unix_ns - 1}, hole.parent);
        block_place(search, &blocks.items[i], hole.parent);
        next_ns = extent->last_unix_ns + 1;
    }
    hole_add(search, (struct window){next_ns, hole.window.until_unix_ns}, hole.parent);
}

static bool search_has_tier(const struct search *search, enum block_tier tier)
{
    const struct member *member = search->tiling->member;
    return member && tier <= member->top_tier;
}

static struct error *searches_descend(struct cluster *cluster, struct search *searches,
                                      size_t count, struct block_query query)
{
    /* Gauges live in the arena that they are read into. */
    SCOPED(arena_release) struct arena scratch = {0};
    for (const struct search *search = searches; search < searches + count; search++) {
        for (size_t i = 0; search_has_tier(search, query.tier) && i < search->holes.count; i++) {
            struct hole hole = search->holes.items[i];
            struct range range = {search->tiling->member->stream, hole.window};
            if (hole.parent == NO_INDEX)
                range.window = window_shared(hole.window, search->window);
            VECTOR_PUSH(&scratch, &query.ranges, range);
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

static void tiles_replace(struct search *search, const struct block *whole)
{
    block_vector *tiles = &search->tiling->tiles;
    size_t count = 0;
    for (size_t i = 0; i < tiles->count; i++)
        if (!windows_overlap(extent_window(&tiles->items[i].extent), extent_window(&whole->extent)))
            tiles->items[count++] = tiles->items[i];
    tiles->count = count;
    VECTOR_PUSH(search->arena, tiles, *whole);
}

static void search_finish(struct search *search)
{
    struct tiling *tiling = search->tiling;
    for (size_t i = search->opened.count; i-- > 0;) {
        const struct block *block = &search->opened.items[i].block;
        if (search->opened.items[i].found_count < extent_count(&block->extent) &&
            thinned_sum_counts(&block->extent, search->window)) {
            tiles_replace(search, block);
            tiling->is_thinned = true;
        }
    }
    VECTOR_SORT(&tiling->tiles, block_compare);
    for (size_t i = 0; i < tiling->tiles.count; i++)
        extent_add(&tiling->extent, &tiling->tiles.items[i].extent);
    extent_clip(&tiling->extent, search->window);
}

struct error *tilings_find(struct cluster *cluster, struct arena *arena, struct tiling *tilings,
                           size_t count, bool wants_gauges)
{
    static const enum block_tier tiers[] = {BLOCK_SUMMARY, BLOCK_DAY, BLOCK_HOUR, BLOCK_SNAPSHOT};
    SCOPED(arena_release) struct arena scratch = {0};
    struct search *searches = ARENA_ARRAY(&scratch, struct search, count);
    for (size_t i = 0; i < count; i++) {
        struct tiling *tiling = &tilings[i];
        const struct member *member = tiling->member;
        searches[i] = (struct search){tiling, arena, &scratch};
        if (!member)
            continue;
        *tiling = (struct tiling){member, tiling->window, tiling->slices, tiling->wants_snapshots};
        searches[i].window = member_clip(cluster, member, tiling->window);
        if (!window_is_empty(searches[i].window))
            hole_add(&searches[i],
                     (struct window){member->series.first_unix_ns, member->series.last_unix_ns},
                     NO_INDEX);
    }
    for (size_t i = 0; count && i < COUNT_OF(tiers); i++)
        TRY(searches_descend(cluster, searches, count,
                             (struct block_query){tiers[i], .wants_gauges = wants_gauges}));
    for (size_t i = 0; i < count; i++)
        if (tilings[i].member)
            search_finish(&searches[i]);
    return NULL;
}
