/* Chooses what to print for each type of result. */
#include "base/text.h"
#include "report/renderers.h"
#include "report/text/parts.h"

#include <ctype.h>

static void add_marker_part(struct buffer *out, const char *part)
{
    if (text_is_empty(part))
        return;
    buffer_add_char(out, ':');
    for (const char *at = part; *at; at++) {
        bool is_safe = isalnum((unsigned char)*at) || *at == '.' || (*at == '-' && at[1] != '-');
        buffer_add_char(out, is_safe ? *at : '_');
    }
}

/* A CI job finds its earlier comment by this line, so it names what is reported on and no figure.
 */
static void add_marker(struct buffer *out, const struct result *result)
{
    buffer_printf(out, "<!-- pprof-diff:%s", result_type_name(result->type));
    if (result->type == RESULT_DIFF) {
        add_marker_part(out, result->diff->sides[1].service);
        add_marker_part(out, result->diff->measure.metric);
    } else if (result->type == RESULT_GATE && result->scorecard->new) {
        add_marker_part(out, result->scorecard->new->service);
    } else if (result->type == RESULT_LEAKS) {
        add_marker_part(out, result->leaks->side.service);
        add_marker_part(out, result->leaks->measure.metric);
    }
    buffer_add_text(out, " -->\n");
}

static void print_result(struct printer *printer, const struct result *result)
{
    if (printer->is_markdown)
        add_marker(printer->out, result);
    switch (result->type) {
    case RESULT_DIFF:
        if (printer->is_markdown)
            print_diff_comment(printer, result->diff);
        else
            print_diff(printer, result->diff);
        break;
    case RESULT_GATE:
        print_scorecard(printer, result->scorecard);
        break;
    case RESULT_MEMORY:
        print_memory_report(printer, result->memory);
        break;
    case RESULT_POSTMORTEM:
        print_postmortem(printer, result->postmortem);
        break;
    case RESULT_FLEET:
        print_fleet(printer, result->fleet);
        break;
    case RESULT_TOP:
        print_top(printer, result->top);
        break;
    case RESULT_HISTORY:
        print_history(printer, result->history);
        break;
    case RESULT_LEAKS:
        print_leaks(printer, result->leaks);
        break;
    case RESULT_WHY:
        print_why(printer, result->why);
        break;
    case RESULT_SERVICES:
        print_services(printer, result->services);
        break;
    case RESULT_RELEASES:
        print_releases(printer, result->releases);
        break;
    case RESULT_SNAPSHOTS:
        print_snapshots(printer, result->snapshots);
        break;
    case RESULT_STATUS:
        print_status(printer, result->status);
        break;
    case RESULT_SOURCE:
        print_source(printer, result->source);
        break;
    case RESULT_PROFILE:
        break;
    }
}

static struct error *render(struct printer printer, const struct result *result,
                            const struct report_options *options)
{
    SCOPED(arena_release) struct arena arena = {0};
    printer.arena = &arena;
    printer.repeated_flags = options->repeated_flags ? options->repeated_flags : "";
    print_result(&printer, result);
    return NULL;
}

struct error *text_render(const struct result *result, const struct report_options *options,
                          struct buffer *out)
{
    struct printer printer = {.out = out,
                              .has_colour = options->has_colour,
                              .width = options->width,
                              .store_path = options->store_path};
    return render(printer, result, options);
}

struct error *markdown_render(const struct result *result, const struct report_options *options,
                              struct buffer *out)
{
    return render((struct printer){.out = out, .is_markdown = true}, result, options);
}
