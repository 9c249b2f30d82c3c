/* `view`: the web page on one or two sides. */
#include "cli/command.h"
#include "server/server.h"

/* For the profiles that the page's viewer sends. */
enum { MAX_UPLOAD_BYTES = 32 * MIB };

struct view_options {
    struct server_options server;
    const char *db, *service;
    struct parse_options parse;
};

#define FIELD(name) offsetof(struct view_options, name)

static const struct flag view_flags[] = {
    {"listen", "ADDRESS", "127.0.0.1:0", flag_parse_text, FIELD(server.listen.address),
     "listen on HOST:PORT; port 0 is any free one"},
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "the service of stored sides"},
    {0},
};

static const struct flag_group view_groups[] = {
    {"Viewing", view_flags, 0},
    {"Access", listen_flags, FIELD(server.listen)},
    {"Queries", api_flags, FIELD(server.api)},
    {"Store", db_flags, FIELD(db)},
    {"Input", parse_flags, FIELD(parse)},
    {0},
};

static struct error *view_run(struct invocation *invocation)
{
    struct view_options *options = invocation->options;
    options->server.receiver.max_body_bytes = MAX_UPLOAD_BYTES;
    SCOPED(fixed_sides_release)
    struct fixed_sides sides = {.db = options->db, .service = options->service};
    SCOPED(server_close) struct server server = {0};
    struct api_subject subject = {.fixed_sides = &sides, .parse = options->parse};
    TRY(server_open(&server, &options->server, &subject));
    for (size_t i = 0; i < invocation->operands.count; i++)
        TRY(fixed_sides_add(invocation->arena, &sides, invocation->operands.items[i],
                            &subject.parse));
    return server_run_alone(&server);
}

const struct command view_command = {
    .name = "view",
    .operands = "SIDE [SIDE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Show one profile, or compare two, in a browser",
    .description = "Serves the web page on the given sides and prints its address. Files need no\n"
                   "store. A URL, a pipe or standard input is read once, at the start.\n",
    .examples = "pprof-diff view heap.pb.gz\n"
                "# With annotated source\n"
                "pprof-diff view before.pb.gz after.pb.gz --source-path .\n"
                "pprof-diff view previous current\n",
    .groups = view_groups,
    .options_bytes = sizeof(struct view_options),
    .run = view_run,
};
