#include "server/http/auth.h"

#include "base/base64.h"
#include "base/file.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

#define MAX_TOKEN_FILE_BYTES (16 * KIB)

static struct error *token_load(struct arena *arena, const char *path, const char **out)
{
    const char *text;
    if (!path)
        return NULL;
    TRY_WRAP(file_read_text(arena, path, MAX_TOKEN_FILE_BYTES, &text), "reading %s", path);
    *out = text_trim(arena, text);
    if (!**out)
        return error_new(ERROR_USAGE, "%s holds no token", path);
    if (strchr(*out, '\n'))
        return error_new(ERROR_USAGE, "%s has several lines; it must hold the token alone", path);
    return NULL;
}

static struct error *host_names_load(struct arena *arena, const struct listen_address *address,
                                     struct auth *auth)
{
    char own_name[HOST_NAME_MAX + 1] = "";
    if (gethostname(own_name, HOST_NAME_MAX) == 0)
        VECTOR_PUSH(arena, &auth->host_names, arena_text(arena, own_name));
    VECTOR_PUSH(arena, &auth->host_names, address->host);
    for (size_t i = 0; i < auth->allowed_hosts.count; i++) {
        const char *given = auth->allowed_hosts.items[i], *name, *port;
        if (!address_split(arena, given, &name, &port) || strpbrk(name, "/*, "))
            return error_new(ERROR_USAGE, "--allow-host: '%s' is neither NAME nor NAME:PORT",
                             given);
        VECTOR_PUSH(arena, &auth->host_names, name);
    }
    return NULL;
}

struct error *auth_load(struct arena *arena, const struct listen_options *options,
                        const struct listen_address *address, struct auth *out)
{
    *out = (struct auth){.allowed_hosts = options->allowed_hosts};
    if (options->token_path && options->waives_token)
        return error_new(ERROR_USAGE, "--token-file and --no-auth exclude each other");
    if (!address->is_loopback && !options->token_path && !options->waives_token)
        return error_new(ERROR_USAGE,
                         "other machines can reach %s, so it needs --token-file FILE, or --no-auth "
                         "to let in everybody",
                         options->address);
    TRY(token_load(arena, options->token_path, &out->token));
    TRY(token_load(arena, options->push_token_path, &out->push_token));
    if (out->token && text_equal(out->token, out->push_token))
        return error_new(ERROR_USAGE, "the push token must differ from the main token");
    TRY(token_load(arena, options->write_token_path, &out->write_token));
    if (out->write_token &&
        (text_equal(out->write_token, out->token) || text_equal(out->write_token, out->push_token)))
        return error_new(ERROR_USAGE, "the write token must differ from the other tokens");
    /* A server on a network has names that it cannot know, and a browser sends the token only to
     * the name under which it was typed in. */
    out->answers_any_host = out->token && !address->is_loopback && !options->allowed_hosts.count;
    return host_names_load(arena, address, out);
}

static bool is_listed(const text_vector *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcasecmp(list->items[i], text) == 0)
            return true;
    return false;
}

static bool host_is_ours(const struct auth *auth, struct arena *arena, const char *host)
{
    const char *name, *port;
    struct in6_addr number;
    if (!address_split(arena, host, &name, &port))
        return false;
    return inet_pton(AF_INET, name, &number) == 1 || inet_pton(AF_INET6, name, &number) == 1 ||
           strcasecmp(name, "localhost") == 0 || is_listed(&auth->host_names, name);
}

static bool origin_is_ours(const struct auth *auth, const char *origin, const char *host)
{
    const char *separator = strstr(origin, "://");
    if (!separator)
        return false;
    const char *authority = separator + strlen("://");
    return (host && strcasecmp(authority, host) == 0) || is_listed(&auth->allowed_hosts, authority);
}

/* A browser leaves Origin out when a page embeds an image or a script. Following a link is fine. */
static bool is_embedded_elsewhere(const struct http_call *call)
{
    const char *site = http_find(&call->headers, "Sec-Fetch-Site");
    if (!site || text_equal(site, "same-origin") || text_equal(site, "none"))
        return false;
    return !text_equal(call->method, "GET") ||
           !text_equal(http_find(&call->headers, "Sec-Fetch-Dest"), "document");
}

