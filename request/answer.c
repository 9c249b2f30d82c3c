#include "request/answer.h"

#include "base/base64.h"
#include "base/text.h"
#include "diff/analysis/source.h"
#include "diff/memory_results.h"
#include "diff/scorecard.h"

enum { WIDEST_TERMINAL = 1000 };

static const char *const output_names[OUTPUT_COUNT] = {"json", "html", "profile", "report"};

void answer_release(struct answer *answer)
{
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        buffer_release(&answer->outputs[i]);
    arena_release(&answer->arena);
    *answer = (struct answer){0};
}

void answer_prepare(const struct answer_plan *plan, struct request *request)
{
    request->wants_stacks =
        plan->wants[OUTPUT_HTML] || (plan->wants[OUTPUT_JSON] && request->report.lists_stacks);
    request->wants_html = plan->wants[OUTPUT_HTML];
    request->wants_profile = plan->wants[OUTPUT_PROFILE];
    request->wants_saved = plan->wants_saved;
}

static text_vector result_warnings(const struct result *result)
{
    switch (result->type) {
    case RESULT_DIFF:
        return result->diff->warnings;
    case RESULT_GATE:
        return result->scorecard->warnings;
    case RESULT_TOP:
        return result->top->warnings;
    case RESULT_HISTORY:
        return result->history->warnings;
    case RESULT_LEAKS:
        return result->leaks->warnings;
    case RESULT_FLEET:
        return result->fleet->warnings;
    case RESULT_WHY:
        return result->why->warnings;
    case RESULT_SOURCE:
        return result->source->warnings;
    default:
        return (text_vector){0};
    }
}

static int exit_status_of(const struct request *request, const struct result *result)
{
    if (request->type == REQUEST_CHECK)
        return (int)(result->type == RESULT_LEAKS ? result->leaks->gate : result->diff->gate)
            ->outcome;
    return result->type == RESULT_GATE ? (int)result->scorecard->outcome : 0;
}

struct error *answer_render(const struct answer_plan *plan, const struct request *request,
                            const struct result *result, struct answer *out)
{
    text_vector warnings = result_warnings(result);
    for (size_t i = 0; i < warnings.count; i++)
        VECTOR_PUSH(&out->arena, &out->warnings, arena_text(&out->arena, warnings.items[i]));
    out->exit_status = exit_status_of(request, result);
    if (result->type == RESULT_GATE && result->scorecard->outcome == GATE_UNDECIDED &&
        result->scorecard->may_change)
        out->waiting_for = arena_text(&out->arena, result->scorecard->reason);
    const struct result profile = {RESULT_PROFILE, .profile = result->profile};
    if (plan->wants[OUTPUT_PROFILE] && !result->profile)
        return error_new(ERROR_USAGE, "this report has no profile to save");
    for (enum output i = 0; i < OUTPUT_COUNT; i++) {
        struct report_options options = request->report;
        options.format = i == OUTPUT_JSON   ? FORMAT_JSON
                         : i == OUTPUT_HTML ? FORMAT_HTML
                                            : options.format;
        if (plan->wants[i])
            TRY(report_render(i == OUTPUT_PROFILE ? &profile : result, &options, &out->outputs[i]));
    }
    return NULL;
}

void answer_plan_to_json(const struct answer_plan *plan, const struct report_options *report,
                         json_t *document)
{
    json_t *wants = json_put(document, "outputs", json_object());
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        json_put_bool(wants, output_names[i], plan->wants[i]);
    json_put_bool(document, "saved", plan->wants_saved);
    json_put_bool(document, "colour", report->has_colour);
    json_put_count(document, "width", report->width);
    json_put_text(document, "repeated_flags", report->repeated_flags);
}

struct answer_plan answer_plan_from_json(const json_t *document, struct report_options *report)
{
    struct answer_plan plan = {.wants_saved = json_is_true(json_object_get(document, "saved"))};
    const json_t *wants = json_object_get(document, "outputs");
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        plan.wants[i] = json_is_true(json_object_get(wants, output_names[i]));
    json_int_t width = json_integer_value(json_object_get(document, "width"));
    report->has_colour = json_is_true(json_object_get(document, "colour"));
    report->width = (size_t)MIN(MAX(width, 0), WIDEST_TERMINAL);
    report->repeated_flags = json_get_text(document, "repeated_flags");
    return plan;
}

json_t *answer_to_json(const struct answer_plan *plan, const struct answer *answer)
{
    json_t *document = json_object();
    json_put_integer(document, "version", 1);
    json_put_integer(document, "exit_status", answer->exit_status);
    json_put_text(document, "waiting_for", answer->waiting_for);
    json_t *warnings = json_put(document, "warnings", json_array());
    for (size_t i = 0; i < answer->warnings.count; i++)
        json_push(warnings, json_from_text(answer->warnings.items[i]));
    json_t *outputs = json_put(document, "outputs", json_object());
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        SCOPED(buffer_release) struct buffer text = {0};
        base64_encode(buffer_bytes(&answer->outputs[i]), &text);
        if (plan->wants[i])
            json_put_text(outputs, output_names[i], buffer_text(&text));
    }
    return document;
}

struct error *answer_from_json(const struct answer_plan *plan, const json_t *document,
                               struct answer *out)
{
    struct arena *arena = &out->arena;
    const json_t *status = json_object_get(document, "exit_status"),
                 *warnings = json_object_get(document, "warnings");
    json_int_t number = json_is_integer(status) ? json_integer_value(status) : -1;
    bool is_whole = number == GATE_PASSED || number == GATE_FAILED || number == GATE_UNDECIDED;
    for (size_t i = 0; is_whole && i < OUTPUT_COUNT; i++) {
        const char *text = json_get_text(json_object_get(document, "outputs"), output_names[i]);
        struct bytes content = {0};
        is_whole = !plan->wants[i] || (text && base64_decode(arena, text, &content));
        if (content.size)
            buffer_add(&out->outputs[i], content.data, content.size);
    }
    if (!is_whole)
        return error_new(ERROR_BAD_INPUT, "the answer is not that of a pprof-diff server");
    const char *waiting_for = json_get_text(document, "waiting_for");
    out->exit_status = (int)number;
    out->waiting_for = waiting_for ? arena_text(arena, waiting_for) : NULL;
    for (size_t i = 0; i < json_array_size(warnings); i++)
        VECTOR_PUSH(arena, &out->warnings,
                    arena_text(arena, json_string_value(json_array_get(warnings, i)) ?: ""));
    return NULL;
}
