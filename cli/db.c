/* The `db` command: one table of actions, each a few lines over store/maintenance.h. */
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/db_ship.h"
#include "request/digests.h"
#include "request/sides.h"
#include "store/maintenance.h"

#include <stdio.h>
#include <unistd.h>

struct options {
    const char *db, *service, *kind;
    bool is_confirmed;
    struct retention retention;
    struct shipping_options shipping;
};

/* clang-format off */
static const struct flag delete_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, offsetof(struct options, service), "the service that SIDE belongs to"},
    {"kind", "KIND", NULL, flag_parse_text, offsetof(struct options, kind), "only this kind of profile (default: all)"},
    {"yes", NULL, NULL, flag_parse_bool, offsetof(struct options, is_confirmed), "do not ask first", .letter = 'y'},
    {0},
};
/* clang-format on */

static const struct flag_group groups[] = {
    {"Store", db_flags, offsetof(struct options, db)},
    {"For prune", retention_flags, offsetof(struct options, retention)},
    {"For delete", delete_flags, 0},
    {"For ship", db_ship_flags, offsetof(struct options, shipping)},
    {0},
};

/* One run of an action. What it adds to `report` goes to standard output. */
struct job {
    struct arena *arena;
    const struct options *options;
    const char *operand;
    struct store *store;
    struct buffer *report;
};

static struct error *job_report_size(const struct job *job)
{
    struct store_info info;
    TRY(store_describe(job->store, job->arena, &info));
    buffer_printf(job->report, " %s is %s.\n", text_printable(job->arena, info.location),
                  value_format((double)info.size_bytes, "bytes").text);
    return NULL;
}

static struct error *run_check(const struct job *job)
{
    text_vector problems = {0};
    TRY(store_check(job->store, job->arena, &problems));
    if (!problems.count) {
        buffer_add_text(job->report, "No problems found.");
        return job_report_size(job);
    }
    for (size_t i = 0; i < problems.count; i++)
        buffer_printf(job->report, "%s\n", text_printable(job->arena, problems.items[i]));
    return error_new(ERROR_BAD_INPUT, "%s is damaged; restore a backup, or move it aside",
                     store_locate(job->arena, job->options->db));
}

static struct error *run_backup(const struct job *job)
{
    TRY(store_backup(job->store, job->operand));
    buffer_printf(job->report, "Backed up to %s.\n", text_printable(job->arena, job->operand));
    return NULL;
}

static struct error *run_prune(const struct job *job)
{
    const struct retention *retention = &job->options->retention;
    struct prune_progress progress = {0};
    int64_t now_ns = clock_unix_ns();
    memory_keep_spare();
    TRY(store_trust_clock(job->store, now_ns));
    while (!progress.is_done)
        TRY(store_prune_step(job->store, retention, now_ns, &progress));
    if (!retention->max_bytes)
        error_free(digests_renew(job->store, NULL, INT64_MAX, &(bool){0}));
    if (progress.unshipped_count)
        log_message("warning: --max-size deleted %zu snapshot%s that had not been shipped",
                    progress.unshipped_count, text_plural(progress.unshipped_count));
    if (progress.is_put_off)
        log_message("warning: a long query or open transaction keeps the store from shrinking");
    if (progress.is_over_size)
        log_message("warning: what must stay is larger than --max-size %s",
                    value_format((double)retention->max_bytes, "bytes").text);
    buffer_printf(job->report,
                  "Downsampling removed %zu snapshot%s, expiry deleted %zu, and %s was freed.",
                  progress.downsampled_count, text_plural(progress.downsampled_count),
                  progress.deleted_count, value_format((double)progress.freed_bytes, "bytes").text);
    return job_report_size(job);
}

