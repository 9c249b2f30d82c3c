#include "collector/config/oauth.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "base/worker.h"

#include <strings.h>

enum { REPLY_LIMIT_BYTES = MIB, LONGEST_LIFE_SECONDS = INT32_MAX };

static const int64_t timeout_ns = 10 * SECOND_NS;
static const int64_t first_retry_ns = SECOND_NS, longest_retry_ns = MINUTE_NS;
static const int64_t longest_use_ns = HOUR_NS; /* of a token that lasts longer, or does not say */

struct oauth_grant {
    struct worker worker;
    struct oauth_settings settings;
    bool puts_secret_in_form; /* the thread's own */

    /* Under the worker's lock. */
    char *authorization; /* "Bearer TOKEN"; or NULL */
    int64_t expiry_ns;
    struct error *failure; /* of the latest attempt */
};

static const char *form_write(struct arena *arena, const struct oauth_settings *settings,
                              const char *secret)
{
    label_list fields = {0};
    labels_set(arena, &fields, "grant_type", "client_credentials");
    labels_set(arena, &fields, "scope",
               text_join(arena, settings->scopes.items, settings->scopes.count, " "));
    labels_merge(arena, &fields, &settings->parameters);
    if (secret) {
        labels_set(arena, &fields, "client_id", settings->client_id);
        labels_set(arena, &fields, "client_secret", secret);
    }
    struct url form = {.query = ""};
    for (size_t i = 0; i < fields.count; i++)
        url_add_parameter(arena, &form, fields.items[i].key, fields.items[i].text);
    return form.query;
}

static struct error *token_request(const struct oauth_grant *grant, struct http_reply *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct oauth_settings *settings = &grant->settings;
    struct http_client client = settings->client;
    const char *secret;
    TRY(http_secret_read(&scratch, settings->client_secret, &secret));
    secret = secret ? secret : "";
    if (!grant->puts_secret_in_form) {
        client.username.text = url_encode(&scratch, settings->client_id);
        client.password.text = url_encode(&scratch, secret);
    }
    const char *form = form_write(&scratch, settings, grant->puts_secret_in_form ? secret : NULL);
    return http_send(&(struct http_request){.url = settings->token_url,
                                            .client = &client,
                                            .header = "Accept: application/json",
                                            .body = {(const uint8_t *)form, strlen(form)},
                                            .timeout_ns = timeout_ns,
                                            .max_reply_bytes = REPLY_LIMIT_BYTES,
                                            .is_cancelled = &grant->worker.is_stopping},
                     out);
}

/* Only the standard's own words are passed on: any others might repeat the secret. */
static struct error *reply_check(const struct http_reply *reply, const json_t *answer)
{
    static const char *const codes[] = {"invalid_request",        "invalid_client",
                                        "invalid_grant",          "unauthorized_client",
                                        "unsupported_grant_type", "invalid_scope"};
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (text_equal(json_get_text(answer, "error"), codes[i]))
            return error_new(ERROR_BAD_INPUT, "HTTP %ld, %s", reply->status, codes[i]);
    if (reply->status / 100 != 2)
        return http_check_status(reply);
    if (text_is_empty(json_get_text(answer, "access_token")))
        return error_new(ERROR_BAD_INPUT, "the reply is not JSON with an access_token");
    return NULL;
}

/* `has_replied` tells a refusal from a server that cannot be reached. */
static struct error *token_ask(const struct oauth_grant *grant, bool *has_replied, json_t **out)
{
    SCOPED(http_reply_release) struct http_reply reply = {0};
    TRY(token_request(grant, &reply));
    *has_replied = true;
    json_release(out);
    error_free(json_parse(buffer_bytes(&reply.body), out));
    return reply_check(&reply, *out);
}

/* Some servers take the secret only as a Basic password, and some only in the form. As Prometheus
 * does, this tries both and remembers which worked. */
static struct error *token_fetch(struct oauth_grant *grant, json_t **out)
{
    bool has_replied = false;
    struct error *refusal = token_ask(grant, &has_replied, out);
    if (!refusal || !has_replied)
        return refusal;
    grant->puts_secret_in_form = !grant->puts_secret_in_form;
    SCOPED(error_release) struct error *second = token_ask(grant, &has_replied, out);
    if (second)
        grant->puts_secret_in_form = !grant->puts_secret_in_form;
    else
        error_release(&refusal);
    return refusal;
}

