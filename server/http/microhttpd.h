/* The functions of libmicrohttpd that the listener uses, loaded on first use. */
#pragma once

#include "base/error.h"

#include <microhttpd.h>

#define MICROHTTPD_FUNCTIONS(X)    \
    X(start_daemon)                \
    X(quiesce_daemon)              \
    X(stop_daemon)                 \
    X(get_connection_info)         \
    X(get_connection_values_n)     \
    X(create_response_from_buffer) \
    X(add_response_header)         \
    X(queue_response)              \
    X(destroy_response)

#define MICROHTTPD_MEMBER(name) __typeof__(MHD_##name) *(name);
struct microhttpd {
    MICROHTTPD_FUNCTIONS(MICROHTTPD_MEMBER)
};
#undef MICROHTTPD_MEMBER

/* Usable once microhttpd_load() has succeeded. */
extern struct microhttpd microhttpd;

MUST_USE struct error *microhttpd_load(void);
