/* The keys that say how to reach a server. Jobs and providers of targets share them. */
#pragma once

#include "base/http.h"
#include "collector/config/fields.h"

/* Fills a struct http_client. */
extern const struct field client_fields[];

/* Reads an http or https URL into a `const char *`. */
field_reader field_read_url;

/* Refuses keys that contradict each other, and files that cannot be read. */
MUST_USE struct error *client_check(const struct http_client *client);
