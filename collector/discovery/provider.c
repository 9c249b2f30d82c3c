/* The table of providers, the document that three of them share, and the static one. */
#include "collector/discovery/provider.h"

#include "base/text.h"
#include "base/url.h"

enum { ADDRESS_LIMIT = 100000 };

provider_parts provider_parts_named(struct arena *arena, const char *const *names, size_t count)
{
    provider_parts parts = {0};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(arena, &parts, (struct provider_part){.name = names[i]});
    return parts;
}

text_vector providers_find_missing(struct arena *arena, const provider_list *providers)
{
    text_vector missing = {0};
    for (size_t i = 0; i < providers->count; i++)
        if (providers->items[i].type->find_missing)
            providers->items[i].type->find_missing(arena, &providers->items[i], &missing);
    return missing;
}

struct group_context {
    label_list common; /* to every group of the document */
    label_list labels; /* of the group in hand */
    address_list *out;
};

static struct error *read_address(const struct config_context *context, const struct node *node,
                                  void *field)
{
    struct arena *arena = context->arena;
    struct group_context *group = field;
    TRY(node_expect(node, NODE_SCALAR));
    const char *address = text_trim(arena, node->text);
    /* Relabeling may make an address of any text, so only a URL is sure to be a mistake. */
    if (strstr(address, "://"))
        return node_error(node,
                          "'%s' is a URL; a target is HOST:PORT, beside scheme and path_prefix",
                          url_redact(arena, address));
    if (group->out->count == ADDRESS_LIMIT)
        return error_new(ERROR_TOO_LARGE, "there are more targets than the limit of %d",
                         ADDRESS_LIMIT);
    label_list labels = {0};
    VECTOR_RESERVE(arena, &labels, group->labels.count + group->common.count + 1);
    labels_merge(arena, &labels, &group->labels);
    labels_merge(arena, &labels, &group->common);
    labels_set(arena, &labels, "__address__", address);
    VECTOR_PUSH(arena, group->out, labels);
    return NULL;
}

static struct error *read_group(const struct config_context *context, const struct node *node,
                                void *field)
{
    static const struct field table[] = {
        {"targets", field_ignore, 0},
        {"labels", field_read_labels, offsetof(struct group_context, labels)},
        {0},
    };
    struct group_context *group = field;
    group->labels.count = 0;
    TRY(fields_read(context, node, table, group));
    for (size_t i = 0; i < group->labels.count; i++) {
        struct label *label = &group->labels.items[i];
        label->key = arena_text(context->arena, label->key);
        label->text = arena_text(context->arena, label->text);
    }
    return fields_read_each(context, node_get(node, "targets"), read_address, group);
}

struct error *provider_read_groups(struct arena *arena, const struct node *groups, const char *key,
                                   const char *text, address_list *out)
{
    struct group_context group = {.out = out};
    if (key)
        labels_set(arena, &group.common, key, arena_text(arena, text));
    return fields_read_each(&(struct config_context){.arena = arena}, groups, read_group, &group);
}

static provider_parts list_static(struct arena *arena, const struct provider *provider)
{
    (void)provider;
    return provider_parts_named(arena, (const char *const[]){"static_configs"}, 1);
}

static struct error *read_static(struct arena *arena, const struct provider *provider,
                                 const char *part, const atomic_bool *is_cancelled,
                                 address_list *out)
{
    (void)part, (void)is_cancelled;
    return provider_read_groups(arena, provider->settings, NULL, NULL, out);
}

static struct error *read_static_configs(const struct config_context *context,
                                         const struct node *node, void *providers)
{
    static const struct provider_type type = {"static", true, list_static, read_static};
    SCOPED(arena_release) struct arena scratch = {0};
    TRY(provider_read_groups(&scratch, node, NULL, NULL, &(address_list){0}));
    VECTOR_PUSH(context->arena, (provider_list *)providers, (struct provider){&type, node});
    return NULL;
}

const struct field provider_fields[] = {
    {"static_configs", read_static_configs, 0},
    {"file_sd_configs", provider_read_file, .is_list = true},
    {"http_sd_configs", provider_read_http, .is_list = true},
    {"dns_sd_configs", provider_read_dns, .is_list = true},
    {"kubernetes_sd_configs", provider_read_kubernetes, .is_list = true},
    /* Prometheus's other kinds. */
    {"aws_sd_configs"},
    {"azure_sd_configs"},
    {"consul_sd_configs"},
    {"digitalocean_sd_configs"},
    {"docker_sd_configs"},
    {"dockerswarm_sd_configs"},
    {"ec2_sd_configs"},
    {"eureka_sd_configs"},
    {"gce_sd_configs"},
    {"hetzner_sd_configs"},
    {"ionos_sd_configs"},
    {"kuma_sd_configs"},
    {"lightsail_sd_configs"},
    {"linode_sd_configs"},
    {"marathon_sd_configs"},
    {"nerve_sd_configs"},
    {"nomad_sd_configs"},
    {"openstack_sd_configs"},
    {"ovhcloud_sd_configs"},
    {"puppetdb_sd_configs"},
    {"scaleway_sd_configs"},
    {"serverset_sd_configs"},
    {"stackit_sd_configs"},
    {"triton_sd_configs"},
    {"uyuni_sd_configs"},
    {"vultr_sd_configs"},
    {0},
};
