/* The steps of a pass of retention; pruning.h has the outline. */
#include "base/units.h"
#include "store/sqlite/files.h"
#include "store/sqlite/lock.h"
#include "store/sqlite/pruning.h"
#include "store/sqlite/sweep.h"

enum stage { STAGE_EXPIRE, STAGE_THIN, STAGE_SWEEP, STAGE_SHRINK, STAGE_MEASURE, STAGE_DONE };

/* What a store that is too large gives up, in this order. */
enum sacrifice { GIVE_NOTHING, GIVE_DETAIL, GIVE_PINS, GIVE_SUMMARIES };

enum { WORK_PER_STEP = 1000, WORK_PER_SERIES = 20, PAGES_PER_STEP = 4096 };

/* Up to this size, reading or rewriting the whole file is one short step. */
#define SMALL_STORE_BYTES (32 * MIB)

/* SQLite moves the log into the file at about this size. */
#define USUAL_LOG_BYTES (4 * MIB)

/* A limit below this cannot be met, so it is no reason to give up summaries. */
#define SMALLEST_LIMIT_BYTES (320 * KIB)

/* Gaps explain the holes in pins and summaries too, so a size limit spares one for so many of its
 * bytes: about a thirtieth of the store. */
#define LIMIT_BYTES_PER_GAP (4 * KIB)

struct pruning {
    enum stage stage;
    enum sacrifice sacrifice;
    struct removal_rule rule;
    int64_t series; /* the last that this stage has finished */
    struct sweep sweep;
    bool is_compact; /* the file was rewritten, and nothing removed since */

    /* What arrives once sacrifices have begun is left to the next pass. If it prolonged one, the
     * next would never come; and it is no reason for the next either. */
    int64_t last_id, arrived_bytes;
    int64_t used_bytes; /* when last measured */
};

/* One step. */
struct turn {
    struct database *db;
    struct pruning *pass;
    const struct retention *retention;
    int64_t now_unix_ns;
    struct prune_progress progress;
    int64_t size_bytes, free_page_count;
};

void pruning_end(struct database *db)
{
    if (db->pruning)
        sweep_release(&db->pruning->sweep);
    free(db->pruning);
    db->pruning = NULL;
}

static struct error *turn_measure_file(struct turn *turn)
{
    SCOPED(query_close) struct query query = DB_QUERY(turn->db, FILE_SIZE);
    TRY(database_need_row(turn->db, &query, "meta"));
    turn->size_bytes = query_integer(&query, "size_bytes");
    turn->free_page_count = query_integer(&query, "free_page_count");
    turn->pass->used_bytes = query_integer(&query, "used_bytes");
    return query_finish(&query);
}

/* The same, when only others have written since. */
static struct error *turn_measure_arrivals(struct turn *turn)
{
    struct pruning *pass = turn->pass;
    int64_t old_bytes = pass->used_bytes;
    TRY(turn_measure_file(turn));
    if (pass->sacrifice != GIVE_NOTHING)
        pass->arrived_bytes += MAX(pass->used_bytes - old_bytes, 0);
    return NULL;
}

static void pass_enter(struct pruning *pass, enum stage stage)
{
    pass->stage = stage;
    pass->series = 0;
    sweep_release(&pass->sweep);
}

static struct error *series_find_next(struct turn *turn, int64_t *out)
{
    const struct pruning *pass = turn->pass;
    struct bind after = BIND_INTEGER("after", pass->series);
    *out = 0;
    if (pass->rule.before_unix_ns <= 0)
        return NULL;
    if (pass->stage == STAGE_EXPIRE)
        return DB_VALUE(turn->db, SERIES_TO_EXPIRE, out, after, BIND_RULE(&pass->rule));
    return DB_VALUE(turn->db, SERIES_TO_THIN, out, after,
                    BIND_INTEGER("before_unix_ns", pass->rule.before_unix_ns));
}

