/* Values on disk. A snapshot's rows are its differences from the snapshot of its stream that
 * arrived before it, so its values are the sum of a chain of them. Chains follow arrival and know
 * nothing of time or processes, so a late snapshot rewrites none.
 *
 * Chains are replayed in C, into a hash table. GROUP BY would sort every row, and could not go on
 * from one snapshot to the next; docs/architecture.md has the cost. */
#pragma once

#include "store/sqlite/records.h"

/* Stores a snapshot's changes, which are in the order of their sites. */
MUST_USE struct error *delta_chain_write(struct sqlite_store *db, int64_t snapshot,
                                         const struct rows *changes);

/* The values of the snapshot that was read last, from which a later one of its chain is cheap. */
struct chain_cursor {
    struct site_sums values;
    struct snapshot held; /* id 0 for none */
};

/* An empty cursor with the columns that those sums have. */
struct chain_cursor chain_cursor_like(const struct site_sums *sums);

/* For SCOPED. */
void chain_cursor_release(struct chain_cursor *cursor);

/* Adds the values of the snapshots that are not stale, reading each chain once. Reorders them. */
MUST_USE struct error *delta_chain_sum_fresh(struct sqlite_store *db, struct chain_cursor *cursor,
                                             struct snapshot *snapshots, size_t count,
                                             struct site_sums *out);

/* Makes `site_sums`, which holds all the values of `*held` (id 0 for none), hold those of `wanted`.
 * That is cheap if `wanted` comes later in the same chain. */
MUST_USE struct error *delta_chain_advance(struct sqlite_store *db, struct site_sums *site_sums,
                                           struct snapshot *held, const struct snapshot *wanted);

/* One snapshot's values. */
MUST_USE struct error *delta_chain_values(struct sqlite_store *db, struct arena *arena,
                                          const struct sample_types *sample_types,
                                          const struct snapshot *snapshot, struct rows *out);

/* Deletes snapshots that share sample types, and leaves the values of all others as they are.
 * Reorders them.
 */
MUST_USE struct error *delta_chain_remove(struct sqlite_store *db,
                                          const struct sample_types *sample_types,
                                          struct snapshot *snapshots, size_t count);
