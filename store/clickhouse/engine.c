/* Opens a cluster for reading, and keeps its views. */
#include "base/clock.h"
#include "store/clickhouse/clickhouse_store.h"

#define SCHEMA_LIFE_NS MINUTE_NS

static void cluster_close(struct store *store)
{
    struct cluster *cluster = cluster_of(store);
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
    struct cluster *cluster = cluster_of(store);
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
    struct cluster *cluster = cluster_of(store);
    if (!cluster->view_depth || --cluster->view_depth)
        return;
    arena_release(&cluster->view_arena);
    cluster->rosters = NULL;
    cluster->place = (struct snapshot_place){0};
}

static struct error *conclude(struct store *store, struct error *error)
{
    return error ? error_wrap(error, "%s", cluster_of(store)->client.address.name) : NULL;
}

static const struct engine clickhouse_engine = {
    .close = cluster_close,
    .begin_view = begin_view,
    .end_view = end_view,
    .conclude = conclude,
    .list_services = cluster_list_services,
    .list_releases = cluster_list_releases,
    .list_snapshots = cluster_list_snapshots,
    .read_snapshot = cluster_read_snapshot,
    .list_series = cluster_list_series,
    .read = cluster_read,
    .read_gauges = cluster_read_gauges,
    .list_targets = cluster_list_targets,
    .list_gaps = cluster_list_gaps,
    .describe = cluster_describe,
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
