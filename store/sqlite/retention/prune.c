/* The steps of a pass of retention; pruning.h has the outline. */
#include "base/units.h"
#include "store/sqlite/files.h"
#include "store/sqlite/lock.h"
#include "store/sqlite/retention/retention_pass.h"

enum { WORK_PER_STEP = 1000, WORK_PER_SERIES = 20, PAGES_PER_STEP = 4096 };

/* Up to this size, reading or rewriting the whole file is one short step. */
#define SMALL_STORE_BYTES (32 * MIB)

/* SQLite moves the log into the file at about this size. */
#define USUAL_LOG_BYTES (4 * MIB)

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
