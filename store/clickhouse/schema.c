#include "store/clickhouse/schema.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "embedded/sql_clickhouse_migrations.h"
#include "store/window.h"

#include <inttypes.h>

#define FORMAT SQL_CLICKHOUSE_MIGRATIONS_FILE_COUNT
#define DEFAULT_KEEP_RAW_NS (30 * DAY_NS)

/* `setting` comes last: a node that has it has all. */
static const struct {
    const char *name, *sharding_key;
} tables[] = {
    {"frame", "hash"},
    {"site", "hash"},
    {"series", "stream"},
    {"block", "stream"},
    {"sample", "stream"},
    {"target", "cityHash64(service, instance)"},
    {"gap", "cityHash64(service, instance)"},
    {"acceptance", "cityHash64(service)"},
    {"termination", "cityHash64(service, instance)"},
    {"setting", "cityHash64(name)"},
};

static struct error *settings_load(const struct client *client, struct cluster_settings *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(client, SETTINGS_GET, &reply));
    const struct {
        const char *name;
        int64_t *value;
    } known[] = {{"format", &out->format},
                 {"identity", &out->identity},
                 {"keep_ns", &out->keep_ns},
                 {"keep_raw_ns", &out->keep_raw_ns},
                 {"pruned_unix_ns", &out->pruned_unix_ns}};
    *out = (struct cluster_settings){.keep_raw_ns = DEFAULT_KEEP_RAW_NS};
    while (row_binary_has_row(&reply)) {
        const char *name = row_binary_text(&reply, &arena);
        int64_t value = row_binary_integer(&reply);
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (text_equal(name, known[i].name))
                *known[i].value = value;
    }
    if (out->format > FORMAT)
        return error_new(ERROR_UNSUPPORTED,
                         "the cluster has format %" PRId64 ", and this pprof-diff knows up to %d",
                         out->format, FORMAT);
    return row_binary_finish(&reply);
}

/* One server must work for a user who has no grant beyond the database. */
static struct error *cluster_exists(const struct client *client, bool *out)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    struct error *error = SELECT(client, NODES_COUNT, &reply);
    *out = !error && row_binary_integer(&reply) > 0;
    if (!error_is_denial(error))
        return error ?: row_binary_finish(&reply);
    SCOPED(error_release) struct error *touched = SELECT(client, CLUSTER_TOUCH, &reply);
    if (!touched || !strstr(touched->message, "Requested cluster"))
        return error;
    error_free(error);
    return NULL;
}

/* For a server that has no tables yet. */
static struct error *layout_choose(const struct client *client, struct schema *schema)
{
    TRY(cluster_exists(client, &schema->is_sharded));
    if (!schema->is_sharded && client->address.is_cluster_named)
        return error_new(ERROR_USAGE, "the server knows no cluster %s", client->address.cluster);
    if (!schema->is_sharded)
        return NULL;
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(client, KEEPER_EXISTS, &reply));
    schema->has_keeper = row_binary_byte(&reply);
    return row_binary_finish(&reply);
}

static struct error *schema_survey(const struct client *client, struct schema *out)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(client, SURVEY, &reply));
    bool has_settings = row_binary_integer(&reply);
    *out = (struct schema){.is_sharded = row_binary_integer(&reply)};
    out->has_keeper = row_binary_integer(&reply);
    reply.is_broken |= row_binary_has_row(&reply);
    TRY(row_binary_finish(&reply));
    return has_settings ? settings_load(client, &out->settings) : NULL;
}

struct error *schema_open(const struct client *client, struct schema *out)
{
    TRY(schema_survey(client, out));
    if (!out->settings.format)
        return error_new(ERROR_NOT_FOUND,
                         "nothing has been shipped there; see 'pprof-diff db ship'");
    if (out->settings.format < FORMAT)
        return error_new(ERROR_UNSUPPORTED, "the cluster has an older format; the next shipment "
                                            "from this pprof-diff migrates it");
    return NULL;
}

typedef VECTOR(struct client) client_vector;

/* One live replica of each shard that has the macro with its URL. */
static struct error *nodes_list(const struct client *client, struct arena *arena,
                                client_vector *out)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(client, NODES_URLS, &reply));
    while (row_binary_has_row(&reply)) {
        struct client node = *client;
        node.address.endpoint = row_binary_text(&reply, arena);
        if (text_starts_with(client->address.endpoint, "https:") &&
            !text_starts_with(node.address.endpoint, "https:"))
            return error_new(ERROR_USAGE, "a node's macro pprof_diff_url is not an https:// URL");
        VECTOR_PUSH(arena, out, node);
    }
    return row_binary_finish(&reply);
}

