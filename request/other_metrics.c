/* An HTML report is one file with no server behind it, so it holds every metric's answer. */
#include "base/text.h"
#include "diff/analysis/analysis.h"
#include "request/session.h"

/* Beyond this, the file and the wait for it would be several times too long. */
enum { MOST_STACK_COUNT = 20000 };

static const struct measure *measure_of(const struct result *result)
{
    return result->type == RESULT_DIFF ? &result->diff->measure : &result->top->measure;
}

static struct error *answer_like(struct arena *arena, const struct result *model,
                                 struct side **sides, const struct diff_options *options,
                                 struct result *out)
{
    if (model->type == RESULT_DIFF) {
        struct diff_result *diff = ARENA_NEW(arena, struct diff_result);
        *out = (struct result){RESULT_DIFF, .diff = diff};
        return diff_compare(arena, sides, model->diff->side_count,
                            &(struct compare_request){options, NULL, DETAIL_FUNCTIONS}, diff);
    }
    struct top_result *top = ARENA_NEW(arena, struct top_result);
    struct inputs inputs;
    *out = (struct result){RESULT_TOP, .top = top};
    TRY(inputs_open_calibrated(arena, sides, 1, options,
                               (struct inputs_plan){.default_by = BY_LEAF},
                               (struct calibration_request){0}, &inputs));
    return top_list(&inputs, DETAIL_FUNCTIONS, top);
}

void session_add_other_metrics(struct session *session, struct side **sides, struct result *result)
{
    const struct request *request = session->request;
    const struct stack_set *stacks = result_stacks(result);
    if ((!request->wants_html && request->report.format != FORMAT_HTML) || !stacks ||
        stacks->stacks.count > MOST_STACK_COUNT)
        return;
    const struct measure *shown = measure_of(result);
    struct result *others = ARENA_ARRAY(session->arena, struct result, shown->metrics.count);
    result->other_metrics = others;
    for (size_t i = 0; i < shown->metrics.count; i++) {
        if (text_equal(shown->metrics.items[i], shown->metric))
            continue;
        struct diff_options *options = arena_copy(session->arena, &request->diff, sizeof *options);
        options->metric = shown->metrics.items[i];
        struct result *other = &others[result->other_metric_count];
        /* A metric that the flags do not fit is left out: nobody asked for it. */
        SCOPED(error_release)
        struct error *error = answer_like(session->arena, result, sides, options, other);
        result->other_metric_count += !error && (!options->min_change.is_given ||
                                                 text_equal(measure_of(other)->unit, shown->unit));
    }
}
