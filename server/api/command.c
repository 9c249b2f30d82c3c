#include "server/api/command.h"

#include "base/text.h"
#include "request/answer.h"
#include "server/api/api.h"

struct command_call {
    struct answer_plan plan;
    struct answer answer;
};

static struct error *request_of(struct arena *arena, const json_t *command, struct request **out)
{
    const char *name = json_get_text(command, "command") ?: "";
    const struct query_shape *shape = api_find_shape(text_equal(name, "list") ? "services" : name);
    if (!shape)
        return error_new(ERROR_USAGE, "the server, pprof-diff %s, has no command '%s'",
                         PPROF_DIFF_VERSION, name);
    struct request *request = *out = request_new(arena, shape->type);
    request->is_remote = true;
    const json_t *flags = json_object_get(command, "flags"),
                 *operands = json_object_get(command, "operands");
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *flag, *value;
        if (json_unpack(json_array_get(flags, i), "[ss!]", &flag, &value) != 0)
            return error_new(ERROR_USAGE, "a flag must be a pair of strings");
        TRY(request_set(arena, request, flag, value));
    }
    for (size_t i = 0; i < json_array_size(operands); i++)
        VECTOR_PUSH(arena, &request->operands,
                    json_string_value(json_array_get(operands, i)) ?: "");
    return NULL;
}

static struct error *render(void *context, const struct request *request,
                            const struct result *result)
{
    struct command_call *call = context;
    return answer_render(&call->plan, request, result, &call->answer);
}

static struct error *command_answer(void *context, const struct route *route,
                                    const struct http_call *call, struct http_response *response)
{
    (void)route;
    SCOPED(json_release) json_t *command = NULL;
    struct request *request = NULL;
    TRY(http_read_json(call, &command));
    TRY(request_of(call->arena, command, &request));
    struct command_call state = {answer_plan_from_json(command, &request->report)};
    answer_prepare(&state.plan, request);
    struct error *error = api_ask(context, request, render, &state);
    SCOPED(json_release)
    json_t *document = error ? NULL : answer_to_json(&state.plan, &state.answer);
    answer_release(&state.answer);
    if (document)
        http_set_json(response, document);
    return error;
}

const struct route command_routes[] = {
    {"POST", "/api/v1/command", PRIVILEGE_READ, command_answer},
    {0},
};