/* The servers to which a statement must be sent; schema->has_keeper stays set if it is to say ON
 * CLUSTER. A deletion avoids that where it can: in ClickHouse 18.16 two replicas may both take it,
 * and the queue of such statements then stalls. */
static struct error *nodes_find(const struct client *client, struct schema *schema,
                                bool is_deletion, struct arena *arena, client_vector *out)
{
    if (schema->is_sharded && (is_deletion || !schema->has_keeper)) {
        SCOPED(row_binary_release) struct row_binary reply = {0};
        TRY(SELECT(client, NODES_COUNT, &reply));
        uint64_t node_count = row_binary_unsigned(&reply),
                 shard_count = row_binary_unsigned(&reply);
        TRY(row_binary_finish(&reply));
        TRY(nodes_list(client, arena, out));
        if (out->count == (schema->has_keeper ? shard_count : node_count)) {
            schema->has_keeper = false;
            return NULL;
        }
        if (!schema->has_keeper)
            return error_new(ERROR_USAGE,
                             "the cluster %s has no keeper, so each shard must be one node, with "
                             "the macro pprof_diff_url",
                             client->address.cluster);
    }
    out->count = 0;
    VECTOR_PUSH(arena, out, *client);
    return NULL;
}

/* `table` and `detail` are for the statements that take a table, and a key or a condition. */
static struct error *node_run(const struct client *node, const struct schema *schema,
                              const char *statement, const char *table, const char *detail)
{
    SCOPED(arena_release) struct arena arena = {0};
    bool is_replicated = schema->is_sharded && schema->has_keeper;
    const char *engine = "ReplacingMergeTree(version)", *on_cluster = "";
    if (is_replicated) {
        engine = arena_printf(&arena,
                              "ReplicatedReplacingMergeTree('/clickhouse/tables/{shard}/%s/%s', "
                              "'{replica}', version)",
                              node->address.database, table);
        on_cluster = arena_printf(&arena, "ON CLUSTER `%s`", node->address.cluster);
    }
    return client_run(node, statement,
                      PARAMETERS(WITH_SQL("local", schema->is_sharded ? "_local" : ""),
                                 WITH_SQL("on_cluster", on_cluster), WITH_SQL("engine", engine),
                                 WITH_SQL("table", table), WITH_SQL("key", detail),
                                 WITH_SQL("condition", detail)));
}

/* Old servers have no ADD COLUMN IF NOT EXISTS. */
static struct error *forgive_existing_column(struct error *error)
{
    if (!error || !strstr(error->message, "column with this name already exists"))
        return error;
    error_free(error);
    return NULL;
}

/* With `is_for_distributed`, runs only the statements that alter a table, on its distributed one.
 */
static struct error *node_run_script(const struct client *node, const struct schema *schema,
                                     const char *script, bool is_for_distributed)
{
    static const char table_mark[] = "{database}.", local_mark[] = "{local}";
    SCOPED(arena_release) struct arena arena = {0};
    for (const char *end; (end = strstr(script, ";\n")); script = end + 1) {
        const char *statement = arena_text_part(&arena, script, (size_t)(end - script));
        const char *name = strstr(statement, table_mark) + strlen(table_mark);
        const char *suffix = strstr(name, local_mark);
        const char *table = arena_text_part(&arena, name, (size_t)(suffix - name));
        if (is_for_distributed && !strstr(statement, "ALTER TABLE"))
            continue;
        if (is_for_distributed)
            statement = arena_printf(&arena, "%.*s%s", (int)(suffix - statement), statement,
                                     suffix + strlen(local_mark));
        TRY(forgive_existing_column(node_run(node, schema, statement, table, "")));
    }
    return NULL;
}

static struct error *nodes_run_migrations(const client_vector *nodes, const struct schema *schema,
                                          bool is_for_distributed)
{
    for (size_t i = 0; i < nodes->count; i++)
        for (int64_t step = schema->settings.format; step < FORMAT; step++)
            TRY(node_run_script(&nodes->items[i], schema,
                                sql_clickhouse_migrations_files[step].text, is_for_distributed));
    return NULL;
}

