/* What a store gives up to fit its size limit: a little at a time, and oldest first. */
#include "base/units.h"
#include "store/sqlite/retention/retention_pass.h"

/* A limit below this cannot be met, so it is no reason to give up summaries. */
#define SMALLEST_LIMIT_BYTES (320 * KIB)

/* Gaps explain the holes in pins and summaries too, so a size limit spares one for so many of its
 * bytes: about a thirtieth of the store. */
#define LIMIT_BYTES_PER_GAP (4 * KIB)

struct error *turn_expire_gaps(struct turn *turn, int64_t before_unix_ns)
{
    bool is_for_size = turn->pass->sacrifice != GIVE_NOTHING;
    int64_t spared_count = is_for_size ? turn->retention->max_bytes / LIMIT_BYTES_PER_GAP : 0;
    return DB_RUN(turn->db, GAPS_EXPIRE, BIND_INTEGER("before_unix_ns", before_unix_ns),
                  BIND_INTEGER("spared_count", spared_count));
}

/* For a deletion of more than snapshots that has just run. False if it found nothing. */
static bool turn_note_deletion(struct turn *turn)
{
    struct database *db = turn->db;
    if (!sqlite3_changes(db->connection.handle))
        return false;
    db->batch.has_removed = true;
    db->batch.unswept_count++;
    turn->pass->is_compact = false;
    pass_enter(turn->pass, STAGE_SWEEP);
    return true;
}

static bool limit_can_be_met(const struct turn *turn)
{
    return turn->retention->max_bytes >= SMALLEST_LIMIT_BYTES;
}

/* The end of a process can pass unseen, and its last snapshot then has no pin. It goes with the
 * pins once the store has had a day of others. */
static struct error *running_since(struct turn *turn, int64_t *out_unix_ns)
{
    TRY(DB_VALUE(turn->db, LAST_SIGHTING, out_unix_ns));
    *out_unix_ns = MIN(*out_unix_ns, turn->now_unix_ns) - DAY_NS;
    return NULL;
}

/* A rule that takes about that share of the snapshots that may go; its time is 0 if none may. */
static struct error *rule_for_size(struct turn *turn, struct bind share, struct removal_rule *out)
{
    bool spares_pins = turn->pass->sacrifice == GIVE_DETAIL;
    *out = (struct removal_rule){.last_id = turn->pass->last_id,
                                 .spares_pins = spares_pins,
                                 .anchoring = !limit_can_be_met(turn) ? ANCHOR_ALL
                                              : spares_pins           ? ANCHOR_LONG_SERIES
                                                                      : ANCHOR_NONE};
    if (!spares_pins)
        TRY(running_since(turn, &out->running_since_unix_ns));
    return DB_VALUE(turn->db, HORIZON, &out->before_unix_ns, share,
                    BIND_INTEGER("last_id", out->last_id), BIND_INTEGER("spares_pins", spares_pins),
                    BIND_INTEGER("running_since_unix_ns", out->running_since_unix_ns));
}

/* The size that the sacrifice in hand answers for. Arrivals may displace only older detail. */
static int64_t turn_blamed_bytes(const struct turn *turn)
{
    return turn->size_bytes - (turn->pass->sacrifice > GIVE_DETAIL ? turn->pass->arrived_bytes : 0);
}

/* Chooses the oldest snapshots to expire: half of what the excess suggests, since what they free is
 * only known afterwards. An anchor is as large as a pin, so the two go together, by age. */
static struct error *sacrifice_snapshots(struct turn *turn, bool *out_has_any)
{
    double excess = 1 - (double)turn->retention->max_bytes / (double)turn_blamed_bytes(turn);
    struct bind share = BIND_REAL("share", MAX(excess / 2, 1.0 / 64));
    struct removal_rule rule;
    TRY(rule_for_size(turn, share, &rule));
    *out_has_any = true;
    if (!rule.spares_pins && limit_can_be_met(turn)) {
        TRY(DB_RUN(turn->db, ANCHORS_DELETE_OLDEST, share,
                   BIND_INTEGER("before_unix_ns", rule.before_unix_ns ?: INT64_MAX)));
        if (turn_note_deletion(turn))
            return NULL;
    }
    *out_has_any = rule.before_unix_ns != 0;
    if (*out_has_any) {
        turn->progress.has_cost_pins |= !rule.spares_pins;
        turn->pass->rule = rule;
        pass_enter(turn->pass, STAGE_EXPIRE);
        return NULL;
    }
    TRY(turn_expire_gaps(turn, INT64_MAX));
    turn_note_deletion(turn);
    return NULL;
}

static struct error *sacrifice_summary(struct turn *turn, bool *out_has_any)
{
    *out_has_any = false;
    if (!limit_can_be_met(turn))
        return NULL;
    TRY(DB_RUN(turn->db, RELEASE_DELETE_OLDEST));
    *out_has_any = turn_note_deletion(turn);
    return NULL;
}

struct error *turn_measure(struct turn *turn)
{
    struct pruning *pass = turn->pass;
    bool is_to_blame =
        turn_is_over_size(turn) && turn_blamed_bytes(turn) > turn->retention->max_bytes;
    if (!is_to_blame || pass->sacrifice > GIVE_SUMMARIES) {
        turn->progress.is_over_size = is_to_blame;
        turn->progress.is_behind = !is_to_blame && turn_is_over_size(turn);
        pass_enter(pass, STAGE_DONE);
        return NULL;
    }
    if (pass->sacrifice == GIVE_NOTHING) {
        pass->sacrifice = GIVE_DETAIL;
        pass->last_id = turn->db->batch.last_snapshot;
    }
    bool has_any;
    TRY((pass->sacrifice <= GIVE_PINS ? sacrifice_snapshots : sacrifice_summary)(turn, &has_any));
    if (!has_any) {
        pass->sacrifice++;
        pass_enter(pass, STAGE_SWEEP);
    }
    return NULL;
}
