/* --server: a command that asks a running `serve` in place of a store. */
#pragma once

#include "base/http.h"
#include "base/json.h"
#include "base/url.h"
#include "cli/command.h"

struct remote {
    struct url url;
    struct http_client client;
};

/* The server of --server, else of $PPROF_DIFF_SERVER unless `db` is given; else NULL. */
MUST_USE struct error *remote_choose(struct arena *arena, const struct remote_options *options,
                                     const char *db, const struct remote **out);

/* Posts to /api/v1/ROUTE. `query` is encoded, and `body` may be NULL. An error that the server
 * reports keeps its words and its kind. */
MUST_USE struct error *remote_post(const struct remote *server, const char *route,
                                   const char *query, const json_t *body, json_t **out);

/* Has the server run `mark` or `accept`, and gives its sentence. */
MUST_USE struct error *remote_write(const struct remote *server,
                                    const struct invocation *invocation, const char **out);
