#include "server/http/http.h"

#include "base/text.h"

#include <strings.h>

const char *http_find(const http_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strcasecmp(fields->items[i].name, name) == 0)
            return fields->items[i].value;
    return NULL;
}

bool http_is_media_type(const char *content_type, const char *media_type)
{
    size_t length = strlen(media_type);
    return content_type && strcspn(content_type, "; \t") == length &&
           strncasecmp(content_type, media_type, length) == 0;
}

/* The length of a parameter's value, with its quotes if it has any. */
static size_t value_length(const char *value)
{
    if (*value != '"')
        return strcspn(value, "; \t");
    size_t length = 1;
    while (value[length] && value[length] != '"')
        length += value[length] == '\\' && value[length + 1] ? 2 : 1;
    return length + (value[length] == '"');
}

const char *http_header_parameter(struct arena *arena, const char *header, const char *name)
{
    for (const char *at = strchr(header, ';'); at; at = strchr(at, ';')) {
        const char *key = at + strspn(at, "; \t");
        size_t key_length = strcspn(key, "=;");
        at = key + key_length;
        if (*at != '=')
            continue;
        const char *value = at + 1;
        size_t length = value_length(value);
        at = value + length;
        if (key_length != strlen(name) || strncasecmp(key, name, key_length) != 0)
            continue;
        size_t quote = *value == '"' && length > 1;
        return arena_text_part(arena, value + quote, length - 2 * quote);
    }
    return NULL;
}

void http_add_header(const struct http_call *call, struct http_response *response, const char *name,
                     const char *value)
{
    VECTOR_PUSH(call->arena, &response->headers, (struct http_field){name, value});
}

struct error *http_read_json(const struct http_call *call, json_t **out)
{
    if (call->body.size > 64 * KIB)
        return error_new(ERROR_TOO_LARGE, "the body is larger than the limit of 64 KiB");
    *out = call->body.size ? json_loadb((const char *)call->body.data, call->body.size, 0, NULL)
                           : NULL;
    return json_is_object(*out) ? NULL : error_new(ERROR_USAGE, "the body must be a JSON object");
}

void http_set_json(struct http_response *response, const json_t *document)
{
    response->content_type = "application/json";
    buffer_release(&response->body);
    json_write(document, true, &response->body);
}

enum http_status http_status_of(enum error_kind kind)
{
    static const enum http_status statuses[] = {
        [ERROR_USAGE] = HTTP_BAD_REQUEST,           [ERROR_BAD_INPUT] = HTTP_UNPROCESSABLE_CONTENT,
        [ERROR_TOO_LARGE] = HTTP_CONTENT_TOO_LARGE, [ERROR_NOT_FOUND] = HTTP_NOT_FOUND,
        [ERROR_IO] = HTTP_INTERNAL_ERROR,           [ERROR_BUSY] = HTTP_UNAVAILABLE,
        [ERROR_TIMEOUT] = HTTP_GATEWAY_TIMEOUT,     [ERROR_UNSUPPORTED] = HTTP_NOT_IMPLEMENTED,
    };
    return statuses[kind];
}

struct error *http_refuse(struct http_response *response, enum http_status status,
                          const char *format, ...)
{
    SCOPED(buffer_release) struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    response->status = status;
    return error_new(ERROR_USAGE, "%s", buffer_text(&message));
}
