/* Who may ask. Three checks cover three threats: the token keeps out other machines, Host keeps out
 * a web page whose own name was made to resolve to this server, and Origin and Sec-Fetch-Site keep
 * out a web page that sends requests here under the server's real name. */
#pragma once

#include "server/http/address.h"
#include "server/http/http.h"
#include "server/http/options.h"

enum privilege {
    PRIVILEGE_NONE,  /* anybody: the answer tells nothing */
    PRIVILEGE_PUSH,  /* any token */
    PRIVILEGE_READ,  /* the main token, or the write token */
    PRIVILEGE_WRITE, /* the write token */
};

struct auth {
    const char *token, *push_token, *write_token; /* or NULL */
    text_vector allowed_hosts;                    /* as given, each with or without a port */
    text_vector host_names;                       /* answered besides addresses and localhost */
    bool answers_any_host;
};

/* Reads the tokens. Fails with ERROR_USAGE if the address needs one and has none. */
MUST_USE struct error *auth_load(struct arena *arena, const struct listen_options *options,
                                 const struct listen_address *address, struct auth *out);

/* What the request may change. */
enum write_access auth_write_access(const struct auth *auth, const struct http_call *call);

/* Refuses with status 401 or 403. Thread-safe. */
MUST_USE struct error *auth_check(const struct auth *auth, enum privilege privilege,
                                  const struct http_call *call, struct http_response *response);
