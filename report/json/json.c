/* The web page is drawn from these documents alone, so they hold every field of the result model.
 * A field, once released, keeps its name and meaning; docs/json.md lists them. */
#include "report/json/json.h"

#include "report/json/parts.h"
#include "report/renderers.h"

enum { JSON_VERSION = 1 };

static void put_result(json_t *document, const struct result *result)
{
    switch (result->type) {
    case RESULT_DIFF:
        put_diff(document, result->diff);
        break;
    case RESULT_GATE:
        put_scorecard(document, result->scorecard);
        break;
    case RESULT_MEMORY:
        put_memory(document, result->memory);
        break;
    case RESULT_POSTMORTEM:
        put_postmortem(document, result->postmortem);
        break;
    case RESULT_FLEET:
        put_fleet(document, result->fleet);
        break;
    case RESULT_TOP:
        put_top(document, result->top);
        break;
    case RESULT_HISTORY:
        put_history(document, result->history);
        break;
    case RESULT_LEAKS:
        put_leaks(document, result->leaks);
        break;
    case RESULT_WHY:
        put_why(document, result->why);
        break;
    case RESULT_SERVICES:
        put_services(document, result->services);
        break;
    case RESULT_RELEASES:
        put_releases(document, result->releases);
        break;
    case RESULT_SNAPSHOTS:
        put_snapshots(document, "snapshots", result->snapshots);
        break;
    case RESULT_STATUS:
        put_status(document, result->status);
        break;
    case RESULT_SOURCE:
        put_source(document, result->source);
        break;
    case RESULT_PROFILE:
        break;
    }
}

json_t *report_to_json(const struct result *result, bool lists_stacks)
{
    json_t *document = json_object();
    json_put_integer(document, "version", JSON_VERSION);
    json_put_text(document, "type", result_type_name(result->type));
    put_result(document, result);
    if (lists_stacks && result_stacks(result))
        put_stacks(document, result_stacks(result));
    return document;
}

struct error *json_render(const struct result *result, const struct report_options *options,
                          struct buffer *out)
{
    SCOPED(json_release) json_t *document = report_to_json(result, options->lists_stacks);
    json_write(document, !options->lists_stacks, out);
    return NULL;
}
