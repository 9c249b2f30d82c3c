/* What `memory`, `postmortem` and `fleet` are asked about. */
#include "diff/analysis/memory.h"

#include "base/clock.h"
#include "diff/analysis/postmortem.h"
#include "diff/side/candidates.h"
#include "request/fleet_review.h"
#include "request/session.h"

struct error *session_answer_memory(struct session *session, struct result *out)
{
    struct side *side;
    TRY(session_open_one_side(session, &side));
    struct memory_result *memory = ARENA_NEW(session->arena, struct memory_result);
    *out = (struct result){RESULT_MEMORY, .memory = memory};
    return memory_describe(session->arena, side, &session->request->diff, memory);
}

static struct error *parse_since(const struct request *request, int64_t *out)
{
    if (request->since)
        TRY_WRAP(time_parse(request->since, clock_unix_ns(), out), "--since");
    return NULL;
}

static struct error *open_services(struct session *session)
{
    TRY(session_need_store(session));
    return candidates_check_service(session->arena, session->store, session->request->service);
}

struct error *session_answer_postmortem(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    struct diff_options options = request_new(session->arena, REQUEST_LEAKS)->diff;
    options.by = request->diff.by;
    options.top_count = request->diff.top_count;
    options.warmup_ns = request->diff.warmup_ns;
    struct postmortem_request question = {.service = request->service, .options = &options};
    TRY(parse_since(request, &question.since_unix_ns));
    if (request->until)
        TRY_WRAP(time_parse(request->until, clock_unix_ns(), &question.until_unix_ns), "--until");
    struct side *side = NULL;
    TRY(request->operands.count ? session_open_one_side(session, &side) : open_services(session));
    if (side && !side->store)
        return error_new(ERROR_USAGE,
                         "%s does not show how processes ended; postmortem takes a stored side or "
                         "a directory",
                         side->selector);
    question.side = side;
    question.store = side ? side->store : session->store;
    struct postmortem_result *postmortem = ARENA_NEW(session->arena, struct postmortem_result);
    *out = (struct result){RESULT_POSTMORTEM, .postmortem = postmortem};
    return postmortem_list(session->arena, &question, postmortem);
}

struct error *session_answer_fleet(struct session *session, struct result *out)
{
    const struct request *gate = request_new(session->arena, REQUEST_GATE);
    struct diff_options options = gate->diff;
    options.top_count = 1;
    struct fleet_request question = {.options = &options, .gate = &gate->gate};
    TRY(parse_since(session->request, &question.since_unix_ns));
    TRY(open_services(session));
    question.store = session->store;
    struct fleet_result *fleet = ARENA_NEW(session->arena, struct fleet_result);
    *out = (struct result){RESULT_FLEET, .fleet = fleet};
    return fleet_review(session->arena, session->request, &question, fleet);
}
