/* What is known beside the profiles: runtime gauges, the targets' health, and the cluster's size.
 */
#include "store/clickhouse/cover.h"

static void readings_add(struct readings *sum, const struct block *block)
{
    for (size_t i = 0; block->readings && i < GAUGE_COUNT; i++)
        gauge_moments_add(&sum->of[i], &block->readings->of[i]);
}

struct error *cluster_read_gauges(struct store *store, const struct span *spans, size_t span_count,
                                  struct gauge_set *out)
{
    struct cluster *cluster = cluster_of(store);
    SCOPED(arena_release) struct arena arena = {0};
    struct readings *sums = ARENA_ARRAY(&arena, struct readings, span_count);
    VECTOR(struct tiling) tilings = {0};
    index_vector owners = {0};
    for (uint32_t i = 0; i < span_count; i++) {
        const struct member *member;
        if (spans[i].snapshot) {
            struct block block;
            TRY(block_locate(cluster, spans[i].snapshot, &member, &block));
            if (member)
                readings_add(&sums[i], &block);
            continue;
        }
        /* The process's kinds of profile are scraped apart, and any may carry the readings. */
        TRY(roster_find(cluster, spans[i].series, &member));
        struct window window = window_of(spans[i].since_unix_ns, spans[i].until_unix_ns);
        for (size_t j = 0; j < member->sibling_count; j++) {
            if (!member->siblings[j].has_gauges)
                continue;
            VECTOR_PUSH(&arena, &tilings, (struct tiling){&member->siblings[j], window});
            VECTOR_PUSH(&arena, &owners, i);
        }
    }
    TRY(tilings_find(cluster, &arena, tilings.items, tilings.count, true));
    for (size_t i = 0; i < tilings.count; i++)
        for (size_t j = 0; j < tilings.items[i].tiles.count; j++)
            readings_add(&sums[owners.items[i]], &tilings.items[i].tiles.items[j]);
    for (size_t i = 0; i < span_count; i++)
        readings_summarize(&sums[i], out[i].of);
    return NULL;
}

struct error *cluster_list_targets(struct store *store, struct arena *arena, target_list *out)
{
    struct cluster *cluster = cluster_of(store);
    SCOPED(wire_release) struct wire wire = {0};
    TRY(SELECT(&cluster->client, TARGETS_LIST, &wire));
    while (wire_has_row(&wire))
        VECTOR_PUSH(arena, out, target_read(&wire, arena));
    return wire_finish(&wire);
}

struct error *cluster_list_gaps(struct store *store, struct arena *arena,
                                const struct store_filter *filter, size_t newest_count,
                                gap_list *out)
{
    struct cluster *cluster = cluster_of(store);
    SCOPED(wire_release) struct wire wire = {0};
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    TRY(SELECT(&cluster->client, GAPS_LIST, &wire, WITH_TEXT("service", filter->service),
               WITH_INTEGER("is_any_service", !filter->service), WITH_TEXT("kind", filter->kind),
               WITH_INTEGER("is_any_kind", !filter->kind),
               WITH_INTEGER("since_unix_ns", window.since_unix_ns),
               WITH_INTEGER("until_unix_ns", window.until_unix_ns),
               WITH_UNSIGNED("newest_count", newest_count ?: INT32_MAX)));
    while (wire_has_row(&wire))
        VECTOR_PUSH(arena, out, gap_read(&wire, arena));
    return wire_finish(&wire);
}

struct error *cluster_describe(struct store *store, struct arena *arena, struct store_info *out)
{
    struct cluster *cluster = cluster_of(store);
    SCOPED(wire_release) struct wire wire = {0};
    TRY(client_select(&cluster->client,
                      cluster->schema.is_sharded ? STATEMENT(SIZE_OF_CLUSTER)
                                                 : STATEMENT(SIZE_OF_SERVER),
                      PARAMETERS(), &wire));
    *out = (struct store_info){arena_text(arena, cluster->client.address.name),
                               cluster->schema.settings.format};
    while (wire_has_row(&wire))
        out->size_bytes += wire_integer(&wire);
    return wire_finish(&wire);
}
