#include "collector/target/target.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "collector/target/release.h"

/* As in Parca, where a CPU profile lasts the whole interval. */
static const int64_t default_slack_ns = 3 * SECOND_NS;

static const int64_t default_memstats_interval_ns = 5 * MINUTE_NS;
static const int64_t default_fast_interval_ns = 5 * SECOND_NS;

static uint64_t hash_texts(const char *const *texts, size_t count, uint64_t hash)
{
    for (size_t i = 0; i < count; i++)
        hash = hash_text(texts[i] ? texts[i] : "", hash_mix(hash + 1));
    return hash;
}

#define HASH_TEXTS(hash, ...)                                                                      \
    hash_texts((const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})), \
               hash)

uint64_t target_hash(const struct target *target)
{
    int64_t numbers[] = {target->interval_ns, target->timeout_ns, target->release_source,
                         target->memstats_interval_ns, target->fast_interval_ns};
    uint64_t hash = hash_bytes(numbers, sizeof numbers, 0);
    hash = HASH_TEXTS(hash, target->service, target->instance, target->release, target->release_url,
                      target->release_field, target->release_metric, target->request_counter,
                      target->container);
    hash = hash_texts(target->gauge_urls, GAUGE_SOURCE_COUNT, hash);
    for (size_t i = 0; i < target->labels.count; i++)
        hash = HASH_TEXTS(hash, target->labels.items[i].key, target->labels.items[i].text);
    for (size_t i = 0; i < target->endpoints.count; i++) {
        const struct endpoint *endpoint = &target->endpoints.items[i];
        hash = HASH_TEXTS(hash, endpoint->url, endpoint->kind);
        for (size_t j = 0; j < endpoint->kept_types.count; j++)
            hash = HASH_TEXTS(hash, endpoint->kept_types.items[j].name,
                              endpoint->kept_types.items[j].unit);
    }
    return hash;
}

void target_free(struct target *target)
{
    arena_release(&target->arena);
    free(target);
}

static const char *first_given(const char *a, const char *b)
{
    return text_is_empty(a) ? b : a;
}

/* The target's own labels over those of --label, by key, without the temporary ones. */
static label_list lasting_labels(struct arena *arena, const struct collector_options *options,
                                 const label_list *labels)
{
    label_list lasting = {0};
    labels_merge(arena, &lasting, &options->labels);
    for (size_t i = 0; i < labels->count; i++)
        if (!text_starts_with(labels->items[i].key, "__"))
            labels_set(arena, &lasting, labels->items[i].key, labels->items[i].text);
    return lasting;
}

static const char *take_label(struct arena *arena, label_list *labels, const char *key)
{
    const char *text = labels_get(labels, key);
    labels_set(arena, labels, key, "");
    return text;
}

/* A page beside the profiles. By default it shares their prefix: behind a proxy that routes by
 * path, the page at the root would describe the proxy. */
static const char *page_url(struct arena *scratch, struct url url, const struct page_config *page,
                            const char *default_name)
{
    if (page->path) {
        const char *mark = strchrnul(page->path, '?');
        url.path = arena_printf(scratch, "%s%.*s", *page->path == '/' ? "" : "/",
                                (int)(mark - page->path), page->path);
        url.query = *mark ? mark + 1 : "";
    } else {
        url.path = arena_printf(scratch, "%s/%s", endpoint_root(scratch, url.path), default_name);
        url.query = "";
    }
    url.port = page->port ? page->port : url.port;
    return url_format(scratch, &url);
}

static void set_gauge_urls(struct arena *scratch, const struct job *job, struct url url,
                           struct target *target)
{
    const struct page_config beside = {0};
    const struct page_config text_heap = {arena_printf(
        scratch, "%.*sheap?debug=1", (int)(text_base_name(url.path) - url.path), url.path)};
    const char *const urls[GAUGE_SOURCE_COUNT] = {
        page_url(scratch, url, &job->gauges, "metrics"),
        page_url(scratch, url, &beside, "debug/vars"),
        target->memstats_interval_ns ? page_url(scratch, url, &text_heap, "") : NULL};
    for (size_t i = 0; i < GAUGE_SOURCE_COUNT; i++)
        target->gauge_urls[i] = arena_text(&target->arena, urls[i]);
}

static void set_pages(struct arena *scratch, const struct job *job, struct url url,
                      struct target *target)
{
    struct arena *arena = &target->arena;
    if (job->reads_gauges)
        set_gauge_urls(scratch, job, url, target);
    if (job->release.page.path)
        target->release_url = arena_text(arena, page_url(scratch, url, &job->release.page, ""));
    target->release_field = arena_text(arena, job->release.field);
    target->release_metric = arena_text(arena, job->release.metric);
}

static void set_labels(struct target *target, const label_list *labels)
{
    struct label *items = ARENA_ARRAY(&target->arena, struct label, labels->count);
    for (size_t i = 0; i < labels->count; i++)
        items[i] = (struct label){.key = arena_text(&target->arena, labels->items[i].key),
                                  .text = arena_text(&target->arena, labels->items[i].text),
                                  .unit = ""};
    target->labels = (struct label_set){items, labels->count};
}

