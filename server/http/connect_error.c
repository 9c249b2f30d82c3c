#include "server/http/connect_error.h"

/* A request that is too large is "invalid" and not "resource_exhausted", which clients retry. */
static const char *connect_code(enum http_status status)
{
    switch (status) {
    case HTTP_UNAUTHORIZED:
        return "unauthenticated";
    case HTTP_FORBIDDEN:
        return "permission_denied";
    case HTTP_TOO_MANY_REQUESTS:
        return "resource_exhausted";
    case HTTP_UNAVAILABLE:
        return "unavailable";
    case HTTP_METHOD_NOT_ALLOWED:
    case HTTP_UNSUPPORTED_MEDIA_TYPE:
    case HTTP_NOT_IMPLEMENTED:
        return "unimplemented";
    case HTTP_GATEWAY_TIMEOUT:
        return "deadline_exceeded";
    default:
        return status >= HTTP_INTERNAL_ERROR ? "internal" : "invalid_argument";
    }
}

void connect_extend_error(enum http_status status, json_t *document)
{
    json_put_text(document, "code", connect_code(status));
    json_put_text(document, "message", json_get_text(document, "error"));
}
