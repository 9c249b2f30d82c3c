#include "server/http/metrics_listener.h"

static struct error *metrics_answer(void *context, const struct route *route,
                                    const struct http_call *call, struct http_response *response)
{
    (void)route;
    (void)call;
    const struct metrics_source *source = context;
    response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    source->write(source->context, &response->body);
    listener_write_metrics(source->listener, &response->body);
    return NULL;
}

const struct route metrics_routes[] = {
    {"GET", "/metrics", PRIVILEGE_READ, metrics_answer},
    {0},
};

void metrics_add_route(struct listener *listener, struct metrics_source *source)
{
    source->listener = listener;
    listener_add_routes(listener, metrics_routes, source);
}

struct error *metrics_listener_start(struct listener *listener, struct metrics_source *source)
{
    listener_add_routes(listener, health_routes, NULL);
    metrics_add_route(listener, source);
    return listener_start(listener, 0);
}
