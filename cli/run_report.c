#include "cli/run_report.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "diff/analysis/source.h"
#include "diff/scorecard.h"
#include "report/escape.h"
#include "request/file_side.h"
#include "request/run.h"

#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static bool is_standard_output(const char *path)
{
    return !path || text_equal(path, "-");
}

static bool is_given(const struct invocation *invocation, const char *name)
{
    for (size_t i = 0; i < invocation->given_flags.count; i++)
        if (text_equal(invocation->given_flags.items[i].flag->name, name))
            return true;
    return false;
}

static struct error *spare_stores(const struct request *request)
{
    const char *const paths[] = {request->output_path, request->json_path, request->html_path,
                                 request->profile_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i])
            TRY(store_spare_file(paths[i]));
    return NULL;
}

/* `top --json heap.pb.gz` is an easy slip, since other tools' --json takes no value. */
static struct error *spare_profiles(const struct request *request)
{
    const char *const destinations[][2] = {
        {request->json_path, "; for JSON on standard output, write --format json"},
        {request->html_path, "; for HTML on standard output, write --format html"},
        {request->type == REQUEST_EXPORT ? NULL : request->output_path, ""},
    };
    for (size_t i = 0; i < COUNT_OF(destinations); i++)
        if (destinations[i][0] && file_is_gzipped(destinations[i][0]))
            return error_new(ERROR_USAGE,
                             "the report would replace %s, which looks like a profile%s",
                             destinations[i][0], destinations[i][1]);
    return NULL;
}

static struct error *fit_to_destination(struct request *request, bool has_format)
{
    struct report_options *report = &request->report;
    /* A URL may hold a password. */
    report->store_path = request->db && !strstr(request->db, "://") ? request->db : NULL;
    if (!is_standard_output(request->output_path)) {
        report->format = has_format ? report->format : format_of_path(request->output_path);
        return NULL;
    }
    if (!isatty(STDOUT_FILENO))
        return NULL;
    if (request->type == REQUEST_EXPORT || format_info(report->format)->traits & IS_BINARY)
        return error_new(ERROR_USAGE, "this is binary and would garble the terminal; add -o FILE");
    struct winsize window;
    report->has_colour = text_is_empty(getenv("NO_COLOR")) && !text_equal(getenv("TERM"), "dumb");
    report->width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
    return NULL;
}

static bool shapes_figures(const struct flag *wanted)
{
    const struct flag *const tables[] = {noise_flags, comparison_flags, filter_flags, parse_flags};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct flag *flag = tables[i]; flag->name; flag++)
            if (flag == wanted)
                return true;
    return text_equal(wanted->name, "warmup");
}

/* A suggested command must show the same rows and figures as this one. */
static const char *flags_to_repeat(const struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const char *text = "";
    for (size_t i = 0; i < invocation->given_flags.count; i++) {
        const struct given_flag *given = &invocation->given_flags.items[i];
        if (!shapes_figures(given->flag))
            continue;
        text = arena_printf(arena, "%s --%s", text, given->flag->name);
        if (given->value)
            text = arena_printf(arena, "%s%c%s", text, given->flag->placeholder ? ' ' : '=',
                                escape_shell(arena, given->value));
    }
    return text;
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
    case RESULT_WHY:
        return result->why->warnings;
    case RESULT_SOURCE:
        return result->source->warnings;
    default:
        return (text_vector){0};
    }
}

static struct error *write_report(const struct result *result, struct report_options options,
                                  const char *path)
{
    SCOPED(buffer_release) struct buffer report = {0};
    TRY(report_render(result, &options, &report));
    TRY_WRAP(file_write(path, buffer_bytes(&report)), "%s",
             text_equal(path, "-") ? "standard output" : path);
    return NULL;
}

static struct error *write_copy(const struct result *result, struct report_options options,
                                enum format format, const char *path)
{
    options.format = format;
    return path ? write_report(result, options, path) : NULL;
}

/* The files first: a reader of standard output may leave early. */
static struct error *write_reports(const struct request *request, const struct result *result)
{
    TRY(write_copy(result, request->report, FORMAT_JSON, request->json_path));
    TRY(write_copy(result, request->report, FORMAT_HTML, request->html_path));
    TRY(write_copy(&(struct result){RESULT_PROFILE, .profile = result->profile}, request->report,
                   FORMAT_TEXT, request->profile_path));
    bool is_taken = text_equal(request->json_path, "-") || text_equal(request->html_path, "-") ||
                    text_equal(request->profile_path, "-");
    if (is_taken && is_standard_output(request->output_path))
        return NULL;
    return write_report(result, request->report, request->output_path ? request->output_path : "-");
}

/* Asks until a gate decides or --wait is over. Each look but the last is forgotten. */
static struct error *run_until_decided(struct arena *arena, const struct request *request,
                                       struct result *out)
{
    int64_t wait_ns = request->gate.wait_ns, deadline_ns = clock_monotonic_ns() + wait_ns;
    int64_t pause_ns = MIN(MAX(wait_ns / 120, SECOND_NS / 4), 15 * SECOND_NS), next_message_ns = 0;
    for (;;) {
        SCOPED(arena_release) struct arena look = {0};
        struct error *error = request_run(&look, request, out);
        int64_t now_ns = clock_monotonic_ns();
        bool is_open = error ? error->kind == ERROR_BUSY
                             : out->type == RESULT_GATE &&
                                   out->scorecard->outcome == GATE_UNDECIDED &&
                                   out->scorecard->may_change;
        if (!is_open || now_ns >= deadline_ns) {
            arena_adopt(arena, &look);
            return error;
        }
        if (now_ns >= next_message_ns) {
            log_message("undecided, with %s left: %s",
                        duration_format((deadline_ns - now_ns) / SECOND_NS * SECOND_NS).text,
                        error ? error->message : out->scorecard->reason);
            next_message_ns = now_ns + MINUTE_NS;
        }
        error_free(error);
        int64_t sleep_ns = MIN(pause_ns, deadline_ns - now_ns);
        nanosleep(&(struct timespec){sleep_ns / SECOND_NS, sleep_ns % SECOND_NS}, NULL);
    }
}

static int exit_status_of(const struct request *request, const struct result *result)
{
    if (request->type == REQUEST_CHECK)
        return (int)(result->type == RESULT_LEAKS ? result->leaks->gate : result->diff->gate)
            ->outcome;
    return result->type == RESULT_GATE ? (int)result->scorecard->outcome : EXIT_DONE;
}

struct error *run_report(struct invocation *invocation)
{
    struct request *request = invocation->options;
    request->type = invocation->command->request_type;
    request->operands = invocation->operands;
    request->wants_stacks =
        request->html_path || (request->json_path && request->report.lists_stacks);
    request->wants_profile = request->profile_path;
    request->report.repeated_flags = flags_to_repeat(invocation);
    TRY(spare_stores(request));
    TRY(spare_profiles(request));
    TRY(fit_to_destination(request, is_given(invocation, "format")));
    request->wants_saved = request->json_path || (request->report.format == FORMAT_JSON &&
                                                  !is_standard_output(request->output_path));
    struct result result;
    TRY(request->gate.wait_ns ? run_until_decided(invocation->arena, request, &result)
                              : request_run(invocation->arena, request, &result));
    text_vector warnings = result_warnings(&result);
    for (size_t i = 0; i < warnings.count; i++)
        log_message("warning: %s", warnings.items[i]);
    TRY(write_reports(request, &result));
    invocation->exit_status = exit_status_of(request, &result);
    return NULL;
}
