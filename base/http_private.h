/* What http.c, which runs a transfer, shares with the files that set up its connection. */
#pragma once

#include "base/curl.h"
#include "base/http.h"
#include "base/url.h"

struct http_transfer {
    struct arena arena;
    CURL *handle;
    struct url url;          /* where it points now */
    const char *server_name; /* what libcurl is told that host is called; or NULL */
    const char *proxy_url;   /* as configured; or NULL */
    bool uses_environment_proxy;
    struct curl_slist *headers, *proxy_headers, *connect_to;
    struct http_reply reply;
    size_t max_reply_bytes;
    struct http_budget *budget;
    size_t charged_bytes;
    int64_t timeout_ns, deadline_monotonic_ns;
    const atomic_bool *is_cancelled;
    int redirect_count;
    bool follows_redirects, is_post;
    bool is_too_large, is_over_budget;
    char complaint[CURL_ERROR_SIZE];
};

void http_list_add(struct curl_slist **list, const char *text);

/* Applies credentials, headers and TLS, and notes the server name and the proxy. */
MUST_USE struct error *http_client_apply(const struct http_client *client,
                                         struct http_transfer *transfer);

/* Takes away everything that was meant for the first server only. */
void http_client_withdraw(struct http_transfer *transfer);

/* The value of CURLOPT_PROXY for a URL: "" is none, and NULL leaves it to libcurl's all_proxy. */
const char *http_proxy_choose(struct arena *arena, const char *configured, bool uses_environment,
                              const struct url *url);
