#include "report/formats.h"

#include "base/text.h"
#include "profile/parse.h"

static const struct format_info formats[] = {
#define TABLE_FORMAT(constant, name, note, ...) {name, __VA_ARGS__},
#define PICTURE_FORMAT(constant, name, note, ending, type, traits, render) \
    {name, ending, type, (traits) | USES_STACKS | IS_PICTURE, render},
#include "report/formats.def"
};

static const char *const table_format_names[] = {
#define TABLE_FORMAT(constant, name, ...) name,
#define PICTURE_FORMAT(...)
#include "report/formats.def"
    NULL};

static const char *const format_names[] = {
#define TABLE_FORMAT(constant, name, ...) name,
#define PICTURE_FORMAT TABLE_FORMAT
#include "report/formats.def"
    NULL};

/* Each name follows a comma and a space, so the lists begin at LIST_START. */
enum { LIST_START = 2 };

static const char table_format_list[] =
#define TABLE_FORMAT(constant, name, note, ...) ", " name note
#define PICTURE_FORMAT(...)
#include "report/formats.def"
    ;

static const char format_list[] =
#define TABLE_FORMAT(constant, name, note, ...) ", " name note
#define PICTURE_FORMAT TABLE_FORMAT
#include "report/formats.def"
    ;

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
    {"format", "FORMAT", "text", flag_parse_choice, OPTION(format), &table_format_list[LIST_START],
     .choices = table_format_names},
    {0},
};

const struct flag picture_format_flags[] = {
    {"format", "FORMAT", "text", flag_parse_choice, OPTION(format), &format_list[LIST_START],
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

const struct format_info *format_info(enum format format)
{
    return &formats[format];
}

enum format format_of_path(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].ending && text_ends_with(path, formats[i].ending))
            return (enum format)i;
    return FORMAT_TEXT;
}

bool report_needs_stacks(const struct report_options *options)
{
    return formats[options->format].traits & USES_STACKS ||
           (options->format == FORMAT_JSON && options->lists_stacks);
}

struct error *report_render(const struct result *result, const struct report_options *options,
                            struct buffer *out)
{
    if (result->type == RESULT_PROFILE)
        return profile_write(result->profile, out);
    const struct format_info *format = &formats[options->format];
    if (!(format->traits & IS_PICTURE) || result_stacks(result))
        return format->render(result, options, out);
    if (result->type == RESULT_DIFF)
        return error_new(ERROR_NOT_FOUND,
                         "a side has too little data, so there is nothing to draw");
    return error_new(
        ERROR_USAGE,
        "--format %s draws the stacks of diff, check or top; for this report use one of %s",
        format->name, &table_format_list[LIST_START]);
}
