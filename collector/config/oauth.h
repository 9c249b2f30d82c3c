/* OAuth 2 tokens by client credentials (RFC 6749, section 4.4). The scraper's one thread must never
 * wait for a token server, so each grant has a thread that renews its token ahead of time, and a
 * request only takes the token that is there. */
#pragma once

#include "base/http.h"
#include "collector/labels.h"

struct oauth_settings {
    const char *token_url, *client_id;
    struct http_secret client_secret;
    text_vector scopes;
    label_list parameters;
    struct http_client client; /* for the token server */
};

struct oauth_grant;
typedef VECTOR(struct oauth_grant *) oauth_grants;

/* Adds a grant that asks for nothing yet, and returns what a struct http_client takes its tokens
 * from. That lives as long as `arena`, as must everything that `settings` points to. */
struct http_token_source oauth_add(struct arena *arena, const struct oauth_settings *settings,
                                   oauth_grants *grants);

/* Starts them all, and waits until each has a token or has failed once: some seconds at most. */
void oauth_start(const oauth_grants *grants);

/* No request may take their tokens afterwards. Harmless if they were never started. */
void oauth_stop(const oauth_grants *grants);
