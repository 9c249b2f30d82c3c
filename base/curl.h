/* The functions of libcurl that are used, loaded on first use: `curl.easy_init()`. */
#pragma once

#include "base/error.h"

/* Its type checks are macros that know the functions by their linked names only. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#if CURL_AT_LEAST_VERSION(7, 80, 0)
#define CURL_URL_STRERROR(X) X(url_strerror)
#else
#define CURL_URL_STRERROR(X)
#endif

#define CURL_FUNCTIONS(X)  \
    X(global_init)         \
    X(free)                \
    X(url)                 \
    X(url_set)             \
    X(url_get)             \
    X(url_cleanup)         \
    CURL_URL_STRERROR(X)   \
    X(easy_escape)         \
    X(easy_unescape)       \
    X(easy_init)           \
    X(easy_cleanup)        \
    X(easy_setopt)         \
    X(easy_getinfo)        \
    X(easy_perform)        \
    X(easy_strerror)       \
    X(slist_append)        \
    X(slist_free_all)      \
    X(multi_init)          \
    X(multi_cleanup)       \
    X(multi_setopt)        \
    X(multi_add_handle)    \
    X(multi_remove_handle) \
    X(multi_socket_action) \
    X(multi_info_read)

struct curl_functions {
#define X(name) __typeof__(curl_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CURL_FUNCTIONS(X)
#undef X
};

extern struct curl_functions curl;

/* Fills `curl`. Thread-safe, and cheap after the first success. Fails with ERROR_UNSUPPORTED. */
MUST_USE struct error *curl_load(void);
