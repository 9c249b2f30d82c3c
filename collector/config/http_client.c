#include "collector/config/http_client.h"

#include "base/text.h"
#include "base/url.h"

#define CLIENT(name) offsetof(struct http_client, name)
#define OAUTH(name) offsetof(struct oauth_settings, name)

static struct error *read_basic_auth(const struct config_context *context, const struct node *node,
                                     void *client)
{
    static const struct field table[] = {
        {"username", field_read_optional, CLIENT(username.text)},
        {"username_file", field_read_path, CLIENT(username.path)},
        {"password", field_read_optional, CLIENT(password.text)},
        {"password_file", field_read_path, CLIENT(password.path)},
        {0},
    };
    return fields_read(context, node, table, client);
}

static struct error *read_authorization(const struct config_context *context,
                                        const struct node *node, void *client)
{
    static const struct field table[] = {
        {"type", field_read_optional, CLIENT(token_type)},
        {"credentials", field_read_optional, CLIENT(token.text)},
        {"credentials_file", field_read_path, CLIENT(token.path)},
        {0},
    };
    return fields_read(context, node, table, client);
}

static struct error *read_tls_version(const struct config_context *context, const struct node *node,
                                      void *field)
{
    static const char *const names[] = {"", "TLS10", "TLS11", "TLS12", "TLS13", NULL};
    (void)context;
    int position;
    TRY(node_choose(node, names, &position));
    *(enum tls_version *)field = (enum tls_version)position;
    return NULL;
}

static struct error *read_tls(const struct config_context *context, const struct node *node,
                              void *client)
{
    static const struct field table[] = {
        {"ca", field_read_optional, CLIENT(tls.authority.text)},
        {"ca_file", field_read_path, CLIENT(tls.authority.path)},
        {"cert", field_read_optional, CLIENT(tls.certificate.text)},
        {"cert_file", field_read_path, CLIENT(tls.certificate.path)},
        {"key", field_read_optional, CLIENT(tls.key.text)},
        {"key_file", field_read_path, CLIENT(tls.key.path)},
        {"server_name", field_read_optional, CLIENT(tls.server_name)},
        {"insecure_skip_verify", field_read_bool, CLIENT(tls.skips_verification)},
        {"min_version", read_tls_version, CLIENT(tls.min_version)},
        {"max_version", read_tls_version, CLIENT(tls.max_version)},
        {0},
    };
    return fields_read(context, node, table, client);
}

/* The values of one header, on their way into a list. */
struct header_values {
    const char *name;
    http_header_list *list;
};

static struct error *add_header(const struct config_context *context, const struct node *node,
                                const struct header_values *values, struct http_secret value)
{
    if (!*values->name || strpbrk(values->name, ": \t\r\n"))
        return node_error(node, "a header's name cannot be empty, or hold a colon or a space");
    VECTOR_PUSH(context->arena, values->list, (struct http_header){values->name, value});
    return NULL;
}

static struct error *read_header_text(const struct config_context *context, const struct node *node,
                                      void *values)
{
    TRY(node_expect(node, NODE_SCALAR));
    return add_header(context, node, values, (struct http_secret){.text = node->text});
}

static struct error *read_header_file(const struct config_context *context, const struct node *node,
                                      void *values)
{
    struct http_secret value = {.text = ""};
    TRY(field_read_path(context, node, &value.path));
    return add_header(context, node, values, value);
}

static struct error *read_headers(const struct config_context *context, const struct node *node,
                                  void *field)
{
    static const struct field table[] = {
        {"values", read_header_text, .is_list = true},
        {"secrets", read_header_text, .is_list = true},
        {"files", read_header_file, .is_list = true},
        {0},
    };
    TRY(node_expect(node, NODE_MAPPING));
    for (size_t i = 0; i < node->items.count; i += 2) {
        struct header_values values = {.name = node->items.items[i]->text, .list = field};
        const struct node *given = node->items.items[i + 1];
        TRY(given->type == NODE_MAPPING
                ? fields_read(context, given, table, &values)
                : fields_read_each(context, given, read_header_text, &values));
    }
    return NULL;
}

