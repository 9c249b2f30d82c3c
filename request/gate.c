/* The sides of `gate`, which may not be there yet; and what `check` borrows from it. */
#include "diff/analysis/gate.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/analysis/check.h"
#include "diff/side/candidates.h"
#include "diff/side/freshness.h"
#include "request/session.h"

/* A side that stands for whatever runs may be missing because nothing runs yet. A name that is
 * missing is a mistake, unless it is the one that is expected. */
static bool may_arrive(struct arena *arena, const char *text, const char *expected)
{
    struct selector selector;
    SCOPED(error_release) struct error *error = selector_parse(arena, text, &selector);
    return text_equal(text, expected) ||
           (!error && (selector.form == TARGET_CURRENT || selector.form == TARGET_PREVIOUS ||
                       text_equal(selector.target, expected)));
}

/* Finds out which side is missing. `missing` is the error of opening both. */
static struct error *answer_without_sides(struct session *session, const struct error *missing,
                                          struct scorecard *out)
{
    const struct request *request = session->request;
    const char *expected = request->gate.expected_release;
    text_vector texts = session_compared_texts(session, request->operands);
    struct side **new;
    SCOPED(error_release)
    struct error *no_new = session_open_sides(session, &texts.items[1], 1, &new);
    bool has_service = session->store && !request->service;
    if (session->store && request->service) {
        SCOPED(error_release)
        struct error *unknown =
            candidates_check_service(session->arena, session->store, request->service);
        has_service = !unknown;
    }
    /* A wrong path or service is a mistake too, unless a first deploy is announced. */
    if (!may_arrive(session->arena, texts.items[no_new ? 1 : 0], expected) ||
        (no_new && !has_service && !expected))
        return error_new(missing->kind, "%s", missing->message);
    const char *release = no_new ? NULL : side_summarize(new[0]).release;
    const char *reason =
        expected && !text_equal(release, expected)
            ? arena_printf(session->arena, "waiting for %s; %s", expected,
                           no_new ? no_new->message
                                  : arena_printf(session->arena, "%s is %s", texts.items[1],
                                                 release ?: "no one release"))
            : arena_printf(session->arena, "%s: %s",
                           no_new ? "the newer side is not there yet" : "there is no baseline",
                           (no_new ?: missing)->message);
    *out = gate_without_sides(session->arena, no_new ? NULL : new[0], reason);
    /* A baseline does not come by waiting, but the expected release brings one. */
    out->may_change = no_new || (expected && !text_equal(release, expected));
    return NULL;
}

struct error *session_answer_gate(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    struct gate_request question = {&request->diff, &request->gate, clock_unix_ns()};
    struct scorecard *card = ARENA_NEW(session->arena, struct scorecard);
    *out = (struct result){RESULT_GATE, .scorecard = card};
    TRY(gate_request_check(&question));
    struct side **sides;
    size_t count;
    struct error *error = session_open_compared_sides(session, request->operands, &sides, &count);
    if (!error)
        return gate_decide(session->arena, sides, &question, card);
    if (error->kind != ERROR_NOT_FOUND)
        return error;
    SCOPED(error_release) struct error *missing = error;
    return answer_without_sides(session, missing, card);
}

static struct error *mind_staleness(struct session *session, struct side *const sides[2],
                                    struct diff_result *diff)
{
    int64_t max_age_ns = session->request->gate.max_age_ns, now_ns = clock_unix_ns();
    for (size_t i = 0; i < 2; i++) {
        if (sides[i]->means_now && !max_age_ns)
            TRY(side_service_newest(sides[i], &now_ns));
        const char *reason =
            side_find_staleness(session->arena, sides[i], diff->measure.kind, now_ns, max_age_ns);
        if (reason)
            gate_add(session->arena, diff->gate,
                     (struct gate_rule){"data", GATE_UNDECIDED, reason});
    }
    return NULL;
}

static struct error *name_other_rises(struct session *session, struct side *const sides[2],
                                      struct diff_result *diff)
{
    struct request *usual = request_new(session->arena, REQUEST_GATE);
    usual->gate.min_age_ns = 0;
    usual->gate.max_age_ns = INT64_MAX;
    usual->diff.warmup_ns = session->request->diff.warmup_ns;
    usual->diff.discounts_traffic = session->request->diff.discounts_traffic;
    struct scorecard card;
    TRY(gate_decide(session->arena, sides,
                    &(struct gate_request){&usual->diff, &usual->gate, clock_unix_ns()}, &card));
    text_vector names = {0};
    for (size_t i = 0; i < card.signals.count; i++)
        if (card.signals.items[i].outcome == SIGNAL_FAILED)
            VECTOR_PUSH(session->arena, &names, card.signals.items[i].name);
    if (names.count)
        diff->gate->other_rises = arena_printf(
            session->arena, "this checks one metric, and 'pprof-diff gate' fails these sides on %s",
            text_join(session->arena, names.items, names.count, ", "));
    return NULL;
}

struct error *session_qualify_check(struct session *session, struct side *const sides[2],
                                    struct diff_result *diff)
{
    TRY(mind_staleness(session, sides, diff));
    bool has_signals = sides[0]->store && sides[1]->store && diff->has_noise_model;
    return has_signals && diff->gate->outcome != GATE_FAILED
               ? name_other_rises(session, sides, diff)
               : NULL;
}
