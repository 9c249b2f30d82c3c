#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "request/sides.h"
#include "store/write.h"

struct options {
    const char *db, *service, *old_name;
    int64_t at_unix_ns;
};

#define FIELD(name) offsetof(struct options, name)

/* clang-format off */
static const struct flag mark_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "only this service (default: every service)"},
    {"at", "TIME", NULL, flag_parse_time, FIELD(at_unix_ns), "when the deploy began (default: now)"},
    {"rename", "OLD", NULL, flag_parse_text, FIELD(old_name), "rename this release instead; it may be current or previous"},
    {0},
};
/* clang-format on */

static const struct flag_group groups[] = {
    {"Store", db_flags, FIELD(db)},
    {"Marking", mark_flags, 0},
    {0},
};

static struct error *name_check(const char *name)
{
    if (!*name)
        return error_new(ERROR_USAGE, "the name is empty; is a variable not set?");
    if (target_form_of(name) != TARGET_OPEN)
        return error_new(ERROR_USAGE, "%s already means a side; choose another name", name);
    return NULL;
}

static struct error *mark_time(struct arena *arena, struct store *store,
                               const struct options *options, const char *name, const char **out)
{
    int64_t from_ns = options->at_unix_ns ? options->at_unix_ns : clock_unix_ns();
    TRY(store_begin(store));
    TRY(store_mark(store, options->service, name, from_ns));
    *out = arena_printf(arena, "Processes of %s that start from %s UTC on are %s.",
                        options->service ? options->service : "every service",
                        time_format(from_ns).text, name);
    return store_commit(store);
}

static struct error *mark_rename(struct arena *arena, struct store *store,
                                 const struct options *options, const char *name, const char **out)
{
    if (options->at_unix_ns)
        return error_new(ERROR_USAGE, "--at and --rename cannot be used together");
    struct request *request = request_new(arena, REQUEST_LIST);
    request->service = options->service;
    struct resolved_side old;
    TRY(request_resolve(arena, request, store, options->old_name, &old));
    if (!old.release || strchr(options->old_name, '{'))
        return error_new(ERROR_USAGE, "--rename takes a whole release, which %s is not",
                         options->old_name);
    TRY(store_begin(store));
    TRY(store_rename_release(store, old.service, old.release, name));
    *out = arena_printf(arena, "Renamed %s@%s to %s.", old.service, old.release, name);
    return store_commit(store);
}

static struct error *run(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct options *options = invocation->options;
    const char *name = invocation->operands.items[0];
    TRY(name_check(name));
    SCOPED(store_close) struct store *store = NULL;
    TRY(store_open(store_locate(arena, options->db),
                   options->old_name ? STORE_UPDATE : STORE_CREATE, &store));
    const char *outcome = "";
    TRY((options->old_name ? mark_rename : mark_time)(arena, store, options, name, &outcome));
    SCOPED(buffer_release) struct buffer line = {0};
    text_add_printable(&line, outcome);
    buffer_add_char(&line, '\n');
    return file_write("-", buffer_bytes(&line));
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