/* 0 if it is not stated. Some servers write the number as text. */
static int64_t token_life_ns(const json_t *answer)
{
    const char *text = json_get_text(answer, "expires_in");
    double seconds =
        text ? strtod(text, NULL) : json_number_value(json_object_get(answer, "expires_in"));
    return seconds >= 1 ? (int64_t)MIN(seconds, LONGEST_LIFE_SECONDS) * SECOND_NS : 0;
}

static char *authorization_new(const json_t *answer)
{
    SCOPED(buffer_release) struct buffer text = {0};
    const char *type = json_get_text(answer, "token_type");
    buffer_printf(&text, "%s %s",
                  text_is_empty(type) || strcasecmp(type, "Bearer") == 0 ? "Bearer" : type,
                  json_get_text(answer, "access_token"));
    return buffer_take(&text);
}

/* Returns how long the new token may be used before the next is due, or 0 if there is none. */
static int64_t token_renew(struct oauth_grant *grant)
{
    SCOPED(json_release) json_t *answer = NULL;
    int64_t asked_ns = clock_monotonic_ns();
    struct error *failure = token_fetch(grant, &answer);
    WORKER_LOCKED(&grant->worker);
    worker_wake(&grant->worker);
    error_free(grant->failure);
    grant->failure = failure;
    if (failure)
        return 0;
    int64_t life_ns = token_life_ns(answer);
    free(grant->authorization);
    grant->authorization = authorization_new(answer);
    grant->expiry_ns = life_ns ? asked_ns + life_ns : NEVER;
    return life_ns ? MIN(life_ns / 2, longest_use_ns) : longest_use_ns;
}

static void *grant_run(void *context)
{
    struct oauth_grant *grant = context;
    int64_t retry_ns = first_retry_ns, pause_ns;
    do {
        int64_t use_ns = token_renew(grant);
        pause_ns = use_ns ? use_ns : retry_ns;
        retry_ns = use_ns ? first_retry_ns : MIN(2 * retry_ns, longest_retry_ns);
    } while (worker_sleep(&grant->worker, clock_monotonic_ns() + pause_ns));
    return NULL;
}

/* A token that could not be renewed serves until it expires. */
static struct error *grant_read(void *context, struct arena *arena, const char **out)
{
    struct oauth_grant *grant = context;
    WORKER_LOCKED(&grant->worker);
    if (grant->failure && clock_monotonic_ns() >= grant->expiry_ns)
        return error_new(ERROR_IO, "no OAuth 2 token: %s", grant->failure->message);
    *out = arena_text(arena, grant->authorization);
    return NULL;
}

struct http_token_source oauth_add(struct arena *arena, const struct oauth_settings *settings,
                                   oauth_grants *grants)
{
    struct oauth_grant *grant = ARENA_NEW(arena, struct oauth_grant);
    worker_init(&grant->worker);
    grant->settings = *settings;
    VECTOR_PUSH(arena, grants, grant);
    return (struct http_token_source){grant_read, grant};
}

void oauth_start(const oauth_grants *grants)
{
    for (size_t i = 0; i < grants->count; i++)
        worker_start(&grants->items[i]->worker, "oauth", grant_run, grants->items[i]);
    for (size_t i = 0; i < grants->count; i++) {
        struct oauth_grant *grant = grants->items[i];
        WORKER_LOCKED(&grant->worker);
        while (!grant->authorization && !grant->failure)
            worker_wait(&grant->worker, NEVER);
    }
}

void oauth_stop(const oauth_grants *grants)
{
    /* A request takes a moment to notice, so all are told before any is waited for. */
    for (size_t i = 0; i < grants->count; i++)
        grants->items[i]->worker.is_stopping = true;
    for (size_t i = 0; i < grants->count; i++) {
        worker_stop(&grants->items[i]->worker);
        free(grants->items[i]->authorization);
        error_free(grants->items[i]->failure);
    }
}