/* NULL for a target of another shard. */
static struct target *find_or_add(struct arena *scratch, struct target_builder *builder,
                                  const label_list *labels, struct url url)
{
    const struct collector_options *options = builder->options;
    const struct job *job = builder->job;
    label_list lasting = lasting_labels(scratch, options, labels);
    const char *service = first_given(take_label(scratch, &lasting, "service"), options->service);
    service = first_given(service, first_given(labels_get(&lasting, "job"), url.host));
    const char *instance = first_given(take_label(scratch, &lasting, "instance"),
                                       arena_printf(scratch, "%s:%s", url.host, url_port(&url)));
    const char *release = first_given(take_label(scratch, &lasting, "release"), options->release);
    if (!shard_owns(options->shard, service, instance))
        return NULL;
    labels_sort(&lasting);

    uint64_t identity = HASH_TEXTS(0, service, instance);
    for (size_t i = 0; i < lasting.count; i++)
        identity = HASH_TEXTS(identity, lasting.items[i].key, lasting.items[i].text);
    uint32_t index =
        interner_add(&builder->arena, &builder->identities, &identity, sizeof identity);
    if (index < builder->targets.count)
        return builder->targets.items[index];

    struct target *target = memory_allocate(sizeof *target);
    target->service = arena_text(&target->arena, service);
    target->instance = arena_text(&target->arena, instance);
    target->release = arena_text(&target->arena, release);
    target->release_source = release ? RELEASE_FROM_LABEL : RELEASE_FROM_POD;
    target->interval_ns = options->interval_ns ? options->interval_ns : job->interval_ns;
    target->timeout_ns = options->timeout_ns ? options->timeout_ns : job->timeout_ns;
    if (!target->timeout_ns)
        target->timeout_ns = target->interval_ns + default_slack_ns;
    target->memstats_interval_ns = MAX(
        options->memstats_interval_ns ?: job->memstats_interval_ns ?: default_memstats_interval_ns, 0);
    target->fast_interval_ns =
        MAX(options->fast_interval_ns ?: job->fast_interval_ns ?: default_fast_interval_ns, 0);
    target->request_counter =
        arena_text(&target->arena, first_given(options->request_counter, job->request_counter));
    target->client = &job->client;
    set_labels(target, &lasting);
    set_pages(scratch, job, url, target);
    VECTOR_PUSH(&builder->arena, &builder->targets, target);
    return target;
}

/* Every container of a pod can relabel to one address. The one that counts is that which declares
 * the port, or else the first. */
static void consider_pod(struct arena *scratch, const label_list *labels, const struct url *url,
                         struct target *target)
{
    const char *declared = labels_get(labels, "__meta_kubernetes_pod_container_port_number");
    if (target->endpoints.count && !text_equal(declared, url_port(url)))
        return;
    if (target->release_source == RELEASE_FROM_POD)
        target->release = arena_text(&target->arena, release_from_pod(scratch, labels));
    target->container = container_key(&target->arena, labels);
    target->memory_limit_bytes = container_memory_limit_bytes(labels);
    if (*labels_get(labels, APPLICATION_LABEL))
        target->component = arena_text(&target->arena, labels_get(labels, COMPONENT_LABEL));
}

static void add_endpoint(struct target *target, struct endpoint endpoint,
                         const struct profile_config *profile)
{
    struct arena *arena = &target->arena;
    endpoint.url = arena_text(arena, endpoint.url);
    endpoint.shown_url = arena_text(arena, endpoint.shown_url);
    endpoint.kind = arena_text(arena, endpoint.kind);
    endpoint.name = profile ? arena_text(arena, profile->name) : NULL;
    for (size_t i = 0; profile && i < profile->kept_types.count; i++) {
        const struct sample_type *type = &profile->kept_types.items[i];
        VECTOR_PUSH(
            arena, &endpoint.kept_types,
            (struct sample_type){arena_text(arena, type->name), arena_text(arena, type->unit)});
    }
    VECTOR_PUSH(arena, &target->endpoints, endpoint);
}

static const struct endpoint *find_kind(const struct target *target, const char *kind)
{
    for (size_t i = 0; i < target->endpoints.count; i++)
        if (text_equal(target->endpoints.items[i].kind, kind))
            return &target->endpoints.items[i];
    return NULL;
}

/* Parca keeps profiles apart by their names, so a job can have several of one kind. */
static void keep_apart(struct arena *arena, const struct target *target,
                       const struct profile_config *profile, struct endpoint *endpoint)
{
    const struct endpoint *known = find_kind(target, endpoint->kind);
    if (!known || text_equal(known->name, profile->name) || text_equal(known->url, endpoint->url))
        return;
    bool is_taken = text_equal(profile->name, endpoint_known_kind(profile->name));
    endpoint->kind = is_taken ? arena_printf(arena, "other_%s", profile->name) : profile->name;
    endpoint->imposes_kind = true;
}

struct error *target_builder_add(struct target_builder *builder, const label_list *labels,
                                 struct url url, const struct profile_config *profile)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct target *target = find_or_add(&scratch, builder, labels, url);
    if (!target)
        return NULL;
    if (builder->options->forces_gc || builder->job->forces_gc)
        endpoint_force_gc(&scratch, &url);
    struct endpoint endpoint = endpoint_new(&scratch, &url, profile ? profile->name : NULL);
    if (profile)
        keep_apart(&scratch, target, profile, &endpoint);
    const struct endpoint *known = find_kind(target, endpoint.kind);
    /* A sidecar comes after the pod's own containers, and gives way to them. */
    if (known && !text_equal(known->url, endpoint.url) && container_is_sidecar(labels))
        return NULL;
    if (known && !text_equal(known->url, endpoint.url))
        return error_new(
            ERROR_USAGE, "%s and %s would both be the %s profile of the instance %s of %s",
            known->shown_url, endpoint.shown_url, endpoint.kind, target->instance, target->service);
    consider_pod(&scratch, labels, &url, target);
    if (!known)
        add_endpoint(target, endpoint, profile);
    return NULL;
}

void target_builder_release(struct target_builder *builder)
{
    for (size_t i = 0; i < builder->targets.count; i++)
        target_free(builder->targets.items[i]);
    if (builder->failed)
        target_builder_release(builder->failed);
    arena_release(&builder->arena);
}
