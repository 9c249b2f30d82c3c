#include "diff/options.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>

struct error *amount_parse(const char *given, struct amount *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    /* A rate may be written as reports print it. */
    size_t length = strlen(given) - (text_ends_with(given, "/s") ? strlen("/s") : 0);
    const char *text = arena_text_part(&scratch, given, length);
    char *end;
    double number = strtod(text, &end);
    bool is_number = (isdigit((unsigned char)*text) || *text == '.') && isfinite(number);
    if (is_number && (!*end || text_equal(end, "%"))) {
        *out = (struct amount){
            .is_given = true, .is_percent = *end, .is_rate = given[length], .value = number};
        return NULL;
    }
    int64_t whole;
    SCOPED(error_release) struct error *not_a_size = size_parse(text, &whole);
    SCOPED(error_release)
    struct error *not_a_time = not_a_size ? duration_parse(text, &whole) : NULL;
    if (not_a_time)
        return error_new(ERROR_USAGE,
                         "'%s' is not an amount; write 10%%, 4MiB, 50ms or a plain number", given);
    *out = (struct amount){
        .is_given = true, .is_time = not_a_size, .is_size = !not_a_size, .value = (double)whole};
    return NULL;
}

struct error *amount_check(struct amount amount, const char *unit)
{
    bool wants_time = unit_nanoseconds(unit) > 0;
    if (wants_time ? amount.is_size : amount.is_time)
        return error_new(ERROR_USAGE, "a %s does not fit a metric in %s; write %s",
                         wants_time ? "size" : "time", unit,
                         wants_time ? "10%, 50ms or 90s" : "10%, 4MiB or a plain number");
    bool is_plain = !amount.is_percent && !amount.is_time && !amount.is_size && !amount.is_rate;
    if (is_plain && amount.value != floor(amount.value))
        return error_new(ERROR_USAGE, "%g may be a share or an amount; write %g%%, or %s",
                         amount.value, amount.value < 1 ? 100 * amount.value : amount.value,
                         wants_time                        ? "a time such as 50ms"
                         : text_starts_with(unit, "bytes") ? "a size such as 4MiB"
                         : text_ends_with(unit, "/second") ? "a rate such as 0.5/s"
                                                           : "a whole number");
    return NULL;
}

double amount_resolve(struct amount amount, double base_total, const char *unit)
{
    if (amount.is_percent)
        return fabs(base_total) * amount.value / 100;
    return amount.is_time ? amount.value / unit_nanoseconds(unit) : amount.value;
}

static struct error *parse_amount(struct arena *arena, const struct flag *flag, const char *text,
                                  void *field)
{
    (void)arena;
    (void)flag;
    return amount_parse(text, field);
}

static struct error *parse_percentage(struct arena *arena, const struct flag *flag,
                                      const char *text, void *field)
{
    TRY(parse_amount(arena, flag, text, field));
    return ((struct amount *)field)->is_percent
               ? NULL
               : error_new(ERROR_USAGE, "'%s' is not a percentage, such as 20%%", text);
}

static struct error *parse_warmup(struct arena *arena, const struct flag *flag, const char *text,
                                  void *field)
{
    if (!text_equal(text, "auto"))
        return flag_parse_duration(arena, flag, text, field);
    *(int64_t *)field = -1;
    return NULL;
}

static struct error *parse_compute(struct arena *arena, const struct flag *flag, const char *text,
                                   void *field)
{
    struct table_options *table = field;
    if (!text_starts_with(text, "wdiff"))
        return flag_parse_choice(arena, flag, text, &table->compute);
    char *end = NULL;
    if (text_starts_with(text, "wdiff:"))
        table->base_weight = (double)strtol(text + strlen("wdiff:"), &end, 10);
    if (end && *end == ',')
        table->new_weight = (double)strtol(end + 1, &end, 10);
    if (!end || *end || table->base_weight == 0 || table->new_weight == 0)
        return error_new(ERROR_USAGE,
                         "'%s' needs two whole weights that are not 0, as in wdiff:1,2", text);
    table->compute = COMPUTE_WDIFF;
    return NULL;
}

