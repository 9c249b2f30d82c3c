#include "base/url.h"

#include "base/curl.h"
#include "base/text.h"

#include <strings.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Moves what libcurl allocated into the arena. */
static const char *text_adopt(struct arena *arena, char *allocated)
{
    if (!allocated)
        memory_exhausted();
    const char *text = arena_text(arena, allocated);
    curl.free(allocated);
    return text;
}

const char *url_encode(struct arena *arena, const char *text)
{
    return text_adopt(arena, curl.easy_escape(NULL, text, 0));
}

const char *url_decode(struct arena *arena, const char *text)
{
    return text ? text_adopt(arena, curl.easy_unescape(NULL, text, 0, NULL)) : NULL;
}

/* With its "://", or 0. */
static size_t scheme_length(const char *text)
{
    size_t length = strspn(text, LETTERS DIGITS "+-.");
    return length && text_starts_with(text + length, "://") ? length + 3 : 0;
}

/* Spells out what Go's tools let a user leave out: the scheme, the host before ":6060", and the
 * escapes of a space and of an @ in a password. An empty host or port, as an unset variable leaves
 * it, is refused here: libcurl would take the path for the host, or port 80. */
static struct error *spell_out(const char *text, struct buffer *out)
{
    const char *authority = text + scheme_length(text);
    const char *end = authority + strcspn(authority, "/?#");
    const char *last_at = memrchr(authority, '@', (size_t)(end - authority));
    const char *host = last_at ? last_at + 1 : authority;
    if (host == end || end[-1] == ':')
        return error_new(ERROR_USAGE, "the %s is missing", host == end ? "host" : "port");
    if (*host != '[' && memchr(host, '%', (size_t)(end - host)))
        return error_new(ERROR_USAGE, "a host name takes no escapes");
    buffer_add_text(out, authority == text ? "http://" : "");
    for (const char *next = text; *next; next++) {
        bool needs_escape = *next == ' ' || (*next == '@' && next + 1 < host);
        if (next == host && *next == ':')
            buffer_add_text(out, "localhost");
        if (needs_escape)
            buffer_printf(out, "%%%02X", *next);
        else
            buffer_add_char(out, *next);
    }
    return NULL;
}

static const char *part_get(struct arena *arena, CURLU *parsed, CURLUPart part, const char *absent)
{
    char *text = NULL;
    CURLUcode code = curl.url_get(parsed, part, &text, 0);
    return code == CURLUE_OK || code == CURLUE_OUT_OF_MEMORY ? text_adopt(arena, text) : absent;
}

static const char *host_get(struct arena *arena, CURLU *parsed)
{
    const char *host = part_get(arena, parsed, CURLUPART_HOST, "");
    const char *zone = part_get(arena, parsed, CURLUPART_ZONEID, NULL);
    return zone ? arena_printf(arena, "%.*s%%25%s]", (int)strlen(host) - 1, host, zone) : host;
}

static void parsed_release(CURLU **parsed)
{
    curl.url_cleanup(*parsed);
}

