/* /api/v1: the reports, parsed and answered by the code behind the command line. Only a few queries
 * run at once, each on its own connection to the store and under a deadline and a budget of memory.
 * Those connections only read, so no query makes the writer wait. */
#pragma once

#include "server/api/fixed_sides.h"
#include "server/http/router.h"

struct api_options {
    int64_t max_query_count, query_timeout_ns, query_memory_bytes;
    struct source_options source;
};

/* Fills a struct api_options. */
extern const struct flag api_flags[];

/* Fails with ERROR_USAGE. */
MUST_USE struct error *api_check(const struct api_options *options);

/* What the reports are of: a store, or else a view. */
struct api_subject {
    const char *location;
    const struct fixed_sides *fixed_sides;
    struct parse_options parse;
};

/* Their context is a struct api. A route that answers a request has a struct query_shape as its
 * `detail`. server/api/openapi.json describes them. */
extern const struct route api_routes[];

struct api;

/* What the two structs point to must outlive the API. Fails with ERROR_USAGE. */
MUST_USE struct error *api_open(const struct api_options *options,
                                const struct api_subject *subject, struct api **out);

/* That of the report at /api/v1/NAME; or NULL. */
const struct query_shape *api_find_shape(const char *name);

/* Runs a request on the store when its turn comes, and shows the result to `read`. */
typedef struct error *result_reader(void *context, const struct request *request,
                                    const struct result *result);
MUST_USE struct error *api_ask(struct api *api, struct request *request, result_reader *read,
                               void *context);

/* A query that is no report. `run` gets the store within a read transaction, and an arena that ends
 * with the query. */
struct store_task {
    struct error *(*run)(struct arena *arena, struct store *store, void *context);
    void *context;
    bool is_listing;    /* so it does not wait behind comparisons */
    int64_t timeout_ns; /* shortens the API's own; or 0 */
};

/* Runs the task in its turn, under the limits of all queries. The subject must be a store. */
MUST_USE struct error *api_read_store(struct api *api, const struct store_task *task);

/* Answers the queries that wait for their turn, and all later ones, with status 503. */
void api_turn_away(struct api *api);

/* No request may be under way. Sets *api to NULL, and accepts that NULL. For SCOPED too. */
void api_close(struct api **api);
