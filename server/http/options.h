/* Where a server listens and whom it answers: the same for `serve`, `fixed_sides` and `collect`. */
#pragma once

#include "base/flags.h"

struct listen_options {
    /* HOST:PORT, [IPV6]:PORT, :PORT for every interface, or PORT for loopback. */
    const char *address;
    const char *token_path, *push_token_path, *write_token_path;
    bool waives_token;
    text_vector allowed_hosts;
    const char *certificate_path, *key_path;
    const char *path_prefix;
};

/* Fills a struct listen_options, but for `address` and the further tokens: each command has its own
 * row for --listen, because the defaults differ, and only `serve` takes pushes and writes. */
extern const struct flag listen_flags[];
