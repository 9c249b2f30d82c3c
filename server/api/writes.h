/* The routes that change something, for those who hold the write token. Their parameters are in the
 * URL's query, as those of reports are. */
#pragma once

#include "collector/collector.h"
#include "server/http/router.h"

/* Only a server with a collector has a write token, so the fields are set whenever a route runs. */
struct write_target {
    const char *location;
    struct collector *collector;
    atomic_bool is_closing; /* ends the wait for a profile */
};

/* Their context is a struct write_target. */
extern const struct route write_routes[];
