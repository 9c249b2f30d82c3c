#include "store/sqlite/cover.h"

struct search {
    struct sqlite_store *db;
    struct arena *arena;
    const struct series_record *series;
    struct window window;
    struct slices slices;
    struct cover *cover;
};

static bool bucket_fits(const struct search *search, const struct bucket *bucket)
{
    if (bucket->is_downsampled && bucket->tier != TIER_DAY)
        return downsampled_sum_counts(&bucket->time_stats, search->window);
    return sum_fits(&bucket->time_stats, search->window, &search->slices);
}

static struct error *search_buckets(const struct search *search)
{
    struct cover *cover = search->cover;
    int64_t series = search->series->id;
    bucket_vector queue = {0};
    TRY(buckets_within(search->db, search->arena, series, 0, search->window, &queue));
    for (size_t i = 0; i < queue.count; i++) {
        struct bucket bucket = queue.items[i];
        if (bucket.tier == TIER_CHECKPOINT) {
            VECTOR_PUSH(search->arena, &cover->checkpoints, bucket);
        } else if (bucket_fits(search, &bucket)) {
            VECTOR_PUSH(search->arena, &cover->buckets, bucket);
            time_stats_add(&cover->time_stats, &bucket.time_stats);
            cover->is_downsampled |= bucket.is_downsampled;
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

struct error *cover_find(struct sqlite_store *db, struct arena *arena,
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
        struct time_stats time_stats = time_stats_of(&out->snapshots.items[i]);
        time_stats_add(&out->time_stats, &time_stats);
    }
    time_stats_clip(&out->time_stats, window);
    return NULL;
}
