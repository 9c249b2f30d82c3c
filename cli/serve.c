/* `serve`: a collector and the server in one process. */
#include "base/log.h"
#include "base/text.h"
#include "cli/collect.h"
#include "server/server.h"

struct serve_options {
    struct server_options server;
    bool is_read_only;
    struct daemon_options collect;
};

#define FIELD(name) offsetof(struct serve_options, name)

static const struct flag serve_flags[] = {
    {"listen", "ADDRESS", "127.0.0.1:4040", flag_parse_text, FIELD(server.listen.address),
     "listen on HOST:PORT; beyond loopback this needs --token-file"},
    {"read-only", NULL, NULL, flag_parse_bool, FIELD(is_read_only),
     "only show a store or a cluster: no collecting, pushes or pruning"},
    {"push-token-file", "FILE", NULL, flag_parse_text, FIELD(server.listen.push_token_path),
     "accept the token in FILE for pushes, and for nothing else"},
    {"write-token-file", "FILE", NULL, flag_parse_text, FIELD(server.listen.write_token_path),
     "let the token in FILE also mark, accept, and profile a target on demand"},
    {0},
};

static const struct flag_group serve_groups[] = {
    {"Serving", serve_flags, 0},
    {"Access", listen_flags, FIELD(server.listen)},
    {"Queries", api_flags, FIELD(server.api)},
    {"Pushes", receiver_flags, FIELD(server.receiver)},
    COLLECT_FLAG_GROUPS(FIELD(collect)),
    {0},
};

static struct error *serve_read_only(const struct invocation *invocation,
                                     const struct api_subject *subject)
{
    const struct serve_options *options = invocation->options;
    SCOPED(server_close) struct server server = {0};
    struct store *store;
    if (options->collect.shipping.url)
        return error_new(ERROR_USAGE, "--ship needs a store in a file, and not --read-only");
    if (options->collect.alerts.alertmanager_urls.count ||
        options->collect.alerts.slack_webhook_path)
        return error_new(ERROR_USAGE, "alerts come from the collector that writes the store, and "
                                      "not from a cluster or with --read-only");
    if (options->collect.alerts.command)
        log_message("warning: --on-alert is ignored, since alerts come from the collector that "
                    "writes the store");
    if (options->server.listen.write_token_path)
        return error_new(ERROR_USAGE,
                         "--write-token-file needs a store in a file, and not --read-only");
    if (invocation->operands.count || options->collect.collector.config_path)
        return error_new(
            ERROR_USAGE,
            "serving a cluster or with --read-only collects nothing, so it takes no targets");
    TRY(store_open(subject->location, STORE_READ, &store));
    store_close(&store);
    TRY(server_open(&server, &options->server, subject));
    return server_run_alone(&server);
}

static struct error *serve_run(struct invocation *invocation)
{
    struct serve_options *options = invocation->options;
    struct api_subject subject = {
        .location = store_locate(invocation->arena, options->collect.db),
        .parse = options->collect.collector.ingest.parse,
    };
    options->collect.collector.urls = invocation->operands;
    if (options->collect.checks_config) {
        TRY(api_check(&options->server.api));
        return daemon_check(&options->collect, &options->server.listen);
    }
    if (options->is_read_only || store_is_cluster(subject.location))
        return serve_read_only(invocation, &subject);

    /* In this order, so that the server has answered its last push when the collector stops. */
    SCOPED(daemon_stop) struct daemon *run = NULL;
    SCOPED(server_close) struct server server = {0};
    TRY(server_open(&server, &options->server, &subject));
    TRY(daemon_start(&options->collect, &run));
    TRY(server_add_collector(&server, daemon_collector(run), subject.location,
                             (struct metrics_source){daemon_write_metrics, run}));
    TRY(server_start(&server));
    return collect_until_stopped(invocation, run);
}

const struct command serve_command = {
    .name = "serve",
    .operands = "[[SERVICE=]URL...]",
    .max_operands = SIZE_MAX,
    .summary = "Collect, take pushed profiles, and show the history in a browser",
    .description = "Serves the web page, the HTTP API under /api/v1, /metrics, /healthz, and the\n"
                   "routes to which Pyroscope's clients and Grafana Alloy push. With URLs or\n"
                   "--config it also polls them, exactly as 'collect' does.\n"
                   "\n"
                   "It listens on loopback. Any other address needs --token-file, or --no-auth.\n",
    .examples = "# Browse what is stored, at http://127.0.0.1:4040\n"
                "pprof-diff serve\n"
                "# Collect meanwhile\n"
                "pprof-diff serve api=http://localhost:6060\n"
                "# For the whole team\n"
                "pprof-diff serve --config targets.yml --listen :4040 --token-file token\n",
    .groups = serve_groups,
    .options_bytes = sizeof(struct serve_options),
    .run = serve_run,
};
