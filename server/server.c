#include "server/server.h"

#include "base/file.h"
#include "server/page.h"
#include "server/querier/querier.h"

#include <signal.h>

static struct error *page_answer(void *context, const struct route *route,
                                 const struct http_call *call, struct http_response *response)
{
    (void)context;
    (void)route;
    struct page_file file;
    if (!page_find(call->path, &file))
        return error_new(ERROR_NOT_FOUND, "there is no route %s", call->path);
    response->content_type = file.content_type;
    response->security_policy = PAGE_CONTENT_SECURITY_POLICY;
    buffer_add(&response->body, file.content.data, file.content.size);
    return NULL;
}

static const struct route page_routes[] = {
    {"GET", ROUTE_ANY_PATH, PRIVILEGE_READ, page_answer},
    {0},
};

struct error *server_open(struct server *server, const struct server_options *options,
                          const struct api_subject *subject)
{
    server->options = options;
    TRY(api_open(&options->api, subject, &server->api));
    TRY(listener_open(&options->listen, &server->listener));
    listener_add_routes(server->listener, health_routes, NULL);
    listener_add_routes(server->listener, api_routes, server->api);
    listener_add_routes(server->listener, write_routes, &server->writes);
    server->flagger.api = server->api;
    pthread_mutex_init(&server->flagger.lock, NULL);
    if (!subject->fixed_sides) {
        listener_add_routes(server->listener, command_routes, server->api);
        listener_add_routes(server->listener, flagger_routes, &server->flagger);
        listener_add_routes(server->listener, querier_routes, server->api);
    }
    return NULL;
}

struct error *server_add_collector(struct server *server, struct collector *collector,
                                   const char *location, struct metrics_source metrics)
{
    TRY(receiver_open(collector_ingest(collector), location, &server->options->receiver,
                      &server->receiver));
    server->metrics = metrics;
    server->writes.location = location;
    server->writes.collector = collector;
    listener_add_routes(server->listener, receiver_routes, server->receiver);
    metrics_add_route(server->listener, &server->metrics);
    return NULL;
}

struct error *server_start(struct server *server)
{
    listener_add_routes(server->listener, page_routes, NULL);
    return listener_start(server->listener, (size_t)server->options->receiver.max_body_bytes);
}

void server_close(struct server *server)
{
    server->writes.is_closing = true;
    if (server->api)
        api_turn_away(server->api);
    listener_close(&server->listener);
    receiver_close(&server->receiver);
    api_close(&server->api);
    *server = (struct server){0};
}

struct error *server_run_alone(struct server *server)
{
    SCOPED(buffer_release) struct buffer line = {0};
    sigset_t endings, before;
    int received;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    TRY(server_start(server));
    buffer_printf(&line, "Open %s (Ctrl-C stops)\n", listener_url(server->listener));
    TRY_WRAP(file_write("-", buffer_bytes(&line)), "standard output");
    sigwait(&endings, &received);
    /* A second signal then ends the program without waiting for a long query. */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return NULL;
}
