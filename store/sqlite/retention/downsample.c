#include "store/sqlite/delta_chain.h"
#include "store/sqlite/retention/retention_pass.h"
#include "store/sqlite/write/rollup.h"

enum { BUCKETS_PER_CALL = 12 };

static struct error *bucket_downsample(struct sqlite_store *db, const struct series_record *series,
                                       const struct bucket *bucket, struct prune_progress *progress)
{
    SCOPED(arena_release) struct arena arena = {0};
    snapshot_vector members = {0};
    TRY(bucket_members(db, &arena, series, bucket, ALL_TIME, &members));
    /* The last fresh one, or failing that the last. */
    size_t kept = 0;
    for (size_t i = 1; i < members.count; i++)
        if (!members.items[i].is_stale || members.items[kept].is_stale)
            kept = i;
    size_t count = 0;
    for (size_t i = 0; i < members.count; i++) {
        const struct snapshot *member = &members.items[i];
        if (i != kept && member->transport != TRANSPORT_IMPORT && !member->is_pinned &&
            member->time_unix_ns != series->first_unix_ns &&
            member->time_unix_ns != series->last_unix_ns)
            members.items[count++] = *member;
    }
    TRY(delta_chain_remove(db, &series->sample_types, members.items, count));
    repack_note_removed(&db->retention_pass->repack, members.items, count);
    progress->downsampled_count += count;
    return DB_RUN(db, BUCKET_DOWNSAMPLED, BIND_INTEGER("has_lost", count > 0),
                  BIND_INTEGER("id", bucket->id));
}

struct error *series_downsample(struct sqlite_store *db, const struct series_record *series,
                                const struct removal_rule *rule, struct prune_progress *progress,
                                bool *out_has_more)
{
    TRY(series_rollup(db, series, (struct window){0, rule->before_unix_ns - 1}));
    SCOPED(arena_release) struct arena arena = {0};
    bucket_vector buckets = {0};
    TRY(buckets_collect(DB_QUERY(db, BUCKETS_DOWNSAMPLABLE, BIND_INTEGER("series", series->id),
                                 BIND_INTEGER("before_unix_ns", rule->before_unix_ns),
                                 BIND_INTEGER("held_unix_ns", rule->held_unix_ns),
                                 BIND_INTEGER("stream", series->stream),
                                 BIND_INTEGER("last_id", rule->last_id),
                                 BIND_INTEGER("count", BUCKETS_PER_CALL)),
                        &arena, &buckets));
    for (size_t i = 0; i < buckets.count; i++)
        TRY(bucket_downsample(db, series, &buckets.items[i], progress));
    *out_has_more = buckets.count == BUCKETS_PER_CALL;
    return NULL;
}
