#include "base/url.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LARGEST_PORT = 65535 };

static const char *decode(struct arena *arena, const char *text, size_t length)
{
    char *decoded = ARENA_ARRAY(arena, char, length + 1);
    for (size_t from = 0, to = 0; from < length; from++, to++) {
        decoded[to] = text[from];
        if (text[from] == '%' && from + 2 < length && isxdigit((unsigned char)text[from + 1]) &&
            isxdigit((unsigned char)text[from + 2])) {
            decoded[to] = (char)strtol((char[]){text[from + 1], text[from + 2], 0}, NULL, 16);
            from += 2;
        }
    }
    return decoded;
}

const char *url_decode(struct arena *arena, const char *text)
{
    return decode(arena, text, strlen(text));
}

static void add_encoded(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr(LETTERS DIGITS "-._~", *text))
            buffer_add_char(out, *text);
        else
            buffer_printf(out, "%%%02X", (unsigned char)*text);
    }
}

/* With its "://", or 0. */
static size_t scheme_length(const char *text)
{
    size_t length = strspn(text, LETTERS DIGITS "+-.");
    return length && text_starts_with(text + length, "://") ? length + 3 : 0;
}

static struct error *parse_address(struct arena *arena, const char *address, struct url *out)
{
    size_t length = strspn(address, LETTERS DIGITS "-._");
    if (*address == '[') {
        length = 1 + strspn(address + 1, LETTERS DIGITS ":.%");
        if (address[length++] != ']')
            return error_new(ERROR_USAGE, "the IPv6 address lacks its closing bracket");
    }
    const char *rest = address + length;
    if (*rest && *rest != ':')
        return error_new(ERROR_USAGE, "the host name holds a character that none can");
    if (!*address)
        return error_new(ERROR_USAGE, "the host is missing");
    out->host = length ? arena_text_span(arena, address, length) : "localhost";
    out->port = *rest ? rest + 1 : "";
    long port = strtol(out->port, NULL, 10);
    if (*rest && (out->port[strspn(out->port, DIGITS)] || port < 1 || port > LARGEST_PORT))
        return error_new(ERROR_USAGE, "the port is not a number from 1 to 65535");
    return NULL;
}

struct error *url_parse(struct arena *arena, const char *text, struct url *out)
{
    struct url url = {.scheme = "http"};
    size_t length = scheme_length(text);
    if (length) {
        char *scheme = arena_text_span(arena, text, length - 3);
        for (char *letter = scheme; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        url.scheme = scheme;
        text += length;
    }
    length = strcspn(text, "/?#");
    const char *authority = arena_text_span(arena, text, length);
    const char *at = strrchr(authority, '@');
    if (at) {
        const char *colon = memchr(authority, ':', (size_t)(at - authority));
        url.username = decode(arena, authority, (size_t)((colon ? colon : at) - authority));
        url.password = colon ? decode(arena, colon + 1, (size_t)(at - colon - 1)) : NULL;
    }
    TRY(parse_address(arena, at ? at + 1 : authority, &url));
    text += length;
    length = strcspn(text, "?#");
    url.path = arena_text_span(arena, text, length);
    text += length;
    url.query = *text == '?' ? arena_text_span(arena, text + 1, strcspn(text + 1, "#")) : "";
    *out = url;
    return NULL;
}

struct error *url_parse_http(struct arena *arena, const char *text, struct url *out)
{
    TRY(url_parse(arena, text, out));
    if (!text_equal(out->scheme, "http") && !text_equal(out->scheme, "https"))
        return error_new(ERROR_USAGE, "the scheme is neither http nor https");
    return NULL;
}

const char *url_format(struct arena *arena, const struct url *url)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_printf(&text, "%s://", url->scheme);
    if (url->username) {
        add_encoded(&text, url->username);
        buffer_add_char(&text, ':');
        add_encoded(&text, url->password ? url->password : "");
        buffer_add_char(&text, '@');
    }
    buffer_printf(&text, "%s%s%s%s%s%s", url->host, *url->port ? ":" : "", url->port, url->path,
                  *url->query ? "?" : "", url->query);
    return arena_text(arena, buffer_text(&text));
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
    SCOPED(buffer_release) struct buffer query = {0};
    buffer_printf(&query, "%s%s", url->query, *url->query ? "&" : "");
    add_encoded(&query, name);
    buffer_add_char(&query, '=');
    add_encoded(&query, value);
    url->query = arena_text(arena, buffer_text(&query));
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
    rest = at ? at + 1 : rest;
    size_t length = strcspn(rest, "?#");
    bool has_query = rest[length] == '?';
    return arena_printf(arena, "%.*s%.*s%s%s", (int)scheme, text, (int)length, rest,
                        has_query ? "?" : "",
                        has_query ? redact_query(arena, rest + length + 1) : "");
}
