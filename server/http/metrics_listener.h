/* A listener with only /metrics and /healthz, for a collector that serves no page. */
#pragma once

#include "server/http/listener.h"

struct metrics_source {
    /* Adds metrics in the Prometheus text format. Called on any thread. */
    void (*write)(void *context, struct buffer *out);
    void *context;
    const struct listener *listener; /* set by metrics_add_route() */
};

/* The route /metrics. Its context is a struct metrics_source. */
extern const struct route metrics_routes[];

/* Serves the source's metrics and the listener's own. `source` must outlive the listener. */
void metrics_add_route(struct listener *listener, struct metrics_source *source);

/* Starts a listener from listener_open(); listener_close() ends it, and must come before the end
 * of `source`. */
MUST_USE struct error *metrics_listener_start(struct listener *listener,
                                              struct metrics_source *source);