static struct error *read_proxy_url(const struct config_context *context, const struct node *node,
                                    void *field)
{
    struct url url;
    TRY(field_read_optional(context, node, field));
    return *node->text ? node_blame(node, url_parse(context->arena, node->text, &url)) : NULL;
}

struct error *field_read_url(const struct config_context *context, const struct node *node,
                             void *field)
{
    struct url url;
    TRY(field_read_text(context, node, field));
    return node_blame(node, url_parse_http(context->arena, node->text, &url));
}

static const struct field connection_fields[] = {
    {"tls_config", read_tls, 0},
    {"proxy_url", read_proxy_url, CLIENT(proxy_url)},
    {"no_proxy", field_read_optional, CLIENT(no_proxy)},
    {"proxy_from_environment", field_read_bool, CLIENT(uses_environment_proxy)},
    {"proxy_connect_header", read_headers, CLIENT(proxy_headers)},
    {0},
};

static struct error *read_grant_type(const struct config_context *context, const struct node *node,
                                     void *field)
{
    (void)context, (void)field;
    return node_choose(node, (const char *const[]){"client_credentials", NULL}, &(int){0});
}

static struct error *read_oauth(const struct config_context *context, const struct node *node,
                                void *field)
{
    static const struct field table[] = {
        {"token_url", field_read_url, OAUTH(token_url)},
        {"client_id", field_read_optional, OAUTH(client_id)},
        {"client_secret", field_read_optional, OAUTH(client_secret.text)},
        {"client_secret_file", field_read_path, OAUTH(client_secret.path)},
        {"scopes", field_read_texts, OAUTH(scopes)},
        {"endpoint_params", field_read_labels, OAUTH(parameters)},
        {"grant_type", read_grant_type},
        {.included = connection_fields, .offset = OAUTH(client)},
        /* For the grant by a signed JWT. */
        {"client_certificate_key"},
        {"client_certificate_key_file"},
        {"client_certificate_key_id"},
        {"signature_algorithm"},
        {"iss"},
        {"audience"},
        {"claims"},
        {0},
    };
    SCOPED(arena_release) struct arena scratch = {0};
    struct oauth_settings settings = {0};
    const char *secret;
    TRY(fields_read(context, node, table, &settings));
    if (!settings.token_url || !settings.client_id)
        return node_error(node, "oauth2 needs a token_url and a client_id");
    if (settings.client_secret.text && settings.client_secret.path)
        return node_error(node, "the client secret is given both in place and as a file");
    TRY(node_blame(node, http_secret_read(&scratch, settings.client_secret, &secret)));
    TRY(node_blame(node, client_check(&settings.client)));
    *(struct http_token_source *)field = oauth_add(context->arena, &settings, context->grants);
    return NULL;
}

const struct field client_fields[] = {
    {"basic_auth", read_basic_auth, 0},
    {"authorization", read_authorization, 0},
    {"bearer_token", field_read_optional, CLIENT(token.text)},
    {"bearer_token_file", field_read_path, CLIENT(token.path)},
    {"oauth2", read_oauth, CLIENT(token_source)},
    {"http_headers", read_headers, CLIENT(headers)},
    {.included = connection_fields},
    {"follow_redirects", field_read_bool, CLIENT(follows_redirects)},
    {"enable_http2", field_read_bool, CLIENT(allows_http2)},
    {0},
};

struct error *client_check(const struct http_client *client)
{
    const struct {
        const char *name;
        struct http_secret secret;
    } secrets[] = {{"username", client->username},
                   {"password", client->password},
                   {"token", client->token},
                   {"CA", client->tls.authority},
                   {"certificate", client->tls.certificate},
                   {"key", client->tls.key}};
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        if (secrets[i].secret.text && secrets[i].secret.path)
            return error_new(ERROR_USAGE, "the %s is given both in place and as a file",
                             secrets[i].name);
    bool has_basic =
        http_secret_is_given(client->username) || http_secret_is_given(client->password);
    if (has_basic + http_secret_is_given(client->token) + (client->token_source.read != NULL) > 1)
        return error_new(ERROR_USAGE, "give only one of basic_auth, a token and oauth2");
    if (http_secret_is_given(client->tls.certificate) != http_secret_is_given(client->tls.key))
        return error_new(ERROR_USAGE, "a client certificate and its key go together");
    return http_client_check(client);
}
