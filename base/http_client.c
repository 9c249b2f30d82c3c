/* Turns a struct http_client into libcurl's options. Files are read here and handed over as text,
 * so that one saved with CRLF or a byte order mark works, and a missing one is named. */
#include "base/file.h"
#include "base/http_private.h"
#include "base/text.h"

#include <strings.h>

enum { SECRET_LIMIT_BYTES = 4 * MIB };

struct error *http_secret_read(struct arena *arena, struct http_secret secret, const char **out)
{
    *out = secret.text;
    if (!secret.path)
        return NULL;
    struct error *error = file_read_text(arena, secret.path, SECRET_LIMIT_BYTES, out);
    if (error)
        return error_wrap(error, "%s", secret.path);
    *out = text_trim(arena, *out);
    return NULL;
}

void http_list_add(struct curl_slist **list, const char *text)
{
    *list = curl.slist_append(*list, text);
    if (!*list)
        memory_exhausted();
}

static struct error *header_add(struct arena *arena, struct curl_slist **list, const char *name,
                                const char *value)
{
    value = text_trim(arena, value);
    if (strpbrk(name, "\r\n") || strpbrk(value, "\r\n"))
        return error_new(ERROR_BAD_INPUT, "the header %s holds a line break", name);
    http_list_add(list, arena_printf(arena, *value ? "%s: %s" : "%s;%s", name, value));
    return NULL;
}

static struct error *headers_add(struct arena *arena, const http_header_list *headers,
                                 struct curl_slist **list)
{
    for (size_t i = 0; i < headers->count; i++) {
        const char *value;
        TRY(http_secret_read(arena, headers->items[i].value, &value));
        TRY(header_add(arena, list, headers->items[i].name, value));
    }
    return NULL;
}

static struct error *apply_credentials(struct arena *arena, const struct http_client *client,
                                       struct http_transfer *transfer)
{
    const char *username, *password, *token;
    TRY(http_secret_read(arena, client->username, &username));
    TRY(http_secret_read(arena, client->password, &password));
    TRY(http_secret_read(arena, client->token, &token));
    username = transfer->url.username ? transfer->url.username : username;
    password = transfer->url.password ? transfer->url.password : password;
    if (username || password) {
        curl.easy_setopt(transfer->handle, CURLOPT_USERNAME, username ? username : "");
        curl.easy_setopt(transfer->handle, CURLOPT_PASSWORD, password ? password : "");
    }
    transfer->url.username = transfer->url.password = NULL;
    if (token)
        token =
            arena_printf(arena, "%s %s", client->token_type ? client->token_type : "Bearer", token);
    else if (client->token_source.read)
        TRY(client->token_source.read(client->token_source.context, arena, &token));
    return token ? header_add(arena, &transfer->headers, "Authorization", token) : NULL;
}

static struct error *apply_pem(struct arena *arena, CURL *handle, CURLoption option,
                               struct http_secret secret)
{
    const char *text;
    TRY(http_secret_read(arena, secret, &text));
    if (!text)
        return NULL;
    struct curl_blob blob = {.data = (void *)text, .len = strlen(text), .flags = CURL_BLOB_COPY};
    if (curl.easy_setopt(handle, option, &blob) != CURLE_OK)
        return error_new(ERROR_UNSUPPORTED, "this libcurl cannot take certificates from memory");
    return NULL;
}

static bool has_host_header(const struct http_client *client)
{
    for (size_t i = 0; i < client->headers.count; i++)
        if (strcasecmp(client->headers.items[i].name, "Host") == 0)
            return true;
    return false;
}

/* libcurl takes the name to verify from the URL, so that names it and the connection is diverted.
 */
static void apply_server_name(struct arena *arena, const struct http_client *client,
                              struct http_transfer *transfer)
{
    const struct url *url = &transfer->url;
    http_list_add(&transfer->connect_to, arena_printf(arena, "::%s:", url->host));
    curl.easy_setopt(transfer->handle, CURLOPT_CONNECT_TO, transfer->connect_to);
    if (!has_host_header(client))
        http_list_add(&transfer->headers, arena_printf(arena, "Host: %s%s%s", url->host,
                                                       *url->port ? ":" : "", url->port));
    transfer->server_name = arena_text(&transfer->arena, client->tls.server_name);
}

/* Go obeys these variables, and libcurl does not. It also reads the whole bundle again for every
 * connection, at some 60 ms each, for as long as it is given a directory beside it. */
static void apply_system_authorities(CURL *handle)
{
    const char *bundle = getenv("SSL_CERT_FILE"), *directory = getenv("SSL_CERT_DIR");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    if (text_is_empty(bundle))
        curl.easy_getinfo(handle, CURLINFO_CAINFO, &bundle);
#endif
    if (!text_is_empty(bundle))
        curl.easy_setopt(handle, CURLOPT_CAINFO, bundle);
    if (!text_is_empty(bundle) || !text_is_empty(directory))
        curl.easy_setopt(handle, CURLOPT_CAPATH, text_is_empty(directory) ? NULL : directory);
}