#define FIELD(name) offsetof(struct diff_options, name)
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* clang-format off */
const struct flag measure_flags[] = {
    {"metric", "NAME", NULL, flag_parse_text, FIELD(metric),
     "the sample type, such as alloc_space (default: inuse_space, else the profile's own)"},
    {"kind", "KIND", NULL, flag_parse_text, FIELD(kind),
     "heap, goroutine, cpu, mutex, block or another stored kind (default: the one that has the metric, heap first)"},
    {0},
};

const struct flag warmup_flags[] = {
    {"warmup", "D", "auto", parse_warmup, FIELD(warmup_ns),
     "leave out this much of each process's start; auto is a quarter of its life, at most 10m"},
    {0},
};

const struct flag rate_flags[] = {
    {"per", "UNIT", "second", flag_parse_choice, FIELD(per),
     "give rates per second, or per request; that needs a request counter on the metrics page",
     CHOICES("second", "request")},
    {0},
};

const struct flag row_flags[] = {
    {"by", "KEY", NULL, flag_parse_choice, FIELD(by),
     "what a row is: owner (the first frame outside the standard library), leaf, stack, type, package, module or line (default: owner; leaf for top)",
     CHOICES("", "owner", "leaf", "stack", "type", "package", "module", "line")},
    {"top", "N", "20", flag_parse_count, FIELD(top_count), "rows in each section; 0 is all"},
    {"all", NULL, NULL, flag_parse_bool, FIELD(lists_all), "list the rows within noise too"},
    {0},
};

const struct flag noise_flags[] = {
    {"min-change", "SIZE|N%", NULL, parse_amount, FIELD(min_change),
     "the smallest change that counts (default: 1MiB and 1% of the baseline; 10% with little data)"},
    {"noise", "on|off", "on", flag_parse_bool, FIELD(has_noise_model),
     "off takes the values as exact, as for a benchmark with -memprofilerate=1"},
    {"replica-spread", "N%", NULL, parse_percentage, FIELD(replica_spread),
     "how much identical processes are taken to differ (default: as learned, else 5% for memory in use and 10% for the rest)"},
    {0},
};

const struct flag comparison_flags[] = {
    {"match-ages", "on|off", "on", flag_parse_bool, FIELD(matches_ages),
     "compare a young release with the same stretch of an older one's life"},
    {"traffic", "on|off", "on", flag_parse_bool, FIELD(discounts_traffic),
     "leave out of the verdict what a change of traffic explains"},
    {"learn", "on|off", "on", flag_parse_bool, FIELD(learns_noise),
     "learn from the service's earlier releases how much its replicas and deploys differ"},
    {"renames", "on|off", "on", flag_parse_bool, FIELD(pairs_renames),
     "pair a function that vanished with the one that it became"},
    {"findings", "on|off", "on", flag_parse_bool, FIELD(has_findings), "look for known patterns"},
    {"normalize", NULL, NULL, flag_parse_bool, FIELD(normalizes),
     "scale the newer side to the baseline's total"},
    {0},
};

const struct flag filter_flags[] = {
    {"focus", "REGEX", NULL, flag_parse_text, FIELD(filters.focus), "keep the stacks with a matching frame"},
    {"ignore", "REGEX", NULL, flag_parse_text, FIELD(filters.ignore), "drop the stacks with a matching frame"},
    {"hide", "REGEX", NULL, flag_parse_text, FIELD(filters.hide), "remove matching frames"},
    {"show", "REGEX", NULL, flag_parse_text, FIELD(filters.show), "remove all other frames"},
    {"show-from", "REGEX", NULL, flag_parse_text, FIELD(filters.show_from),
     "remove the callers of the outermost match"},
    {"prune-from", "REGEX", NULL, flag_parse_text, FIELD(filters.prune_from),
     "remove the callees of the innermost match"},
    {"tagfocus", "FILTER", NULL, flag_parse_text, FIELD(filters.tag_focus),
     "keep the samples with a matching label: key=a,b or a range such as 4kb:"},
    {"tagignore", "FILTER", NULL, flag_parse_text, FIELD(filters.tag_ignore),
     "drop the samples with a matching label"},
    {"transform", "REGEX=>TEXT", NULL, flag_parse_list, FIELD(filters.transforms),
     "rewrite frame names; $1 is a group, and an empty name removes the frame; repeatable"},
    {0},
};

