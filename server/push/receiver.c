#include "server/push/receiver.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "profile/gzip.h"
#include "server/http/connect_error.h"
#include "server/http/semaphore.h"
#include "server/push/push.h"
#include "server/push/quota.h"

#include <stdatomic.h>
#include <strings.h>

#define DECODE_WAIT_NS (10 * SECOND_NS)
#define MAX_CLOCK_LEAD_NS HOUR_NS
#define REFUSAL_LOG_INTERVAL_NS (10 * SECOND_NS)

/* Unpacking a request takes several times its size in memory, so few do it at once. */
enum { DECODER_COUNT = 2, MAX_WAITING_DECODERS = 256 };

#define FIELD(name) offsetof(struct receiver_options, name)

const struct flag receiver_flags[] = {
    {"max-push-size", "SIZE", "32MiB", flag_parse_size, FIELD(max_body_bytes),
     "refuse a push request larger than SIZE"},
    {"max-services", "N", "1000", flag_parse_count, FIELD(max_service_count),
     "refuse pushes of new services once there are N"},
    {"max-label-sets", "N", "10000", flag_parse_count, FIELD(max_label_set_count),
     "accept at most N distinct sets of labels in an hour"},
    {0},
};

struct receiver {
    struct arena arena;
    struct ingest *ingest;
    int64_t max_body_bytes;
    struct semaphore *decoders;
    struct quota quota; /* for the ingest thread, so that only real profiles count */
    _Atomic int64_t next_log_monotonic_ns;
};

/* The context of one ingest item. */
struct delivery {
    struct receiver *receiver;
    const struct push *push;
    bool is_over_quota;
};

struct error *receiver_open(struct ingest *ingest, const char *location,
                            const struct receiver_options *options, struct receiver **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(store_close) struct store *store = NULL;
    service_list services = {0};
    TRY(store_open(location, STORE_READ, &store));
    TRY(store_list_services(store, &scratch, &services));

    struct receiver *receiver = memory_allocate(sizeof *receiver);
    receiver->ingest = ingest;
    receiver->max_body_bytes = options->max_body_bytes;
    receiver->decoders = semaphore_new(&receiver->arena, DECODER_COUNT, MAX_WAITING_DECODERS);
    receiver->quota = (struct quota){options->max_service_count, options->max_label_set_count};
    for (size_t i = 0; i < services.count; i++)
        quota_add_service(&receiver->quota, services.items[i].name);
    *out = receiver;
    return NULL;
}

void receiver_close(struct receiver **receiver)
{
    if (!*receiver)
        return;
    quota_release(&(*receiver)->quota);
    arena_release(&(*receiver)->arena);
    free(*receiver);
    *receiver = NULL;
}

static struct error *delivery_prepare(struct arena *arena, struct ingest_item *item,
                                      struct profile *profile)
{
    struct delivery *delivery = item->context;
    /* A client that states no time for its profile may write 1970 all the same. */
    if (item->origin.time_unix_ns < 365 * DAY_NS)
        item->origin.time_unix_ns = item->fallback_unix_ns;
    /* A snapshot from the future would stay the service's newest, and pin `current` to it. */
    if (item->origin.time_unix_ns > clock_unix_ns() + MAX_CLOCK_LEAD_NS)
        return error_new(ERROR_BAD_INPUT,
                         "its time, %s, is in the future; check the client's clock",
                         time_format_rfc3339(item->origin.time_unix_ns).text);
    push_amend(arena, delivery->push, profile);
    struct error *error =
        quota_admit(&delivery->receiver->quota, &item->origin, clock_monotonic_ns());
    delivery->is_over_quota = error != NULL;
    return error;
}

static struct ingest_item item_new(struct arena *arena, struct receiver *receiver,
                                   const struct push *push)
{
    struct delivery *delivery = ARENA_NEW(arena, struct delivery);
    int64_t stated_unix_ns = push->from_unix_ns ? push->from_unix_ns : push->until_unix_ns;
    *delivery = (struct delivery){receiver, push};
    return (struct ingest_item){
        .origin = push->origin,
        .fallback_unix_ns = stated_unix_ns ? stated_unix_ns : clock_unix_ns(),
        .body = push->body,
        .prepare = delivery_prepare,
        .context = delivery,
    };
}

/* Status 200 for an item that is done with. */
static enum http_status item_status(const struct ingest_item *item)
{
    if (!item->error)
        return HTTP_OK;
    if (((const struct delivery *)item->context)->is_over_quota)
        return HTTP_TOO_MANY_REQUESTS;
    if (item->error->kind == ERROR_BAD_INPUT || item->error->kind == ERROR_TOO_LARGE)
        return http_status_of(item->error->kind);
    return HTTP_UNAVAILABLE;
}

