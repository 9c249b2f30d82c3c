/* A request and its response as plain data. Only the listener knows the HTTP library, so
 * everything that judges or answers a request can be tested without a socket. */
#pragma once

#include "base/json.h"
#include "base/vector.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_TEMPORARY_REDIRECT = 307,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_CONFLICT = 409,
    HTTP_CONTENT_TOO_LARGE = 413,
    HTTP_UNSUPPORTED_MEDIA_TYPE = 415,
    HTTP_UNPROCESSABLE_CONTENT = 422,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_INTERNAL_ERROR = 500,
    HTTP_NOT_IMPLEMENTED = 501,
    HTTP_BAD_GATEWAY = 502,
    HTTP_UNAVAILABLE = 503,
    HTTP_GATEWAY_TIMEOUT = 504,
    HTTP_STATUS_END,
};

struct http_field {
    const char *name, *value;
};
typedef VECTOR(struct http_field) http_fields;

enum write_access { WRITES_OFF, WRITES_DENIED, WRITES_ALLOWED };

struct http_call {
    struct arena *arena; /* lasts until the response has been sent */
    const char *method;
    const char *path;  /* decoded; a handler sees it without the path prefix */
    http_fields query; /* decoded, in order; a parameter without a value has "" */
    http_fields headers;
    const char *sender; /* the client's address, without the port */
    struct bytes body;
    enum write_access write_access; /* set by the router */
};

struct http_response {
    enum http_status status;
    const char *content_type;    /* or NULL */
    const char *security_policy; /* NULL allows the document nothing */
    http_fields headers;         /* any others, in the request's arena */
    struct buffer body;
};

/* The first field of that name, in any case, or NULL. */
const char *http_find(const http_fields *fields, const char *name);

/* Whether a Content-Type, which may be NULL, names this media type. */
bool http_is_media_type(const char *content_type, const char *media_type);

/* The parameter `name` of a header like `form-data; name="profile"`, or NULL. */
const char *http_header_parameter(struct arena *arena, const char *header, const char *name);

void http_add_header(const struct http_call *call, struct http_response *response, const char *name,
                     const char *value);

/* The body, which must be a small JSON object. */
MUST_USE struct error *http_read_json(const struct http_call *call, json_t **out);

/* Replaces the body. */
void http_set_json(struct http_response *response, const json_t *document);

/* The status that an error of this kind gets, unless its handler chose one. */
enum http_status http_status_of(enum error_kind kind);

/* Sets the response's status and returns an error with the message, for a handler to return. */
MUST_USE PRINTF(3, 4) struct error *http_refuse(struct http_response *response,
                                                enum http_status status, const char *format, ...);
