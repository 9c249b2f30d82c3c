/* A refused request's body is still read and dropped, within bounds. Closing on a client that is
 * sending resets the connection, and it would never see why it was refused. */
#include "server/http/request_lifecycle.h"

#include "base/clock.h"
#include "base/text.h"

#define BODY_TIMEOUT_NS MINUTE_NS
#define MAX_DROPPED_BYTES ((size_t)(256 * MIB))

/* All bodies in memory together may be this many times the largest. */
enum { HELD_BODY_COUNT = 8 };

struct exchange {
    struct arena arena;
    struct http_call call;
    struct http_response response;
    struct bound_route match;
    struct error *refusal;
    struct buffer body;
    size_t dropped_bytes;
    int64_t body_deadline_monotonic_ns;
};

static enum MHD_Result field_add(void *state, enum MHD_ValueKind kind, const char *name,
                                 size_t name_size, const char *value, size_t value_size)
{
    struct exchange *exchange = state;
    struct http_call *call = &exchange->call;
    struct http_field field = {name, value ? value : ""};
    if (!exchange->refusal && (strlen(name) != name_size || strlen(field.value) != value_size))
        exchange->refusal = error_new(ERROR_USAGE, "'%s' holds a NUL byte", name);
    http_fields *fields = kind == MHD_HEADER_KIND ? &call->headers : &call->query;
    if (name_size)
        VECTOR_PUSH(&exchange->arena, fields, field);
    return MHD_YES;
}

static size_t declared_body_bytes(const struct http_call *call)
{
    const char *length = http_find(&call->headers, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

static struct error *body_check_size(const struct exchange_context *context,
                                     const struct exchange *exchange, size_t size)
{
    if (size && !text_equal(exchange->call.method, "POST"))
        return error_new(ERROR_USAGE, "%s takes no body", exchange->call.method);
    if (size > context->max_body_bytes)
        return error_new(ERROR_TOO_LARGE, "the request is past the limit of %s (--max-push-size)",
                         value_format((double)context->max_body_bytes, "bytes").text);
    return NULL;
}

static struct exchange *exchange_begin(struct exchange_context *context,
                                       struct MHD_Connection *connection, const char *path,
                                       const char *method)
{
    struct exchange *exchange = memory_allocate(sizeof *exchange);
    struct http_call *call = &exchange->call;
    const struct sockaddr *client =
        microhttpd.get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    connections_begin_request(&context->connections);
    *call = (struct http_call){.arena = &exchange->arena, .method = method, .path = path};
    call->sender = address_host(call->arena, client);
    exchange->response.status = HTTP_OK;
    exchange->body_deadline_monotonic_ns = clock_monotonic_ns() + BODY_TIMEOUT_NS;
    microhttpd.get_connection_values_n(connection, MHD_HEADER_KIND, field_add, exchange);
    microhttpd.get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, field_add, exchange);
    if (!exchange->refusal)
        exchange->refusal =
            router_admit(&context->router, call, &exchange->response, &exchange->match);
    if (!exchange->refusal)
        exchange->refusal = body_check_size(context, exchange, declared_body_bytes(call));
    return exchange;
}

static void body_release(struct exchange_context *context, struct exchange *exchange)
{
    context->held_body_bytes -= exchange->body.size;
    buffer_release(&exchange->body);
}

static struct error *body_keep(struct exchange_context *context, struct exchange *exchange,
                               const char *chunk, size_t size)
{
    TRY(body_check_size(context, exchange, exchange->body.size + size));
    buffer_add(&exchange->body, chunk, size);
    if ((context->held_body_bytes += size) / HELD_BODY_COUNT > context->max_body_bytes)
        return error_new(ERROR_BUSY, "too many uploads are under way");
    return NULL;
}

/* Returns false to close the connection. */
static bool body_receive(struct exchange_context *context, struct exchange *exchange,
                         const char *chunk, size_t size)
{
    if (!exchange->refusal)
        exchange->refusal = body_keep(context, exchange, chunk, size);
    if (exchange->refusal) {
        body_release(context, exchange);
        exchange->dropped_bytes += size;
    }
    return exchange->dropped_bytes <= MAX_DROPPED_BYTES &&
           clock_monotonic_ns() < exchange->body_deadline_monotonic_ns;
}

static struct error *handler_run(struct exchange_context *context,
                                 struct MHD_Connection *connection, struct exchange *exchange)
{
    const struct route *route = exchange->match.route;
    struct connection *tracked =
        microhttpd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
            ->socket_context;
    exchange->call.body = buffer_bytes(&exchange->body);
    connections_set_working(&context->connections, tracked, true);
    struct error *error =
        route->handle(exchange->match.context, route, &exchange->call, &exchange->response);
    connections_set_working(&context->connections, tracked, false);
    body_release(context, exchange);
    return error;
}

static enum MHD_Result exchange_respond(struct exchange_context *context,
                                        struct MHD_Connection *connection,
                                        struct exchange *exchange)
{
    struct http_response *response = &exchange->response;
    struct error *error = exchange->refusal;
    exchange->refusal = NULL;
    if (!error)
        error = handler_run(context, connection, exchange);
    if (error)
        router_explain(exchange->match.route, error, &exchange->call, response);
    if (connections_are_crowded(&context->connections))
        http_add_header(&exchange->call, response, "Connection", "close");
    router_finish(&exchange->call, response);
    context->response_counts[response->status]++;

    struct MHD_Response *reply = microhttpd.create_response_from_buffer(
        response->body.size, response->body.data, MHD_RESPMEM_PERSISTENT);
    if (!reply)
        return MHD_NO;
    for (size_t i = 0; i < response->headers.count; i++)
        microhttpd.add_response_header(reply, response->headers.items[i].name,
                                       response->headers.items[i].value);
    enum MHD_Result result = microhttpd.queue_response(connection, response->status, reply);
    microhttpd.destroy_response(reply);
    return result;
}

/* The client waits for leave to send its body, or would send more than is worth dropping. */
static bool can_refuse_at_once(const struct http_call *call)
{
    return http_find(&call->headers, "Expect") || declared_body_bytes(call) > MAX_DROPPED_BYTES;
}

enum MHD_Result exchange_advance(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *chunk,
                                 size_t *chunk_size, void **state)
{
    (void)version;
    struct exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = exchange_begin(context, connection, path, method);
        if (!exchange->refusal || !can_refuse_at_once(&exchange->call))
            return MHD_YES;
    } else if (*chunk_size) {
        size_t size = *chunk_size;
        *chunk_size = 0;
        return body_receive(context, exchange, chunk, size) ? MHD_YES : MHD_NO;
    }
    return exchange_respond(context, connection, exchange);
}

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode cause)
{
    (void)connection;
    (void)cause;
    struct exchange_context *shared = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    body_release(shared, exchange);
    buffer_release(&exchange->response.body);
    error_free(exchange->refusal);
    arena_release(&exchange->arena);
    free(exchange);
    *state = NULL;
    connections_end_request(&shared->connections);
}

void exchange_track_connection(void *context, struct MHD_Connection *connection, void **state,
                               enum MHD_ConnectionNotificationCode event)
{
    struct connections *all = &((struct exchange_context *)context)->connections;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = connections_add(
            all, microhttpd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                     ->connect_fd);
    else
        connections_remove(all, *state);
}
