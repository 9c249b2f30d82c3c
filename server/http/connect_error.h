/* Errors as clients of the Connect protocol read them. */
#pragma once

#include "server/http/http.h"

/* For a route's `extend_error`. */
void connect_extend_error(enum http_status status, json_t *document);
