/* What one step of a shipment takes out of the store, in the cluster's terms: hashes for ids, and
 * whole snapshots for chains. Use it within one read transaction. */
#pragma once

#include "store/ship/loader.h"
#include "store/sqlite/bucket.h"
#include "store/sqlite/read/stack_table_reader.h"

/* The hashes of the sites that a destination is known to have. It may be emptied at any time. */
struct sent_sites {
    struct arena arena;
    struct map hashes;
};

/* Set the first three fields and leave the rest {0}. */
struct ship_batch {
    struct sqlite_store *db;
    struct sent_sites *sent; /* gains the step's sites at once, so empty it if the step fails */
    struct loader loader;

    struct arena arena;
    struct map site_hashes;         /* by id */
    struct stack_table stack_table; /* of the sites that were not sent before */
    struct stack_table_reader reader;
    VECTOR(uint64_t) new_hashes;
};

uint64_t stream_hash(int64_t instance_hash, int64_t sample_types_hash);

/* These reorder what they are given, and skip repeats. */
MUST_USE struct error *ship_batch_add_snapshots(struct ship_batch *batch,
                                                snapshot_vector *snapshots);
MUST_USE struct error *ship_batch_add_buckets(struct ship_batch *batch, bucket_vector *buckets);

/* Those that changed after a revision. Notes are acceptances and terminations. */
MUST_USE struct error *ship_batch_add_series(struct ship_batch *batch, int64_t revision);
MUST_USE struct error *ship_batch_add_notes(struct ship_batch *batch, int64_t revision);

/* The targets and gaps that were touched at a time or later. */
MUST_USE struct error *ship_batch_add_health(struct ship_batch *batch, int64_t since_unix_ns);

/* Needs no read transaction. */
MUST_USE struct error *ship_batch_send(struct ship_batch *batch);

/* For SCOPED. */
void ship_batch_release(struct ship_batch *batch);
