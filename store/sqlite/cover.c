#include "store/sqlite/cover.h"

struct search {
    struct database *db;
    struct arena *arena;
    const struct series_record *series;
    struct window window;
    struct slices slices;
    struct cover *cover;
};

static bool bucket_fits(const struct search *search, const struct bucket *bucket)
{
    if (bucket->is_thinned && bucket->tier != TIER_DAY)
        return thinned_sum_counts(&bucket->extent, search->window);
    return sum_fits(&bucket->extent, search->window, &search->slices);
}

static struct error *search_buckets(const struct search *search)
{
    struct cover *cover = search->cover;
    int64_t series = search->series->id;
    bucket_vector queue = {0};
    TRY(buckets_within(search->db, search->arena, series, 0, search->window, &queue));
    for (size_t i = 0; i < queue.count; i++) {
        struct bucket bucket = queue.items[i];
        if (bucket.tier == TIER_ANCHOR) {
            VECTOR_PUSH(search->arena, &cover->anchors, bucket);
        } else if (bucket_fits(search, &bucket)) {
            VECTOR_PUSH(search->arena, &cover->buckets, bucket);
            extent_add(&cover->extent, &bucket.extent);
            cover->is_thinned |= bucket.is_thinned;
        } else if (bucket.tier == TIER_DAY) {
            TRY(buckets_within(search->db, search->arena, series, bucket.id, search->window,
                               &queue));
        } else {
            TRY(bucket_members(search->db, search->arena, search->series, &bucket, search->window,
                               &cover->snapshots));
        }
    }
    return NULL;
}

struct error *cover_find(struct database *db, struct arena *arena,
                         const struct series_record *series, struct window window,
                         const struct slices *slices, struct cover *out)
{
    *out = (struct cover){0};
    TRY(search_buckets(
        &(struct search){db, arena, series, window, slices ? *slices : (struct slices){0}, out}));
    TRY(snapshots_collect(
        DB_QUERY(db, SNAPSHOTS_UNROLLED, BIND_INTEGER("series", series->id), BIND_WINDOW(window)),
        arena, &out->snapshots));
    for (size_t i = 0; i < out->snapshots.count; i++) {
        struct extent extent = extent_of(&out->snapshots.items[i]);
        extent_add(&out->extent, &extent);
    }
    extent_clip(&out->extent, window);
    return NULL;
}
