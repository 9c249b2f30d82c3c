/* The main thread of `collect` and `serve`. Signals are blocked in every thread and read here from
 * a descriptor, so nothing is ever interrupted half-way. */
#include "server/daemon.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "server/digester.h"
#include "server/http/listener.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define FIELD(name) offsetof(struct daemon_options, name)

enum { METRICS_FILE_PERIOD_MS = 15000 };

const struct flag daemon_flags[] = {
    {"check-config", NULL, NULL, flag_parse_bool, FIELD(checks_config),
     "check the configuration and the flags, show what would be polled, and exit"},
    {"metrics-file", "FILE", NULL, flag_parse_text, FIELD(metrics_path),
     "keep Prometheus metrics in FILE, for the node exporter's textfile collector"},
    {0},
};

struct daemon {
    struct arena arena;
    const struct daemon_options *options;
    struct collector *collector;
    struct alerts *alerts;
    struct shipping *shipping;
    struct digester *digester;
    int signals;
    bool is_metrics_file_failing;
    bool is_interrupted;
};

struct error *daemon_check(const struct daemon_options *options,
                           const struct listen_options *listen)
{
    if (!options->collector.config_path && !options->collector.urls.count)
        return error_new(ERROR_USAGE, "--check-config needs --config FILE, or URLs");
    SCOPED(buffer_release) struct buffer text = {0};
    if (listen->address)
        TRY(listener_check(listen));
    if (options->metrics_path)
        TRY(store_spare_file(options->metrics_path));
    TRY(shipping_check(&options->shipping));
    TRY(alerts_check(&options->alerts));
    TRY(collector_check(&options->collector, &text));
    return file_write("-", buffer_bytes(&text));
}

static int take_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    sigset_t taken;
    sigemptyset(&taken);
    sigaddset(&taken, SIGINT);
    sigaddset(&taken, SIGTERM);
    sigaddset(&taken, SIGHUP);
    sigprocmask(SIG_BLOCK, &taken, NULL);
    return signalfd(-1, &taken, SFD_CLOEXEC);
}

/* From now on it ends the program at once, which loses nothing that was committed. */
static void give_up_signal(int number)
{
    sigset_t given_up;
    sigemptyset(&given_up);
    sigaddset(&given_up, number);
    sigprocmask(SIG_UNBLOCK, &given_up, NULL);
}

struct error *daemon_start(const struct daemon_options *options, struct daemon **out)
{
    if (options->metrics_path)
        TRY(store_spare_file(options->metrics_path));
    TRY(alerts_check(&options->alerts));
    SCOPED(daemon_stop) struct daemon *run = memory_allocate(sizeof *run);
    *run = (struct daemon){.options = options};
    run->signals = take_signals();
    if (run->signals < 0)
        return error_from_errno("cannot take signals");
    const char *location = store_locate(&run->arena, options->db);
    TRY(shipping_start(location, &options->shipping, &run->shipping));
    TRY(collector_start(location, &options->collector, &run->collector));
    TRY(alerts_start(location, &options->alerts, run->collector, &run->alerts));
    run->digester = digester_start(location, 30 * SECOND_NS);
    *out = run;
    run = NULL;
    return NULL;
}

struct collector *daemon_collector(struct daemon *run)
{
    return run->collector;
}

void daemon_write_metrics(void *context, struct buffer *out)
{
    struct daemon *run = context;
    collector_write_metrics(run->collector, out);
    alerts_write_metrics(run->alerts, out);
    shipping_write_metrics(run->shipping, out);
}

static struct error *metrics_file_put(const char *path, const struct buffer *text)
{
    TRY_WRAP(file_write(path, buffer_bytes(text)), "%s", path);
    return NULL;
}

static struct error *write_metrics_file(struct daemon *run)
{
    const char *path = run->options->metrics_path;
    if (!path)
        return NULL;
    SCOPED(buffer_release) struct buffer text = {0};
    daemon_write_metrics(run, &text);
    return metrics_file_put(path, &text);
}

/* Logs the first of a row of failures, and frees the error. */
static void note_metrics_file(struct daemon *run, struct error *error)
{
    if (error && !run->is_metrics_file_failing)
        log_event(LOG_LEVEL_ERROR, "cannot write the metrics", "error", error->message, NULL);
    run->is_metrics_file_failing = error != NULL;
    error_free(error);
}

