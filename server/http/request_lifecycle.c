/* A refused request's body is still read and dropped, within bounds. Closing on a client that is
 * sending resets the connection, and it would never see why it was refused. */
#include "server/http/request_lifecycle.h"

#include "base/clock.h"
#include "base/text.h"

#define BODY_TIMEOUT_NS MINUTE_NS
#define MAX_DROPPED_BYTES ((size_t)(256 * MIB))

/* All bodies in memory together may be this many times the largest. */
enum { HELD_BODY_COUNT = 8 };

struct request_lifecycle {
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
    struct request_lifecycle *lifecycle = state;
    struct http_call *call = &lifecycle->call;
    struct http_field field = {name, value ? value : ""};
    if (!lifecycle->refusal && (strlen(name) != name_size || strlen(field.value) != value_size))
        lifecycle->refusal = error_new(ERROR_USAGE, "'%s' holds a NUL byte", name);
    http_fields *fields = kind == MHD_HEADER_KIND ? &call->headers : &call->query;
    if (name_size)
        VECTOR_PUSH(&lifecycle->arena, fields, field);
    return MHD_YES;
}

static size_t declared_body_bytes(const struct http_call *call)
{
    const char *length = http_find(&call->headers, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

static struct error *body_check_size(const struct lifecycle_context *context,
                                     const struct request_lifecycle *lifecycle, size_t size)
{
    if (size && !text_equal(lifecycle->call.method, "POST"))
        return error_new(ERROR_USAGE, "%s takes no body", lifecycle->call.method);
    if (size > context->max_body_bytes)
        return error_new(ERROR_TOO_LARGE, "the request is past the limit of %s (--max-push-size)",
                         value_format((double)context->max_body_bytes, "bytes").text);
    return NULL;
}

static struct request_lifecycle *lifecycle_begin(struct lifecycle_context *context,
                                                 struct MHD_Connection *connection,
                                                 const char *path, const char *method)
{
    struct request_lifecycle *lifecycle = memory_allocate(sizeof *lifecycle);
    struct http_call *call = &lifecycle->call;
    const struct sockaddr *client =
        microhttpd.get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    connections_begin_request(&context->connections);
    *call = (struct http_call){.arena = &lifecycle->arena, .method = method, .path = path};
    call->sender = address_host(call->arena, client);
    lifecycle->response.status = HTTP_OK;
    lifecycle->body_deadline_monotonic_ns = clock_monotonic_ns() + BODY_TIMEOUT_NS;
    microhttpd.get_connection_values_n(connection, MHD_HEADER_KIND, field_add, lifecycle);
    microhttpd.get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, field_add, lifecycle);
    if (!lifecycle->refusal)
        lifecycle->refusal =
            router_admit(&context->router, call, &lifecycle->response, &lifecycle->match);
    if (!lifecycle->refusal)
        lifecycle->refusal = body_check_size(context, lifecycle, declared_body_bytes(call));
    return lifecycle;
}

static void body_release(struct lifecycle_context *context, struct request_lifecycle *lifecycle)
{
    context->held_body_bytes -= lifecycle->body.size;
    buffer_release(&lifecycle->body);
}

static struct error *body_keep(struct lifecycle_context *context,
                               struct request_lifecycle *lifecycle, const char *chunk, size_t size)
{
    TRY(body_check_size(context, lifecycle, lifecycle->body.size + size));
    buffer_add(&lifecycle->body, chunk, size);
    if ((context->held_body_bytes += size) / HELD_BODY_COUNT > context->max_body_bytes)
        return error_new(ERROR_BUSY, "too many uploads are under way");
    return NULL;
}

/* Returns false to close the connection. */
static bool body_receive(struct lifecycle_context *context, struct request_lifecycle *lifecycle,
                         const char *chunk, size_t size)
{
    if (!lifecycle->refusal)
        lifecycle->refusal = body_keep(context, lifecycle, chunk, size);
    if (lifecycle->refusal) {
        body_release(context, lifecycle);
        lifecycle->dropped_bytes += size;
    }
    return lifecycle->dropped_bytes <= MAX_DROPPED_BYTES &&
           clock_monotonic_ns() < lifecycle->body_deadline_monotonic_ns;
}

static struct error *handler_run(struct lifecycle_context *context,
                                 struct MHD_Connection *connection,
                                 struct request_lifecycle *lifecycle)
{
    const struct route *route = lifecycle->match.route;
    struct connection *tracked =
        microhttpd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
            ->socket_context;
    lifecycle->call.body = buffer_bytes(&lifecycle->body);
    connections_set_working(&context->connections, tracked, true);
    struct error *error =
        route->handle(lifecycle->match.context, route, &lifecycle->call, &lifecycle->response);
    connections_set_working(&context->connections, tracked, false);
    body_release(context, lifecycle);
    return error;
}

static enum MHD_Result lifecycle_respond(struct lifecycle_context *context,
                                         struct MHD_Connection *connection,
                                         struct request_lifecycle *lifecycle)
{
    struct http_response *response = &lifecycle->response;
    struct error *error = lifecycle->refusal;
    lifecycle->refusal = NULL;
    if (!error)
        error = handler_run(context, connection, lifecycle);
    if (error)
        router_explain(lifecycle->match.route, error, &lifecycle->call, response);
    if (connections_are_crowded(&context->connections))
        http_add_header(&lifecycle->call, response, "Connection", "close");
    router_finish(&lifecycle->call, response);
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

enum MHD_Result lifecycle_advance(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *chunk, size_t *chunk_size, void **state)
{
    (void)version;
    struct request_lifecycle *lifecycle = *state;
    if (!lifecycle) {
        *state = lifecycle = lifecycle_begin(context, connection, path, method);
        if (!lifecycle->refusal || !can_refuse_at_once(&lifecycle->call))
            return MHD_YES;
    } else if (*chunk_size) {
        size_t size = *chunk_size;
        *chunk_size = 0;
        return body_receive(context, lifecycle, chunk, size) ? MHD_YES : MHD_NO;
    }
    return lifecycle_respond(context, connection, lifecycle);
}

void lifecycle_end(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode cause)
{
    (void)connection;
    (void)cause;
    struct lifecycle_context *shared = context;
    struct request_lifecycle *lifecycle = *state;
    if (!lifecycle)
        return;
    body_release(shared, lifecycle);
    buffer_release(&lifecycle->response.body);
    error_free(lifecycle->refusal);
    arena_release(&lifecycle->arena);
    free(lifecycle);
    *state = NULL;
    connections_end_request(&shared->connections);
}

void lifecycle_track_connection(void *context, struct MHD_Connection *connection, void **state,
                                enum MHD_ConnectionNotificationCode event)
{
    struct connections *all = &((struct lifecycle_context *)context)->connections;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = connections_add(
            all, microhttpd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                     ->connect_fd);
    else
        connections_remove(all, *state);
}
