#include "collector/ingest/import.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "collector/target/gauges.h"
#include "request/digests.h"

struct options {
    const char *db;
    struct import_options import;
    bool is_dry_run;
};

#define FIELD(name) offsetof(struct import_options, name)

/* clang-format off */
static const struct flag import_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "the service (default: the name of the profiled binary)"},
    {"release", "NAME", NULL, flag_parse_text, FIELD(release), "the release (default: from a mark, the build ID or the code)"},
    {"instance", "NAME", NULL, flag_parse_text, FIELD(instance), "the instance (default: the name of each file's directory)"},
    {"time", "TIME", NULL, flag_parse_time, FIELD(time_unix_ns),
     "when the first profile was taken; the others are shifted by as much (default: the time in each profile, else its file's)"},
    {"pattern", "PATTERN", NULL, flag_parse_text, FIELD(pattern),
     "take {service}, {release}, {instance}, {time} and {label.KEY} from the end of each file's path"},
    {"label", "KEY=VALUE", NULL, flag_parse_list, FIELD(labels), "a label for the processes; repeatable"},
    {"kind", "KIND", NULL, flag_parse_text, FIELD(kind), "the kind of profile; needed for block profiles, which look like mutex ones"},
    {"requests", "METRIC", NULL, flag_parse_request_counter, FIELD(request_counter),
     "the counter in each NAME.metrics that measures traffic (default: a well-known one)"},
    {0},
};

static const struct flag dry_run_flags[] = {
    {"dry-run", NULL, NULL, flag_parse_bool, 0, "list what each file would be stored as, and store nothing"},
    {0},
};
/* clang-format on */

static const struct flag_group groups[] = {
    {"Store", db_flags, offsetof(struct options, db)},
    {"Origin", import_flags, offsetof(struct options, import)},
    {"Trying it out", dry_run_flags, offsetof(struct options, is_dry_run)},
    {"Reading files", parse_flags, offsetof(struct options, import.parse)},
    {0},
};

static int compare_files(const void *first, const void *second)
{
    const struct imported_file *a = first, *b = second;
    int order = strcmp(a->service, b->service);
    order = order ? order : COMPARE(a->time_unix_ns, b->time_unix_ns);
    return order ? order : strverscmp(a->path, b->path);
}

static void add_files(struct arena *arena, struct import_summary *summary, struct buffer *out)
{
    enum { COLUMN_COUNT = 7 };
    static const char *const titles[COLUMN_COUNT] = {"SERVICE",    "RELEASE",   "INSTANCE", "KIND",
                                                     "TIME (UTC)", "TIME FROM", "FILE"};
    static const char *const sources[] = {
        [TIME_FROM_PROFILE] = "profile", [TIME_FROM_PATH] = "path", [TIME_FROM_FILE] = "file"};
    text_vector cells = {0};
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        VECTOR_PUSH(arena, &cells, titles[i]);
    VECTOR_SORT(&summary->files, compare_files);
    for (size_t i = 0; i < summary->files.count; i++) {
        const struct imported_file *file = &summary->files.items[i];
        struct short_text time = time_format(file->time_unix_ns);
        const char *row[COLUMN_COUNT] = {file->service, file->release, file->instance,
                                         file->kind,    time.text,     sources[file->time_source],
                                         file->path};
        for (size_t j = 0; j < COLUMN_COUNT; j++)
            VECTOR_PUSH(arena, &cells, text_printable(arena, row[j]));
    }
    size_t widths[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < cells.count; i++)
        widths[i % COLUMN_COUNT] = MAX(widths[i % COLUMN_COUNT], strlen(cells.items[i]));
    for (size_t i = 0; i < cells.count; i++)
        if ((i + 1) % COLUMN_COUNT)
            buffer_printf(out, "%-*s  ", (int)widths[i % COLUMN_COUNT], cells.items[i]);
        else
            buffer_printf(out, "%s\n", cells.items[i]);
}

static struct error *print_summary(struct arena *arena, struct import_summary *summary,
                                   bool is_dry_run)
{
    SCOPED(buffer_release) struct buffer text = {0};
    if (is_dry_run)
        add_files(arena, summary, &text);
    buffer_printf(&text, "%s %zu snapshot%s", is_dry_run ? "An empty store would get" : "Stored",
                  summary->stored_count, text_plural(summary->stored_count));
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
    TRY(options->is_dry_run
            ? store_open_scratch(&store)
            : store_open(store_locate(invocation->arena, options->db), STORE_CREATE, &store));
    int64_t start_ns = clock_monotonic_ns();
    TRY(import_paths(invocation->arena, store, &invocation->operands, &options->import, &summary));
    TRY(print_summary(invocation->arena, &summary, options->is_dry_run));
    for (size_t i = 0; i < summary.warnings.count; i++)
        log_message("warning: %s", summary.warnings.items[i]);
    /* For about as long again. Without digests `history` is only slower, so failing is no fault. */
    int64_t now_ns = clock_monotonic_ns();
    if (summary.stored_count && !options->is_dry_run)
        error_free(digests_renew(store, options->import.service,
                                 now_ns + MAX(now_ns - start_ns, SECOND_NS / 4), &(bool){0}));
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
    .summary = "Store profile files, directories or archives",
    .description =
        "Stores profiles in any format that is read. A directory of profiles is one\n"
        "instance, and a directory of such directories is one instance each. Order does\n"
        "not matter, and importing twice stores nothing twice. A file that cannot be read\n"
        "is reported, the rest is stored, and the exit status is 2.\n"
        "\n"
        "An archive is the directory that it holds. Files in a directory that are no\n"
        "profiles are skipped.\n"
        "\n"
        "In --pattern, * stands for any part of a name and ** for any directories. {time}\n"
        "reads dates that begin with the year, and Unix times; for others give a format,\n"
        "as in {time:%d.%m.%Y}. Times are UTC unless they have an offset.\n"
        "\n"
        "A file NAME.metrics beside a profile NAME.pb.gz is read as its metrics page.\n",
    .examples = "pprof-diff import heaps/v1.4 --service api --release release-1.4\n"
                "pprof-diff import heap.pb.gz --service api --label region=eu --time 2h\n"
                "pprof-diff import old --pattern '{service}/{release}/heap-{time}.txt' --dry-run\n",
    .groups = groups,
    .options_bytes = sizeof(struct options),
    .run = run,
};
