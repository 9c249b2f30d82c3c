/* An HTTP or HTTPS server for a table of routes. Each connection has its own thread, so a handler
 * may block, and a slow client holds up nobody else. */
#pragma once

#include "server/http/router.h"

struct listener;

/* Checks the options and takes the address, but answers nothing yet: a command can fail on a bad
 * flag or a busy port before it has created anything. Keeps no pointer into `options` but its
 * strings. */
MUST_USE struct error *listener_open(const struct listen_options *options, struct listener **out);

/* Only checks the options, since a running server may hold the address. */
MUST_USE struct error *listener_check(const struct listen_options *options);

/* `routes` ends with {0}. It and the context of its handlers must outlive the listener. The first
 * route that matches a request gets it. */
void listener_add_routes(struct listener *listener, const struct route *routes, void *context);

/* Starts answering, on threads that block every signal, and logs the URL. */
MUST_USE struct error *listener_start(struct listener *listener, size_t max_body_bytes);

/* "http://127.0.0.1:4040/", with the port that was bound and the path prefix. */
const char *listener_url(const struct listener *listener);

/* Adds the counts of its responses, in Prometheus's text format. Thread-safe. */
void listener_write_metrics(const struct listener *listener, struct buffer *out);

/* Stops accepting, gives the requests under way a few seconds, waits for their handlers, and sets
 * *listener to NULL. Accepts that NULL. For SCOPED too. */
void listener_close(struct listener **listener);
