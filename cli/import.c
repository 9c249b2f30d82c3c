#include "collector/ingest/import.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "collector/target/gauges.h"

struct options {
    const char *db;
    struct import_options import;
};

#define FIELD(name) offsetof(struct import_options, name)

/* clang-format off */
static const struct flag import_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "the service (default: the name of the profiled binary)"},
    {"release", "NAME", NULL, flag_parse_text, FIELD(release), "the release (default: from a mark, the build ID or the code)"},
    {"instance", "NAME", NULL, flag_parse_text, FIELD(instance), "the instance (default: the name of each file's directory)"},
    {"time", "TIME", NULL, flag_parse_time, FIELD(time_unix_ns),
     "when the first profile was taken; the others are shifted by as much (default: the time in each profile, else its file's)"},
    {"label", "KEY=VALUE", NULL, flag_parse_list, FIELD(labels), "a label for the processes; repeatable"},
    {"kind", "KIND", NULL, flag_parse_text, FIELD(kind), "the kind of profile; needed for block profiles, which look like mutex ones"},
    {"requests", "METRIC", NULL, flag_parse_request_counter, FIELD(request_counter),
     "the counter in each NAME.metrics that measures traffic (default: a well-known one)"},
    {0},
};
/* clang-format on */

static const struct flag_group groups[] = {
    {"Store", db_flags, offsetof(struct options, db)},
    {"Origin", import_flags, offsetof(struct options, import)},
    {"Reading files", parse_flags, offsetof(struct options, import.parse)},
    {0},
};

static struct error *print_summary(struct arena *arena, const struct import_summary *summary)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_printf(&text, "Stored %zu snapshot%s", summary->stored_count,
                  text_plural(summary->stored_count));
    if (summary->stored_count) {
        buffer_printf(&text, " of %zu process%s in ", summary->process_count,
                      summary->process_count == 1 ? "" : "es");
        text_add_printable(
            &text, text_join(arena, summary->releases.items, summary->releases.count, ", "));
    }
    if (summary->duplicate_count)
        buffer_printf(&text, "; %zu %s there already", summary->duplicate_count,
                      summary->duplicate_count == 1 ? "was" : "were");
    buffer_add_text(&text, ".\n");
    return file_write("-", buffer_bytes(&text));
}

static struct error *run(struct invocation *invocation)
{
    struct options *options = invocation->options;
    for (size_t i = 0; i < invocation->operands.count; i++)
        if (!text_equal(invocation->operands.items[i], "-") &&
            !file_exists(invocation->operands.items[i]))
            return error_from_errno("%s", invocation->operands.items[i]);
    SCOPED(store_close) struct store *store = NULL;
    struct import_summary summary;
    options->import.skips_bad_files = true;
    TRY(store_open(store_locate(invocation->arena, options->db), STORE_CREATE, &store));
    TRY(import_paths(invocation->arena, store, &invocation->operands, &options->import, &summary));
    TRY(print_summary(invocation->arena, &summary));
    if (summary.bad_count)
        return error_new(ERROR_BAD_INPUT, "%zu file%s could not be stored", summary.bad_count,
                         text_plural(summary.bad_count));
    return NULL;
}

const struct command import_command = {
    "import",
    "PATH...",
    1,
    SIZE_MAX,
    .summary = "Store profile files or directories",
    .description =
        "Stores profiles in any format that is read. A directory of profiles is one\n"
        "instance, and a directory of such directories is one instance each. Order does\n"
        "not matter, and importing twice stores nothing twice. A file that cannot be read\n"
        "is reported, the rest is stored, and the exit status is 2.\n"
        "\n"
        "A file NAME.metrics beside a profile NAME.pb.gz is read as its metrics page.\n",
    .examples = "pprof-diff import heaps/v1.4 --service api --release release-1.4\n"
                "pprof-diff import heap.pb.gz --service api --label region=eu --time 2h\n",
    .groups = groups,
    .options_bytes = sizeof(struct options),
    .run = run,
};
