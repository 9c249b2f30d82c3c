/* Writes a snapshot into the process that it belongs to. One that contradicts its process either
 * begins the next or, if later snapshots are stored, has them all reassigned. */
#pragma once

#include "store/sqlite/write/process.h"

/* A snapshot on its way in, and what is stored around it. */
struct put {
    struct sqlite_store *db;
    struct arena arena;
    const struct origin *origin;
    const struct sample_types *sample_types;
    struct put_result *put_result;

    int64_t instance;
    struct snapshot chain_end; /* of the stream's chain; or id 0 */
    int64_t chain_cost;

    struct snapshot snapshot;
    struct rows values;
    struct process_identity identity;

    struct snapshot before, after; /* in the stream, by time; or id 0 */
    struct snapshot after_changed; /* as `after` is once this one precedes it */
    struct process process;        /* the one that its time falls to */
};

/* Sets the snapshot's series and staleness, and what the result says of processes and releases. */
MUST_USE struct error *put_assign_process(struct put *put);
