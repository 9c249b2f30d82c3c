#include "report/formats.h"

#include "profile/parse.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/json/json.h"
#include "report/pictures/dot.h"
#include "report/pictures/flamegraph.h"
#include "report/pictures/folded.h"
#include "report/text/text.h"

#define TABLE_FORMAT_NAMES "text", "json", "markdown", "csv", "html"

static const char *const table_format_names[] = {TABLE_FORMAT_NAMES, NULL};
static const char *const format_names[] = {
    TABLE_FORMAT_NAMES, "flamegraph", "folded", "dot", "svg", "pdf", NULL,
};
static const char *const flame_layout_names[] = {"new", "change", NULL};

static struct error *parse_fraction(struct arena *arena, const struct flag *flag, const char *text,
                                    void *field)
{
    (void)arena;
    (void)flag;
    char *end;
    double fraction = strtod(text, &end);
    if (end > text && *end == '%') {
        fraction /= 100;
        end++;
    }
    if (end == text || *end || !(fraction >= 0 && fraction <= 1))
        return error_new(ERROR_USAGE, "'%s' is not a fraction from 0 to 1; write 0.005 or 0.5%%",
                         text);
    *(double *)field = fraction;
    return NULL;
}

#define OPTION(field) offsetof(struct report_options, field)

const struct flag table_format_flags[] = {
    {"format", "FORMAT", "text", flag_parse_choice, OPTION(format),
     "text, json, markdown, csv or html", .choices = table_format_names},
    {0},
};

const struct flag picture_format_flags[] = {
    {"format", "FORMAT", "text", flag_parse_choice, OPTION(format),
     "text, json, markdown, csv, html or folded; flamegraph, an SVG; or the call graph as dot, svg "
     "or pdf",
     .choices = format_names},
    {0},
};

const struct flag picture_flags[] = {
    {"flame-width", "BY", "new", flag_parse_choice, OPTION(flame_layout),
     "what a frame's width shows in a flame graph: the newer side, or the change",
     .choices = flame_layout_names},
    {"nodecount", "N", "80", flag_parse_count, OPTION(graph.node_count),
     .help = "draw at most N functions in a call graph; 0 is all"},
    {"nodefraction", "F", "0.005", parse_fraction, OPTION(graph.node_fraction),
     .help = "leave functions below F of the total, or of the net change, out of a call graph"},
    {"edgefraction", "F", "0.001", parse_fraction, OPTION(graph.edge_fraction),
     .help = "leave calls below F of the same out of a call graph"},
    {"stacks", NULL, NULL, flag_parse_bool, OPTION(lists_stacks),
     .help = "list every stack in JSON"},
    {0},
};

bool report_needs_stacks(const struct report_options *options)
{
    return options->format >= FORMAT_HTML ||
           (options->format == FORMAT_JSON && options->lists_stacks);
}

static void render_json(const struct result *result, bool lists_stacks, struct buffer *out)
{
    SCOPED(json_release) json_t *document = report_to_json(result, lists_stacks);
    json_write(document, !lists_stacks, out);
}

static void render_flamegraph(const struct result *result, const struct report_options *options,
                              struct buffer *out)
{
    SCOPED(buffer_release) struct buffer title = {0};
    if (result->type == RESULT_DIFF)
        buffer_printf(&title, "%s: %s → %s", verdict_name(result->diff->verdict),
                      result->diff->sides[0].selector, result->diff->sides[1].selector);
    else
        buffer_add_text(&title, result->top->side.selector);
    flamegraph_render(result_stacks(result), buffer_text(&title), options, out);
}

struct error *report_render(const struct result *result, const struct report_options *options,
                            struct buffer *out)
{
    if (result->type == RESULT_PROFILE)
        return profile_write(result->profile, out);
    const struct stack_set *stacks = result_stacks(result);
    if (options->format >= FORMAT_FLAMEGRAPH && !stacks && result->type == RESULT_DIFF)
        return error_new(ERROR_NOT_FOUND,
                         "a side has too little data, so there is nothing to draw");
    if (options->format >= FORMAT_FLAMEGRAPH && !stacks)
        return error_new(ERROR_USAGE,
                         "--format %s draws the stacks of diff, check or top; "
                         "for this report use text, json, markdown, csv or html",
                         format_names[options->format]);
    switch (options->format) {
    case FORMAT_TEXT:
    case FORMAT_MARKDOWN:
        text_render(result, options, out);
        break;
    case FORMAT_JSON:
        render_json(result, options->lists_stacks, out);
        break;
    case FORMAT_CSV:
        csv_render(result, out);
        break;
    case FORMAT_HTML:
        return html_render(result, options, out);
    case FORMAT_FLAMEGRAPH:
        render_flamegraph(result, options, out);
        break;
    case FORMAT_FOLDED:
        folded_render(stacks, out);
        break;
    case FORMAT_DOT:
        dot_render(result, &options->graph, out);
        break;
    case FORMAT_SVG:
    case FORMAT_PDF:
        return dot_draw(result, &options->graph, format_names[options->format], out);
    }
    return NULL;
}
