/* What discovery reads: lists of targets, pods and kubeconfig files. Each address is then made a
 * target, under each set of built-in rules. */
#include "base/text.h"
#include "collector/discovery/kubernetes.h"
#include "collector/target/target.h"
#include "tests/fuzz/fuzz.h"

static const struct config *jobs_load(void)
{
    static const char text[] = "scrape_configs:\n"
                               "- {job_name: plain}\n"
                               "- {job_name: parca, relabel_presets: [parca]}\n"
                               "- {job_name: grafana, relabel_presets: [grafana]}\n";
    static struct config *config;
    if (!config) {
        SCOPED(arena_release) struct arena arena = {0};
        REQUIRE(succeeds(config_load(memory_file(&arena, text, strlen(text)), &config)));
    }
    return config;
}

static void targets_build(const address_list *addresses)
{
    static const struct collector_options options = {0};
    const struct config *config = jobs_load();
    for (size_t i = 0; i < config->jobs.count; i++) {
        SCOPED(target_builder_release)
        struct target_builder builder = {&options, &config->jobs.items[i]};
        struct error *error = NULL;
        for (size_t j = 0; j < MIN(addresses->count, 3); j++)
            target_builder_add_discovered(&builder, &addresses->items[j], &error);
        succeeds(error);
        for (size_t j = 0; j < builder.targets.count; j++)
            REQUIRE(*builder.targets.items[j]->service && *builder.targets.items[j]->instance);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(json_release) json_t *pod = NULL;
    struct bytes input = {data, size};
    const struct node *groups = NULL;
    address_list addresses = {0};
    if (succeeds(json_parse(input, &pod)))
        pod_add_addresses(&arena, pod, &addresses);
    if (succeeds(tree_parse_json(&arena, input, &groups)) ||
        succeeds(tree_parse_yaml(&arena, (const char *)text_decode(&arena, input).data, &groups)))
        succeeds(provider_read_groups(&arena, groups, NULL, NULL, &addresses));
    targets_build(&addresses);

    /* This notes the paths of credentials, and opens none. */
    struct cluster_access access = {0};
    if (succeeds(cluster_access_from_file(&arena, memory_file(&arena, data, size), &access)))
        REQUIRE(access.server && *access.namespace);
    return 0;
}