/* Of several failures the highest status wins, so the client retries if that could help any. */
static struct error *pushes_store(struct receiver *receiver, struct arena *arena,
                                  const push_list *pushes, struct http_response *response)
{
    VECTOR(struct ingest_item) items = {0};
    for (size_t i = 0; i < pushes->count; i++)
        if (pushes->items[i].body.size)
            VECTOR_PUSH(arena, &items, item_new(arena, receiver, &pushes->items[i]));
    if (items.count)
        TRY(ingest_store(receiver->ingest, items.items, items.count));
    struct error *worst = NULL;
    for (size_t i = 0; i < items.count; i++) {
        const struct ingest_item *item = &items.items[i];
        if (item_status(item) <= response->status) {
            error_free(item->error);
            continue;
        }
        error_free(worst);
        response->status = item_status(item);
        worst = error_wrap(item->error, "a profile of %s", item->origin.service);
    }
    return worst;
}

static struct error *body_inflate(const struct receiver *receiver, struct http_call *call,
                                  struct http_response *response, struct buffer *storage)
{
    const char *encoding = http_find(&call->headers, "Content-Encoding");
    if (text_is_empty(encoding) || strcasecmp(encoding, "identity") == 0 || !call->body.size)
        return NULL;
    if (strcasecmp(encoding, "gzip") != 0) {
        http_add_header(call, response, "Accept-Encoding", "gzip");
        return http_refuse(response, HTTP_UNSUPPORTED_MEDIA_TYPE,
                           "the Content-Encoding '%s' is not read; use gzip", encoding);
    }
    struct error *error = gzip_inflate(call->body, receiver->max_body_bytes, storage);
    if (error && error->kind == ERROR_TOO_LARGE) {
        error_free(error);
        return error_new(ERROR_TOO_LARGE,
                         "the request inflates past the limit of %s (--max-push-size)",
                         value_format((double)receiver->max_body_bytes, "bytes").text);
    }
    call->body = buffer_bytes(storage);
    return error;
}

static struct error *request_receive(struct receiver *receiver, push_parser *parse,
                                     struct http_call call, struct http_response *response)
{
    SCOPED(buffer_release) struct buffer inflated = {0};
    SCOPED(permit_release) struct permit permit = {0};
    push_list pushes = {0};
    TRY(permit_acquire(receiver->decoders, clock_monotonic_ns() + DECODE_WAIT_NS, &permit));
    TRY(body_inflate(receiver, &call, response, &inflated));
    TRY(parse(&call, &pushes));
    permit_release(&permit);
    return pushes_store(receiver, call.arena, &pushes, response);
}

/* Most client libraries drop a failed upload in silence, so the log is where an operator looks. */
static struct error *refusal_note(struct receiver *receiver, const struct http_call *call,
                                  struct error *error)
{
    int64_t now_ns = clock_monotonic_ns();
    if (error && now_ns >= receiver->next_log_monotonic_ns) {
        receiver->next_log_monotonic_ns = now_ns + REFUSAL_LOG_INTERVAL_NS;
        log_event(LOG_LEVEL_WARN, "push refused", "sender", call->sender, "error", error->message,
                  NULL);
    }
    return error;
}

static struct error *ingest_answer(void *context, const struct route *route,
                                   const struct http_call *call, struct http_response *response)
{
    (void)route;
    return refusal_note(context, call,
                        request_receive(context, push_parse_ingest, *call, response));
}

static struct error *connect_answer(void *context, const struct route *route,
                                    const struct http_call *call, struct http_response *response)
{
    (void)route;
    const char *content_type = http_find(&call->headers, "Content-Type");
    bool is_json = http_is_media_type(content_type, "application/json");
    if (!is_json && !http_is_media_type(content_type, "application/proto")) {
        http_add_header(call, response, "Accept-Post", "application/json, application/proto");
        return http_refuse(response, HTTP_UNSUPPORTED_MEDIA_TYPE,
                           "the Content-Type must be application/proto or application/json");
    }
    response->content_type = is_json ? "application/json" : "application/proto";
    buffer_add_text(&response->body, is_json ? "{}" : "");
    struct error *error = request_receive(
        context, is_json ? push_parse_connect_json : push_parse_connect_proto, *call, response);
    /* Connect has no status 422. */
    if (error && error->kind == ERROR_BAD_INPUT)
        response->status = HTTP_BAD_REQUEST;
    return refusal_note(context, call, error);
}

const struct route receiver_routes[] = {
    {"POST", "/ingest", PRIVILEGE_PUSH, ingest_answer},
    {"POST", "/pyroscope/ingest", PRIVILEGE_PUSH, ingest_answer},
    {"POST", "/push.v1.PusherService/Push", PRIVILEGE_PUSH, connect_answer,
     .extend_error = connect_extend_error},
    {0},
};
