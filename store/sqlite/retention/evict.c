/* What a store gives up to fit its size limit: a little at a time, and oldest first. */
#include "base/units.h"
#include "store/sqlite/retention/retention_pass.h"

#include <math.h>

/* A limit that leaves less room than this cannot be met, so it is no reason to give up summaries.
 */
#define LEAST_ROOM_BYTES (32 * KIB)

/* Gaps explain the holes in pins and summaries too, so a size limit spares one for so many of its
 * bytes: about a thirtieth of the store. */
#define LIMIT_BYTES_PER_GAP (4 * KIB)

struct error *step_expire_gaps(struct retention_step *step, int64_t before_unix_ns)
{
    bool is_for_size = step->pass->eviction != EVICT_NOTHING;
    int64_t spared_count = is_for_size ? step->retention->max_bytes / LIMIT_BYTES_PER_GAP : 0;
    return DB_RUN(step->db, GAPS_EXPIRE, BIND_INTEGER("before_unix_ns", before_unix_ns),
                  BIND_INTEGER("held_unix_ns", step->pass->rule.held_unix_ns * !is_for_size),
                  BIND_INTEGER("spared_count", spared_count));
}

/* For a deletion of more than snapshots that has just run. False if it found nothing. */
static bool step_note_deletion(struct retention_step *step)
{
    struct sqlite_store *db = step->db;
    if (!sqlite3_changes(db->connection.handle))
        return false;
    db->transaction.has_removed = true;
    db->transaction.uncollected_count++;
    step->pass->is_compact = false;
    retention_pass_enter(step->pass, STAGE_GC);
    return true;
}

static bool limit_can_be_met(const struct retention_step *step)
{
    return step->retention->max_bytes >= step->empty_bytes + LEAST_ROOM_BYTES;
}

/* The end of a process can pass unseen, and its last snapshot then has no pin. It goes with the
 * pins once the store has had a day of others. */
static struct error *running_since(struct retention_step *step, int64_t *out_unix_ns)
{
    TRY(DB_VALUE(step->db, LAST_SIGHTING, out_unix_ns, BIND_INTEGER("until_unix_ns", INT64_MAX)));
    *out_unix_ns = MIN(*out_unix_ns, step->now_unix_ns) - DAY_NS;
    return NULL;
}

/* A rule that takes about that share of the snapshots that may go; its time is 0 if none may. */
static struct error *rule_for_size(struct retention_step *step, struct bind share,
                                   struct removal_rule *out)
{
    bool spares_pins = step->pass->eviction == EVICT_DETAIL;
    *out = (struct removal_rule){.last_id = step->pass->last_id,
                                 .spares_pins = spares_pins,
                                 .checkpoint_rule = !limit_can_be_met(step) ? CHECKPOINT_ALL
                                                    : spares_pins           ? CHECKPOINT_LONG_SERIES
                                                                            : CHECKPOINT_NONE};
    if (!spares_pins)
        TRY(running_since(step, &out->running_since_unix_ns));
    return DB_VALUE(step->db, HORIZON, &out->before_unix_ns, share,
                    BIND_INTEGER("last_id", out->last_id), BIND_INTEGER("spares_pins", spares_pins),
                    BIND_INTEGER("running_since_unix_ns", out->running_since_unix_ns));
}

/* The size that the eviction in hand answers for. Arrivals may displace only older detail. */
static int64_t step_blamed_bytes(const struct retention_step *step)
{
    return step->size_bytes - (step->pass->eviction > EVICT_DETAIL ? step->pass->arrived_bytes : 0);
}

/* The share to give up in the next round: half of what the excess suggests, since what that frees
 * is only known afterwards. But each round sweeps the whole store, so the last round is a guide:
 *
 * - While rounds free little of an excess that holes cannot explain, the share doubles. It stays
 *   that large until a round gets halfway.
 * - If it freed no more than its share of a file without holes, the excess is taken at its word. */
static struct bind next_share(struct retention_step *step)
{
    struct retention_pass *pass = step->pass;
    int64_t size_bytes = step_blamed_bytes(step),
            excess_bytes = size_bytes - step->retention->max_bytes,
            freed_bytes = pass->round_bytes - size_bytes;
    bool is_excess_sure = pass->is_compact || excess_bytes > size_bytes / 8;
    if (!pass->round_bytes || !is_excess_sure || freed_bytes >= excess_bytes)
        pass->futile_count = 0;
    else if (freed_bytes < excess_bytes / 3)
        pass->futile_count++;
    bool was_light = pass->round_bytes && pass->is_compact &&
                     (double)freed_bytes <= pass->round_share * (double)pass->round_bytes;
    double excess_share = (double)excess_bytes / (double)size_bytes;
    double share = ldexp(fmax(excess_share / 2, 1.0 / 64), pass->futile_count);
    pass->round_bytes = size_bytes;
    pass->round_share = fmin(was_light ? fmax(share, excess_share) : share, 1);
    return BIND_REAL("share", pass->round_share);
}

/* Chooses the oldest snapshots to expire. A counter checkpoint is as large as a pin, so the two go
 * together, by age. */
static struct error *evict_snapshots(struct retention_step *step, bool *out_has_any)
{
    struct bind share = next_share(step);
    struct removal_rule rule;
    TRY(rule_for_size(step, share, &rule));
    *out_has_any = true;
    if (!rule.spares_pins && limit_can_be_met(step)) {
        TRY(DB_RUN(step->db, CHECKPOINTS_DELETE_OLDEST, share,
                   BIND_INTEGER("before_unix_ns", rule.before_unix_ns ?: INT64_MAX)));
        if (step_note_deletion(step))
            return NULL;
    }
    *out_has_any = rule.before_unix_ns != 0;
    if (*out_has_any) {
        step->progress.has_cost_pins |= !rule.spares_pins;
        step->pass->rule = rule;
        retention_pass_enter(step->pass, STAGE_EXPIRE);
        return NULL;
    }
    TRY(step_expire_gaps(step, INT64_MAX));
    step_note_deletion(step);
    return NULL;
}

static struct error *evict_summary(struct retention_step *step, bool *out_has_any)
{
    *out_has_any = false;
    if (!limit_can_be_met(step))
        return NULL;
    TRY(DB_RUN(step->db, RELEASES_DELETE_OLDEST, next_share(step)));
    *out_has_any = step_note_deletion(step);
    return NULL;
}

struct error *step_measure(struct retention_step *step)
{
    struct retention_pass *pass = step->pass;
    bool is_to_blame =
        step_is_over_size(step) && step_blamed_bytes(step) > step->retention->max_bytes;
    if (!is_to_blame || pass->eviction > EVICT_SUMMARIES) {
        step->progress.is_over_size = is_to_blame;
        step->progress.is_behind = !is_to_blame && step_is_over_size(step);
        retention_pass_enter(pass, STAGE_DONE);
        return NULL;
    }
    if (pass->eviction == EVICT_NOTHING) {
        pass->eviction = EVICT_DETAIL;
        pass->last_id = step->db->transaction.last_snapshot;
    }
    bool has_any;
    TRY((pass->eviction <= EVICT_PINS ? evict_snapshots : evict_summary)(step, &has_any));
    if (!has_any) {
        pass->eviction++;
        pass->round_bytes = 0;
        retention_pass_enter(pass, STAGE_GC);
    }
    return NULL;
}
