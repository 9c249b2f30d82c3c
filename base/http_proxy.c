/* Which proxy a request goes through. Go's rules hold, since the same configuration and environment
 * serve Go's tools; these are the points where libcurl's differ. */
#include "base/http_private.h"
#include "base/text.h"

/* libcurl ignores HTTP_PROXY in capitals. */
static const char *environment_proxy(const struct url *url)
{
    bool is_secure = text_equal(url->scheme, "https");
    const char *proxy = getenv(is_secure ? "https_proxy" : "http_proxy");
    return text_is_empty(proxy) ? getenv(is_secure ? "HTTPS_PROXY" : "HTTP_PROXY") : proxy;
}

/* To libcurl an HTTP proxy's usual port is 1080, and a SOCKS 5 proxy is not asked to find names. */
static const char *proxy_spell_out(struct arena *arena, const char *text)
{
    struct url proxy;
    SCOPED(error_release) struct error *malformed = url_parse(arena, text, &proxy);
    if (malformed)
        return text; /* libcurl says so when it is used */
    if (text_starts_with(proxy.scheme, "http"))
        proxy.port = url_port(&proxy);
    if (text_equal(proxy.scheme, "socks5"))
        proxy.scheme = "socks5h";
    return url_format(arena, &proxy);
}

const char *http_proxy_choose(struct arena *arena, const char *configured, bool uses_environment,
                              const struct url *url)
{
    if (!configured && (!uses_environment || url_is_loopback(url)))
        return "";
    const char *proxy = configured ? configured : environment_proxy(url);
    return text_is_empty(proxy) ? NULL : proxy_spell_out(arena, proxy);
}
