/* Ingest items on their way into one transaction. Each is decoded just before it is written, so one
 * profile is in memory at a time, and is still in the processor's cache when the store reads it. */
#pragma once

#include "collector/ingest/item.h"
#include "profile/parse.h"

/* Set the first two fields, and zero the rest. */
struct batch {
    struct store *store;
    const struct parse_options *parse;
    struct arena arena; /* holds the release names of put results */
    struct ingest_item *first, *last;
    bool is_open;
    struct error *failure; /* of the store; every item shares it */
};

/* Once the batch has failed, an item only joins it. */
void batch_add(struct batch *batch, struct ingest_item *item);

/* Commits, sets each item's result, and logs the releases and restarts that it found. */
void batch_commit(struct batch *batch);

/* For SCOPED. */
void batch_release(struct batch *batch);
