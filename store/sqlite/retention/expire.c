/* What is left of a release once its snapshots are gone: some of its processes, each with a few
 * sums over time. That keeps its mean, and its spread within and between processes, at a size that
 * does not grow with how long or how widely it ran. */
#include "base/units.h"
#include "store/sqlite/delta_chain.h"
#include "store/sqlite/retention/retention_pass.h"
#include "store/sqlite/write/rollup.h"

enum { SNAPSHOTS_PER_CALL = 1000, SUMMARY_BUCKET_COUNT = 8, SUMMARY_PROCESS_COUNT = 16 };
enum { LONG_SERIES_SNAPSHOT_COUNT = 50 };

struct error *shipped_through(struct sqlite_store *db, int64_t *out_id)
{
    return DB_VALUE(db, SHIPPED_THROUGH, out_id);
}

static struct error *checkpoint_add(struct sqlite_store *db, const struct series_record *series,
                                    const struct snapshot *snapshot)
{
    SCOPED(bucket_sums_release)
    struct bucket_sums sums = {time_stats_of(snapshot), site_sums_of_all(&series->sample_types)};
    TRY(delta_chain_advance(db, &sums.site_sums, &(struct snapshot){0}, snapshot));
    struct bucket checkpoint = {
        .series = series->id, .tier = TIER_CHECKPOINT, .start_unix_ns = snapshot->time_unix_ns};
    return bucket_write(db, &checkpoint, &sums);
}

/* A rate needs two points: the first after warm-up, and the last unless that is still a snapshot.
 */
static struct error *checkpoints_renew(struct sqlite_store *db, const struct series_record *series,
                                       const snapshot_vector *leaving)
{
    int64_t life_ns = series->last_unix_ns - series->first_unix_ns;
    int64_t warm_ns = series->first_unix_ns + MIN(SERIES_START_NS, life_ns / 4);
    const struct snapshot *first = NULL, *last = NULL;
    for (size_t i = 0; i < leaving->count; i++) {
        if (leaving->items[i].is_stale)
            continue;
        last = &leaving->items[i];
        if (!first && last->time_unix_ns >= warm_ns)
            first = last;
    }
    if (!last)
        return NULL;
    int64_t earliest;
    TRY(DB_VALUE(db, CHECKPOINT_FIRST, &earliest, BIND_INTEGER("series", series->id)));
    if (!earliest && first)
        TRY(checkpoint_add(db, series, first));
    struct snapshot newest;
    TRY(snapshot_first(DB_QUERY(db, SNAPSHOT_LAST, BIND_SERIES_WINDOW(series, ALL_TIME),
                                BIND_INTEGER("allows_stale", false)),
                       &newest));
    if (newest.id != last->id || (!earliest && first == last))
        return NULL;
    TRY(DB_RUN(db, CHECKPOINTS_DELETE_LATER, BIND_INTEGER("series", series->id)));
    return checkpoint_add(db, series, last);
}

static struct error *buckets_merge(struct sqlite_store *db, const struct series_record *series,
                                   const struct bucket *buckets, size_t count)
{
    SCOPED(bucket_sums_release)
    struct bucket_sums sums = {.site_sums = site_sums_of_levels(&series->sample_types)};
    for (size_t i = 0; i < count; i++)
        TRY(bucket_sums_add_bucket(db, &sums, &buckets[i]));
    struct bucket summary = {
        .series = series->id, .tier = TIER_SUMMARY, .start_unix_ns = buckets[0].start_unix_ns};
    TRY(bucket_write(db, &summary, &sums));
    for (size_t i = 0; i < count; i++) {
        TRY(DB_RUN(db, BUCKET_HAND_OVER, BIND_INTEGER("heir", summary.id),
                   BIND_INTEGER("id", buckets[i].id)));
        TRY(DB_RUN(db, BUCKET_DELETE, BIND_INTEGER("id", buckets[i].id)));
    }
    return NULL;
}

/* Periods double as the summary grows, so each old bucket lies within one new period. */
static struct error *summary_compact(struct sqlite_store *db, const struct series_record *series,
                                     int64_t until_unix_ns)
{
    struct bind id = BIND_INTEGER("series", series->id);
    struct bind until = BIND_INTEGER("until_unix_ns", until_unix_ns);
    TRY(DB_RUN(db, DAYS_DELETE, id, until));
    SCOPED(arena_release) struct arena arena = {0};
    bucket_vector buckets = {0};
    TRY(buckets_collect(DB_QUERY(db, BUCKETS_EXPIRED, id, until), &arena, &buckets));
    if (buckets.count <= SUMMARY_BUCKET_COUNT)
        return NULL;
    int64_t period_ns = HOUR_NS;
    while (period_ns < (until_unix_ns - buckets.items[0].start_unix_ns) / SUMMARY_BUCKET_COUNT)
        period_ns *= 2;
    for (size_t first = 0, end = 0; first < buckets.count; first = end) {
        int64_t start_ns = time_floor(buckets.items[first].start_unix_ns, period_ns);
        while (end < buckets.count && buckets.items[end].start_unix_ns - start_ns < period_ns)
            end++;
        if (end - first > 1)
            TRY(buckets_merge(db, series, buckets.items + first, end - first));
    }
    return NULL;
}

