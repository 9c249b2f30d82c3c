#include "request/accept.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"

struct options {
    const char *db;
    struct accept_request request;
};

static const struct flag_group groups[] = {
    {"Store", db_flags, offsetof(struct options, db)},
    {"Accepting", accept_flags, offsetof(struct options, request)},
    {0},
};

static struct error *run(struct invocation *invocation)
{
    struct options *options = invocation->options;
    options->request.release = invocation->operands.items[0];
    SCOPED(store_close) struct store *store = NULL;
    const char *outcome;
    TRY(store_open(store_locate(invocation->arena, options->db), STORE_UPDATE, &store));
    TRY(accept_run(invocation->arena, store, &options->request, &outcome));
    SCOPED(buffer_release) struct buffer line = {0};
    text_add_printable(&line, outcome);
    buffer_add_char(&line, '\n');
    return file_write("-", buffer_bytes(&line));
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
