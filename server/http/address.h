/* From the text of --listen to a listening socket. The address is resolved first and bound later,
 * so that one which needs a token is refused before anything can connect to it. Addresses are not
 * read through base/url.h, which would load libcurl into a server that has no other use for it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <sys/socket.h>

struct listen_address {
    struct sockaddr_storage socket;
    socklen_t size;
    const char *host; /* as written; "" for every interface */
    bool is_loopback;
};

/* Splits "host", "host:port", "[::1]" or "[::1]:port". The host loses its brackets, and the port is
 * NULL if there is none. Returns false if the text has another shape. */
bool address_split(struct arena *arena, const char *text, const char **out_host,
                   const char **out_port);

/* Fails with ERROR_USAGE. */
MUST_USE struct error *address_resolve(struct arena *arena, const char *text,
                                       struct listen_address *out);

/* Binds and listens, and puts the port that port 0 was given into `address`. */
MUST_USE struct error *address_listen(struct listen_address *address, int *out_descriptor);

/* "host:port" for a URL that reaches the address from this machine. */
const char *address_authority(struct arena *arena, const struct listen_address *address);

/* A client's address as text, without its port. */
const char *address_host(struct arena *arena, const struct sockaddr *socket);
