/* The SQLite engine's answers to the questions of store/store.h. */
#pragma once

#include "store/engine.h"

/* list.c */
struct error *sqlite_store_list_services(struct store *store, struct arena *arena,
                                         service_list *out);
struct error *sqlite_store_list_releases(struct store *store, struct arena *arena,
                                         const char *service, release_list *out);
struct error *sqlite_store_list_snapshots(struct store *store, struct arena *arena,
                                          const struct snapshot_query *request, snapshot_list *out);
struct error *sqlite_store_list_series(struct store *store, struct arena *arena,
                                       const struct store_filter *filter, series_list *out);

/* read.c */
struct error *sqlite_store_read(struct store *store, struct arena *arena,
                                const struct series_range *ranges, size_t range_count,
                                const struct read_plan *plan, struct dataset *out);
struct error *sqlite_store_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                         struct profile **out);

/* gauges.c */
struct error *sqlite_store_find_gauges(struct store *store, struct arena *arena,
                                       struct gauge_search *searches, size_t count);

/* notes.c */
struct error *sqlite_store_list_terminations(struct store *store, struct arena *arena,
                                             const struct store_filter *filter,
                                             termination_list *out);
struct error *sqlite_store_list_acceptances(struct store *store, struct arena *arena,
                                            const char *service, acceptance_list *out);

/* health.c */
struct error *sqlite_store_list_targets(struct store *store, struct arena *arena, target_list *out);
struct error *sqlite_store_list_gaps(struct store *store, struct arena *arena,
                                     const struct store_filter *filter, size_t newest_count,
                                     gap_list *out);
