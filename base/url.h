/* URLs, taken apart by libcurl, so that the host which is checked here is the one that it connects
 * to. url_parse() and url_redact() load it; call one of them before the other functions. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* Absent parts are "", but for the credentials and the path, which is then "/". */
struct url {
    const char *scheme;              /* in lower case; "http" if the text has none */
    const char *username, *password; /* decoded; or NULL */
    const char *host;                /* an IPv6 address keeps its brackets */
    const char *port, *path, *query;
};

/* Reads [SCHEME://][USER[:PASSWORD]@]HOST[:PORT][/PATH][?QUERY]. ":PORT" alone means localhost.
 * Fails with ERROR_USAGE, without quoting the text, or ERROR_UNSUPPORTED if libcurl is missing. */
MUST_USE struct error *url_parse(struct arena *arena, const char *text, struct url *out);

/* The same, for the schemes http and https only. */
MUST_USE struct error *url_parse_http(struct arena *arena, const char *text, struct url *out);

/* The same, and the error for a malformed one quotes it without its secrets. */
MUST_USE struct error *url_parse_named(struct arena *arena, const char *text, struct url *out);

/* With its credentials. */
const char *url_format(struct arena *arena, const struct url *url);

/* The port, or that of http or https if it has none. */
const char *url_port(const struct url *url);

bool url_is_loopback(const struct url *url);

/* The first value of a query parameter, not decoded; or NULL. */
const char *url_find_parameter(struct arena *arena, const struct url *url, const char *name);

/* Turns all but letters, digits and -._~ into %XX. */
const char *url_encode(struct arena *arena, const char *text);

/* Turns each %XX into its byte. NULL gives NULL. */
const char *url_decode(struct arena *arena, const char *text);

/* Encodes both, and appends them to the query. */
void url_add_parameter(struct arena *arena, struct url *url, const char *name, const char *value);

/* The URL without its credentials, and without the value of any parameter that might be a secret,
 * for reports and logs. Accepts any text. */
const char *url_redact(struct arena *arena, const char *text);
