/* Opens a cluster for reading, and asks each question within a view. */
#include "base/clock.h"
#include "store/clickhouse/cluster.h"

#define SCHEMA_LIFE_NS MINUTE_NS

static void cluster_close(struct store *store)
{
    struct cluster *cluster = (struct cluster *)store;
    arena_release(&cluster->view_arena);
    arena_release(&cluster->arena);
    free(cluster);
}

static struct error *schema_refresh(struct cluster *cluster)
{
    TRY_WRAP(schema_open(&cluster->client, &cluster->schema), "%s", cluster->client.address.name);
    cluster->schema_monotonic_ns = clock_monotonic_ns();
    return NULL;
}

static struct error *begin_view(struct store *store, int64_t deadline_monotonic_ns)
{
    struct cluster *cluster = (struct cluster *)store;
    if (!cluster->view_depth) {
        cluster->client.deadline_monotonic_ns = deadline_monotonic_ns;
        if (clock_monotonic_ns() - cluster->schema_monotonic_ns > SCHEMA_LIFE_NS)
            TRY(schema_refresh(cluster));
        cluster->horizon_unix_ns =
            retention_horizon(cluster->schema.settings.keep_ns, clock_unix_ns());
    }
    cluster->view_depth++;
    return NULL;
}

static void end_view(struct store *store)
{
    struct cluster *cluster = (struct cluster *)store;
    if (!cluster->view_depth || --cluster->view_depth)
        return;
    arena_release(&cluster->view_arena);
    cluster->rosters = NULL;
    cluster->place = (struct snapshot_place){0};
}

static struct error *answered(struct store *store, struct error *error)
{
    end_view(store);
    return error ? error_wrap(error, "%s", ((struct cluster *)store)->client.address.name) : NULL;
}

#define ASK(store, question, ...) \
    (begin_view(store, 0) ?: answered(store, question((struct cluster *)(store), __VA_ARGS__)))

static struct error *list_services(struct store *store, struct arena *arena, service_list *out)
{
    return ASK(store, cluster_list_services, arena, out);
}

static struct error *list_releases(struct store *store, struct arena *arena, const char *service,
                                   release_list *out)
{
    return ASK(store, cluster_list_releases, arena, service, out);
}

static struct error *list_snapshots(struct store *store, struct arena *arena,
                                    const struct snapshot_query *query, snapshot_list *out)
{
    return ASK(store, cluster_list_snapshots, arena, query, out);
}

static struct error *read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                   struct profile **out)
{
    return ASK(store, cluster_read_snapshot, arena, id, out);
}

static struct error *list_series(struct store *store, struct arena *arena,
                                 const struct store_filter *filter, series_list *out)
{
    return ASK(store, cluster_list_series, arena, filter, out);
}

static struct error *read_spans(struct store *store, struct arena *arena, const struct span *spans,
                                size_t span_count, const struct read_plan *plan,
                                struct dataset *out)
{
    return ASK(store, cluster_read, arena, spans, span_count, plan, out);
}

static struct error *read_gauges(struct store *store, const struct span *spans, size_t span_count,
                                 struct gauge_set *out)
{
    return ASK(store, cluster_read_gauges, spans, span_count, out);
}

static struct error *list_targets(struct store *store, struct arena *arena, target_list *out)
{
    return ASK(store, cluster_list_targets, arena, out);
}

static struct error *list_gaps(struct store *store, struct arena *arena,
                               const struct store_filter *filter, size_t newest_count,
                               gap_list *out)
{
    return ASK(store, cluster_list_gaps, arena, filter, newest_count, out);
}

static struct error *describe(struct store *store, struct arena *arena, struct store_info *out)
{
    return ASK(store, cluster_describe, arena, out);
}

static const struct engine clickhouse_engine = {
    .close = cluster_close,
    .begin_view = begin_view,
    .end_view = end_view,
    .list_services = list_services,
    .list_releases = list_releases,
    .list_snapshots = list_snapshots,
    .read_snapshot = read_snapshot,
    .list_series = list_series,
    .read = read_spans,
    .read_gauges = read_gauges,
    .list_targets = list_targets,
    .list_gaps = list_gaps,
    .describe = describe,
};

struct error *clickhouse_store_open(const char *url, enum store_access access, struct store **out)
{
    struct cluster *cluster = memory_allocate(sizeof *cluster);
    cluster->store.engine = &clickhouse_engine;
    SCOPED(store_close) struct store *store = &cluster->store;
    TRY(address_parse(&cluster->arena, url, &cluster->client.address));
    if (access != STORE_READ)
        return error_new(ERROR_UNSUPPORTED,
                         "%s can only be read; write to a store in a file, and send that there "
                         "with --ship or 'db ship --to'",
                         cluster->client.address.name);
    TRY(schema_refresh(cluster));
    *out = store;
    store = NULL;
    return NULL;
}
