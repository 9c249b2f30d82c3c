/* Opens a cluster for reading, and keeps its read transactions. */
#include "base/clock.h"
#include "store/clickhouse/clickhouse_store.h"

#define SCHEMA_LIFE_NS MINUTE_NS

static void clickhouse_store_close(struct store *store)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    arena_release(&cluster->read_arena);
    arena_release(&cluster->arena);
    free(cluster);
}

static struct error *schema_refresh(struct clickhouse_store *cluster)
{
    TRY_WRAP(schema_open(&cluster->client, &cluster->schema), "%s", cluster->client.address.name);
    cluster->schema_monotonic_ns = clock_monotonic_ns();
    return NULL;
}

static struct error *begin_read(struct store *store, int64_t deadline_monotonic_ns)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    if (!cluster->read_depth) {
        cluster->client.deadline_monotonic_ns = deadline_monotonic_ns;
        if (clock_monotonic_ns() - cluster->schema_monotonic_ns > SCHEMA_LIFE_NS)
            TRY(schema_refresh(cluster));
        cluster->horizon_unix_ns =
            retention_horizon(cluster->schema.settings.keep_ns, clock_unix_ns());
    }
    cluster->read_depth++;
    return NULL;
}

static void end_read(struct store *store)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    if (!cluster->read_depth || --cluster->read_depth)
        return;
    arena_release(&cluster->read_arena);
    cluster->indexes = NULL;
    cluster->place = (struct snapshot_place){0};
}

static struct error *conclude(struct store *store, struct error *error)
{
    return error ? error_wrap(error, "%s", clickhouse_store_of(store)->client.address.name) : NULL;
}

static const struct engine clickhouse_engine = {
    .close = clickhouse_store_close,
    .begin_read = begin_read,
    .end_read = end_read,
    .conclude = conclude,
    .list_services = clickhouse_store_list_services,
    .list_releases = clickhouse_store_list_releases,
    .list_snapshots = clickhouse_store_list_snapshots,
    .read_snapshot = clickhouse_store_read_snapshot,
    .list_series = clickhouse_store_list_series,
    .read = clickhouse_store_read,
    .find_gauges = clickhouse_store_find_gauges,
    .list_acceptances = clickhouse_store_list_acceptances,
    .list_targets = clickhouse_store_list_targets,
    .list_gaps = clickhouse_store_list_gaps,
    .list_terminations = clickhouse_store_list_terminations,
    .describe = clickhouse_store_describe,
};

struct error *clickhouse_store_open(const char *url, enum store_access access, struct store **out)
{
    struct clickhouse_store *cluster = memory_allocate(sizeof *cluster);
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
