#include "request/run.h"
#include "base/text.h"
#include "diff/analysis/analysis.h"
#include "diff/analysis/baseline.h"
#include "diff/analysis/check.h"
#include "diff/analysis/leaks.h"
#include "diff/stats/call_tree.h"
#include "request/session.h"

/* The operands from `first` on. */
static text_vector operands_from(const struct request *request, size_t first)
{
    const text_vector *all = &request->operands;
    return all->count > first ? (text_vector){all->items + first, all->count - first, 0}
                              : (text_vector){0};
}

static enum stack_detail wanted_stacks(const struct request *request)
{
    return request->wants_stacks || report_needs_stacks(&request->report) ? DETAIL_FUNCTIONS
                                                                          : DETAIL_NONE;
}

static struct error *keep_profile(struct session *session, struct side *side, struct result *out)
{
    return session->request->wants_profile
               ? export_profile(session->arena, side, &session->request->diff, &out->profile)
               : NULL;
}

/* `check v2` just after the deploy of v2 reads well, but a lone operand is the baseline. */
static void mind_lone_current(struct arena *arena, struct diff_result *diff)
{
    const struct side_summary *base = &diff->sides[0], *new = &diff->sides[1];
    if (!base->release || !text_equal(base->service, new->service) ||
        !text_equal(base->release, new->release) || base->snapshot_count != new->snapshot_count)
        return;
    const char *reason =
        arena_printf(arena,
                     "a lone side is the baseline, and %s is current, so it was compared with "
                     "itself; put previous before it",
                     base->selector);
    VECTOR_PUSH(arena, &diff->warnings, reason);
    if (diff->gate)
        gate_add(arena, diff->gate, (struct gate_rule){"data", GATE_UNDECIDED, reason});
}

static struct error *answer_diff(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    if (request->diff.limit)
        return error_new(ERROR_USAGE, "--limit goes with --leaks; for a budget, use --max-growth");
    struct side **sides;
    size_t count;
    TRY(session_open_compared_sides(session, request->operands, &sides, &count));
    struct diff_result *diff = ARENA_NEW(session->arena, struct diff_result);
    *out = (struct result){RESULT_DIFF, .diff = diff};
    struct compare_request comparison = {&request->diff,
                                         request->type == REQUEST_CHECK ? &request->gate : NULL,
                                         wanted_stacks(request)};
    TRY(diff_compare(session->arena, sides, count, &comparison, diff));
    if (request->operands.count + (request->compare != NULL) == 1)
        mind_lone_current(session->arena, diff);
    if (diff->gate)
        TRY(session_qualify_check(session, sides, diff));
    session_add_other_metrics(session, sides, out);
    return keep_profile(session, sides[1], out);
}

static struct error *answer_leaks(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    if (request->compare || request->gate.budgets.count || request->gate.max_growth.is_given ||
        request->gate.fail_on)
        return error_new(ERROR_USAGE, "--leaks looks at one side, so it takes no --compare, "
                                      "--fail-on or budget; run two checks");
    struct side *side;
    TRY(session_open_one_side(session, &side));
    struct leaks_result *leaks = ARENA_NEW(session->arena, struct leaks_result);
    *out = (struct result){RESULT_LEAKS, .leaks = leaks};
    TRY(leaks_find(session->arena, side, &request->diff,
                   request->type == REQUEST_CHECK ? LEAKS_FOR_CHECK : LEAKS_FOR_REPORT, leaks));
    return keep_profile(session, side, out);
}

static struct error *answer_top(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    struct side *side;
    struct inputs inputs;
    TRY(session_open_one_side(session, &side));
    TRY(inputs_open_calibrated(session->arena, &side, 1, &request->diff,
                               (struct inputs_plan){.default_by = BY_LEAF},
                               (struct calibration_request){0}, &inputs));
    struct top_result *top = ARENA_NEW(session->arena, struct top_result);
    *out = (struct result){RESULT_TOP, .top = top};
    TRY(top_list(&inputs, wanted_stacks(request), top));
    if (request->wants_saved)
        TRY(baseline_write(session->arena, side, &request->diff, &top->saved));
    session_add_other_metrics(session, &side, out);
    return keep_profile(session, side, out);
}

