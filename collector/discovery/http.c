/* Targets from a URL that lists them, as Prometheus's HTTP discovery does. */
#include "base/units.h"
#include "base/url.h"
#include "collector/config/http_client.h"
#include "collector/discovery/provider.h"

static const int64_t default_refresh_ns = MINUTE_NS;
static const int64_t timeout_ns = 15 * SECOND_NS;

struct http_settings {
    const char *url;
    int64_t refresh_ns;
    struct http_client client;
};

static provider_parts list_url(struct arena *arena, const struct provider *provider)
{
    const struct http_settings *settings = provider->settings;
    return provider_parts_named(arena, (const char *const[]){url_redact(arena, settings->url)}, 1);
}

static struct error *read_url(struct arena *arena, const struct provider *provider,
                              const char *shown_url, const atomic_bool *is_cancelled,
                              address_list *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct http_settings *settings = provider->settings;
    struct http_request request = {
        .url = settings->url,
        .client = &settings->client,
        .header = arena_printf(&scratch, "X-Prometheus-Refresh-Interval-Seconds: %g",
                               (double)settings->refresh_ns / (double)SECOND_NS),
        .timeout_ns = timeout_ns,
        .max_reply_bytes = TREE_LIMIT_BYTES,
        .is_cancelled = is_cancelled};
    SCOPED(http_reply_release) struct http_reply reply = {0};
    TRY(http_send(&request, &reply));
    TRY(http_check_status(&reply));
    const struct node *groups;
    TRY(tree_parse_json(&scratch, buffer_bytes(&reply.body), &groups));
    TRY(node_expect(groups, NODE_LIST));
    return provider_read_groups(arena, groups, "__meta_url", shown_url, out);
}

struct error *provider_read_http(const struct config_context *context, const struct node *node,
                                 void *field)
{
    static const struct provider_type type = {"http", false, list_url, read_url};
    static const struct field table[] = {
        {"url", field_read_url, offsetof(struct http_settings, url)},
        {"refresh_interval", field_read_period, offsetof(struct http_settings, refresh_ns)},
        {.included = client_fields, .offset = offsetof(struct http_settings, client)},
        {0},
    };
    struct http_settings *settings = ARENA_NEW(context->arena, struct http_settings);
    settings->refresh_ns = default_refresh_ns;
    settings->client.follows_redirects = true;
    TRY(fields_read(context, node, table, settings));
    if (!settings->url)
        return node_error(node, "http_sd_configs needs a url");
    TRY(node_blame(node, client_check(&settings->client)));
    VECTOR_PUSH(context->arena, (provider_list *)field,
                (struct provider){&type, settings, settings->refresh_ns});
    return NULL;
}