const struct flag table_flags[] = {
    {"compute", "HOW", NULL, parse_compute, FIELD(table),
     "the table of perf diff: delta, delta-abs, ratio or wdiff:W1,W2",
     CHOICES("", "delta", "delta-abs", "ratio", "wdiff:W1,W2")},
    {"dso", NULL, NULL, flag_parse_bool, FIELD(table.shows_dso),
     "the table of perf diff, with a row for each shared object and symbol"},
    {"sort", "ORDER", NULL, flag_parse_choice, FIELD(table.sort),
     "the order of the perf diff table: delta, delta-abs, baseline or name",
     CHOICES("", "delta", "delta-abs", "baseline", "name")},
    {0},
};

const struct flag leak_flags[] = {
    {"limit", "SIZE", NULL, flag_parse_size, FIELD(limit),
     "judge RSS too, and say when it reaches this (default: the container's limit, else GOMEMLIMIT)"},
    {0},
};

const struct flag check_rule_flags[] = {
    {"fail-on", "RULE", "verdict", flag_parse_choice, offsetof(struct gate_options, fail_on),
     "verdict; any, for every significant rise; or total, for the total alone",
     CHOICES("verdict", "any", "total")},
    {"max-growth", "SIZE|N%", NULL, parse_amount, offsetof(struct gate_options, max_growth),
     "a budget for the growth of the total, or with --noise off of each Go benchmark"},
    {"new-benchmarks", NULL, NULL, flag_parse_bool, offsetof(struct gate_options, judges_new_benchmarks),
     "hold a benchmark that the baseline's profile lacks against 0, since it allocated nothing there"},
    {0},
};

const struct flag gate_flags[] = {
    {"expect", "RELEASE", NULL, flag_parse_text, offsetof(struct gate_options, expected_release),
     "the newer side must be this release; until it is seen, the gate is undecided"},
    {"wait", "D", NULL, flag_parse_duration, offsetof(struct gate_options, wait_ns),
     "ask again until the gate passes or fails, for at most this long", .is_local = true},
    {"min-age", "D", "10m", flag_parse_duration, offsetof(struct gate_options, min_age_ns),
     "do not pass before some process of the newer side is this old"},
    {"tolerance", "[SIGNAL=]N%", NULL, flag_parse_list, offsetof(struct gate_options, tolerances),
     "the rise that a signal, or every signal, may have (default: 5% for heap and leak, 10% for alloc and cpu, else 25%); repeatable"},
    {"must-see", "N%", "30%", parse_percentage, offsetof(struct gate_options, must_see),
     "pass only if a rise of this much, or of twice the tolerance if that is more, is ruled out"},
    {"signals", "LIST", NULL, flag_parse_text, offsetof(struct gate_options, signals),
     "judge only these of heap, alloc, cpu, goroutines, mutex, block, memory, leak and drift"},
    {0},
};

const struct flag budget_flags[] = {
    {"budget", "REGEX=SIZE", NULL, flag_parse_list, offsetof(struct gate_options, budgets),
     "a budget for the growth of the matching rows together or, if no row matches, of all that a matching function calls; repeatable"},
    {"max-age", "D", NULL, flag_parse_duration, offsetof(struct gate_options, max_age_ns),
     "a side that means now needs data this recent (default: 5m, or three intervals if that is longer)"},
    {0},
};
/* clang-format on */
