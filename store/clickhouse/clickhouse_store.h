/* The ClickHouse engine's own state, and its answers to the questions of store/store.h.
 *
 * The cluster holds small rows that describe series and blocks, and large ones with the values.
 * Each question reads the small ones, decides here which blocks make up which observation, and has
 * the shards add those up. A read transaction reads a service's series once, and since a series'
 * times bound its blocks, what is shipped meanwhile stays out of it. */
#pragma once

#include "base/map.h"
#include "store/clickhouse/records.h"
#include "store/clickhouse/schema.h"
#include "store/engine.h"

/* Where the snapshot with a number is, which is slow to find out. */
struct snapshot_place {
    int64_t id;
    uint64_t stream;
    int64_t time_unix_ns;
    const char *service;
};

struct clickhouse_store {
    struct store store;
    struct arena arena;
    struct client client;
    struct schema schema;
    int64_t schema_monotonic_ns; /* when that was read */

    int read_depth;
    struct arena read_arena;
    int64_t horizon_unix_ns; /* what is older has expired, even if it is still on disk */
    struct series_index *indexes;
    struct snapshot_place place; /* of the last that was listed or looked up; or {0} */
};

static inline struct clickhouse_store *clickhouse_store_of(struct store *store)
{
    return (struct clickhouse_store *)store;
}

/* list.c */
struct error *clickhouse_store_list_services(struct store *store, struct arena *arena,
                                             service_list *out);
struct error *clickhouse_store_list_releases(struct store *store, struct arena *arena,
                                             const char *service, release_list *out);
struct error *clickhouse_store_list_series(struct store *store, struct arena *arena,
                                           const struct store_filter *filter, series_list *out);
struct error *clickhouse_store_list_snapshots(struct store *store, struct arena *arena,
                                              const struct snapshot_query *query,
                                              snapshot_list *out);

/* read.c */
struct error *clickhouse_store_read(struct store *store, struct arena *arena,
                                    const struct series_range *ranges, size_t range_count,
                                    const struct read_plan *plan, struct dataset *out);
struct error *clickhouse_store_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                             struct profile **out);

/* gauges.c */
struct error *clickhouse_store_find_gauges(struct store *store, struct arena *arena,
                                           struct gauge_search *searches, size_t count);

/* health.c */
struct error *clickhouse_store_list_acceptances(struct store *store, struct arena *arena,
                                                const char *service, acceptance_list *out);
struct error *clickhouse_store_list_targets(struct store *store, struct arena *arena,
                                            target_list *out);
struct error *clickhouse_store_list_terminations(struct store *store, struct arena *arena,
                                                 const struct store_filter *filter,
                                                 termination_list *out);
struct error *clickhouse_store_list_gaps(struct store *store, struct arena *arena,
                                         const struct store_filter *filter, size_t newest_count,
                                         gap_list *out);
struct error *clickhouse_store_describe(struct store *store, struct arena *arena,
                                        struct store_info *out);