static struct error *answer_export(struct session *session, struct result *out)
{
    struct side *side;
    TRY(session_open_one_side(session, &side));
    *out = (struct result){RESULT_PROFILE};
    return export_profile(session->arena, side, &session->request->diff, &out->profile);
}

static struct error *answer_history(struct session *session, struct result *out)
{
    struct history_result *history = ARENA_NEW(session->arena, struct history_result);
    *out = (struct result){RESULT_HISTORY, .history = history};
    return session_answer_history(session, history);
}

static struct error *answer_why(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    if (!request->operands.count || !*request->operands.items[0])
        return error_new(ERROR_USAGE, "why needs the name of a function");
    struct side **sides;
    size_t count;
    TRY(session_open_compared_sides(session, operands_from(request, 1), &sides, &count));
    struct why_result *why = ARENA_NEW(session->arena, struct why_result);
    const struct diff_options *row_options;
    *out = (struct result){RESULT_WHY, .why = why};
    SCOPED(arena_release) struct arena side_data = {0};
    sides[0]->arena = sides[1]->arena = &side_data;
    TRY(why_explain(session->arena, sides, request->operands.items[0], &request->diff, &row_options,
                    why));
    arena_release(&side_data); /* to make room for those of the history */
    if (!row_options || !why->sides[1].service ||
        !text_equal(why->sides[0].service, why->sides[1].service))
        return NULL;
    return session_trace_row(session, row_options, why);
}

static struct error *answer_source(struct session *session, struct result *out)
{
    const struct request *request = session->request;
    text_vector texts = operands_from(request, 1);
    if (!request->operands.count || texts.count > 2)
        return error_new(ERROR_USAGE, "source takes a regular expression, then one side or two");
    if (!texts.count)
        VECTOR_PUSH(session->arena, &texts, "current");
    struct side **sides;
    struct inputs inputs;
    const struct stack_set *stacks;
    TRY(session_open_sides(session, texts.items, texts.count, &sides));
    TRY(inputs_open_calibrated(session->arena, sides, texts.count, &request->diff,
                               (struct inputs_plan){.default_by = BY_LEAF},
                               (struct calibration_request){0}, &inputs));
    TRY(inputs_need_values(&inputs));
    TRY(call_tree_collect(&inputs, NULL,
                          request->source.disassemble ? DETAIL_ADDRESSES : DETAIL_LINES, &stacks));
    struct side_summary *summaries = ARENA_ARRAY(session->arena, struct side_summary, texts.count);
    for (size_t i = 0; i < texts.count; i++)
        summaries[i] = inputs.sides[i].summary;
    struct source_options options = request->source;
    options.top_count = request->diff.top_count;
    options.sides = summaries;
    *out = (struct result){RESULT_SOURCE};
    return source_annotate(session->arena, stacks, request->operands.items[0], &options,
                           request->parse.binary_path, &out->source);
}

struct error *request_run(struct arena *arena, const struct request *request, struct result *out)
{
    static struct error *(*const answers[])(struct session *, struct result *) = {
        [REQUEST_DIFF] = answer_diff,
        [REQUEST_CHECK] = answer_diff,
        [REQUEST_GATE] = session_answer_gate,
        [REQUEST_HISTORY] = answer_history,
        [REQUEST_LEAKS] = answer_leaks,
        [REQUEST_WHY] = answer_why,
        [REQUEST_TOP] = answer_top,
        [REQUEST_SOURCE] = answer_source,
        [REQUEST_EXPORT] = answer_export,
        [REQUEST_LIST] = session_answer_list,
        [REQUEST_STATUS] = session_answer_status,
        [REQUEST_MEMORY] = session_answer_memory,
        [REQUEST_POSTMORTEM] = session_answer_postmortem,
        [REQUEST_FLEET] = session_answer_fleet,
    };
    SCOPED(session_close) struct session session = {.arena = arena, .request = request};
    return answers[request->checks_leaks ? REQUEST_LEAKS : request->type](&session, out);
}