/* NULL if the request carries none. libmicrohttpd (0.9.75) reads no Bearer token, and misses a
 * Basic one unless the scheme's name is in just that case. */
static const char *presented_token(const struct http_call *call)
{
    static const char bearer[] = "Bearer ", basic[] = "Basic ";
    const char *header = http_find(&call->headers, "Authorization");
    struct bytes pair;
    if (!header)
        return NULL;
    if (strncasecmp(header, bearer, strlen(bearer)) == 0)
        return text_trim(call->arena, header + strlen(bearer));
    if (strncasecmp(header, basic, strlen(basic)) != 0 ||
        !base64_decode(call->arena, text_trim(call->arena, header + strlen(basic)), &pair))
        return NULL;
    const char *colon = strchr((const char *)pair.data, ':');
    return colon ? colon + 1 : NULL;
}

/* Takes as long wherever the two differ. */
static bool token_matches(const char *token, const char *presented)
{
    if (!token || !presented)
        return false;
    size_t length = strlen(token), presented_length = strlen(presented);
    volatile size_t difference = length ^ presented_length;
    for (size_t i = 0; i < presented_length; i++)
        difference |= (uint8_t)(presented[i] ^ token[i % length]);
    return difference == 0;
}

enum write_access auth_write_access(const struct auth *auth, const struct http_call *call)
{
    return !auth->write_token                                        ? WRITES_OFF
           : token_matches(auth->write_token, presented_token(call)) ? WRITES_ALLOWED
                                                                     : WRITES_DENIED;
}

static struct error *token_check(const struct auth *auth, enum privilege privilege,
                                 const struct http_call *call, struct http_response *response)
{
    enum write_access access = auth_write_access(auth, call);
    if (access == WRITES_ALLOWED)
        return NULL;
    if (privilege == PRIVILEGE_WRITE)
        return http_refuse(
            response, HTTP_FORBIDDEN, "%s",
            access == WRITES_OFF
                ? "this server was started without --write-token-file, so it changes nothing"
                : "this needs the token of the server's --write-token-file");
    bool is_push = privilege == PRIVILEGE_PUSH;
    const char *presented = presented_token(call);
    bool is_open = !auth->token && !(is_push && auth->push_token);
    bool may_push = token_matches(auth->push_token, presented);
    bool may_read = token_matches(auth->token, presented);
    /* Made-up profiles can pass a gate, so a push is a write for those who tell the three apart. */
    if (is_push && may_read && auth->push_token && auth->write_token)
        return http_refuse(response, HTTP_FORBIDDEN,
                           "this token may only read; push with that of --push-token-file");
    if (is_open || may_read || (is_push && may_push))
        return NULL;
    if (may_push)
        return http_refuse(response, HTTP_FORBIDDEN, "this token may only push");
    http_add_header(call, response, "WWW-Authenticate",
                    "Basic realm=\"pprof-diff\", charset=\"UTF-8\"");
    return http_refuse(response, HTTP_UNAUTHORIZED,
                       "%s; send it as Bearer, or as the Basic password with any user name",
                       presented ? "the token is wrong" : "a token is needed");
}

struct error *auth_check(const struct auth *auth, enum privilege privilege,
                         const struct http_call *call, struct http_response *response)
{
    const char *host = http_find(&call->headers, "Host");
    const char *origin = http_find(&call->headers, "Origin");
    if (privilege == PRIVILEGE_NONE)
        return NULL;
    if (host && !auth->answers_any_host && !host_is_ours(auth, call->arena, host))
        return http_refuse(response, HTTP_FORBIDDEN,
                           "this server does not answer to the name '%s'; add it with --allow-host",
                           host);
    if ((origin && !origin_is_ours(auth, origin, host)) || is_embedded_elsewhere(call))
        return http_refuse(response, HTTP_FORBIDDEN, "requests from other web pages are refused");
    return token_check(auth, privilege, call, response);
}
