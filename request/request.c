/* The flags that each type of request takes. */
#include "request/request.h"

#include "collector/target/gauges.h"

#define FIELD(name) offsetof(struct request, name)

/* clang-format off */
const struct flag db_flags[] = {
    {"db", "PATH", NULL, flag_parse_text, 0,
     "the store, or a clickhouse:// URL (default: $PPROF_DIFF_DB, else ~/.local/share/pprof-diff/history.db)", .is_local = true},
    {0},
};

const struct flag remote_flags[] = {
    {"server", "URL", NULL, flag_parse_text, offsetof(struct remote_options, url),
     "ask the 'serve' at URL in place of a store (default: $PPROF_DIFF_SERVER)", .is_local = true},
    {"token-file", "FILE", NULL, flag_parse_text, offsetof(struct remote_options, token_path),
     "the token for that server (default: $PPROF_DIFF_TOKEN_FILE)", .is_local = true},
    {"server-ca", "FILE", NULL, flag_parse_text, offsetof(struct remote_options, authority_path),
     "trust the PEM certificates in FILE for that server", .is_local = true},
    {0},
};

static const struct flag service_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "the service, if the store has several"},
    {0},
};

static const struct flag directory_flags[] = {
    {"requests", "METRIC", NULL, flag_parse_request_counter, FIELD(request_counter),
     "the counter in a directory's NAME.metrics files that measures traffic (default: a well-known one)", .is_local = true},
    {0},
};

static const struct flag compare_flags[] = {
    {"compare", "BASE", NULL, flag_parse_text, FIELD(compare),
     "the baseline, such as a file saved by 'top --json'; the operand is then the newer side"},
    {0},
};

static const struct flag history_flags[] = {
    {"since", "X", NULL, flag_parse_text, FIELD(since), "begin at this release or time"},
    {"until", "X", NULL, flag_parse_text, FIELD(until), "end at this release or time"},
    {"function", "REGEX", NULL, flag_parse_text, FIELD(function),
     "follow the matching rows only, and find the release at which each stepped"},
    {0},
};

static const struct flag memory_flags[] = {
    {"top", "N", "20", flag_parse_count, FIELD(diff.top_count), "list this many processes; 0 is all"},
    {0},
};

static const struct flag postmortem_flags[] = {
    {"since", "TIME", NULL, flag_parse_text, FIELD(since), "only deaths at this time or later"},
    {"until", "TIME", NULL, flag_parse_text, FIELD(until), "only deaths at this time or earlier"},
    {0},
};

static const struct flag fleet_flags[] = {
    {"since", "TIME", "7d", flag_parse_text, FIELD(since), "the start of the period to review"},
    {0},
};

static const struct flag why_flags[] = {
    {"stack-id", "ID", NULL, flag_parse_text, FIELD(diff.stack_id), "the row by stack that has this stack_id in JSON"},
    {0},
};

static const struct flag check_flags[] = {
    {"leaks", NULL, NULL, flag_parse_bool, FIELD(checks_leaks), "gate on leaks within one side instead"},
    {0},
};

static const struct flag list_flags[] = {
    {"since", "TIME", NULL, flag_parse_text, FIELD(since), "only what was seen at this time or later"},
    {"until", "TIME", NULL, flag_parse_text, FIELD(until), "only what was seen at this time or earlier"},
    {"release", "NAME", NULL, flag_parse_text, FIELD(release), "only this release"},
    {"kind", "KIND", NULL, flag_parse_text, FIELD(diff.kind), "only snapshots of this kind"},
    {"last", "N", NULL, flag_parse_count, FIELD(newest_count), "only the newest N snapshots"},
    {"step", "D", NULL, flag_parse_duration, FIELD(step_ns), "only one snapshot of each process in every period D, the last"},
    {"match", "WORDS", NULL, flag_parse_text, FIELD(words),
     "only snapshots with each word in their ID, time, release, instance or kind; or 'pinned' or 'stale'"},
    {"pinned", NULL, NULL, flag_parse_bool, FIELD(lists_pinned), "only the last snapshots of processes that vanished"},
    {0},
};

static const struct flag output_flags[] = {
    {"output", "FILE", NULL, flag_parse_text, FIELD(output_path),
     "write to this file; without --format, an ending such as .json, .html, .md or .csv chooses one",
     .letter = 'o', .is_local = true},
    {0},
};

static const struct flag export_flags[] = {
    {"output", "FILE", NULL, flag_parse_text, FIELD(output_path), "write to this file", .letter = 'o', .is_local = true},
    {0},
};

static const struct flag copy_flags[] = {
    {"json", "PATH", NULL, flag_parse_text, FIELD(json_path), "write JSON to this file as well", .is_local = true},
    {"html", "PATH", NULL, flag_parse_text, FIELD(html_path), "write HTML to this file as well", .is_local = true},
    {0},
};

