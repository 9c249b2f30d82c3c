#include "request/mark.h"

#include "cli/remote.h"

struct options {
    const char *db;
    struct remote_options remote;
    struct mark_request request;
};

static const struct flag_group groups[] = {
    {"Store", db_flags, offsetof(struct options, db)},
    {"Store", remote_flags, offsetof(struct options, remote)},
    {"Marking", mark_flags, offsetof(struct options, request)},
    {0},
};

static struct error *run(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct options *options = invocation->options;
    options->request.name = invocation->operands.items[0];
    const struct remote *server;
    const char *outcome = "";
    TRY(remote_choose(arena, &options->remote, options->db, &server));
    TRY(server ? remote_write(server, invocation, &outcome)
               : mark_run(arena, store_locate(arena, options->db), &options->request, &outcome));
    return command_print_line(outcome);
}

const struct command mark_command = {
    .name = "mark",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Name the release that is being deployed, or rename one",
    .description =
        "Names the release of the processes that start from now on, until the next mark.\n"
        "Those already running keep theirs, so run it just before a deploy, or later\n"
        "with --at. A target's label 'release' outranks a mark.\n"
        "\n"
        "With --rename it gives a known release a new name, which later processes of the\n"
        "same binary get too. Renaming to an existing name merges the two.\n",
    .examples = "pprof-diff mark release-1.5 --service api\n"
                "# The deploy began twenty minutes ago\n"
                "pprof-diff mark release-1.5 --at 20m\n"
                "# Replace a generated name such as build-1a2b3c4d\n"
                "pprof-diff mark release-1.5 --rename current\n",
    .groups = groups,
    .options_bytes = sizeof(struct options),
    .run = run,
};
