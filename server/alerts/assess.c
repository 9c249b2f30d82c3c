#include "server/alerts/assess.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/text.h"
#include "diff/scorecard.h"
#include "request/run.h"

enum { ROW_COUNT = 10, DEATH_COUNT = 3 };

static const int64_t request_limit_ns = 20 * SECOND_NS;

struct asking {
    struct arena *arena;
    struct store *store;
    const struct alert_options *options;
    struct assessment out;
};

/* Frees the error. A service that lacks the data for a question is usual, and no error; nor is one
 * that has only CPU profiles, in which `leaks` refuses to look. */
static bool note_error(struct asking *asking, enum question question, struct error *error)
{
    if (error && error->kind != ERROR_NOT_FOUND &&
        !(question == QUESTION_LEAKS && error->kind == ERROR_USAGE))
        asking->out.errors[question] = arena_text(asking->arena, error->message);
    bool has_failed = error != NULL;
    error_free(error);
    return has_failed;
}

static const struct result *ask(struct asking *asking, enum question question,
                                enum request_type type, const char *side)
{
    struct arena *arena = asking->arena;
    struct request *request = request_new(arena, type);
    request->is_remote = true; /* so that no file can stand in for a side */
    request->store = asking->store;
    request->service = asking->out.service;
    request->diff.top_count = type == REQUEST_POSTMORTEM ? DEATH_COUNT : ROW_COUNT;
    request->deadline_monotonic_ns = clock_monotonic_ns() + request_limit_ns;
    if (type == REQUEST_GATE)
        alert_options_apply(asking->options, &request->gate);
    if (type == REQUEST_POSTMORTEM)
        request->since =
            arena_text(arena, time_format_rfc3339(clock_unix_ns() -
                                                  assessment_death_window_ns(asking->options))
                                  .text);
    if (side)
        VECTOR_PUSH(arena, &request->operands, side);
    struct result *result = ARENA_NEW(arena, struct result);
    SCOPED(allowance_end) struct allowance allowance;
    allowance_begin(&allowance);
    if (!note_error(asking, question, request_run(arena, request, result)))
        asking->out.answers[question] = result;
    return asking->out.answers[question];
}

/* `current` is the newer side of the gate, or NULL. */
static void ask_for_leaks(struct asking *asking, const struct service_info *service,
                          const struct side_summary *current)
{
    /* A leak ends with the release that had it. */
    int64_t since_unix_ns = service->last_unix_ns - asking->options->leak_window_ns;
    const char *side =
        current && current->first_unix_ns > since_unix_ns
            ? "current"
            : arena_printf(asking->arena, "%s..%s", time_format_rfc3339(since_unix_ns).text,
                           time_format_rfc3339(service->last_unix_ns + SECOND_NS).text);
    const struct result *leaks = ask(asking, QUESTION_LEAKS, REQUEST_LEAKS, side);
    acceptance_list acceptances = {0};
    if (!leaks || note_error(asking, QUESTION_LEAKS,
                             store_list_acceptances(asking->store, asking->arena, service->name,
                                                    &acceptances)))
        return;
    const char *release = leaks->leaks->side.release ?: current ? current->release : NULL;
    for (size_t i = 0; i < acceptances.count; i++)
        asking->out.is_leak_accepted |=
            acceptances.items[i].excuses_leaks && text_equal(acceptances.items[i].release, release);
}

struct assessment assess_service(struct arena *arena, struct store *store,
                                 const struct service_info *service,
                                 const struct alert_options *options)
{
    struct asking asking = {arena, store, options, {service->name}};
    const struct result *gate = NULL;
    if (service->release_count > 1) {
        gate = ask(&asking, QUESTION_GATE, REQUEST_GATE, NULL);
        ask(&asking, QUESTION_DIFF, REQUEST_DIFF, NULL);
    }
    ask_for_leaks(&asking, service, gate ? gate->scorecard->new : NULL);
    ask(&asking, QUESTION_DEATHS, REQUEST_POSTMORTEM, NULL);
    return asking.out;
}

int64_t assessment_death_window_ns(const struct alert_options *options)
{
    return MAX(HOUR_NS, 3 * options->interval_ns);
}

const char *assessment_error(const struct assessment *assessment)
{
    for (size_t i = 0; i < QUESTION_COUNT; i++)
        if (assessment->errors[i])
            return assessment->errors[i];
    return NULL;
}
