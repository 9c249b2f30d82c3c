#include "request/accept.h"

#include "cli/remote.h"

struct options {
    const char *db;
    struct remote_options remote;
    struct accept_request request;
};

static const struct flag_group groups[] = {
    {"Store", db_flags, offsetof(struct options, db)},
    {"Store", remote_flags, offsetof(struct options, remote)},
    {"Accepting", accept_flags, offsetof(struct options, request)},
    {0},
};

static struct error *run(struct invocation *invocation)
{
    struct options *options = invocation->options;
    options->request.release = invocation->operands.items[0];
    SCOPED(store_close) struct store *store = NULL;
    const struct remote *server;
    const char *outcome;
    TRY(remote_choose(invocation->arena, &options->remote, options->db, &server));
    if (!server)
        TRY(store_open(store_locate(invocation->arena, options->db), STORE_UPDATE, &store));
    TRY(server ? remote_write(server, invocation, &outcome)
               : accept_run(invocation->arena, store, &options->request, &outcome));
    return command_print_line(outcome);
}

const struct command accept_command = {
    .name = "accept",
    .operands = "RELEASE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Record that a release's rises are meant",
    .description =
        "The gate then passes what rose in this release, and quotes the reason. Drift is\n"
        "measured from the last accepted release. A release may be accepted before it is\n"
        "deployed. A leak still fails, unless --signals leak is given.\n",
    .examples = "pprof-diff accept release-1.5 --reason 'pages are rendered ahead now'\n"
                "# A new cache grows for hours, as a leak would\n"
                "pprof-diff accept release-1.5 --reason 'the new cache' --signals leak\n"
                "pprof-diff accept release-1.5 --undo\n",
    .groups = groups,
    .options_bytes = sizeof(struct options),
    .run = run,
};
