/* The one way into the store for scrapes and pushes: a queue, bounded in bytes, of bodies as they
 * arrived, and one thread that decodes them, commits them in batches and applies retention between
 * batches. Every function but start and stop may be called from any thread. */
#pragma once

#include "collector/ingest/item.h"
#include "collector/options.h"

struct ingest;

/* Opens the store, or makes it, and starts the writer thread. */
MUST_USE struct error *ingest_start(const char *location, const struct ingest_options *options,
                                    struct ingest **out);

/* Queues the items and waits until each is committed or refused; see their `error`. Fails at once
 * with ERROR_BUSY, having taken none, if the queue is full or stopping. */
MUST_USE struct error *ingest_store(struct ingest *ingest, struct ingest_item *items, size_t count);

/* Whether it is worth receiving another body. */
bool ingest_has_room(struct ingest *ingest);

/* Queues an item without waiting, even past the bound: ask ingest_has_room() before fetching it.
 * It may wait `max_delay_ns` for others to share a commit with. `finish` runs on the writer thread
 * once it is done. */
void ingest_submit(struct ingest *ingest, struct ingest_item *item, int64_t max_delay_ns,
                   void (*finish)(struct ingest_item *item));

/* Waits until the queue is empty and a whole pass of retention has run. */
void ingest_settle(struct ingest *ingest);

struct ingest_counts {
    int64_t queued_bytes, store_bytes;
    int64_t stored_count, refused_count, lost_count; /* profiles; lost ones to a failing store */
    int64_t downsampled_count, deleted_count;        /* snapshots, by retention */
    bool is_store_failing;
};

struct ingest_counts ingest_read_counts(struct ingest *ingest);

/* Writes what is queued, for a few seconds at most, and fails the rest. Nothing may be inside
 * ingest_store(). Sets *ingest to NULL, and accepts that NULL. For SCOPED too. */
void ingest_stop(struct ingest **ingest);
