#include "server/api/flagger.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "diff/scorecard.h"

struct decision {
    struct arena *arena;
    int64_t revised_unix_ns; /* or 0 */
    enum gate_outcome outcome;
    const char *reason, *cause;
};

/* Flagger names no release. So just after one canary has ended, its profiles still look current,
 * and only the checksum tells that the question is now about another. Returns when this server
 * first heard of the checksum, or 0 without one. */
static int64_t note_revision(struct flagger *flagger, const char *name, const char *checksum)
{
    if (text_is_empty(checksum))
        return 0;
    uint64_t name_hash = hash_text(name, 0), checksum_hash = hash_text(checksum, 0);
    int64_t now_ns = clock_unix_ns();
    pthread_mutex_lock(&flagger->lock);
    struct flagger_canary *canary = flagger->canaries;
    for (size_t i = 1; i < FLAGGER_CANARY_COUNT && canary->name_hash != name_hash; i++)
        if (flagger->canaries[i].name_hash == name_hash ||
            flagger->canaries[i].asked_unix_ns < canary->asked_unix_ns)
            canary = &flagger->canaries[i];
    bool is_known = canary->name_hash == name_hash && canary->checksum_hash == checksum_hash;
    int64_t changed_ns = is_known ? canary->changed_unix_ns : now_ns;
    *canary = (struct flagger_canary){name_hash, checksum_hash, changed_ns, now_ns};
    pthread_mutex_unlock(&flagger->lock);
    return changed_ns;
}

static struct error *read_decision(void *context, const struct request *request,
                                   const struct result *result)
{
    struct decision *decision = context;
    const struct scorecard *card = result->scorecard;
    /* The pods of the last revision are scraped while they shut down, and are old enough to pass.
     */
    int64_t wait_ns = card->outcome == GATE_PASSED ? request->gate.min_age_ns : 0;
    if (card->outcome != GATE_UNDECIDED && decision->revised_unix_ns &&
        !request->gate.expected_release &&
        card->new->last_unix_ns - decision->revised_unix_ns < wait_ns) {
        decision->outcome = GATE_UNDECIDED;
        decision->reason = arena_printf(
            decision->arena, "this revision was first asked about at %s UTC; waiting for %s",
            time_format(decision->revised_unix_ns).text,
            wait_ns ? arena_printf(decision->arena, "%s of profiles since then (min-age)",
                                   duration_format(wait_ns).text)
                    : "a profile since then");
        return NULL;
    }
    decision->outcome = card->outcome;
    decision->reason = arena_text(decision->arena, card->reason);
    decision->cause = card->cause ? arena_text(decision->arena, card->cause) : NULL;
    return NULL;
}

static struct error *decide(struct api *api, json_t *metadata, struct decision *out)
{
    const struct query_shape *shape = api_find_shape("gate");
    http_fields parameters = {0};
    const char *key;
    json_t *value;
    json_object_foreach(metadata, key, value)
    {
        if (!json_is_string(value))
            return error_new(ERROR_USAGE, "the metadata's %s is not a string", key);
        /* A map cannot repeat a key. */
        const char *text = json_string_value(value);
        bool is_list = text_equal(key, "tolerance") && *text;
        text_vector values = is_list ? text_split(out->arena, text, ' ') : (text_vector){&text, 1};
        for (size_t i = 0; i < values.count; i++)
            VECTOR_PUSH(out->arena, &parameters, (struct http_field){key, values.items[i]});
    }
    struct api_query query;
    TRY(query_parse(out->arena, shape, &parameters, &query));
    TRY(query_complete(out->arena, shape, &query));
    struct error *error = api_ask(api, query.request, read_decision, out);
    if (!error || error->kind != ERROR_NOT_FOUND)
        return error;
    /* A canary is a service of its own, which the store does not know before its first scrape. */
    out->outcome = GATE_UNDECIDED;
    out->reason = arena_text(out->arena, error->message);
    error_free(error);
    return NULL;
}

static struct error *hook_answer(void *context, const struct route *route,
                                 const struct http_call *call, struct http_response *response)
{
    struct flagger *flagger = context;
    enum gate_outcome wanted = *(const enum gate_outcome *)route->detail;
    SCOPED(json_release) json_t *payload = NULL;
    TRY(http_read_json(call, &payload));
    const char *name = arena_printf(call->arena, "%s/%s", json_get_text(payload, "namespace") ?: "",
                                    json_get_text(payload, "name") ?: "");
    struct decision decision = {call->arena,
                                note_revision(flagger, name, json_get_text(payload, "checksum"))};
    struct error *error = decide(flagger->api, json_object_get(payload, "metadata"), &decision);
    /* Flagger shows nobody what these hooks answer. */
    if (error || wanted == GATE_PASSED || decision.outcome == wanted)
        log_event(error ? LOG_LEVEL_WARN : LOG_LEVEL_INFO, "Flagger asked", "canary", name, "hook",
                  text_base_name(route->path), "outcome",
                  error ? NULL : gate_outcome_name(decision.outcome), "reason", decision.reason,
                  "cause", decision.cause, "error", error ? error->message : NULL, NULL);
    if (error)
        return error;
    SCOPED(json_release) json_t *document = json_object();
    json_put_integer(document, "version", 1);
    json_put_text(document, "outcome", gate_outcome_name(decision.outcome));
    json_put_text(document, "reason", decision.reason);
    json_put_text(document, "cause", decision.cause);
    http_set_json(response, document);
    response->status = decision.outcome == wanted ? HTTP_OK : HTTP_CONFLICT;
    return NULL;
}

const struct route flagger_routes[] = {
    {"POST", "/api/v1/flagger/promote", PRIVILEGE_READ, hook_answer,
     &(const enum gate_outcome){GATE_PASSED}},
    {"POST", "/api/v1/flagger/rollback", PRIVILEGE_READ, hook_answer,
     &(const enum gate_outcome){GATE_FAILED}},
    {0},
};