/* Thins or expires some series, and says if there are none left. */
static struct error *turn_walk_series(struct turn *turn, bool *out_is_done)
{
    struct pruning *pass = turn->pass;
    struct prune_progress *progress = &turn->progress;
    size_t end = progress->thinned_count + progress->deleted_count + WORK_PER_STEP;
    *out_is_done = false;
    for (size_t visits = 0; progress->thinned_count + progress->deleted_count + visits < end;
         visits += WORK_PER_SERIES) {
        int64_t id;
        TRY(series_find_next(turn, &id));
        *out_is_done = !id;
        if (!id)
            break;
        SCOPED(arena_release) struct arena arena = {0};
        struct series_record series;
        bool has_more = false;
        TRY(series_load(turn->db, &arena, id, &series));
        TRY((pass->stage == STAGE_EXPIRE ? series_expire : series_thin)(
            turn->db, &series, &pass->rule, progress, &has_more));
        pass->series = has_more ? id - 1 : id;
        pass->is_compact = false;
    }
    return NULL;
}

static struct error *rule_for_age(struct turn *turn, int64_t age_ns)
{
    turn->pass->rule = (struct removal_rule){age_ns > 0 ? turn->now_unix_ns - age_ns : 0,
                                             .running_since_unix_ns = INT64_MAX};
    return shipped_through(turn->db, &turn->pass->rule.last_id);
}

static struct error *turn_expire_gaps(struct turn *turn, int64_t before_unix_ns)
{
    bool is_for_size = turn->pass->sacrifice != GIVE_NOTHING;
    int64_t spared_count = is_for_size ? turn->retention->max_bytes / LIMIT_BYTES_PER_GAP : 0;
    return DB_RUN(turn->db, GAPS_EXPIRE, BIND_INTEGER("before_unix_ns", before_unix_ns),
                  BIND_INTEGER("spared_count", spared_count));
}

static struct error *turn_expire(struct turn *turn)
{
    struct pruning *pass = turn->pass;
    bool is_done;
    if (pass->sacrifice == GIVE_NOTHING)
        TRY(rule_for_age(turn, turn->retention->keep_ns));
    TRY(turn_walk_series(turn, &is_done));
    if (!is_done)
        return NULL;
    int64_t before_ns = pass->rule.before_unix_ns;
    if (before_ns > 0) {
        TRY(turn_expire_gaps(turn, before_ns));
        TRY(DB_RUN(turn->db, TARGETS_EXPIRE, BIND_INTEGER("before_unix_ns", before_ns)));
    }
    pass_enter(pass, pass->sacrifice == GIVE_NOTHING ? STAGE_THIN : STAGE_SWEEP);
    return NULL;
}

static struct error *turn_thin(struct turn *turn)
{
    bool is_done;
    TRY(rule_for_age(turn, turn->retention->keep_raw_ns));
    TRY(turn_walk_series(turn, &is_done));
    if (is_done)
        pass_enter(turn->pass, STAGE_SWEEP);
    return NULL;
}

/* About a tenth of the store, at a typical size of a snapshot. */
static bool is_large_share(const struct turn *turn, int64_t snapshot_count)
{
    return snapshot_count >= turn->size_bytes / (8 * KIB);
}

/* A sweep reads the whole store, so a large one waits until much of it has gone, unless
 * more than detail is at stake. */
static bool sweep_is_due(const struct turn *turn)
{
    int64_t unswept_count = turn->db->batch.unswept_count;
    return unswept_count > 0 &&
           (turn->size_bytes <= SMALL_STORE_BYTES || turn->pass->sacrifice > GIVE_DETAIL ||
            is_large_share(turn, unswept_count));
}

static struct error *turn_sweep(struct turn *turn)
{
    bool is_done = true;
    if (turn->pass->sweep.is_used || sweep_is_due(turn))
        TRY(sweep_step(turn->db, &turn->pass->sweep, &is_done));
    if (is_done)
        pass_enter(turn->pass, STAGE_SHRINK);
    return NULL;
}

