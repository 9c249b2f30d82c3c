/* HTTP and HTTPS requests through libcurl. Redirects are followed here and not by libcurl, which
 * would pass custom headers and client certificates on to another host. No error from this module
 * holds a URL, a credential or any of a reply's body. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdatomic.h>

/* Given in place, or as a file that is read at every request, so that it can be rotated. */
struct http_secret {
    const char *text, *path;
};

static inline bool http_secret_is_given(struct http_secret secret)
{
    return secret.text || secret.path;
}

/* *out is NULL if none is given. An error names the file. */
MUST_USE struct error *http_secret_read(struct arena *arena, struct http_secret secret,
                                        const char **out);

/* Gives the Authorization header's value anew for each request, on any thread, without waiting. */
struct http_token_source {
    struct error *(*read)(void *context, struct arena *arena, const char **out); /* or NULL */
    void *context;
};

struct http_header {
    const char *name;
    struct http_secret value;
};
typedef VECTOR(struct http_header) http_header_list;

enum tls_version { TLS_DEFAULT, TLS_1_0, TLS_1_1, TLS_1_2, TLS_1_3 };

struct http_tls {
    struct http_secret authority, certificate, key; /* PEM */
    const char *server_name;
    bool skips_verification;
    enum tls_version min_version, max_version;
};

/* How to reach a server. {0} is directly, without credentials. A URL may hold user:password@. */
struct http_client {
    struct http_secret username, password;
    const char *token_type; /* NULL is "Bearer" */
    struct http_secret token;
    struct http_token_source token_source; /* in place of `token` */
    http_header_list headers;
    struct http_tls tls;
    const char *proxy_url, *no_proxy;
    bool uses_environment_proxy; /* never for loopback */
    http_header_list proxy_headers;
    bool follows_redirects, allows_http2;
};

/* Bounds the memory of many replies together, on one thread. Small replies are never refused. */
struct http_budget {
    size_t used_bytes, limit_bytes;
};

struct http_request {
    const char *url;
    const struct http_client *client; /* or NULL */
    const char *header;               /* one more, as "Name: value"; or NULL */
    struct bytes body;                /* unless `data` is NULL, a POST; which is never redirected */
    int64_t timeout_ns;
    size_t max_reply_bytes;
    struct http_budget *budget;      /* optional */
    const atomic_bool *is_cancelled; /* optional; looked at about once a second */
};

struct http_reply {
    long status;
    struct buffer body;
    bool is_redirect;      /* to a GET, and not followed because the client does not */
    bool is_from_go_pprof; /* has a header that net/http/pprof gives its errors or profiles */
};

/* For SCOPED. */
void http_reply_release(struct http_reply *reply);

/* Blocks until the reply is whole; any status is a success. Thread-safe. Fails with ERROR_IO,
 * ERROR_TIMEOUT, ERROR_TOO_LARGE, or ERROR_UNSUPPORTED if libcurl is missing. */
MUST_USE struct error *http_send(const struct http_request *request, struct http_reply *out);

/* NULL for status 200, else ERROR_IO with the status in words. */
MUST_USE struct error *http_check_status(const struct http_reply *reply);

/* Checks that the files which the client names can be read. */
MUST_USE struct error *http_client_check(const struct http_client *client);

/* The steps of http_send(), for a caller with a curl multi handle. */
struct http_transfer;

/* Keeps no pointer into `request` but its body, budget and is_cancelled. `owner` is its
 * CURLOPT_PRIVATE. */
MUST_USE struct error *http_transfer_open(const struct http_request *request, void *owner,
                                          struct http_transfer **out);

/* Its curl easy handle. */
void *http_transfer_handle(const struct http_transfer *transfer);

/* After libcurl ended it with `code`: true if it now points at a redirect, to be run again. */
bool http_transfer_redirect(struct http_transfer *transfer, int code);

/* Otherwise this gives its result. */
MUST_USE struct error *http_transfer_finish(struct http_transfer *transfer, int code,
                                            struct http_reply *out);

/* Sets *transfer to NULL, and accepts that NULL. For SCOPED too. */
void http_transfer_close(struct http_transfer **transfer);
