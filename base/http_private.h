/* What http.c, which runs a transfer, shares with http_client.c, which sets up its connection. */
#pragma once

#include "base/curl.h"
#include "base/http.h"
#include "base/url.h"

struct http_transfer {
    struct arena arena;
    CURL *handle;
    struct url url; /* where it points now */
    struct curl_slist *headers, *proxy_headers, *connect_to;
    struct http_reply reply;
    size_t max_reply_bytes;
    struct http_budget *budget;
    size_t charged_bytes;
    int64_t timeout_ns, deadline_monotonic_ns;
    const atomic_bool *is_cancelled;
    int redirects_left;
    bool follows_redirects, is_too_large, is_over_budget;
    char complaint[CURL_ERROR_SIZE];
};

void http_list_add(struct curl_slist **list, const char *text);

/* Applies credentials, headers, TLS and proxy. May change transfer->url, for a TLS server name. */
MUST_USE struct error *http_client_apply(const struct http_client *client,
                                         struct http_transfer *transfer);

/* Takes away everything that was meant for the first server only. */
void http_client_withdraw(struct http_transfer *transfer);
