/* Writes a snapshot into the process that it belongs to. One that contradicts its process either
 * begins the next or, if later snapshots are stored, has them all regrouped. */
#pragma once

#include "store/sqlite/write/process.h"

/* A snapshot on its way in, and what is stored around it. */
struct put {
    struct database *db;
    struct arena arena;
    const struct origin *origin;
    const struct layout *layout;
    struct receipt *receipt;

    int64_t instance;
    struct snapshot tip; /* of the stream's chain; or id 0 */
    int64_t chain_cost;

    struct snapshot snapshot;
    struct rows values;
    struct traits traits;

    struct snapshot before, after; /* in the stream, by time; or id 0 */
    struct snapshot after_changed; /* as `after` is once this one precedes it */
    struct process process;        /* the one that its time falls to */
};

/* Sets the snapshot's series and staleness, and what the receipt says of processes and releases. */
MUST_USE struct error *put_into_process(struct put *put);
