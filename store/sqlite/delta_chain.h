/* Values on disk. A snapshot's rows are its differences from the snapshot of its stream that
 * arrived before it, so its values are the sum of a chain of them. Chains follow arrival and know
 * nothing of time or processes, so a late snapshot rewrites none.
 *
 * Sums are made in SQL by the aggregate function tally(), which adds into a hash table and so
 * spares SQLite the sorting that GROUP BY needs. */
#pragma once

#include "store/sqlite/records.h"

MUST_USE struct error *chain_register_functions(struct database *db);

/* Runs a statement that calls tally(). */
MUST_USE struct error *tally_query(struct database *db, struct tally *tally,
                                   const struct embedded_file *file, const struct bind *binds);

/* Writes rows to `change` or `rollup`, through a statement that takes :owner and one part. */
MUST_USE struct error *rows_write(struct database *db, const struct embedded_file *file,
                                  int64_t owner, const struct rows *rows);

/* Adds the values of the snapshots that are not stale, reading each chain once. Reorders them. */
MUST_USE struct error *chain_sum_fresh(struct database *db, struct snapshot *snapshots,
                                       size_t count, struct tally *tally);

/* Makes `tally`, which holds all the values of `*held` (id 0 for none), hold those of `wanted`.
 * That is cheap if `wanted` comes later in the same chain. */
MUST_USE struct error *chain_advance(struct database *db, struct tally *tally,
                                     struct snapshot *held, const struct snapshot *wanted);

/* One snapshot's values. */
MUST_USE struct error *chain_values(struct database *db, struct arena *arena,
                                    const struct layout *layout, const struct snapshot *snapshot,
                                    struct rows *out);

/* Deletes snapshots of one layout and leaves the values of all others as they are. Reorders them.
 */
MUST_USE struct error *chain_remove(struct database *db, const struct layout *layout,
                                    struct snapshot *snapshots, size_t count);
