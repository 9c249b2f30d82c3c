/* The steps of a pass of retention; removal.h has the outline. */
#include "base/units.h"
#include "store/sqlite/clock_jumps.h"
#include "store/sqlite/files.h"
#include "store/sqlite/lock.h"
#include "store/sqlite/retention/retention_pass.h"

enum { WORK_PER_STEP = 1000, WORK_PER_SERIES = 20, PAGES_PER_STEP = 4096 };

/* Up to this size, reading or rewriting the whole file is one short step. */
#define SMALL_STORE_BYTES (32 * MIB)

/* SQLite moves the log into the file at about this size. */
#define USUAL_LOG_BYTES (4 * MIB)

void retention_pass_end(struct sqlite_store *db)
{
    if (db->retention_pass) {
        gc_release(&db->retention_pass->gc);
        repack_release(&db->retention_pass->repack);
    }
    free(db->retention_pass);
    db->retention_pass = NULL;
}

static struct error *step_measure_file(struct retention_step *step)
{
    SCOPED(query_close) struct query query = DB_QUERY(step->db, FILE_SIZE);
    TRY(sqlite_store_need_row(step->db, &query, "meta"));
    step->size_bytes = query_integer(&query, "size_bytes");
    step->free_page_count = query_integer(&query, "free_page_count");
    step->empty_bytes = query_integer(&query, "empty_bytes");
    step->pass->used_bytes = query_integer(&query, "used_bytes");
    return query_finish(&query);
}

/* The same, when only others have written since. */
static struct error *step_measure_arrivals(struct retention_step *step)
{
    struct retention_pass *pass = step->pass;
    int64_t old_bytes = pass->used_bytes;
    TRY(step_measure_file(step));
    if (pass->eviction != EVICT_NOTHING)
        pass->arrived_bytes += MAX(pass->used_bytes - old_bytes, 0);
    return NULL;
}

static struct error *series_find_next(struct retention_step *step, int64_t *out)
{
    const struct retention_pass *pass = step->pass;
    struct bind after = BIND_INTEGER("after", pass->series);
    struct bind held = BIND_INTEGER("held_unix_ns", pass->rule.held_unix_ns);
    *out = 0;
    if (pass->rule.before_unix_ns <= 0)
        return NULL;
    if (pass->stage == STAGE_EXPIRE)
        return DB_VALUE(step->db, SERIES_TO_EXPIRE, out, after, held, BIND_RULE(&pass->rule));
    return DB_VALUE(step->db, SERIES_TO_DOWNSAMPLE, out, after, held,
                    BIND_INTEGER("before_unix_ns", pass->rule.before_unix_ns));
}

/* Downsamples or expires some series, and says if there are none left. */
static struct error *step_walk_series(struct retention_step *step, bool *out_is_done)
{
    struct retention_pass *pass = step->pass;
    struct prune_progress *progress = &step->progress;
    size_t end = progress->downsampled_count + progress->deleted_count + WORK_PER_STEP;
    *out_is_done = false;
    for (size_t visits = 0; progress->downsampled_count + progress->deleted_count + visits < end;
         visits += WORK_PER_SERIES) {
        int64_t id;
        TRY(series_find_next(step, &id));
        *out_is_done = !id;
        if (!id)
            break;
        SCOPED(arena_release) struct arena arena = {0};
        struct series_record series;
        bool has_more = false;
        TRY(series_load(step->db, &arena, id, &series));
        TRY((pass->stage == STAGE_EXPIRE ? series_expire : series_downsample)(
            step->db, &series, &pass->rule, progress, &has_more));
        pass->series = has_more ? id - 1 : id;
        pass->is_compact = false;
    }
    return NULL;
}

static struct error *rule_for_age(struct retention_step *step, int64_t age_ns)
{
    struct removal_rule *rule = &step->pass->rule;
    *rule = (struct removal_rule){.running_since_unix_ns = INT64_MAX};
    if (age_ns > 0)
        TRY(clock_jumps_find_horizon(step->db, step->now_unix_ns, age_ns, &rule->before_unix_ns,
                                     &rule->held_unix_ns));
    return shipped_through(step->db, &step->pass->rule.last_id);
}

