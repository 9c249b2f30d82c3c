/* What an engine does behind store/store.h. Its own state begins with a struct store. Writing and
 * maintenance are not here: only SQLite files are written to, and other engines are filled by
 * shipping. Each function has the contract of its namesake in store/store.h. Questions are asked
 * within a read transaction. */
#pragma once

#include "store/read_plan.h"

/* The readings beside a snapshot or in a sum, as store/gauge_packing.h has them. */
struct gauge_piece {
    struct window window;
    struct bytes packed;
};

struct gauge_search {
    const struct series_range *range;
    struct slices slices; /* no piece that can be divided may lie in two of them */
    bool is_done;         /* leave this search as it is */
    VECTOR(struct gauge_piece) pieces;
};

struct engine {
    void (*close)(struct store *store);
    struct error *(*begin_read)(struct store *store, int64_t deadline_monotonic_ns);
    void (*end_read)(struct store *store);
    /* Has the last word on a question that ended with `error`, or with NULL. */
    struct error *(*conclude)(struct store *store, struct error *error);

    struct error *(*list_services)(struct store *store, struct arena *arena, service_list *out);
    struct error *(*list_releases)(struct store *store, struct arena *arena, const char *service,
                                   release_list *out);
    struct error *(*list_snapshots)(struct store *store, struct arena *arena,
                                    const struct snapshot_query *query, snapshot_list *out);
    struct error *(*read_snapshot)(struct store *store, struct arena *arena, int64_t id,
                                   struct profile **out);
    struct error *(*list_series)(struct store *store, struct arena *arena,
                                 const struct store_filter *filter, series_list *out);
    struct error *(*read)(struct store *store, struct arena *arena,
                          const struct series_range *ranges, size_t range_count,
                          const struct read_plan *plan, struct dataset *out);
    /* Adds to each search the pieces that make up its range and hold any reading. */
    struct error *(*find_gauges)(struct store *store, struct arena *arena,
                                 struct gauge_search *searches, size_t count);
    struct error *(*list_acceptances)(struct store *store, struct arena *arena, const char *service,
                                      acceptance_list *out);
    struct error *(*list_targets)(struct store *store, struct arena *arena, target_list *out);
    struct error *(*list_gaps)(struct store *store, struct arena *arena,
                               const struct store_filter *filter, size_t newest_count,
                               gap_list *out);
    struct error *(*list_terminations)(struct store *store, struct arena *arena,
                                       const struct store_filter *filter, termination_list *out);
    struct error *(*describe)(struct store *store, struct arena *arena, struct store_info *out);
};

struct store {
    const struct engine *engine;
};

/* Ends a read transaction that was begun for one piece of work, and returns what came of that work.
 */
MUST_USE struct error *read_transaction_conclude(struct store *store, struct error *error);

MUST_USE struct error *clickhouse_store_open(const char *url, enum store_access access,
                                             struct store **out);

MUST_USE struct error *sqlite_store_open(const char *path, enum store_access access,
                                         struct store **out);