static struct error *apply_tls(struct arena *arena, const struct http_client *client,
                               struct http_transfer *transfer)
{
    static const long least[] = {CURL_SSLVERSION_TLSv1_2, CURL_SSLVERSION_TLSv1_0,
                                 CURL_SSLVERSION_TLSv1_1, CURL_SSLVERSION_TLSv1_2,
                                 CURL_SSLVERSION_TLSv1_3};
    static const long most[] = {CURL_SSLVERSION_MAX_NONE, CURL_SSLVERSION_MAX_TLSv1_0,
                                CURL_SSLVERSION_MAX_TLSv1_1, CURL_SSLVERSION_MAX_TLSv1_2,
                                CURL_SSLVERSION_MAX_TLSv1_3};
    const struct http_tls *tls = &client->tls;
    CURL *handle = transfer->handle;
#if CURL_AT_LEAST_VERSION(7, 77, 0)
    TRY(apply_pem(arena, handle, CURLOPT_CAINFO_BLOB, tls->authority));
    const char *authority_path = NULL;
#else
    if (tls->authority.text)
        return error_new(ERROR_UNSUPPORTED, "this libcurl takes a CA from a file only");
    const char *authority_path = tls->authority.path;
#endif
    TRY(apply_pem(arena, handle, CURLOPT_SSLCERT_BLOB, tls->certificate));
    TRY(apply_pem(arena, handle, CURLOPT_SSLKEY_BLOB, tls->key));
    /* A private authority replaces the system's, which also saves loading those. */
    if (http_secret_is_given(tls->authority)) {
        curl.easy_setopt(handle, CURLOPT_CAINFO, authority_path);
        curl.easy_setopt(handle, CURLOPT_CAPATH, NULL);
    } else {
        apply_system_authorities(handle);
    }
    curl.easy_setopt(handle, CURLOPT_KEYPASSWD, ""); /* or OpenSSL asks at the terminal */
    curl.easy_setopt(handle, CURLOPT_SSLVERSION, least[tls->min_version] | most[tls->max_version]);
    curl.easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, tls->skips_verification ? 0L : 1L);
    curl.easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, tls->skips_verification ? 0L : 2L);
    if (tls->server_name && text_equal(transfer->url.scheme, "https"))
        apply_server_name(arena, client, transfer);
    return NULL;
}

static struct error *apply_proxy(struct arena *arena, const struct http_client *client,
                                 struct http_transfer *transfer)
{
    CURL *handle = transfer->handle;
    transfer->proxy_url = arena_text(&transfer->arena, client->proxy_url);
    transfer->uses_environment_proxy = client->uses_environment_proxy;
    if (client->proxy_url)
        curl.easy_setopt(handle, CURLOPT_NOPROXY, client->no_proxy ? client->no_proxy : "");
    TRY(headers_add(arena, &client->proxy_headers, &transfer->proxy_headers));
    curl.easy_setopt(handle, CURLOPT_PROXYHEADER, transfer->proxy_headers);
    return NULL;
}

struct error *http_client_apply(const struct http_client *client, struct http_transfer *transfer)
{
    SCOPED(arena_release) struct arena scratch = {0};
    TRY(apply_credentials(&scratch, client, transfer));
    TRY(headers_add(&scratch, &client->headers, &transfer->headers));
    TRY(apply_proxy(&scratch, client, transfer));
    TRY(apply_tls(&scratch, client, transfer));
    curl.easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl.easy_setopt(transfer->handle, CURLOPT_HTTP_VERSION,
                     (long)(client->allows_http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    return NULL;
}

void http_client_withdraw(struct http_transfer *transfer)
{
    static const CURLoption options[] = {CURLOPT_USERNAME,    CURLOPT_PASSWORD,
                                         CURLOPT_HTTPHEADER,  CURLOPT_SSLCERT_BLOB,
                                         CURLOPT_SSLKEY_BLOB, CURLOPT_CONNECT_TO};
    transfer->server_name = NULL;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        curl.easy_setopt(transfer->handle, options[i], NULL);
}

struct error *http_client_check(const struct http_client *client)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct http_secret secrets[] = {client->username,        client->password,
                                          client->token,           client->tls.authority,
                                          client->tls.certificate, client->tls.key};
    const char *text;
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        TRY(http_secret_read(&scratch, secrets[i], &text));
    const http_header_list lists[] = {client->headers, client->proxy_headers};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            TRY(http_secret_read(&scratch, lists[i].items[j].value, &text));
    return NULL;
}
