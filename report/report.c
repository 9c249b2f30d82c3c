#include "report/report.h"

#include "profile/parse.h"
#include "report/json.h"

static const char *const format_names[] = {
    "text", "json", "markdown", "csv", "html", "flamegraph", "folded", "dot", "svg", "pdf", NULL,
};
static const char *const flame_layout_names[] = {"new", "change", NULL};

#define OPTION(field) offsetof(struct report_options, field)

const struct flag report_flags[] = {
    {"format", "FORMAT", "text", flag_parse_choice, OPTION(format),
     "the form of the report; flamegraph is an SVG, and dot, svg and pdf are the call graph",
     .choices = format_names},
    {"flame-width", "BY", "new", flag_parse_choice, OPTION(flame_layout),
     "what a frame's width shows in a flame graph: the newer side, or the change",
     .choices = flame_layout_names},
    {"stacks", NULL, NULL, flag_parse_bool, OPTION(lists_stacks),
     .help = "list every stack in JSON"},
    {0},
};

bool report_needs_stacks(const struct report_options *options)
{
    return options->format >= FORMAT_HTML ||
           (options->format == FORMAT_JSON && options->lists_stacks);
}

struct error *report_render(const struct result *result, const struct report_options *options,
                            struct buffer *out)
{
    if (result->type == RESULT_PROFILE)
        return profile_write(result->profile, out);
    if (options->format != FORMAT_JSON)
        return error_new(ERROR_USAGE, "%s has no format '%s'", result_type_name(result->type),
                         format_names[options->format]);
    SCOPED(json_release) json_t *document = report_to_json(result, options->lists_stacks);
    json_write(document, !options->lists_stacks, out);
    return NULL;
}