static struct error *series_wants_checkpoints(struct sqlite_store *db,
                                              const struct series_record *series,
                                              enum checkpoint_rule checkpoint_rule, bool *out)
{
    int64_t is_brief = 0;
    if (checkpoint_rule == CHECKPOINT_LONG_SERIES)
        TRY(DB_VALUE(db, SERIES_IS_BRIEF, &is_brief, BIND_INTEGER("id", series->id),
                     BIND_INTEGER("long_count", LONG_SERIES_SNAPSHOT_COUNT)));
    *out = checkpoint_rule != CHECKPOINT_NONE && !is_brief &&
           sample_types_has_temporality(&series->sample_types, TEMPORALITY_COUNTER);
    return NULL;
}

static struct error *snapshots_remove(struct sqlite_store *db, const struct series_record *series,
                                      snapshot_vector *leaving)
{
    TRY(delta_chain_remove(db, &series->sample_types, leaving->items, leaving->count));
    repack_note_removed(&db->retention_pass->repack, leaving->items, leaving->count);
    db->transaction.uncollected_count += (int64_t)leaving->count;
    return NULL;
}

/* Whether these are all the snapshots that the series' process has left. */
static struct error *process_loses_all(struct sqlite_store *db, const struct series_record *series,
                                       const snapshot_vector *leaving, bool *out)
{
    int64_t count;
    TRY(DB_VALUE(db, PROCESS_SNAPSHOTS_LEFT, &count, BIND_INTEGER("id", series->process),
                 BIND_INTEGER("most", (int64_t)leaving->count + 1)));
    *out = count == (int64_t)leaving->count;
    return NULL;
}

static struct error *snapshots_expire(struct sqlite_store *db, const struct series_record *series,
                                      enum checkpoint_rule checkpoint_rule,
                                      snapshot_vector *leaving)
{
    int64_t until_ns = leaving->items[leaving->count - 1].time_unix_ns;
    /* Sums and checkpoints are most of the work, and a wide release keeps few of its processes. */
    int64_t is_surplus = 0;
    bool loses_all = false;
    if (until_ns >= series->last_unix_ns)
        TRY(DB_VALUE(db, PROCESS_IS_SURPLUS, &is_surplus, BIND_INTEGER("id", series->process),
                     BIND_INTEGER("kept_count", SUMMARY_PROCESS_COUNT)));
    if (is_surplus)
        TRY(process_loses_all(db, series, leaving, &loses_all));
    if (loses_all) {
        TRY(snapshots_remove(db, series, leaving));
        return DB_RUN(db, PROCESS_DELETE, BIND_INTEGER("id", series->process));
    }
    TRY(series_rollup(db, series, (struct window){0, until_ns}));
    bool wants_checkpoints;
    TRY(series_wants_checkpoints(db, series, checkpoint_rule, &wants_checkpoints));
    if (wants_checkpoints && !is_surplus)
        TRY(checkpoints_renew(db, series, leaving));
    for (size_t i = 0; i < leaving->count; i++)
        TRY(DB_RUN(db, BUCKET_LOSES, BIND_INTEGER("snapshot", leaving->items[i].id)));
    TRY(snapshots_remove(db, series, leaving));
    TRY(DB_RUN(db, SERIES_EXPIRE, BIND_INTEGER("until_unix_ns", until_ns),
               BIND_INTEGER("id", series->id)));
    TRY(summary_compact(db, series, until_ns));
    if (until_ns < series->last_unix_ns)
        return NULL;
    TRY(DB_RUN(db, PROCESS_EXPIRE, BIND_INTEGER("id", series->process)));
    return DB_RUN(db, PROCESSES_DELETE_SURPLUS, BIND_INTEGER("process", series->process),
                  BIND_INTEGER("kept_count", SUMMARY_PROCESS_COUNT));
}

struct error *series_expire(struct sqlite_store *db, const struct series_record *series,
                            const struct removal_rule *rule, struct prune_progress *progress,
                            bool *out_has_more)
{
    SCOPED(arena_release) struct arena arena = {0};
    snapshot_vector leaving = {0};
    TRY(snapshots_collect(DB_QUERY(db, SNAPSHOTS_EXPIRING, BIND_INTEGER("series", series->id),
                                   BIND_RULE(rule), BIND_INTEGER("count", SNAPSHOTS_PER_CALL)),
                          &arena, &leaving));
    *out_has_more = leaving.count == SNAPSHOTS_PER_CALL;
    if (!leaving.count)
        return NULL;
    int64_t shipped;
    TRY(shipped_through(db, &shipped));
    for (size_t i = 0; i < leaving.count; i++)
        progress->unshipped_count += leaving.items[i].id > shipped;
    progress->deleted_count += leaving.count;
    return snapshots_expire(db, series, rule->checkpoint_rule, &leaving);
}