static struct error *turn_shrink(struct turn *turn)
{
    if (turn->free_page_count <= PAGES_PER_STEP)
        pass_enter(turn->pass, STAGE_MEASURE);
    if (!turn->free_page_count)
        return NULL;
    SCOPED(arena_release) struct arena arena = {0};
    return connection_execute(
        &turn->db->connection,
        arena_printf(&arena, "PRAGMA incremental_vacuum(%d)", PAGES_PER_STEP));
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

static bool turn_is_over_size(const struct turn *turn)
{
    return turn->retention->max_bytes > 0 && turn->size_bytes > turn->retention->max_bytes;
}

static struct error *turn_measure(struct turn *turn)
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

/* Returns the size that a reader kept it at, or 0. */
static int64_t turn_empty_log(struct turn *turn)
{
    SCOPED(error_release) struct error *error = lock_take(turn->db);
    if (!error) {
        if (!files_empty_log(turn->db))
            files_limit_log(turn->db, USUAL_LOG_BYTES);
        lock_release(turn->db);
    }
    return files_log_bytes(turn->db);
}

/* Each rewrite passes through the log, where a reader would make them pile up. A failed one only
 * leaves the file as it was. */
static void turn_rewrite(struct turn *turn)
{
    struct database *db = turn->db;
    turn->pass->is_compact = true;
    if (turn_empty_log(turn) > USUAL_LOG_BYTES) {
        turn->progress.is_put_off = turn_is_over_size(turn);
        pass_enter(turn->pass, STAGE_DONE);
        return;
    }
    SCOPED(error_release) struct error *error = lock_take(db);
    if (error)
        return;
    error = connection_execute(&db->connection, "VACUUM");
    lock_release(db);
}

/* Only free pages are given back step by step. Rewriting the file closes the holes in the others.
 */
static bool rewrite_is_due(const struct turn *turn)
{
    size_t removed_count = turn->progress.thinned_count + turn->progress.deleted_count;
    return !turn->pass->is_compact && turn->size_bytes <= SMALL_STORE_BYTES &&
           (turn_is_over_size(turn) || is_large_share(turn, (int64_t)removed_count));
}

static struct error *turn_run(struct turn *turn)
{
    static struct error *(*const stages[])(struct turn *) = {
        [STAGE_EXPIRE] = turn_expire, [STAGE_THIN] = turn_thin,       [STAGE_SWEEP] = turn_sweep,
        [STAGE_SHRINK] = turn_shrink, [STAGE_MEASURE] = turn_measure,
    };
    struct pruning *pass = turn->pass;
    TRY(turn_measure_arrivals(turn));
    int64_t old_bytes = turn->size_bytes;
    if (pass->stage == STAGE_MEASURE && rewrite_is_due(turn)) {
        turn_rewrite(turn);
    } else {
        TRY(store_begin(&turn->db->store));
        TRY(batch_end(turn->db, turn_measure_arrivals(turn) ?: stages[pass->stage](turn)));
    }
    TRY(turn_measure_file(turn));
    turn->progress.freed_bytes += old_bytes - turn->size_bytes;
    turn->progress.is_done = pass->stage == STAGE_DONE;
    if (turn->progress.is_done) {
        turn->progress.freed_bytes = MAX(turn->progress.freed_bytes, 0);
        turn_empty_log(turn);
    }
    return NULL;
}

struct error *store_prune_step(struct store *store, const struct retention *retention,
                               int64_t now_unix_ns, struct prune_progress *progress)
{
    struct database *db;
    TRY(database_of(store, &db));
    if (!db->pruning)
        db->pruning = memory_allocate(sizeof *db->pruning);
    struct turn turn = {db, db->pruning, retention, now_unix_ns, *progress};
    struct error *error = turn_run(&turn);
    if (!error)
        *progress = turn.progress;
    if (error || progress->is_done)
        pruning_end(db);
    return error;
}