static struct error *deletion_confirm(struct arena *arena, const struct resolved_side *resolved)
{
    size_t count = 0;
    for (size_t i = 0; i < resolved->ranges.count; i++) {
        const struct series_range *range = &resolved->ranges.items[i];
        count += range->snapshot ? 1 : range->series->snapshot_count;
    }
    const char *what = arena_printf(arena, "%zu snapshot%s (%s)", count, text_plural(count),
                                    text_printable(arena, resolved->description));
    if (isatty(STDIN_FILENO)) {
        char answer[16];
        (void)fprintf(stderr, "Delete %s for good? [y/N] ", what);
        if (fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y'))
            return NULL;
        return error_new(ERROR_USAGE, "nothing was deleted");
    }
    return error_new(ERROR_USAGE, "this would delete %s for good; add --yes to confirm", what);
}

static struct error *run_delete(const struct job *job)
{
    struct request *request = request_new(job->arena, REQUEST_LIST);
    request->service = job->options->service;
    request->diff.kind = job->options->kind;
    struct resolved_side resolved;
    TRY(request_resolve(job->arena, request, job->store, job->operand, &resolved));
    if (!job->options->is_confirmed)
        TRY(deletion_confirm(job->arena, &resolved));
    size_t count;
    TRY(store_delete(job->store, resolved.ranges.items, resolved.ranges.count, &count));
    buffer_printf(job->report, "Deleted %zu snapshot%s.", count, text_plural(count));
    return job_report_size(job);
}

static struct error *run_ship(const struct job *job)
{
    return db_ship(job->store, &job->options->shipping, job->report);
}

static const struct action {
    const char *name;
    const char *operand; /* or NULL */
    enum store_access access;
    struct error *(*run)(const struct job *job);
} actions[] = {
    {"check", NULL, STORE_READ, run_check},   {"backup", "FILE", STORE_READ, run_backup},
    {"prune", NULL, STORE_UPDATE, run_prune}, {"delete", "SIDE", STORE_UPDATE, run_delete},
    {"ship", NULL, STORE_UPDATE, run_ship},
};

static struct error *action_find(struct arena *arena, const char *typed, const struct action **out)
{
    const char *names[COUNT_OF(actions)];
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        names[i] = actions[i].name;
        *out = &actions[i];
        if (text_equal(typed, names[i]))
            return NULL;
    }
    const char *suggestion = text_suggest(typed, names, COUNT_OF(names));
    if (suggestion)
        return error_new(ERROR_USAGE, "db has no action %s; did you mean %s?", typed, suggestion);
    return error_new(ERROR_USAGE, "db has no action %s; it has %s", typed,
                     text_join(arena, names, COUNT_OF(names), ", "));
}

/* `db prune --service api` must not prune every service. */
static struct error *flags_check(const struct action *action, const struct options *options)
{
    if (action->run != run_delete && (options->service || options->kind))
        return error_new(ERROR_USAGE,
                         "db %s works on the whole store: --service and --kind are for "
                         "db delete",
                         action->name);
    if (action->run != run_prune && (options->retention.keep_ns || options->retention.max_bytes))
        return error_new(ERROR_USAGE, "--keep and --max-size are for db prune");
    const struct shipping_options *shipping = &options->shipping;
    if (action->run != run_ship &&
        (shipping->url || shipping->forgotten_url || shipping->keep || shipping->keep_raw))
        return error_new(ERROR_USAGE, "--to, --forget and the cluster's retention are for db ship");
    return NULL;
}

static struct error *run(struct invocation *invocation)
{
    const struct options *options = invocation->options;
    const text_vector *operands = &invocation->operands;
    const struct action *action;
    TRY(action_find(invocation->arena, operands->items[0], &action));
    if (operands->count != (action->operand ? 2U : 1U))
        return error_new(ERROR_USAGE, "usage: pprof-diff db %s%s%s", action->name,
                         action->operand ? " " : "", action->operand ? action->operand : "");
    TRY(flags_check(action, options));
    SCOPED(store_close) struct store *store = NULL;
    TRY(store_open(store_locate(invocation->arena, options->db), action->access, &store));
    SCOPED(buffer_release) struct buffer report = {0};
    struct job job = {invocation->arena, options, operands->items[operands->count - 1], store,
                      &report};
    struct error *error = action->run(&job);
    struct error *output_error = file_write("-", buffer_bytes(&report));
    if (error)
        error_free(output_error);
    return error ? error : output_error;
}

const struct command db_command = {
    .name = "db",
    .operands = "check|backup|prune|delete|ship [FILE|SIDE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Check, back up, prune or ship the store, or delete from it",
    .description =
        "'check' reads the whole store and lists what is damaged. 'backup FILE' writes a\n"
        "consistent copy. 'prune' applies retention once, as 'collect' does by itself.\n"
        "'delete SIDE' removes a release, a window of time or one snapshot, and asks\n"
        "first. 'ship --to URL' sends what a ClickHouse cluster lacks, and 'ship' alone\n"
        "says what waits. All are safe while a collector is running.\n",
    .examples = "pprof-diff db backup /backups/history.db\n"
                "# Keep 90 days, and a summary of older releases, in 2 GiB\n"
                "pprof-diff db prune --keep 90d --max-size 2GiB\n"
                "# Take back a mislabelled import\n"
                "pprof-diff db delete api@release-1.4\n"
                "pprof-diff db ship --to clickhouse://clickhouse.example:8123/pprof_diff\n",
    .groups = groups,
    .options_bytes = sizeof(struct options),
    .run = run,
};
