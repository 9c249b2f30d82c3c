#include "server/http/router.h"

#include "base/log.h"
#include "base/text.h"

#define RETRY_AFTER_SECONDS "5"
#define HEALTH_PATH "/healthz"

static struct error *health_answer(void *context, const struct route *route,
                                   const struct http_call *call, struct http_response *response)
{
    (void)context;
    (void)route;
    (void)call;
    response->content_type = "text/plain; charset=utf-8";
    buffer_add_text(&response->body, "ok\n");
    return NULL;
}

const struct route health_routes[] = {
    {"GET", HEALTH_PATH, PRIVILEGE_NONE, health_answer},
    {0},
};

struct error *router_parse_prefix(struct arena *arena, const char *given, const char **out)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    text_vector parts = text_split(arena, given ? given : "", '/');
    *out = "";
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i];
        if (part[strspn(part, allowed)] || !part[strspn(part, ".")])
            return error_new(ERROR_USAGE, "--path-prefix: '%s' is not a plain path like /profiles",
                             given);
        *out = arena_printf(arena, "%s/%s", *out, part);
    }
    return NULL;
}

static bool method_matches(const struct route *route, const char *method)
{
    return text_equal(route->method, text_equal(method, "HEAD") ? "GET" : method);
}

static struct bound_route route_find(const struct router *router, const char *method,
                                     const char *path)
{
    for (size_t i = 0; path && *path == '/' && i < router->routes.count; i++) {
        const struct route *route = router->routes.items[i].route;
        if (text_equal(route->path, path) ||
            (text_equal(route->path, ROUTE_ANY_PATH) && method_matches(route, method)))
            return router->routes.items[i];
    }
    return (struct bound_route){0};
}

/* Probes ask the server itself, not the proxy, so /healthz answers without the prefix too. */
static const char *path_without_prefix(const char *prefix, const char *path)
{
    if (text_equal(path, HEALTH_PATH))
        return path;
    return text_starts_with(path, prefix) ? path + strlen(prefix) : NULL;
}

static struct error *method_check(const struct route *route, const struct http_call *call,
                                  struct http_response *response)
{
    if (method_matches(route, call->method))
        return NULL;
    http_add_header(call, response, "Allow",
                    method_matches(route, "HEAD") ? "GET, HEAD" : route->method);
    return http_refuse(response, HTTP_METHOD_NOT_ALLOWED, "%s takes %s", route->path,
                       route->method);
}

struct error *router_admit(const struct router *router, struct http_call *call,
                           struct http_response *response, struct bound_route *out)
{
    const char *path = path_without_prefix(router->prefix, call->path);
    *out = route_find(router, call->method, path);
    TRY(auth_check(&router->auth, out->route ? out->route->privilege : PRIVILEGE_READ, call,
                   response));
    if (out->route) {
        call->path = path;
        call->write_access = auth_write_access(&router->auth, call);
        return method_check(out->route, call, response);
    }
    if (*router->prefix && (text_equal(path, "") || text_equal(call->path, "/"))) {
        const char *home = arena_printf(call->arena, "%s/", router->prefix);
        http_add_header(call, response, "Location", home);
        return http_refuse(response, HTTP_TEMPORARY_REDIRECT, "the page is at %s", home);
    }
    return error_new(ERROR_NOT_FOUND, "there is no route %s", call->path);
}

void router_explain(const struct route *route, struct error *error, const struct http_call *call,
                    struct http_response *response)
{
    if (response->status == HTTP_OK)
        response->status = http_status_of(error->kind);
    if (response->status == HTTP_UNAVAILABLE)
        http_add_header(call, response, "Retry-After", RETRY_AFTER_SECONDS);
    if (response->status == HTTP_INTERNAL_ERROR)
        log_event(LOG_LEVEL_ERROR, "request failed", "path", call->path, "error", error->message,
                  NULL);
    SCOPED(json_release) json_t *document = json_object();
    json_put_text(document, "error", error->message);
    if (route && route->extend_error)
        route->extend_error(response->status, document);
    http_set_json(response, document);
    error_free(error);
}

void router_finish(const struct http_call *call, struct http_response *response)
{
    const char *policy = response->security_policy;
    if (response->content_type)
        http_add_header(call, response, "Content-Type", response->content_type);
    http_add_header(call, response, "Content-Security-Policy",
                    policy ? policy : "default-src 'none'; frame-ancestors 'none'");
    http_add_header(call, response, "X-Content-Type-Options", "nosniff");
    http_add_header(call, response, "Cross-Origin-Resource-Policy", "same-origin");
    http_add_header(call, response, "Referrer-Policy", "same-origin");
    http_add_header(call, response, "Cache-Control", "no-store");
}
