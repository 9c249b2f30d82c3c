#include "store/sqlite/cover.h"

struct search {
    struct database *db;
    struct arena *arena;
    const struct series_record *series;
    struct window window;
    const struct slices *slices;
    struct cover *cover;
};

static bool bucket_fits(const struct search *search, const struct bucket *bucket)
{
    if (bucket->is_thinned && bucket->tier != TIER_DAY)
        return window_holds(search->window, extent_mean_unix_ns(&bucket->extent));
    int64_t first_ns = bucket->extent.first_unix_ns, last_ns = bucket->extent.last_unix_ns;
    return window_holds(search->window, first_ns) && window_holds(search->window, last_ns) &&
           (!search->slices ||
            slices_find(search->slices, first_ns) == slices_find(search->slices, last_ns));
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
    TRY(search_buckets(&(struct search){db, arena, series, window, slices, out}));
    TRY(snapshots_collect(
        DB_QUERY(db, SNAPSHOTS_UNROLLED, BIND_INTEGER("series", series->id), BIND_WINDOW(window)),
        arena, &out->snapshots));
    for (size_t i = 0; i < out->snapshots.count; i++) {
        struct extent extent = extent_of(&out->snapshots.items[i]);
        extent_add(&out->extent, &extent);
    }
    out->extent.first_unix_ns = MAX(out->extent.first_unix_ns, window.since_unix_ns);
    out->extent.last_unix_ns = MIN(out->extent.last_unix_ns, window.until_unix_ns);
    return NULL;
}
