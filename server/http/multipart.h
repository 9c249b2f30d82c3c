/* multipart/form-data (RFC 7578) from memory. libmicrohttpd's post processor (0.9.75) is not
 * used, because it silently loses parts of valid forms: all of them if another parameter follows
 * the boundary in the Content-Type, and the name of one if that is not in quotes. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct form_part {
    const char *name; /* "" if it has none */
    struct bytes content;
};
typedef VECTOR(struct form_part) form_parts;

/* The parts' contents point into `body`. Fails with ERROR_USAGE, or ERROR_TOO_LARGE. */
MUST_USE struct error *multipart_parse(struct arena *arena, const char *content_type,
                                       struct bytes body, form_parts *out);

/* The first part of that name, or NULL. */
const struct form_part *multipart_find(const form_parts *parts, const char *name);
