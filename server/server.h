/* The whole server: the web page and the API, and beside a collector its metrics and the push
 * routes, on one listener. */
#pragma once

#include "server/api/command.h"
#include "server/api/flagger.h"
#include "server/api/writes.h"
#include "server/http/metrics_listener.h"
#include "server/push/receiver.h"

struct server_options {
    struct listen_options listen;
    struct api_options api;
    struct receiver_options receiver;
};

/* Start with {0}. */
struct server {
    const struct server_options *options;
    struct listener *listener;
    struct api *api;
    struct receiver *receiver;
    struct metrics_source metrics;
    struct flagger flagger;
    struct write_target writes;
};

/* Checks the options and takes the address. `options`, and what `subject` points to, must outlive
 * the server. */
MUST_USE struct error *server_open(struct server *server, const struct server_options *options,
                                   const struct api_subject *subject);

/* Adds the push routes and /metrics. The collector writes to the store at `location`, and must
 * outlive the server. */
MUST_USE struct error *server_add_collector(struct server *server, struct collector *collector,
                                            const char *location, struct metrics_source metrics);

/* Starts answering. */
MUST_USE struct error *server_start(struct server *server);

/* Finishes the requests under way, and leaves the server as {0}. For SCOPED too. */
void server_close(struct server *server);

/* Starts a server without a collector, prints its URL, and returns at SIGINT or SIGTERM. */
MUST_USE struct error *server_run_alone(struct server *server);
