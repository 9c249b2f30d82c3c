/* Targets from the pods of a Kubernetes cluster. They are listed again and again, a page at a time,
 * and not watched: that needs one verb of RBAC, no cache of the cluster, and nothing to fall out of
 * step. Profiles are taken too seldom for the delay to matter. */
#include "base/text.h"
#include "base/units.h"
#include "base/url.h"
#include "collector/config/http_client.h"
#include "collector/discovery/kubernetes.h"

#define SETTING(name) offsetof(struct kubernetes_settings, name)

enum { PAGE_LIMIT_BYTES = 64 * MIB, PAGE_LIMIT = 2000 };

static const char page_size[] = "250";
static const char every_namespace[] = "all namespaces", own_namespace[] = "own namespace";
static const int64_t default_refresh_ns = 30 * SECOND_NS;
static const int64_t timeout_ns = 30 * SECOND_NS;

struct kubernetes_settings {
    const char *role, *kubeconfig_path;
    struct cluster_access access; /* without a server, that of the collector's own pod */
    text_vector namespaces;
    bool wants_own_namespace;
    text_vector label_selectors, field_selectors;
    int64_t refresh_ns;
};

static provider_parts list_namespaces(struct arena *arena, const struct provider *provider)
{
    const struct kubernetes_settings *settings = provider->settings;
    provider_parts parts =
        provider_parts_named(arena, settings->namespaces.items, settings->namespaces.count);
    if (settings->wants_own_namespace || !parts.count)
        VECTOR_PUSH(arena, &parts,
                    (struct provider_part){settings->wants_own_namespace ? own_namespace
                                                                         : every_namespace});
    return parts;
}

static void add_selector(struct arena *arena, struct url *url, const char *name,
                         const text_vector *selectors)
{
    if (selectors->count)
        url_add_parameter(arena, url, name,
                          text_join(arena, selectors->items, selectors->count, ","));
}

static struct error *pods_url(struct arena *arena, const struct kubernetes_settings *settings,
                              const struct cluster_access *access, const char *namespace,
                              struct url *out)
{
    TRY(url_parse_http(arena, access->server, out));
    namespace = text_equal(namespace, own_namespace) ? access->namespace : namespace;
    const char *prefix = text_equal(out->path, "/") ? "" : out->path;
    out->path = text_equal(namespace, every_namespace)
                    ? arena_printf(arena, "%s/api/v1/pods", prefix)
                    : arena_printf(arena, "%s/api/v1/namespaces/%s/pods", prefix, namespace);
    url_add_parameter(arena, out, "limit", page_size);
    add_selector(arena, out, "labelSelector", &settings->label_selectors);
    add_selector(arena, out, "fieldSelector", &settings->field_selectors);
    return NULL;
}

static struct error *fetch_page(const struct http_request *request, json_t **out)
{
    SCOPED(http_reply_release) struct http_reply reply = {0};
    TRY(http_send(request, &reply));
    error_free(json_parse(buffer_bytes(&reply.body), out)); /* what is wrong is said below */
    /* The server's own words say which permission is missing, or what is wrong with a selector. */
    const char *message = json_get_text(*out, "message");
    if (reply.status != 200 && message && text_equal(json_get_text(*out, "kind"), "Status"))
        return error_new(ERROR_IO, "HTTP %ld: %s", reply.status, message);
    TRY(http_check_status(&reply));
    if (!text_equal(json_get_text(*out, "kind"), "PodList"))
        return error_new(ERROR_BAD_INPUT, "the reply is not a list of pods");
    return NULL;
}

static struct error *read_pods(struct arena *arena, const struct provider *provider,
                               const char *namespace, const atomic_bool *is_cancelled,
                               address_list *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct kubernetes_settings *settings = provider->settings;
    struct cluster_access access = settings->access;
    if (!access.server)
        TRY(cluster_access_from_pod(&scratch, &access));
    struct url first, url;
    TRY(pods_url(&scratch, settings, &access, namespace, &first));
    url = first;
    for (int i = 0; i < PAGE_LIMIT; i++) {
        SCOPED(json_release) json_t *page = NULL;
        TRY(fetch_page(&(struct http_request){.url = url_format(&scratch, &url),
                                              .client = &access.client,
                                              .timeout_ns = timeout_ns,
                                              .max_reply_bytes = PAGE_LIMIT_BYTES,
                                              .is_cancelled = is_cancelled},
                       &page));
        const json_t *pods = json_object_get(page, "items");
        for (size_t j = 0; j < json_array_size(pods); j++)
            pod_add_addresses(arena, json_array_get(pods, j), out);
        const char *next = json_get_text(json_object_get(page, "metadata"), "continue");
        if (text_is_empty(next))
            return NULL;
        url = first;
        url_add_parameter(&scratch, &url, "continue", next);
    }
    return error_new(ERROR_TOO_LARGE, "the pods fill more than the limit of %d pages", PAGE_LIMIT);
}

static struct error *read_role(const struct config_context *context, const struct node *node,
                               void *field)
{
    TRY(field_read_text(context, node, field));
    if (!text_equal(node->text, "pod"))
        return node_error(node, "the role '%s' is not supported; use 'pod'", node->text);
    return NULL;
}

static struct error *read_namespaces(const struct config_context *context, const struct node *node,
                                     void *settings)
{
    static const struct field table[] = {
        {"names", field_read_texts, SETTING(namespaces)},
        {"own_namespace", field_read_bool, SETTING(wants_own_namespace)},
        {0},
    };
    return fields_read(context, node, table, settings);
}

static struct error *read_selector(const struct config_context *context, const struct node *node,
                                   void *settings)
{
    static const struct field table[] = {
        {"role", read_role, offsetof(struct kubernetes_settings, role)},
        {"label", field_read_texts, SETTING(label_selectors)},
        {"field", field_read_texts, SETTING(field_selectors)},
        {0},
    };
    return fields_read(context, node, table, settings);
}

struct error *provider_read_kubernetes(const struct config_context *context,
                                       const struct node *node, void *field)
{
    static const struct provider_type type = {"kubernetes", false, list_namespaces, read_pods};
    static const struct field table[] = {
        {"role", read_role, SETTING(role)},
        {"api_server", field_read_url, SETTING(access.server)},
        {"kubeconfig_file", field_read_path, SETTING(kubeconfig_path)},
        {"namespaces", read_namespaces, 0},
        {"selectors", read_selector, .is_list = true},
        {"refresh_interval", field_read_period, SETTING(refresh_ns)},
        {"attach_metadata"},
        {.included = client_fields, .offset = SETTING(access.client)},
        {0},
    };
    struct kubernetes_settings *settings = ARENA_NEW(context->arena, struct kubernetes_settings);
    settings->refresh_ns = default_refresh_ns;
    TRY(fields_read(context, node, table, settings));
    if (!settings->role)
        return node_error(node, "kubernetes_sd_configs needs 'role: pod'");
    if (settings->access.server && (settings->kubeconfig_path || settings->wants_own_namespace))
        return node_error(node, "api_server goes with neither kubeconfig_file nor own_namespace");
    if (settings->kubeconfig_path)
        TRY(node_blame(node, cluster_access_from_file(context->arena, settings->kubeconfig_path,
                                                      &settings->access)));
    TRY(node_blame(node, client_check(&settings->access.client)));
    VECTOR_PUSH(context->arena, (provider_list *)field,
                (struct provider){&type, settings, settings->refresh_ns});
    return NULL;
}