static struct error *step_expire(struct retention_step *step)
{
    struct retention_pass *pass = step->pass;
    bool is_done;
    if (pass->eviction == EVICT_NOTHING)
        TRY(rule_for_age(step, step->retention->keep_ns));
    TRY(step_walk_series(step, &is_done));
    if (!is_done)
        return NULL;
    int64_t before_ns = pass->rule.before_unix_ns;
    if (before_ns > 0) {
        TRY(step_expire_gaps(step, before_ns));
        const struct bind *window = BINDS(BIND_INTEGER("held_unix_ns", pass->rule.held_unix_ns),
                                          BIND_INTEGER("before_unix_ns", before_ns));
        TRY(query_run(&step->db->connection, DB_FILE(TARGETS_EXPIRE), window));
        TRY(query_run(&step->db->connection, DB_FILE(TERMINATIONS_EXPIRE), window));
    }
    retention_pass_enter(pass, pass->eviction == EVICT_NOTHING ? STAGE_DOWNSAMPLE : STAGE_REPACK);
    return NULL;
}

static struct error *step_downsample(struct retention_step *step)
{
    bool is_done;
    TRY(rule_for_age(step, step->retention->keep_raw_ns));
    TRY(step_walk_series(step, &is_done));
    if (!is_done)
        return NULL;
    retention_pass_enter(step->pass, STAGE_REPACK);
    int64_t longest_ns = MAX(step->retention->keep_ns, step->retention->keep_raw_ns);
    return longest_ns ? clock_jumps_tidy(step->db, step->now_unix_ns, longest_ns) : NULL;
}

static struct error *step_repack(struct retention_step *step)
{
    bool is_done;
    TRY(repack_step(step->db, &step->pass->repack, &is_done));
    if (is_done) {
        repack_release(&step->pass->repack);
        retention_pass_enter(step->pass, STAGE_GC);
    }
    return NULL;
}

/* About a tenth of the store, at a typical size of a snapshot. */
static bool is_large_share(const struct retention_step *step, int64_t snapshot_count)
{
    return snapshot_count >= step->size_bytes / (8 * KIB);
}

/* Garbage collection reads the whole store, so a large one waits until much of it has gone, unless
 * more than detail is at stake. */
static bool gc_is_due(const struct retention_step *step)
{
    int64_t uncollected_count = step->db->transaction.uncollected_count;
    return uncollected_count > 0 &&
           (step->size_bytes <= SMALL_STORE_BYTES || step->pass->eviction > EVICT_DETAIL ||
            is_large_share(step, uncollected_count));
}

static struct error *step_gc(struct retention_step *step)
{
    bool is_done = true;
    if (step->pass->gc.is_used || gc_is_due(step))
        TRY(gc_step(step->db, &step->pass->gc, &is_done));
    if (is_done)
        retention_pass_enter(step->pass, STAGE_SHRINK);
    return NULL;
}

static struct error *step_shrink(struct retention_step *step)
{
    if (step->free_page_count <= PAGES_PER_STEP)
        retention_pass_enter(step->pass, STAGE_MEASURE);
    if (!step->free_page_count)
        return NULL;
    SCOPED(arena_release) struct arena arena = {0};
    return connection_execute(
        &step->db->connection,
        arena_printf(&arena, "PRAGMA incremental_vacuum(%d)", PAGES_PER_STEP));
}

/* Returns the size that a reader kept it at, or 0. */
static int64_t step_empty_log(struct retention_step *step)
{
    SCOPED(error_release) struct error *error = lock_take(step->db);
    if (!error) {
        if (!files_empty_log(step->db))
            files_limit_log(step->db, USUAL_LOG_BYTES);
        lock_release(step->db);
    }
    return files_log_bytes(step->db);
}

