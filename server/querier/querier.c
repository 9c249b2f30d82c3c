#include "server/querier/querier.h"

#include "base/allowance_check.h"
#include "base/clock.h"
#include "base/text.h"
#include "server/api/api.h"
#include "server/http/connect_error.h"
#include "server/querier/messages.h"
#include "server/querier/methods.h"
#include "server/querier/render_diff.h"

#define JSON_TYPE "application/json"
#define PROTO_TYPE "application/proto"

enum { MAX_REQUEST_BYTES = 256 * KIB };

struct method {
    querier_method *answer;
    const ProtobufCMessageDescriptor *request, *response;
    bool is_listing;
};

struct exchange {
    const struct method *method;
    const struct http_call *call;
    bool is_json;
    struct buffer *out;
};

static struct error *request_decode(struct arena *arena, const struct exchange *exchange,
                                    ProtobufCMessage **out)
{
    struct bytes body = exchange->call->body;
    if (!exchange->is_json || !body.size)
        return message_unpack(arena, exchange->method->request, body, out);
    SCOPED(json_release) json_t *document = NULL;
    struct error *error = json_parse(body, &document);
    if (!error)
        return message_from_json(arena, exchange->method->request, document, out);
    error->kind = ERROR_USAGE;
    return error;
}

static struct error *method_run(struct arena *arena, struct store *store, void *context)
{
    const struct exchange *exchange = context;
    ProtobufCMessage *request, *response = message_new(arena, exchange->method->response);
    TRY(request_decode(arena, exchange, &request));
    TRY(exchange->method->answer(&(struct querier_call){arena, store, clock_unix_ns()}, request,
                                 response));
    TRY(allowance_check());
    if (exchange->is_json) {
        SCOPED(json_release) json_t *document = message_to_json(response);
        json_write(document, false, exchange->out);
    } else {
        message_pack(response, exchange->out);
    }
    return NULL;
}

static struct error *method_answer(void *api, const struct route *route,
                                   const struct http_call *call, struct http_response *response)
{
    const char *type = http_find(&call->headers, "Content-Type"),
               *encoding = http_find(&call->headers, "Content-Encoding"),
               *timeout = http_find(&call->headers, "Connect-Timeout-Ms");
    struct exchange exchange = {route->detail, call, http_is_media_type(type, JSON_TYPE),
                                &response->body};
    if (!exchange.method)
        return error_new(ERROR_UNSUPPORTED, "profiles are not stored by span or one by one");
    if (!exchange.is_json && !http_is_media_type(type, PROTO_TYPE))
        return http_refuse(response, HTTP_UNSUPPORTED_MEDIA_TYPE,
                           "the Content-Type must be " PROTO_TYPE " or " JSON_TYPE);
    if (encoding && !text_equal(encoding, "identity"))
        return error_new(ERROR_UNSUPPORTED, "send the request without compression");
    if (call->body.size > MAX_REQUEST_BYTES)
        return error_new(ERROR_TOO_LARGE, "the request is larger than the limit of 256 KiB");
    int64_t timeout_ms = timeout ? strtoll(timeout, NULL, 10) : 0;
    timeout_ms = MAX(MIN(timeout_ms, DAY_NS / MILLISECOND_NS), 0);
    TRY(api_read_store(api, &(struct store_task){method_run, &exchange, exchange.method->is_listing,
                                                 timeout_ms * MILLISECOND_NS}));
    response->content_type = exchange.is_json ? JSON_TYPE : PROTO_TYPE;
    return NULL;
}

static struct error *render_diff_run(struct arena *arena, struct store *store, void *context)
{
    const struct exchange *exchange = context;
    return render_diff(&(struct querier_call){arena, store, clock_unix_ns()},
                       &exchange->call->query, exchange->out);
}

static struct error *render_diff_answer(void *api, const struct route *route,
                                        const struct http_call *call,
                                        struct http_response *response)
{
    (void)route;
    struct exchange exchange = {.call = call, .out = &response->body};
    response->content_type = JSON_TYPE;
    return api_read_store(api, &(struct store_task){render_diff_run, &exchange});
}

/* clang-format off */
#define ROUTE(name, detail) \
    {"POST", "/querier.v1.QuerierService/" name, PRIVILEGE_READ, method_answer, detail, connect_extend_error}
#define METHOD(answer, request, response, is_listing) \
    (&(const struct method){answer, &querier__v1__##request##__descriptor, &response##__descriptor, is_listing})

const struct route querier_routes[] = {
    ROUTE("ProfileTypes", METHOD(querier_profile_types, window, querier__v1__profile_types, true)),
    ROUTE("LabelNames", METHOD(querier_label_names, label_names_query, querier__v1__names, true)),
    ROUTE("LabelValues", METHOD(querier_label_values, label_values_query, querier__v1__names, true)),
    ROUTE("Series", METHOD(querier_label_sets, label_sets_query, querier__v1__label_sets, true)),
    ROUTE("GetProfileStats", METHOD(querier_stats, empty, querier__v1__stats, true)),
    ROUTE("SelectSeries", METHOD(querier_time_series, time_series_query, querier__v1__time_series_list, false)),
    ROUTE("SelectMergeStacktraces", METHOD(querier_stacks, stacks_query, querier__v1__stacks, false)),
    ROUTE("SelectMergeProfile", METHOD(querier_profile, profile_query, pprof__profile, false)),
    ROUTE("Diff", METHOD(querier_diff, diff_query, querier__v1__diff, false)),
    ROUTE("SelectMergeSpanProfile", NULL),
    ROUTE("SelectHeatmap", NULL),
    {"GET", "/pyroscope/render-diff", PRIVILEGE_READ, render_diff_answer, NULL, connect_extend_error},
    {0},
};
/* clang-format on */
