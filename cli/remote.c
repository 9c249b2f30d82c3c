#include "cli/remote.h"

#include "base/text.h"
#include "base/units.h"
#include "server/http/http.h"

enum { HTTP_FIRST_REDIRECT = 300 };

/* The server has limits of its own; this one is for a connection that went dead. */
static const int64_t timeout_ns = 5 * MINUTE_NS;

static const char *from_environment(const char *name)
{
    const char *value = getenv(name);
    return text_is_empty(value) ? NULL : value;
}

struct error *remote_choose(struct arena *arena, const struct remote_options *options,
                            const char *db, const struct remote **out)
{
    const char *url = options->url ?: db ? NULL : from_environment("PPROF_DIFF_SERVER");
    *out = NULL;
    if (options->url && db)
        return error_new(ERROR_USAGE, "give either --db or --server");
    if (!url && (options->token_path || options->authority_path))
        return error_new(ERROR_USAGE, "--%s goes with --server URL or $PPROF_DIFF_SERVER",
                         options->token_path ? "token-file" : "server-ca");
    if (!url)
        return NULL;
    struct remote *server = ARENA_NEW(arena, struct remote);
    TRY_WRAP(url_parse_http(arena, text_trim(arena, url), &server->url), "%s",
             options->url ? "--server" : "$PPROF_DIFF_SERVER");
    server->client = (struct http_client){
        .token.path = options->token_path ?: from_environment("PPROF_DIFF_TOKEN_FILE"),
        .tls.authority.path = options->authority_path,
        .uses_environment_proxy = true};
    /* Once, since it may be a pipe. */
    TRY(http_secret_read(arena, server->client.token, &server->client.token.text));
    if (server->client.token.path && !*server->client.token.text)
        return error_new(ERROR_USAGE, "%s holds no token", server->client.token.path);
    server->client.token.path = NULL;
    *out = server;
    return NULL;
}

static struct error *error_of_reply(const struct http_reply *reply, const json_t *document,
                                    const char *server)
{
    const char *message = json_get_text(document, "error");
    if (reply->status == HTTP_UNAUTHORIZED && message)
        return error_new(ERROR_USAGE, "%s: %.*s; give it with --token-file FILE", server,
                         (int)strcspn(message, ";"), message);
    enum error_kind kind = ERROR_USAGE;
    for (enum error_kind each = ERROR_USAGE; each <= ERROR_UNSUPPORTED; each++)
        kind = http_status_of(each) == reply->status ? each : kind;
    if (message && reply->status < HTTP_INTERNAL_ERROR && reply->status != HTTP_FORBIDDEN &&
        !text_starts_with(message, "there is no route"))
        return error_new(kind, "%s", message);
    if (message)
        return error_new(kind, "%s: %s", server, message);
    bool is_redirect = reply->status >= HTTP_FIRST_REDIRECT && reply->status < HTTP_BAD_REQUEST;
    return error_new(reply->status == HTTP_BAD_GATEWAY ? ERROR_IO : kind, "%s: HTTP %ld, %s",
                     server, reply->status,
                     is_redirect ? "a redirect; give the URL that it leads to"
                                 : "and not from pprof-diff; check the URL and any proxy");
}

struct error *remote_post(const struct remote *server, const char *route, const char *query,
                          const json_t *body, json_t **out)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(http_reply_release) struct http_reply reply = {0};
    struct url url = server->url;
    const char *name = url_redact(&arena, url_format(&arena, &url));
    url.path = arena_printf(&arena, "%s%sapi/v1/%s", url.path,
                            text_ends_with(url.path, "/") ? "" : "/", route);
    url.query = query;
    if (body)
        json_write(body, false, &text);
    TRY_WRAP(
        http_send(&(struct http_request){.url = url_format(&arena, &url),
                                         .client = &server->client,
                                         .header = "Content-Type: application/json",
                                         .body = {(const uint8_t *)buffer_text(&text), text.size},
                                         .timeout_ns = timeout_ns,
                                         .max_reply_bytes = GIB},
                  &reply),
        "%s", name);
    *out = json_loadb(buffer_text(&reply.body), reply.body.size, 0, NULL);
    return reply.status == HTTP_OK && *out ? NULL : error_of_reply(&reply, *out, name);
}

struct error *remote_write(const struct remote *server, const struct invocation *invocation,
                           const char **out)
{
    struct arena *arena = invocation->arena;
    struct url url = {.query = ""};
    url_add_parameter(arena, &url, "release", invocation->operands.items[0]);
    for (size_t i = 0; i < invocation->given_flags.count; i++) {
        const struct given_flag *given = &invocation->given_flags.items[i];
        if (!given->flag->is_local)
            url_add_parameter(arena, &url, given->flag->name, given->value ?: "true");
    }
    SCOPED(json_release) json_t *reply = NULL;
    TRY(remote_post(server, invocation->command->name, url.query, NULL, &reply));
    if (!json_get_text(reply, "message"))
        return error_new(ERROR_BAD_INPUT, "the answer is not that of a pprof-diff server");
    *out = arena_text(arena, json_get_text(reply, "message"));
    return NULL;
}
