/* Values on disk. A snapshot's rows are its differences from the snapshot of its stream that
 * arrived before it, so its values are the sum of a chain of them. Chains follow arrival and know
 * nothing of time or processes, so a late snapshot rewrites none.
 *
 * Sums are made in SQL by the aggregate function site_sums(), which adds into a hash table and so
 * spares SQLite the sorting that GROUP BY needs. */
#pragma once

#include "store/sqlite/records.h"

MUST_USE struct error *delta_chain_register_functions(struct sqlite_store *db);

/* Runs a statement that calls site_sums(). */
MUST_USE struct error *site_sums_query(struct sqlite_store *db, struct site_sums *site_sums,
                                       const struct embedded_file *file, const struct bind *binds);

/* Writes rows to `change` or `rollup`, through a statement that takes :owner and one part. */
MUST_USE struct error *rows_write(struct sqlite_store *db, const struct embedded_file *file,
                                  int64_t owner, const struct rows *rows);

/* Adds the values of the snapshots that are not stale, reading each chain once. Reorders them. */
MUST_USE struct error *delta_chain_sum_fresh(struct sqlite_store *db, struct snapshot *snapshots,
                                             size_t count, struct site_sums *site_sums);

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
