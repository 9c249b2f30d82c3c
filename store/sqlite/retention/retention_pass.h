/* The state of a pass of retention, which prune.c steps through. sacrifice.c decides what a store
 * that is too large gives up next. */
#pragma once

#include "store/sqlite/retention/gc.h"
#include "store/sqlite/retention/removal.h"

enum stage { STAGE_EXPIRE, STAGE_THIN, STAGE_SWEEP, STAGE_SHRINK, STAGE_MEASURE, STAGE_DONE };

/* What a store that is too large gives up, in this order. */
enum sacrifice { GIVE_NOTHING, GIVE_DETAIL, GIVE_PINS, GIVE_SUMMARIES };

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

static inline void pass_enter(struct pruning *pass, enum stage stage)
{
    pass->stage = stage;
    pass->series = 0;
    sweep_release(&pass->sweep);
}

static inline bool turn_is_over_size(const struct turn *turn)
{
    return turn->retention->max_bytes > 0 && turn->size_bytes > turn->retention->max_bytes;
}

/* Deletes the gaps before a time, apart from those that a size limit spares. */
MUST_USE struct error *turn_expire_gaps(struct turn *turn, int64_t before_unix_ns);

/* The last stage: ends the pass, or makes or begins the next sacrifice. */
MUST_USE struct error *turn_measure(struct turn *turn);
