#include "server/http/address.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>

bool address_split(struct arena *arena, const char *text, const char **out_host,
                   const char **out_port)
{
    bool has_brackets = *text == '[';
    const char *host = text + has_brackets;
    const char *end = strchrnul(host, has_brackets ? ']' : ':');
    if (has_brackets && !*end)
        return false;
    const char *rest = end + has_brackets;
    if (*rest && (*rest != ':' || !rest[1] || rest[1 + strspn(rest + 1, "0123456789")]))
        return false;
    *out_host = arena_text_part(arena, host, (size_t)(end - host));
    *out_port = *rest ? rest + 1 : NULL;
    return true;
}

static bool socket_is_loopback(const struct sockaddr_storage *socket)
{
    if (socket->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)socket)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)socket)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool has_ipv6(void)
{
    SCOPED(descriptor_close) int probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return probe >= 0;
}

struct error *address_resolve(struct arena *arena, const char *text, struct listen_address *out)
{
    const char *host = "127.0.0.1", *port = text;
    bool is_bare_port = *text && !text[strspn(text, "0123456789")];
    if (!is_bare_port && (!address_split(arena, text, &host, &port) || !port))
        return error_new(ERROR_USAGE, "write HOST:PORT, such as 127.0.0.1:4040 or [::1]:4040");
    if (strtoul(port, NULL, 10) > UINT16_MAX)
        return error_new(ERROR_USAGE, "a port is at most %d", UINT16_MAX);

    const char *everywhere = has_ipv6() ? "::" : "0.0.0.0";
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found;
    int code = getaddrinfo(*host ? host : everywhere, port, &hints, &found);
    if (code)
        return error_new(ERROR_USAGE, "%s", gai_strerror(code));
    /* Of a name with both kinds of address, the IPv4 one is what every client tries. */
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found; other; other = other->ai_next)
        if (chosen->ai_family != AF_INET && other->ai_family == AF_INET)
            chosen = other;
    *out = (struct listen_address){.size = chosen->ai_addrlen, .host = host};
    memcpy(&out->socket, chosen->ai_addr, chosen->ai_addrlen);
    out->is_loopback = socket_is_loopback(&out->socket);
    freeaddrinfo(found);
    return NULL;
}

struct error *address_listen(struct listen_address *address, int *out_descriptor)
{
    int family = address->socket.ss_family, on = 1, off = 0;
    struct sockaddr *name = (struct sockaddr *)&address->socket;
    SCOPED(descriptor_close) int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) ||
        (family == AF_INET6 && setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off)))
        return error_from_errno("making a socket");
    if (bind(descriptor, name, address->size) || listen(descriptor, SOMAXCONN) ||
        getsockname(descriptor, name, &address->size)) {
        if (errno == EADDRINUSE)
            return error_new(ERROR_BUSY, "the address is in use; choose another with --listen");
        return error_from_errno("binding");
    }
    *out_descriptor = descriptor;
    descriptor = -1;
    return NULL;
}

const char *address_authority(struct arena *arena, const struct listen_address *address)
{
    const char *host = address->host;
    if (!*host || text_equal(host, "0.0.0.0") || text_equal(host, "::"))
        host = "localhost";
    in_port_t port = address->socket.ss_family == AF_INET6
                         ? ((const struct sockaddr_in6 *)&address->socket)->sin6_port
                         : ((const struct sockaddr_in *)&address->socket)->sin_port;
    return arena_printf(arena, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, ntohs(port));
}

const char *address_host(struct arena *arena, const struct sockaddr *socket)
{
    static const char mapped[] = "::ffff:";
    char host[NI_MAXHOST];
    socklen_t size =
        socket->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    if (getnameinfo(socket, size, host, sizeof host, NULL, 0, NI_NUMERICHOST))
        return "";
    bool is_mapped = text_starts_with(host, mapped) && strchr(host, '.');
    return arena_text(arena, is_mapped ? host + strlen(mapped) : host);
}