/* Every node gets its own tables before any gets the distributed ones that lead to them. */
static struct error *tables_migrate(const struct client *client, struct schema *schema)
{
    SCOPED(arena_release) struct arena arena = {0};
    client_vector nodes = {0};
    TRY(nodes_find(client, schema, false, &arena, &nodes));
    for (size_t i = 0; i < nodes.count; i++)
        TRY(node_run(&nodes.items[i], schema, STATEMENT(CREATE_DATABASE), "", ""));
    TRY(nodes_run_migrations(&nodes, schema, false));
    if (!schema->is_sharded)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (size_t j = 0; j < nodes.count; j++)
            TRY(node_run(&nodes.items[j], schema, STATEMENT(CREATE_DISTRIBUTED), tables[i].name,
                         tables[i].sharding_key));
    return nodes_run_migrations(&nodes, schema, true);
}

struct error *schema_set(const struct client *client, const char *name, int64_t value)
{
    return client_run(client, STATEMENT(SETTING_SET),
                      PARAMETERS(WITH_TEXT("name", name), WITH_INTEGER("value", value),
                                 WITH_INTEGER("version", clock_unix_ns())));
}

static struct error *write_settings_load(struct client *client)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(row_binary_release) struct row_binary reply = {0};
    *client->more_settings = '\0';
    TRY(SELECT(client, WRITE_SETTINGS, &reply));
    const char *list = "";
    while (row_binary_has_row(&reply) && strlen(list) < sizeof client->more_settings)
        list = arena_printf(&arena, "%s&%s=0", list, row_binary_text(&reply, &arena));
    reply.is_broken |= strlen(list) >= sizeof client->more_settings;
    TRY(row_binary_finish(&reply));
    memcpy(client->more_settings, list, strlen(list) + 1);
    return NULL;
}

struct error *schema_prepare(struct client *client, struct schema *out)
{
    TRY(write_settings_load(client));
    TRY(schema_survey(client, out));
    if (out->settings.format == FORMAT)
        return NULL;
    if (!out->settings.format)
        TRY(layout_choose(client, out));
    TRY_WRAP(tables_migrate(client, out), "making the tables");
    /* This node may have lost its tables while others kept theirs. Under a new identity every
     * source sends again all that it has. */
    if (!out->settings.format)
        TRY(schema_set(client, "identity", clock_unix_ns()));
    TRY(schema_set(client, "format", FORMAT));
    return settings_load(client, &out->settings);
}

struct error *schema_delete(const struct client *client, const struct schema *schema,
                            const char *table, const char *condition)
{
    SCOPED(arena_release) struct arena arena = {0};
    client_vector nodes = {0};
    struct schema route = *schema;
    TRY(nodes_find(client, &route, true, &arena, &nodes));
    for (size_t i = 0; i < nodes.count; i++)
        TRY(node_run(&nodes.items[i], &route, STATEMENT(DELETE), table, condition));
    return NULL;
}

int64_t retention_horizon(int64_t keep_ns, int64_t now_unix_ns)
{
    return keep_ns ? time_floor(MAX(now_unix_ns - keep_ns, 0), DAY_NS) : 0;
}

struct error *schema_prune(const struct client *client, const struct schema *schema,
                           int64_t now_unix_ns)
{
    const struct cluster_settings *settings = &schema->settings;
    if (settings->pruned_unix_ns >= time_floor(now_unix_ns, DAY_NS))
        return NULL;
    SCOPED(arena_release) struct arena arena = {0};
    int64_t horizon_ns = retention_horizon(settings->keep_ns, now_unix_ns);
    int64_t raw_horizon_ns = retention_horizon(settings->keep_raw_ns, now_unix_ns);
    const char *expired = arena_printf(&arena, "last_unix_ns < %" PRId64, horizon_ns);
    const char *downsampled =
        arena_printf(&arena, "%s OR (tier = 0 AND NOT is_kept AND last_unix_ns < %" PRId64 ")",
                     expired, raw_horizon_ns);
    if (horizon_ns || raw_horizon_ns) {
        TRY(schema_delete(client, schema, "block", downsampled));
        TRY(schema_delete(client, schema, "sample", downsampled));
    }
    if (horizon_ns) {
        TRY(schema_delete(client, schema, "series", expired));
        TRY(schema_delete(client, schema, "gap", expired));
        TRY(schema_delete(client, schema, "termination",
                          arena_printf(&arena, "time_unix_ns < %" PRId64, horizon_ns)));
        TRY(schema_delete(client, schema, "target",
                          arena_printf(&arena,
                                       "greatest(last_success_unix_ns, last_error_unix_ns) < "
                                       "%" PRId64,
                                       horizon_ns)));
    }
    return schema_set(client, "pruned_unix_ns", now_unix_ns);
}
