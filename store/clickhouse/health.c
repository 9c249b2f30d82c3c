/* What is known beside the profiles: acceptances, the targets' health, and the cluster's size. */
#include "store/clickhouse/clickhouse_store.h"

struct error *clickhouse_store_list_acceptances(struct store *store, struct arena *arena,
                                                const char *service, acceptance_list *out)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(&clickhouse_store_of(store)->client, ACCEPTANCES_LIST, &reply,
               WITH_TEXT("service", service), WITH_INTEGER("is_any_service", !service)));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, acceptance_read(&reply, arena));
    return row_binary_finish(&reply);
}

struct error *clickhouse_store_list_terminations(struct store *store, struct arena *arena,
                                                 const struct store_filter *filter,
                                                 termination_list *out)
{
    SCOPED(row_binary_release) struct row_binary reply = {0};
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    TRY(SELECT(&clickhouse_store_of(store)->client, TERMINATIONS_LIST, &reply,
               WITH_TEXT("service", filter->service),
               WITH_INTEGER("is_any_service", !filter->service),
               WITH_INTEGER("since_unix_ns", window.since_unix_ns),
               WITH_INTEGER("until_unix_ns", window.until_unix_ns)));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, termination_read(&reply, arena));
    return row_binary_finish(&reply);
}

struct error *clickhouse_store_list_targets(struct store *store, struct arena *arena,
                                            target_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    TRY(SELECT(&cluster->client, TARGETS_LIST, &reply));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, target_read(&reply, arena));
    return row_binary_finish(&reply);
}

struct error *clickhouse_store_list_gaps(struct store *store, struct arena *arena,
                                         const struct store_filter *filter, size_t newest_count,
                                         gap_list *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    TRY(SELECT(&cluster->client, GAPS_LIST, &reply, WITH_TEXT("service", filter->service),
               WITH_INTEGER("is_any_service", !filter->service), WITH_TEXT("kind", filter->kind),
               WITH_INTEGER("is_any_kind", !filter->kind),
               WITH_INTEGER("since_unix_ns", window.since_unix_ns),
               WITH_INTEGER("until_unix_ns", window.until_unix_ns),
               WITH_UNSIGNED("newest_count", newest_count ?: INT32_MAX)));
    while (row_binary_has_row(&reply))
        VECTOR_PUSH(arena, out, gap_read(&reply, arena));
    return row_binary_finish(&reply);
}

struct error *clickhouse_store_describe(struct store *store, struct arena *arena,
                                        struct store_info *out)
{
    struct clickhouse_store *cluster = clickhouse_store_of(store);
    SCOPED(row_binary_release) struct row_binary reply = {0};
    struct error *error = cluster->schema.is_sharded
                              ? SELECT(&cluster->client, SIZE_OF_CLUSTER, &reply)
                              : SELECT(&cluster->client, SIZE_OF_SERVER, &reply);
    if (error_is_denial(error) && !cluster->schema.is_sharded) {
        error_free(error);
        error = SELECT(&cluster->client, SIZE_OF_TABLES, &reply);
    }
    TRY(error);
    *out = (struct store_info){arena_text(arena, cluster->client.address.name),
                               cluster->schema.settings.format};
    while (row_binary_has_row(&reply))
        out->size_bytes += row_binary_integer(&reply);
    return row_binary_finish(&reply);
}
