/* A table of routes behind an access check. A request is admitted on its headers, before any of its
 * body is kept, and answered once the body is in. */
#pragma once

#include "server/http/auth.h"

struct route;

/* Runs on any thread. On an error the response becomes {"error": ...}, with the status that the
 * handler set, else the one for the error's kind. */
typedef struct error *route_handler(void *context, const struct route *route,
                                    const struct http_call *call, struct http_response *response);

struct route {
    const char *method; /* "GET" answers HEAD too */
    const char *path;
    enum privilege privilege;
    route_handler *handle;
    const void *detail;                                              /* for the handler */
    void (*extend_error)(enum http_status status, json_t *document); /* or NULL */
};

/* As a route's path: whatever is read, and no earlier route has. */
#define ROUTE_ANY_PATH "/*"

/* A route, and what its handler is given. */
struct bound_route {
    const struct route *route;
    void *context;
};

struct router {
    struct auth auth;
    const char *prefix; /* "", or a path without a final slash */
    VECTOR(struct bound_route) routes;
};

/* The route /healthz, which needs no context. */
extern const struct route health_routes[];

/* Fails with ERROR_USAGE. `given` may be NULL. */
MUST_USE struct error *router_parse_prefix(struct arena *arena, const char *given,
                                           const char **out);

/* Takes the prefix off the request's path, finds its route and asks the access check. *out is {0}
 * if there is no route, and is set even if the request is refused. */
MUST_USE struct error *router_admit(const struct router *router, struct http_call *call,
                                    struct http_response *response, struct bound_route *out);

/* Makes the response tell the error, and frees that. `route` may be NULL. */
void router_explain(const struct route *route, struct error *error, const struct http_call *call,
                    struct http_response *response);

/* Adds the headers that every response carries. */
void router_finish(const struct http_call *call, struct http_response *response);
