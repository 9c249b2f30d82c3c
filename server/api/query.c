#include "server/api/query.h"

#include "base/text.h"

static bool is_operand(const struct query_shape *shape, const char *name)
{
    return (shape->operands & QUERY_FUNCTION && text_equal(name, "function")) ||
           (shape->operands & QUERY_SIDE && text_equal(name, "side")) ||
           (shape->operands & QUERY_PAIR && (text_equal(name, "base") || text_equal(name, "new")));
}

static struct error *operand_set(struct arena *arena, struct http_field parameter,
                                 struct api_query *query)
{
    bool is_base = text_equal(parameter.name, "base");
    bool is_side = !is_base && !text_equal(parameter.name, "function");
    const char **single = is_base ? &query->base : &query->function;
    bool is_repeated =
        is_side ? query->sides.count && query->request->type != REQUEST_DIFF : *single != NULL;
    if (is_repeated)
        return error_new(ERROR_USAGE, "'%s' is given twice", parameter.name);
    if (is_side)
        VECTOR_PUSH(arena, &query->sides, parameter.value);
    else
        *single = parameter.value;
    return NULL;
}

struct error *query_parse(struct arena *arena, const struct query_shape *shape,
                          const http_fields *parameters, struct api_query *out)
{
    *out = (struct api_query){.request = request_new(arena, shape->type)};
    out->request->is_remote = true;
    out->request->report.format = FORMAT_JSON;
    for (size_t i = 0; i < parameters->count; i++) {
        struct http_field parameter = parameters->items[i];
        if (!is_operand(shape, parameter.name))
            TRY(request_set(arena, out->request, parameter.name, parameter.value));
        else if (*parameter.value)
            TRY(operand_set(arena, parameter, out));
    }
    if (shape->operands & QUERY_FUNCTION && !out->function)
        return error_new(ERROR_USAGE, "the parameter 'function' is missing");
    return NULL;
}

struct error *query_complete(struct arena *arena, const struct query_shape *shape,
                             const struct api_query *query)
{
    struct request *request = query->request;
    bool is_comparison = shape->operands & QUERY_PAIR && shape->type != REQUEST_SOURCE &&
                         !request->checks_leaks && !request->compare;
    if (shape->type == REQUEST_EXPORT && !query->sides.count)
        return error_new(ERROR_USAGE, "the parameter 'side' is missing");
    if (shape->subject || query->function)
        VECTOR_PUSH(arena, &request->operands, shape->subject ? shape->subject : query->function);
    if (query->base || (is_comparison && query->sides.count))
        VECTOR_PUSH(arena, &request->operands, query->base ? query->base : "previous");
    for (size_t i = 0; i < query->sides.count; i++)
        VECTOR_PUSH(arena, &request->operands, query->sides.items[i]);
    if (!query->sides.count && (query->base || shape->type == REQUEST_SOURCE))
        VECTOR_PUSH(arena, &request->operands, "current");
    return NULL;
}
