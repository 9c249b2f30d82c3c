#include "server/http/listener.h"

#include "base/file.h"
#include "base/log.h"
#include "base/prometheus_text.h"
#include "base/text.h"
#include "base/units.h"
#include "server/http/request_lifecycle.h"

#include <signal.h>

#define MAX_PEM_BYTES MIB
#define DRAIN_TIMEOUT_NS (3 * SECOND_NS)
#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

enum { IDLE_TIMEOUT_SECONDS = 75, MAX_HEADER_BYTES = 64 * KIB };

struct listener {
    struct arena arena;
    struct lifecycle_context context;
    const char *url;
    const char *certificate, *key; /* PEM text, or NULL */
    int descriptor;
    struct MHD_Daemon *daemon;
};

static struct error *tls_load(struct listener *listener, const struct listen_options *options)
{
    const char *certificate = options->certificate_path, *key = options->key_path;
    if (!certificate && !key)
        return NULL;
    if (!certificate || !key)
        return error_new(ERROR_USAGE, "--tls-cert and --tls-key go together");
    TRY_WRAP(file_read_text(&listener->arena, certificate, MAX_PEM_BYTES, &listener->certificate),
             "reading %s", certificate);
    TRY_WRAP(file_read_text(&listener->arena, key, MAX_PEM_BYTES, &listener->key), "reading %s",
             key);
    if (!strstr(listener->certificate, "CERTIFICATE-----"))
        return error_new(ERROR_BAD_INPUT, "%s holds no PEM certificate", certificate);
    if (!strstr(listener->key, "PRIVATE KEY-----"))
        return error_new(ERROR_BAD_INPUT, "%s holds no PEM private key", key);
    return NULL;
}

/* All but taking the address. *out is the caller's to close, also after a failure. */
static struct error *listener_prepare(const struct listen_options *options,
                                      struct listen_address *address, struct listener **out)
{
    TRY(microhttpd_load());
    struct listener *listener = *out = memory_allocate(sizeof *listener);
    struct arena *arena = &listener->arena;
    struct router *router = &listener->context.router;
    listener->descriptor = -1;
    connections_init(&listener->context.connections);
    TRY_WRAP(address_resolve(arena, options->address, address), "--listen %s", options->address);
    TRY(auth_load(arena, options, address, &router->auth));
    TRY(router_parse_prefix(arena, options->path_prefix, &router->prefix));
    return tls_load(listener, options);
}

struct error *listener_check(const struct listen_options *options)
{
    SCOPED(listener_close) struct listener *listener = NULL;
    return listener_prepare(options, &(struct listen_address){0}, &listener);
}

struct error *listener_open(const struct listen_options *options, struct listener **out)
{
    SCOPED(listener_close) struct listener *listener = NULL;
    struct listen_address address;
    TRY(listener_prepare(options, &address, &listener));
    struct arena *arena = &listener->arena;
    TRY_WRAP(address_listen(&address, &listener->descriptor), "listening on %s", options->address);
    listener->url =
        arena_printf(arena, "%s://%s%s/", listener->key ? "https" : "http",
                     address_authority(arena, &address), listener->context.router.prefix);
    *out = listener;
    listener = NULL;
    return NULL;
}

static struct MHD_Daemon *daemon_start(struct listener *listener)
{
    struct lifecycle_context *context = &listener->context;
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (listener->key ? MHD_USE_TLS : 0);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->descriptor},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_SECONDS},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_HEADER_BYTES},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)lifecycle_end, context},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)lifecycle_track_connection, context},
        {listener->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)listener->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)listener->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)TLS_PRIORITIES},
        {MHD_OPTION_END},
    };
    return microhttpd.start_daemon(flags, 0, NULL, NULL, lifecycle_advance, context,
                                   MHD_OPTION_ARRAY, options, MHD_OPTION_END);
}

void listener_add_routes(struct listener *listener, const struct route *routes, void *context)
{
    for (const struct route *route = routes; route->path; route++)
        VECTOR_PUSH(&listener->arena, &listener->context.router.routes,
                    (struct bound_route){route, context});
}

struct error *listener_start(struct listener *listener, size_t max_body_bytes)
{
    sigset_t every_signal, before;
    listener->context.max_body_bytes = max_body_bytes;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_BLOCK, &every_signal, &before);
    listener->daemon = daemon_start(listener);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (listener->daemon) {
        log_event(LOG_LEVEL_INFO, "listening", "url", listener->url, NULL);
        return NULL;
    }
    listener->descriptor = -1; /* the library closes it when it fails */
    return error_new(ERROR_IO, "the server did not start%s",
                     listener->key ? "; --tls-key must be the unencrypted key of --tls-cert" : "");
}

const char *listener_url(const struct listener *listener)
{
    return listener->url;
}

void listener_write_metrics(const struct listener *listener, struct buffer *out)
{
    static const char name[] = "http_responses_total";
    SCOPED(arena_release) struct arena scratch = {0};
    prometheus_add_family(out, name, "Responses to queries, pushes and probes.");
    for (int status = HTTP_OK; status < HTTP_STATUS_END; status++) {
        const char *labels[] = {"code", arena_printf(&scratch, "%d", status), NULL};
        size_t count = listener->context.response_counts[status];
        if (count || status == HTTP_OK)
            prometheus_add_sample(out, name, labels, (double)count);
    }
}

void listener_close(struct listener **listener)
{
    struct listener *closing = *listener;
    if (!closing)
        return;
    if (closing->daemon) {
        shutdown(microhttpd.quiesce_daemon(closing->daemon), SHUT_RDWR);
        connections_drain(&closing->context.connections, DRAIN_TIMEOUT_NS);
        microhttpd.stop_daemon(closing->daemon);
    }
    descriptor_close(&closing->descriptor);
    arena_release(&closing->arena);
    free(closing);
    *listener = NULL;
}