static void reload(struct daemon *run)
{
    SCOPED(error_release) struct error *error = collector_reload(run->collector);
    if (error)
        log_event(LOG_LEVEL_ERROR, "reload failed, and nothing changes", "error", error->message,
                  NULL);
    else
        log_event(LOG_LEVEL_INFO, "reloaded", "config", run->options->collector.config_path, NULL);
}

/* A run that went well is silent under cron, which mails any output. */
static void report_summary(const struct collector_summary *summary)
{
    if (!summary->target_count)
        log_message("no target was found");
    else if (summary->silent_count)
        log_message("%zu of %zu target%s never answered with a profile", summary->silent_count,
                    summary->target_count, text_plural(summary->target_count));
    if (summary->stored_count && isatty(STDERR_FILENO))
        log_message("stored %zu snapshot%s; see 'pprof-diff top latest' or 'pprof-diff history'",
                    summary->stored_count, text_plural(summary->stored_count));
}

static struct error *conclude(struct daemon *run, bool *out_has_failed)
{
    /* Every profile is stored by now, and retention and alerts can take long. */
    give_up_signal(SIGINT);
    give_up_signal(SIGTERM);
    struct collector_summary summary;
    SCOPED(error_release) struct error *error = collector_conclude(run->collector, &summary);
    if (alert_options_have_receiver(&run->options->alerts) || run->options->metrics_path)
        alerts_conclude(run->alerts);
    shipping_conclude(run->shipping);
    TRY(write_metrics_file(run));
    if (error)
        return error_new(error->kind, "%s", error->message);
    /* One of several shards may rightly have no target. */
    bool lacks_targets = !summary.target_count && run->options->collector.shard.count <= 1;
    if (summary.target_count || lacks_targets)
        report_summary(&summary);
    *out_has_failed = lacks_targets || summary.silent_count || summary.has_discovery_failed;
    return NULL;
}

struct error *daemon_wait(struct daemon *run, bool *out_has_failed)
{
    *out_has_failed = false;
    if (!collector_round_count(&run->options->collector))
        TRY(write_metrics_file(run));
    for (;;) {
        struct pollfd waits[] = {{run->signals, POLLIN},
                                 {collector_finished_descriptor(run->collector), POLLIN}};
        poll(waits, COUNT_OF(waits), METRICS_FILE_PERIOD_MS);
        if (waits[1].revents)
            return conclude(run, out_has_failed);
        struct signalfd_siginfo received = {0};
        if (waits[0].revents && read(run->signals, &received, sizeof received) < 0)
            return error_from_errno("cannot take signals");
        if (received.ssi_signo == SIGHUP)
            reload(run);
        note_metrics_file(run, write_metrics_file(run));
        if (received.ssi_signo == SIGINT || received.ssi_signo == SIGTERM) {
            log_event(LOG_LEVEL_INFO, "stopping", NULL);
            run->is_interrupted = true;
            return NULL;
        }
    }
}

/* The last shipment follows the last write, so the collector's own metrics are from before it. */
static void wind_up(struct daemon *run)
{
    const char *path = run->is_interrupted && run->shipping ? run->options->metrics_path : NULL;
    SCOPED(buffer_release) struct buffer metrics = {0};
    if (path) {
        collector_write_metrics(run->collector, &metrics);
        alerts_write_metrics(run->alerts, &metrics);
    }
    alerts_stop(&run->alerts);
    collector_stop(&run->collector);
    shipping_wind_up(run->shipping);
    if (!path)
        return;
    shipping_write_metrics(run->shipping, &metrics);
    note_metrics_file(run, metrics_file_put(path, &metrics));
}

void daemon_stop(struct daemon **run)
{
    struct daemon *stopping = *run;
    if (!stopping)
        return;
    /* A second Ctrl-C need not wait for the orderly end that the first asked for. */
    give_up_signal(SIGINT);
    digester_stop(&stopping->digester);
    wind_up(stopping);
    shipping_stop(&stopping->shipping);
    descriptor_close(&stopping->signals);
    arena_release(&stopping->arena);
    free(stopping);
    *run = NULL;
}
