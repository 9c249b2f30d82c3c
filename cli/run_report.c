#include "cli/run_report.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/remote_report.h"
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

/* Where each output goes; NULL if nowhere. */
struct destinations {
    const char *of[OUTPUT_COUNT];
};

static struct destinations destinations_of(const struct request *request)
{
    bool is_taken = text_equal(request->json_path, "-") || text_equal(request->html_path, "-") ||
                    text_equal(request->profile_path, "-");
    bool is_left_out = is_taken && is_standard_output(request->output_path);
    return (struct destinations){{[OUTPUT_JSON] = request->json_path,
                                  [OUTPUT_HTML] = request->html_path,
                                  [OUTPUT_PROFILE] = request->profile_path,
                                  [OUTPUT_REPORT] = is_left_out ? NULL : request->output_path ?: "-"}};
}

/* The files first: a reader of standard output may leave early. */
static struct error *write_outputs(const struct destinations *paths, const struct answer *answer)
{
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        if (paths->of[i])
            TRY_WRAP(file_write(paths->of[i], buffer_bytes(&answer->outputs[i])), "%s",
                     text_equal(paths->of[i], "-") ? "standard output" : paths->of[i]);
    return NULL;
}

static struct error *answer_here(const struct request *request, const struct answer_plan *plan,
                                 struct answer *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct result result;
    TRY(request_run(&arena, request, &result));
    return answer_render(plan, request, &result, out);
}

/* Asks until a gate decides or --wait is over. Each look but the last is forgotten. `server` may be
 * NULL. */
static struct error *answer_until_decided(const struct invocation *invocation,
                                          const struct remote *server,
                                          const struct answer_plan *plan, struct answer *out)
{
    const struct request *request = invocation->options;
    int64_t wait_ns = request->gate.wait_ns, deadline_ns = clock_monotonic_ns() + wait_ns;
    int64_t pause_ns = MIN(MAX(wait_ns / 120, SECOND_NS / 4), 15 * SECOND_NS), next_message_ns = 0;
    for (bool has_answered = false;;) {
        struct error *error =
            server ? remote_answer(server, invocation, plan, out) : answer_here(request, plan, out);
        int64_t now_ns = clock_monotonic_ns();
        has_answered |= !error;
        /* A server that has answered may be restarting. One that never did is a wrong address. */
        bool is_open = !error ? out->waiting_for != NULL
                              : error->kind == ERROR_BUSY ||
                                    (server && has_answered &&
                                     (error->kind == ERROR_IO || error->kind == ERROR_TIMEOUT));
        if (!is_open || now_ns >= deadline_ns)
            return error;
        if (now_ns >= next_message_ns) {
            log_message("undecided, with %s left: %s",
                        duration_format((deadline_ns - now_ns) / SECOND_NS * SECOND_NS).text,
                        error ? error->message : out->waiting_for);
            next_message_ns = now_ns + MINUTE_NS;
        }
        error_free(error);
        answer_release(out);
        int64_t sleep_ns = MIN(pause_ns, deadline_ns - now_ns);
        nanosleep(&(struct timespec){sleep_ns / SECOND_NS, sleep_ns % SECOND_NS}, NULL);
    }
}

struct error *run_report(struct invocation *invocation)
{
    struct request *request = invocation->options;
    request->type = invocation->command->request_type;
    request->operands = invocation->operands;
    request->report.repeated_flags = flags_to_repeat(invocation);
    TRY(spare_stores(request));
    TRY(spare_profiles(request));
    TRY(fit_to_destination(request, is_given(invocation, "format")));
    struct destinations paths = destinations_of(request);
    struct answer_plan plan = {.wants_saved = request->json_path ||
                                              (request->report.format == FORMAT_JSON &&
                                               !is_standard_output(request->output_path))};
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        plan.wants[i] = paths.of[i] != NULL;
    answer_prepare(&plan, request);
    const struct remote *server;
    TRY(remote_choose_for_report(invocation, &server));
    SCOPED(answer_release) struct answer answer = {0};
    SCOPED(error_release)
    struct error *error = answer_until_decided(invocation, server, &plan, &answer);
    for (size_t i = 0; i < answer.warnings.count; i++)
        log_message("warning: %s", answer.warnings.items[i]);
    if (error)
        return error_new(error->kind, "%s", error->message);
    invocation->exit_status = answer.exit_status;
    return write_outputs(&paths, &answer);
}
