#include "base/base64.h"
#include "base/file.h"
#include "base/text.h"
#include "collector/config/http_client.h"
#include "collector/discovery/kubernetes.h"

#define ACCOUNT_DIRECTORY "/var/run/secrets/kubernetes.io/serviceaccount/"
#define ACCESS(name) offsetof(struct cluster_access, name)

static struct error *read_base64(const struct config_context *context, const struct node *node,
                                 void *field)
{
    struct bytes decoded;
    if (!base64_decode(context->arena, node->text, &decoded))
        return node_error(node, "the value is not base64");
    *(const char **)field = (const char *)decoded.data;
    return NULL;
}

static const struct field cluster_fields[] = {
    {"server", field_read_url, ACCESS(server)},
    {"certificate-authority", field_read_path, ACCESS(client.tls.authority.path)},
    {"certificate-authority-data", read_base64, ACCESS(client.tls.authority.text)},
    {"tls-server-name", field_read_optional, ACCESS(client.tls.server_name)},
    {"insecure-skip-tls-verify", field_read_bool, ACCESS(client.tls.skips_verification)},
    {"proxy-url", field_read_optional, ACCESS(client.proxy_url)},
    {"disable-compression", field_ignore},
    {"extensions", field_ignore},
    {0},
};

static const struct field user_fields[] = {
    {"token", field_read_optional, ACCESS(client.token.text)},
    {"tokenFile", field_read_path, ACCESS(client.token.path)},
    {"client-certificate", field_read_path, ACCESS(client.tls.certificate.path)},
    {"client-certificate-data", read_base64, ACCESS(client.tls.certificate.text)},
    {"client-key", field_read_path, ACCESS(client.tls.key.path)},
    {"client-key-data", read_base64, ACCESS(client.tls.key.text)},
    {"username", field_read_optional, ACCESS(client.username.text)},
    {"password", field_read_optional, ACCESS(client.password.text)},
    {"extensions", field_ignore},
    {"exec"},
    {"auth-provider"},
    {0},
};

/* In `KEYs: [{name: NAME, KEY: VALUE}]`, the value. */
static const struct node *find_named(struct arena *arena, const struct node *root, const char *key,
                                     const char *name)
{
    const struct node *list = node_get(root, arena_printf(arena, "%ss", key));
    for (size_t i = 0; list->type == NODE_LIST && i < list->items.count; i++)
        if (text_equal(node_get(list->items.items[i], "name")->text, name))
            return node_get(list->items.items[i], key);
    return node_get(list, key);
}

static struct error *read_kubeconfig(struct arena *arena, const char *path,
                                     struct cluster_access *out)
{
    struct config_context context = config_context_of_file(arena, path);
    const char *text;
    const struct node *root;
    TRY(file_read_text(arena, path, TREE_LIMIT_BYTES, &text));
    TRY(tree_parse_yaml(arena, text, &root));
    const struct node *current =
        find_named(arena, root, "context", node_get(root, "current-context")->text);
    TRY(fields_read(&context,
                    find_named(arena, root, "cluster", node_get(current, "cluster")->text),
                    cluster_fields, out));
    TRY(fields_read(&context, find_named(arena, root, "user", node_get(current, "user")->text),
                    user_fields, out));
    const char *namespace = node_get(current, "namespace")->text;
    out->namespace = *namespace ? namespace : "default";
    return out->server ? NULL : error_new(ERROR_BAD_INPUT, "the current context names no server");
}

struct error *cluster_access_from_file(struct arena *arena, const char *path,
                                       struct cluster_access *out)
{
    TRY_WRAP(read_kubeconfig(arena, path, out), "%s", path);
    return NULL;
}

struct error *cluster_access_from_pod(struct arena *arena, struct cluster_access *out)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    if (text_is_empty(host) || text_is_empty(port))
        return error_new(ERROR_USAGE, "outside a pod, give api_server or kubeconfig_file");
    const char *namespace;
    TRY_WRAP(file_read_text(arena, ACCOUNT_DIRECTORY "namespace", KIB, &namespace),
             ACCOUNT_DIRECTORY "namespace");
    out->server =
        arena_printf(arena, strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port);
    out->namespace = text_trim(arena, namespace);
    out->client.token = (struct http_secret){.path = ACCOUNT_DIRECTORY "token"};
    out->client.tls.authority = (struct http_secret){.path = ACCOUNT_DIRECTORY "ca.crt"};
    return NULL;
}
