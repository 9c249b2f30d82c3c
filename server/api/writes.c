#include "server/api/writes.h"

#include "base/log.h"
#include "base/text.h"
#include "request/accept.h"
#include "request/mark.h"

/* `out_release` takes the parameter of that name, or is NULL if there is none. */
static struct error *read_parameters(const struct http_call *call, const struct flag *flags,
                                     void *options, const char **out_release)
{
    const struct flag_group groups[] = {{NULL, flags}, {0}};
    if (call->body.size)
        return error_new(ERROR_USAGE, "%s takes its parameters in the URL, and no body",
                         call->path);
    flags_set_defaults(call->arena, groups, options);
    for (size_t i = 0; i < call->query.count; i++) {
        struct http_field parameter = call->query.items[i];
        if (out_release && text_equal(parameter.name, "release"))
            *out_release = parameter.value;
        else
            TRY(flags_set(call->arena, groups, parameter.name, parameter.value, options));
    }
    return out_release && !*out_release
               ? error_new(ERROR_USAGE, "the parameter 'release' is missing")
               : NULL;
}

/* Takes over `document`. */
static void report_done(const struct http_call *call, json_t *document, const char *message,
                        struct http_response *response)
{
    log_event(LOG_LEVEL_INFO, "written over HTTP", "sender", call->sender, "result", message, NULL);
    json_put_integer(document, "version", 1);
    json_put_text(document, "message", message);
    http_set_json(response, document);
    json_decref(document);
}

static struct error *mark_answer(void *context, const struct route *route,
                                 const struct http_call *call, struct http_response *response)
{
    (void)route;
    const struct write_target *target = context;
    struct mark_request request = {0};
    const char *message;
    TRY(read_parameters(call, mark_flags, &request, &request.name));
    TRY(mark_run(call->arena, target->location, &request, &message));
    report_done(call, json_object(), message, response);
    return NULL;
}

static struct error *accept_answer(void *context, const struct route *route,
                                   const struct http_call *call, struct http_response *response)
{
    (void)route;
    const struct write_target *target = context;
    struct accept_request request = {0};
    SCOPED(store_close) struct store *store = NULL;
    const char *message;
    TRY(read_parameters(call, accept_flags, &request, &request.release));
    TRY(store_open(target->location, STORE_UPDATE, &store));
    TRY(accept_run(call->arena, store, &request, &message));
    report_done(call, json_object(), message, response);
    return NULL;
}

static struct error *scrape_answer(void *context, const struct route *route,
                                   const struct http_call *call, struct http_response *response)
{
    (void)route;
    struct write_target *target = context;
    struct demand_request request = {.is_cancelled = &target->is_closing};
    struct demand_result result;
    TRY(read_parameters(call, demand_flags, &request, NULL));
    struct error *error = collector_scrape_now(target->collector, call->arena, &request, &result);
    if (error && error->kind == ERROR_IO)
        response->status = HTTP_BAD_GATEWAY;
    if (error)
        return error;
    const char *side = arena_printf(call->arena, "snap:%lld", (long long)result.snapshot);
    json_t *document = json_object();
    json_put_integer(document, "snapshot", result.snapshot);
    json_put_text(document, "side", side);
    json_put_text(document, "service", result.service);
    json_put_text(document, "instance", request.instance);
    json_put_text(document, "kind", result.kind);
    report_done(call, document,
                arena_printf(call->arena, "Stored a %s profile of %s at %s as %s.", result.kind,
                             result.service, request.instance, side),
                response);
    return NULL;
}

const struct route write_routes[] = {
    {"POST", "/api/v1/mark", PRIVILEGE_WRITE, mark_answer},
    {"POST", "/api/v1/accept", PRIVILEGE_WRITE, accept_answer},
    {"POST", "/api/v1/scrape", PRIVILEGE_WRITE, scrape_answer},
    {0},
};
