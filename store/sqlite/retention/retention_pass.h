/* The state of a pass of retention, which prune.c steps through. evict.c decides what a store
 * that is too large gives up next. */
#pragma once

#include "store/sqlite/retention/gc.h"
#include "store/sqlite/retention/removal.h"
#include "store/sqlite/retention/repack.h"

enum stage {
    STAGE_EXPIRE,
    STAGE_DOWNSAMPLE,
    STAGE_REPACK,
    STAGE_GC,
    STAGE_SHRINK,
    STAGE_MEASURE,
    STAGE_DONE
};

/* What a store that is too large gives up, in this order. */
enum eviction { EVICT_NOTHING, EVICT_DETAIL, EVICT_PINS, EVICT_SUMMARIES };

struct retention_pass {
    enum stage stage;
    enum eviction eviction;
    struct removal_rule rule;
    int64_t series; /* the last that this stage has finished */
    struct repack repack;
    struct gc gc;
    bool is_compact;         /* the file was rewritten, and nothing removed since */
    int64_t rewritten_bytes; /* its size when that was last so, or 0 */

    /* What arrives once evictions have begun is left to the next pass. If it prolonged one, the
     * next would never come; and it is no reason for the next either. */
    int64_t last_id, arrived_bytes;
    int64_t used_bytes; /* when last measured */

    /* The size before this eviction's last round, the share that the round gave up, and how many
     * rounds have lately freed little. */
    int64_t round_bytes;
    double round_share;
    int futile_count;
};

/* One step. */
struct retention_step {
    struct sqlite_store *db;
    struct retention_pass *pass;
    const struct retention *retention;
    int64_t now_unix_ns;
    struct prune_progress progress;
    int64_t size_bytes, free_page_count, empty_bytes;
};

static inline void retention_pass_enter(struct retention_pass *pass, enum stage stage)
{
    pass->stage = stage;
    pass->series = 0;
    gc_release(&pass->gc);
}

static inline bool step_is_over_size(const struct retention_step *step)
{
    return step->retention->max_bytes > 0 && step->size_bytes > step->retention->max_bytes;
}

/* Deletes the gaps before a time, apart from those that a size limit spares. */
MUST_USE struct error *step_expire_gaps(struct retention_step *step, int64_t before_unix_ns);

/* The last stage: ends the pass, or makes or begins the next eviction. */
MUST_USE struct error *step_measure(struct retention_step *step);