struct error *url_parse(struct arena *arena, const char *text, struct url *out)
{
    SCOPED(buffer_release) struct buffer full = {0};
    TRY(spell_out(text, &full));
    TRY(curl_load());
    SCOPED(parsed_release) CURLU *parsed = curl.url();
    if (!parsed)
        memory_exhausted();
    CURLUcode code = curl.url_set(parsed, CURLUPART_URL, buffer_text(&full),
                                  CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    if (code != CURLUE_OK)
#if CURL_AT_LEAST_VERSION(7, 80, 0)
        return error_new(ERROR_USAGE, "%s", curl.url_strerror(code));
#else
        return error_new(ERROR_USAGE, "the URL is malformed");
#endif
    *out = (struct url){
        .scheme = part_get(arena, parsed, CURLUPART_SCHEME, ""),
        .username = url_decode(arena, part_get(arena, parsed, CURLUPART_USER, NULL)),
        .password = url_decode(arena, part_get(arena, parsed, CURLUPART_PASSWORD, NULL)),
        .host = host_get(arena, parsed),
        .port = part_get(arena, parsed, CURLUPART_PORT, ""),
        .path = part_get(arena, parsed, CURLUPART_PATH, "/"),
        .query = part_get(arena, parsed, CURLUPART_QUERY, ""),
    };
    return *out->host ? NULL : error_new(ERROR_USAGE, "the host is missing");
}

struct error *url_parse_http(struct arena *arena, const char *text, struct url *out)
{
    TRY(url_parse(arena, text, out));
    if (!text_equal(out->scheme, "http") && !text_equal(out->scheme, "https"))
        return error_new(ERROR_USAGE, "the scheme is neither http nor https");
    return NULL;
}

struct error *url_parse_named(struct arena *arena, const char *text, struct url *out)
{
    struct error *error = url_parse_http(arena, text, out);
    if (!error || error->kind != ERROR_USAGE)
        return error;
    return error_wrap(error, "'%s' is not a URL", url_redact(arena, text));
}

const char *url_format(struct arena *arena, const struct url *url)
{
    const char *credentials = "";
    if (url->username || url->password)
        credentials =
            arena_printf(arena, "%s:%s@", url_encode(arena, url->username ? url->username : ""),
                         url_encode(arena, url->password ? url->password : ""));
    return arena_printf(arena, "%s://%s%s%s%s%s%s%s", url->scheme, credentials, url->host,
                        *url->port ? ":" : "", url->port, url->path, *url->query ? "?" : "",
                        url->query);
}

const char *url_port(const struct url *url)
{
    if (*url->port)
        return url->port;
    return text_equal(url->scheme, "https") ? "443" : "80";
}

bool url_is_loopback(const struct url *url)
{
    const char *host = url->host;
    return strcasecmp(host, "localhost") == 0 || text_equal(host, "[::1]") ||
           (text_starts_with(host, "127.") && !host[strspn(host, DIGITS ".")]);
}

const char *url_find_parameter(struct arena *arena, const struct url *url, const char *name)
{
    text_vector pairs = text_split(arena, url->query, '&');
    size_t length = strlen(name);
    for (size_t i = 0; i < pairs.count; i++)
        if (text_starts_with(pairs.items[i], name) && pairs.items[i][length] == '=')
            return pairs.items[i] + length + 1;
    return NULL;
}

void url_add_parameter(struct arena *arena, struct url *url, const char *name, const char *value)
{
    url->query = arena_printf(arena, "%s%s%s=%s", url->query, *url->query ? "&" : "",
                              url_encode(arena, name), url_encode(arena, value));
}

/* Any name can be that of a secret, so only those of net/http/pprof keep their values. */
static const char *redact_query(struct arena *arena, const char *query)
{
    text_vector pairs = text_split(arena, query, '&');
    for (size_t i = 0; i < pairs.count; i++) {
        const char *pair = pairs.items[i], *equals = strchr(pair, '=');
        if (!text_starts_with(pair, "seconds=") && !text_starts_with(pair, "gc=") &&
            !text_starts_with(pair, "debug="))
            pairs.items[i] =
                arena_printf(arena, "%.*sxxxxx", equals ? (int)(equals - pair + 1) : 0, pair);
    }
    return text_join(arena, pairs.items, pairs.count, "&");
}

const char *url_redact(struct arena *arena, const char *text)
{
    /* In a malformed URL the password may hold a slash, so all before the last @ goes. */
    struct url url;
    SCOPED(error_release) struct error *malformed = url_parse(arena, text, &url);
    size_t scheme = scheme_length(text);
    const char *rest = text + scheme;
    const char *at = memrchr(rest, '@', malformed ? strlen(rest) : strcspn(rest, "/?#"));
    /* That @ may as well be in a query, whose rest is then no host. */
    if (at && memchr(rest, '?', (size_t)(at - rest)))
        return arena_printf(arena, "%.*sxxxxx", (int)scheme, text);
    rest = at ? at + 1 : rest;
    size_t length = strcspn(rest, "?#");
    bool has_query = rest[length] == '?';
    return arena_printf(arena, "%.*s%.*s%s%s", (int)scheme, text, (int)length, rest,
                        has_query ? "?" : "",
                        has_query ? redact_query(arena, rest + length + 1) : "");
}