static const struct flag save_flags[] = {
    {"save-profile", "PATH", NULL, flag_parse_text, FIELD(profile_path), "keep the newer side as a pprof file", .is_local = true},
    {0},
};

#define STORE {"Data", db_flags, FIELD(db)}, {"Data", remote_flags, FIELD(remote)}, {"Data", service_flags, 0}
#define WARMUP {"Data", warmup_flags, FIELD(diff)}
#define MEASURE {"Data", measure_flags, FIELD(diff)}, WARMUP
#define RATES {"Data", rate_flags, FIELD(diff)}
#define ROWS {"Rows", row_flags, FIELD(diff)}
#define NOISE {"Statistics", noise_flags, FIELD(diff)}
#define FILTERS {"Filters, as in pprof", filter_flags, FIELD(diff)}
#define FILES {"Reading files", parse_flags, FIELD(parse)}, {"Reading files", directory_flags, 0}
#define PAIRING {"Statistics", comparison_flags, FIELD(diff)}
#define FILES_OUT {"Output", output_flags, 0}, {"Output", copy_flags, 0}
#define PICTURES {"Output", picture_format_flags, FIELD(report)}, {"Output", picture_flags, FIELD(report)}, FILES_OUT
#define TABLES {"Output", table_format_flags, FIELD(report)}, FILES_OUT, {UNLISTED, picture_flags, FIELD(report)}
#define SAVE {"Output", save_flags, 0}

const struct flag_group request_groups[][REQUEST_GROUP_COUNT] = {
    [REQUEST_DIFF] = {STORE, {"Data", compare_flags, 0}, MEASURE, RATES, ROWS, {"Rows", table_flags, FIELD(diff)},
                      NOISE, PAIRING, FILTERS, FILES, PICTURES, SAVE},
    [REQUEST_CHECK] = {{"Gate", check_rule_flags, FIELD(gate)}, {"Gate", budget_flags, FIELD(gate)}, {"Gate", check_flags, 0}, STORE, {"Data", compare_flags, 0},
                       MEASURE, RATES, ROWS, NOISE, PAIRING, {"Statistics", leak_flags, FIELD(diff)}, FILTERS, FILES, PICTURES, SAVE},
    [REQUEST_GATE] = {{"Gate", gate_flags, FIELD(gate)}, {"Gate", budget_flags, FIELD(gate)}, STORE,
                      {"Data", compare_flags, 0}, WARMUP, NOISE, PAIRING, FILES, TABLES},
    [REQUEST_HISTORY] = {{"Range", history_flags, 0}, STORE, MEASURE, RATES, ROWS, NOISE, PAIRING, FILTERS, TABLES},
    [REQUEST_LEAKS] = {STORE, MEASURE, ROWS, NOISE, {"Statistics", leak_flags, FIELD(diff)}, FILTERS, FILES, TABLES},
    [REQUEST_WHY] = {STORE, MEASURE, RATES, ROWS, {"Rows", why_flags, 0}, NOISE, PAIRING, FILTERS, FILES, TABLES},
    [REQUEST_TOP] = {STORE, MEASURE, RATES, ROWS, NOISE, FILTERS, FILES, PICTURES, SAVE},
    [REQUEST_SOURCE] = {{"Source", source_flags, FIELD(source)}, STORE, MEASURE, RATES, ROWS, NOISE, PAIRING, FILTERS, FILES, TABLES},
    [REQUEST_EXPORT] = {STORE, MEASURE, FILTERS, FILES, {"Output", export_flags, 0}},
    [REQUEST_LIST] = {STORE, {"Data", list_flags, 0}, TABLES},
    [REQUEST_STATUS] = {STORE, TABLES},
    [REQUEST_MEMORY] = {STORE, {"Rows", memory_flags, 0}, FILES, TABLES},
    [REQUEST_POSTMORTEM] = {STORE, {"Data", postmortem_flags, 0}, WARMUP, ROWS, FILES, TABLES},
    [REQUEST_FLEET] = {STORE, {"Data", fleet_flags, 0}, TABLES},
};
/* clang-format on */

struct request *request_new(struct arena *arena, enum request_type type)
{
    struct request *request = ARENA_NEW(arena, struct request);
    flags_set_defaults(arena, request_flags(type), request);
    request->type = type;
    return request;
}

struct error *request_set(struct arena *arena, struct request *request, const char *name,
                          const char *value)
{
    const struct flag *flag;
    TRY(flags_find(request_flags(request->type), name, &flag));
    if (flag->is_local && request->is_remote)
        return error_new(ERROR_USAGE, "--%s works on the command line only", flag->name);
    return flags_set(arena, request_flags(request->type), name, value, request);
}