/* Each rewrite passes through the log, where a reader would make them pile up. A failed one only
 * leaves the file as it was. */
static void step_rewrite(struct retention_step *step)
{
    struct sqlite_store *db = step->db;
    step->pass->is_compact = true;
    if (step_empty_log(step) > USUAL_LOG_BYTES) {
        step->progress.is_put_off = step_is_over_size(step);
        retention_pass_enter(step->pass, STAGE_DONE);
        return;
    }
    SCOPED(error_release) struct error *error = lock_take(db);
    if (error)
        return;
    error = connection_execute(&db->connection, "VACUUM");
    lock_release(db);
}

/* Whether an eviction has more to go than the holes in the file are likely to amount to. */
static bool limit_is_far_off(const struct retention_step *step)
{
    const struct retention_pass *pass = step->pass;
    int64_t hole_bytes = step->size_bytes / 2;
    if (pass->rewritten_bytes)
        hole_bytes = step->size_bytes / 8 + MAX(pass->rewritten_bytes - step->size_bytes, 0);
    return pass->round_bytes && step->size_bytes - hole_bytes > step->retention->max_bytes;
}

/* Only free pages are given back step by step. Rewriting the file closes the holes in the others.
 */
static bool rewrite_is_due(const struct retention_step *step)
{
    size_t removed_count = step->progress.downsampled_count + step->progress.deleted_count;
    return !step->pass->is_compact && !limit_is_far_off(step) &&
           step->size_bytes <= SMALL_STORE_BYTES &&
           (step_is_over_size(step) || is_large_share(step, (int64_t)removed_count));
}

/* SQLite searches its list of free pages for each one that it gives back, so where most are free it
 * is quicker to rewrite the few others. */
static bool is_mostly_free(const struct retention_step *step)
{
    int64_t used_bytes = step->pass->used_bytes;
    return !step->pass->is_compact && step->free_page_count > PAGES_PER_STEP &&
           used_bytes <= MIN(SMALL_STORE_BYTES, step->size_bytes / 2);
}

static struct error *step_run(struct retention_step *step)
{
    static struct error *(*const stages[])(struct retention_step *) = {
        [STAGE_EXPIRE] = step_expire, [STAGE_DOWNSAMPLE] = step_downsample,
        [STAGE_REPACK] = step_repack, [STAGE_GC] = step_gc,
        [STAGE_SHRINK] = step_shrink, [STAGE_MEASURE] = step_measure,
    };
    struct retention_pass *pass = step->pass;
    TRY(step_measure_arrivals(step));
    int64_t old_bytes = step->size_bytes;
    if ((pass->stage == STAGE_SHRINK && is_mostly_free(step)) ||
        (pass->stage == STAGE_MEASURE && rewrite_is_due(step))) {
        step_rewrite(step);
    } else {
        TRY(store_begin(&step->db->store));
        TRY(write_transaction_end(step->db,
                                  step_measure_arrivals(step) ?: stages[pass->stage](step)));
    }
    TRY(step_measure_file(step));
    if (pass->is_compact)
        pass->rewritten_bytes = step->size_bytes;
    step->progress.freed_bytes += old_bytes - step->size_bytes;
    step->progress.is_done = pass->stage == STAGE_DONE;
    if (step->progress.is_done) {
        step->progress.freed_bytes = MAX(step->progress.freed_bytes, 0);
        step_empty_log(step);
    }
    return NULL;
}

struct error *store_prune_step(struct store *store, const struct retention *retention,
                               int64_t now_unix_ns, struct prune_progress *progress)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    if (!db->retention_pass)
        db->retention_pass = memory_allocate(sizeof *db->retention_pass);
    struct retention_step step = {db, db->retention_pass, retention, now_unix_ns, *progress};
    struct error *error = step_run(&step);
    if (!error)
        *progress = step.progress;
    if (error || progress->is_done)
        retention_pass_end(db);
    return error;
}
