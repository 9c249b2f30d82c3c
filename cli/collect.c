#include "cli/collect.h"

#include "server/http/metrics_listener.h"

struct options {
    struct daemon_options collect;
    struct listen_options listen;
};

static const struct flag metrics_flags[] = {
    {"listen", "ADDRESS", NULL, flag_parse_text, offsetof(struct listen_options, address),
     "serve /metrics and /healthz at ADDRESS, such as 127.0.0.1:4041"},
    {0},
};

static const struct flag_group groups[] = {
    COLLECT_FLAG_GROUPS(offsetof(struct options, collect)),
    {"Serving metrics", metrics_flags, offsetof(struct options, listen)},
    {NULL, listen_flags, offsetof(struct options, listen)},
    {0},
};

struct error *collect_until_stopped(struct invocation *invocation, struct daemon *run)
{
    bool has_failed;
    TRY(daemon_wait(run, &has_failed));
    invocation->exit_status = has_failed ? EXIT_FAILED : EXIT_DONE;
    return NULL;
}

static struct error *run_collect(struct invocation *invocation)
{
    struct options *options = invocation->options;
    options->collect.collector.urls = invocation->operands;
    if (options->collect.checks_config)
        return daemon_check(&options->collect, &options->listen);
    if (!invocation->operands.count && !options->collect.collector.config_path)
        return error_new(ERROR_USAGE, "give a URL or --config FILE, as in: "
                                      "pprof-diff collect api=localhost:6060");
    /* The listener is declared last, so it closes first. */
    SCOPED(daemon_stop) struct daemon *run = NULL;
    struct metrics_source metrics = {.write = daemon_write_metrics};
    SCOPED(listener_close) struct listener *listener = NULL;
    if (options->listen.address)
        TRY(listener_open(&options->listen, &listener));
    TRY(daemon_start(&options->collect, &run));
    metrics.context = run;
    if (listener)
        TRY(metrics_listener_start(listener, &metrics));
    return collect_until_stopped(invocation, run);
}

const struct command collect_command = {
    .name = "collect",
    .operands = "[[SERVICE=]URL...]",
    .max_operands = SIZE_MAX,
    .summary = "Poll services for profiles, and store them",
    .description =
        "Polls each URL, and each target of --config, until it is stopped. A URL without\n"
        "a path, or a bare HOST:PORT, means its /debug/pprof/heap. Give every replica's\n"
        "own address, not that of a load balancer. Restarts and deploys are noticed by\n"
        "themselves; --release and 'pprof-diff mark' give releases better names.\n"
        "\n"
        "SIGHUP reads the configuration again. With --once or --count, the exit status\n"
        "is 1 if some target never answered with a profile; the rest is stored.\n",
    .examples = "pprof-diff collect api=10.0.0.5:6060 api=10.0.0.6:6060\n"
                "# From cron, or at the end of a load test\n"
                "pprof-diff collect api=localhost:6060 --once --gc --release 1.4\n"
                "# More than the heap\n"
                "pprof-diff collect localhost:6060 --profiles heap,goroutine,cpu\n"
                "# As a service\n"
                "pprof-diff collect --config parca.yaml --max-size 10GiB --listen 127.0.0.1:4041\n",
    .groups = groups,
    .options_bytes = sizeof(struct options),
    .run = run_collect,
};
