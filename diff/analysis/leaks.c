#include "diff/analysis/leaks.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/check.h"
#include "diff/analysis/course_reader.h"
#include "diff/analysis/leak_deaths.h"
#include "diff/analysis/leak_rows.h"
#include "diff/analysis/memory_course.h"
#include "diff/analysis/stuck_goroutines.h"
#include "diff/analysis/warnings.h"

#include <math.h>

struct leak_report {
    struct arena *arena;
    const struct inputs *inputs;
    const struct growth_search *search;
    bool is_of_rss;
    struct leaks_result *result;
};

/* Of those subjects, the suspect of most concern; or NULL if nothing even grew. */
static const struct suspect *find_worst(const struct growth_search *search, size_t first_subject,
                                        size_t last_subject)
{
    const struct suspect *worst = NULL;
    for (const struct suspect *suspect = search->suspects.items;
         suspect < search->suspects.items + search->suspects.count; suspect++) {
        const struct growth *growth = suspect->growth;
        if (suspect->subject < first_subject || suspect->subject > last_subject || !growth->status)
            continue;
        if (!worst || growth->status > worst->growth->status ||
            (growth->status == worst->growth->status &&
             suspect_outranks(suspect, growth->worst, worst, worst->growth->worst)))
            worst = suspect;
    }
    return worst;
}

/* "main.spans grew by 60.0 MiB an hour for 50m". */
static const char *describe_growth(struct arena *arena, const struct suspect *suspect)
{
    const struct growth *growth = suspect->growth;
    const struct course_row *cause = suspect_cause(suspect, growth->worst);
    const char *name = suspect_name(suspect);
    const char *pace = growth_describe_pace(arena, growth->per_hour, rise_length_ns(growth->worst),
                                            growth->row->unit, suspect->is_function ? name : NULL);
    if (suspect->is_function)
        return arena_printf(arena, "%s grew by %s", cause->location.name, pace);
    return arena_printf(arena, "%s grew by %s%s%s", name, pace, cause ? ", most of it in " : "",
                        cause ? cause->location.name : "");
}

struct coverage {
    size_t reading_count, point_count; /* the most that one process has */
    int64_t window_ns;
    const struct series *longest;
};

/* The live heap is read with every scrape, but it changes only when the profile does. */
static struct coverage measure_coverage(const struct growth_search *search, size_t subject)
{
    struct coverage coverage = {0};
    for (const struct suspect *suspect = search->suspects.items;
         suspect < search->suspects.items + search->suspects.count; suspect++) {
        const struct growth *growth = suspect->growth;
        if (suspect->subject != subject || suspect->is_function ||
            growth == &search->gauges.growths[COURSE_LIVE])
            continue;
        for (size_t i = 0; i < growth->table->process_count; i++) {
            const struct course *course = &growth->row->courses[i];
            if (!course->points.count)
                continue;
            coverage.reading_count =
                MAX(coverage.reading_count, (size_t)course_reading_count(course));
            coverage.point_count = MAX(coverage.point_count, course->points.count);
            if (!coverage.longest || course_span_ns(course) > coverage.window_ns) {
                coverage.window_ns = course_span_ns(course);
                coverage.longest = growth->table->processes[i];
            }
        }
    }
    return coverage;
}

/* Readings that retention has merged into a few sums show no course. */
static size_t usable_count(const struct coverage *coverage)
{
    return coverage->point_count < STRETCH_PART_COUNT ? coverage->point_count
                                                      : coverage->reading_count;
}

/* A process whose profiles went on after its readings of RSS had ended; or NULL. */
static const struct series *find_lost_rss(const struct growth_search *search, int64_t *lost_ns)
{
    enum { MISSED_SCRAPE_COUNT = 5 };
    const struct course_table *table = &search->gauges.table;
    for (size_t i = 0; i < table->process_count; i++) {
        const struct series *series = table->processes[i];
        const struct course *rss = &table->rows.items[COURSE_RSS].courses[i];
        if (!rss->points.count || !course_table_is_running(table, i))
            continue;
        int64_t interval_ns = course_span_ns(rss) / llround(fmax(course_reading_count(rss) - 1, 1));
        *lost_ns = series->last_unix_ns - course_last(rss)->time_unix_ns;
        if (*lost_ns > MAX(MISSED_SCRAPE_COUNT * interval_ns, 5 * MINUTE_NS))
            return series;
    }
    return NULL;
}

/* A cache passes if there is room for the rest of it. */
static void judge_cache(const struct leak_report *report, const struct suspect *cache,
                        struct gate_rule *rule)
{
    struct arena *arena = report->arena;
    const struct memory_limit *limit = &report->result->limit;
    const struct rise *rise = cache->growth->worst;
    const char *unit = cache->growth->row->unit;
    double rest = fmax(0, rise->precedent.ends_at - course_last(&rise->course)->value);
    bool lacks_room =
        text_equal(unit, report->result->measure.unit) && limit->now + rest > limit->value;
    rule->outcome = lacks_room ? GATE_UNDECIDED : GATE_PASSED;
    rule->reason = arena_printf(arena, "%s, like a cache that fills; it should stop near %s",
                                describe_growth(arena, cache),
                                value_format(rise->precedent.ends_at, unit).text);
    if (lacks_room)
        rule->reason = arena_printf(arena, "%s, but the process reaches the limit of %s first",
                                    rule->reason, value_format(limit->value, unit).text);
}

static struct gate_rule judge_subject(const struct leak_report *report, size_t subject,
                                      const char *name)
{
    struct arena *arena = report->arena;
    const struct suspect *worst = find_worst(report->search, subject, subject);
    enum growth_status status = worst ? worst->growth->status : GROWTH_NONE;
    struct coverage coverage = measure_coverage(report->search, subject);
    struct gate_rule rule = {arena_printf(arena, "%s leaks", name), GATE_UNDECIDED};
    int64_t lost_ns = 0;
    const struct series *lost =
        subject == SUBJECT_RSS ? find_lost_rss(report->search, &lost_ns) : NULL;
    if (status == GROWTH_LEAK) {
        rule.outcome = GATE_FAILED;
        rule.reason = describe_growth(arena, worst);
    } else if (usable_count(&coverage) < LEAK_COLLECTION_COUNT) {
        rule.reason = arena_printf(
            arena, "%zu of the %d %s needed%s%s", MAX(usable_count(&coverage), 1),
            LEAK_COLLECTION_COUNT, text_equal(name, "heap") ? "collections" : "readings",
            worst ? ", but " : "", worst ? describe_growth(arena, worst) : "");
    } else if (status == GROWTH_YOUNG) {
        rule.reason = arena_printf(arena, "%s, which is %s", describe_growth(arena, worst),
                                   rise_describe_doubt(worst->growth->worst));
    } else if (lost) {
        rule.reason = arena_printf(
            arena, "the RSS of %s was not read for the last %s; check its metrics page",
            lost->instance, duration_format(lost_ns - lost_ns % MINUTE_NS).text);
    } else if (status == GROWTH_FILLING) {
        judge_cache(report, worst, &rule);
    } else {
        rule.outcome = GATE_PASSED;
        rule.reason = arena_printf(arena, "nothing kept growing for %s",
                                   duration_format(coverage.window_ns).text);
    }
    return rule;
}

static bool has_subject(const struct growth_search *search, size_t subject)
{
    return measure_coverage(search, subject).longest;
}

static struct gate *judge(const struct leak_report *report)
{
    struct arena *arena = report->arena;
    struct leaks_result *result = report->result;
    struct gate *gate = ARENA_NEW(arena, struct gate);
    bool is_of_heap = text_equal(report->inputs->measure.metric, "inuse_space");
    if (report->is_of_rss)
        gate_add(arena, gate, judge_subject(report, SUBJECT_RSS, "RSS"));
    /* The heap is a part of RSS, but RSS needs no verdict on it to pass. */
    struct gate_rule rule = judge_subject(report, SUBJECT_PROFILES, report->inputs->measure.kind);
    const struct suspect *worst = find_worst(report->search, SUBJECT_PROFILES, SUBJECT_PROFILES);
    if (!report->is_of_rss || (is_of_heap && worst && worst->growth->status >= GROWTH_YOUNG))
        gate_add(arena, gate, rule);
    if (has_subject(report->search, SUBJECT_GOROUTINES))
        gate_add(arena, gate, judge_subject(report, SUBJECT_GOROUTINES, "goroutine"));
    if (!report->is_of_rss && is_of_heap && has_subject(report->search, SUBJECT_RSS)) {
        rule = judge_subject(report, SUBJECT_RSS, "RSS");
        if (!isnan(result->limit.value))
            gate_add(arena, gate, rule);
        else if (rule.outcome == GATE_FAILED)
            result->unjudged = rule.reason;
    }
    if (!report->is_of_rss)
        gate_need_data(report->inputs, gate);
    return gate;
}

static void take_verdict(const struct leak_report *report, const struct gate *gate)
{
    struct leaks_result *result = report->result;
    result->verdict = gate->outcome == GATE_FAILED   ? VERDICT_LEAK
                      : gate->outcome == GATE_PASSED ? VERDICT_NO_LEAK
                                                     : VERDICT_INSUFFICIENT;
    for (size_t i = gate->rules.count; i-- > 0;)
        if (gate->rules.items[i].outcome == gate->outcome)
            result->summary = gate->rules.items[i].reason;
    const struct suspect *worst = find_worst(report->search, SUBJECT_PROFILES, SUBJECT_GOROUTINES);
    if (!worst || worst->growth->status != GROWTH_LEAK)
        return;
    const struct course_row *cause = suspect_cause(worst, worst->growth->worst);
    result->cause = cause ? arena_text(report->arena, cause->location.name) : NULL;
    result->summary = describe_growth(report->arena, worst);
}

/* Adds them to the rows, in place of what the goroutine profile shows of the same functions. */
static struct error *judge_stuck_goroutines(const struct leak_report *report, struct gate *gate)
{
    struct arena *arena = report->arena;
    struct leaks_result *result = report->result;
    leak_row_list stuck;
    TRY(stuck_goroutines_find(arena, report->inputs->sides[0].side, report->inputs->options,
                              &stuck));
    for (const struct leak_row *row = stuck.items; row < stuck.items + stuck.count; row++) {
        struct leak_row *same = NULL;
        for (size_t i = 0; i < result->others.count; i++)
            same = text_equal(result->others.items[i].location.name, row->location.name)
                       ? &result->others.items[i]
                       : same;
        if (same && same->status > row->status)
            same->remark = row->remark;
        else if (same)
            *same = *row;
        else
            VECTOR_PUSH(arena, &result->others, *row);
    }
    if (!stuck.count || stuck.items[0].status != GROWTH_LEAK)
        return NULL;
    const char *name = stuck.items[0].location.name,
               *reason = arena_printf(
                   arena, "%s has %.0f goroutines that can never wake, and more keep coming", name,
                   stuck.items[0].now);
    gate_add(arena, gate, (struct gate_rule){"stuck goroutines", GATE_FAILED, reason});
    if (result->verdict != VERDICT_LEAK) {
        result->verdict = VERDICT_LEAK;
        result->summary = reason;
        result->cause = name;
    }
    return NULL;
}

/* What grows fastest in one process, in bytes. */
static struct memory_growth growth_in(const struct leak_report *report, const struct series *series)
{
    const struct growth_search *search = report->search;
    struct memory_growth found = {.heap_bytes = NAN};
    double functions_per_hour = 0;
    for (const struct suspect *suspect = search->suspects.items;
         suspect < search->suspects.items + search->suspects.count; suspect++) {
        const struct growth *growth = suspect->growth;
        uint32_t process = course_table_find_process(growth->table, series);
        bool is_of_unit = text_equal(growth->row->unit, report->result->measure.unit);
        if (process != NO_INDEX && growth == search->profiles.growths &&
            growth->row->courses[process].points.count)
            found.heap_bytes = course_last(&growth->row->courses[process])->value;
        const struct rise *rise = growth_rise_in(growth, process);
        if (!rise || rise->status < GROWTH_YOUNG)
            continue;
        double per_hour = is_of_unit ? stretch_recent_pace(&rise->trend.stretch) : 0;
        if (suspect->is_function)
            per_hour = functions_per_hour += per_hour;
        if (per_hour >= found.per_hour) {
            found.per_hour = per_hour;
            found.onset_unix_ns = rise->trend.onset
                                      ? rise->trend.onset_unix_ns
                                      : growth->row->courses[process].points.items[0].time_unix_ns;
            found.is_outside_heap = suspect->subject == SUBJECT_RSS;
        }
    }
    return found;
}

/* Features the process that is nearest to its limit, or else that grows most, or else the longest.
 */
static struct error *feature_process(const struct leak_report *report,
                                     const struct series **featured)
{
    struct leaks_result *result = report->result;
    const struct course_table *table = &report->search->gauges.table;
    const struct side *side = report->inputs->sides[0].side;
    int64_t given = report->inputs->options->limit;
    bool is_memory = text_equal(result->measure.unit, "bytes");
    struct store *store = is_memory ? side->store : NULL;
    struct memory_growth fastest = {0};
    double least_seconds = INFINITY;
    for (size_t i = 0; i < table->process_count; i++) {
        struct memory_growth growth = growth_in(report, table->processes[i]);
        if (!growth.onset_unix_ns)
            continue;
        SCOPED(arena_release) struct arena scratch = {0};
        struct memory_course course = {0};
        if (course_table_is_running(table, i))
            TRY(memory_course_read(&scratch, store, table->processes[i], &course));
        double seconds = course_table_is_running(table, i)
                             ? memory_course_project(&course, given, &growth).seconds_left
                             : NAN;
        if (seconds < least_seconds ||
            (isinf(least_seconds) && growth.per_hour >= fastest.per_hour)) {
            least_seconds = fmin(seconds, INFINITY);
            fastest = growth;
            *featured = table->processes[i];
        }
    }
    struct memory_course course = {0};
    if (*featured) {
        TRY(memory_course_read(report->arena, store, *featured, &course));
        fastest = growth_in(report, *featured);
        result->instance = (*featured)->instance;
        result->release = side->is_stored ? (*featured)->release : NULL;
    }
    result->memory = course.points;
    result->limit = memory_course_project(&course, given, &fastest);
    if (isinf(least_seconds))
        result->limit.seconds_left = NAN;
    if (!is_memory)
        result->limit.held = "the total";
    if (fastest.onset_unix_ns)
        result->memory_change =
            memory_course_explain(report->arena, &course, fastest.onset_unix_ns);
    return NULL;
}

/* With too few collections for a verdict, those of the warm-up help to show what grew. */
static struct error *look_at_warmup_too(struct arena *arena, const struct leak_report *report,
                                        struct growth_search *search)
{
    struct diff_options options = *report->inputs->options;
    options.kind = report->inputs->measure.kind;
    options.metric = report->inputs->measure.metric;
    options.warmup_ns = MAX(options.warmup_ns, 0);
    struct growth_set *set = &search->profiles;
    struct course_source source = {arena, report->inputs->sides[0].side, &options};
    TRY(course_read_profiles(&source, &search->gauges.table, NULL, &set->table));
    set->growths = growth_find(&set->table, &options);
    if (set->table.rows.count)
        growth_add_rising_minima(set->growths, &options);
    for (size_t i = 0; i < set->table.rows.count; i++)
        set->growths[i].status = MIN(set->growths[i].status, GROWTH_YOUNG);
    return NULL;
}

static const char *choose_advice(const struct leak_report *report, const struct coverage *coverage)
{
    const struct leaks_result *result = report->result;
    if (result->verdict == VERDICT_LEAK)
        return result->rows.count && result->rows.items[0].status == GROWTH_LEAK &&
                       text_equal(result->measure.kind, "heap")
                   ? "A new cache that is still filling looks the same as a leak, and a "
                     "profile shows who allocated, not who holds on."
                   : NULL;
    if (usable_count(coverage) >= LEAK_COLLECTION_COUNT)
        return NULL;
    if (coverage->reading_count >= LEAK_COLLECTION_COUNT)
        return "Retention or saving has merged the other collections into sums, which show no "
               "course: look at a side that is still kept in detail.";
    return result->side.stale_count && !report->is_of_rss
               ? "A heap profile changes only when the garbage collector runs: collect one process "
                 "for longer, or with --gc."
               : "Collect one process for longer: its warm-up does not count.";
}

static void add_notes(const struct leak_report *report)
{
    struct arena *arena = report->arena;
    struct leaks_result *result = report->result;
    const struct course_table *profiles = &report->search->profiles.table,
                              *gauges = &report->search->gauges.table;
    if (profiles->candidate_count > profiles->process_count)
        ADD_MESSAGE(arena, &result->notes,
                    "Functions were followed in %zu of %zu processes: those whose total grew most, "
                    "and some others.",
                    profiles->process_count, profiles->candidate_count);
    if (gauges->process_count == GAUGED_PROCESS_COUNT)
        ADD_MESSAGE(arena, &result->notes, "Gauges were followed in the newest %d processes.",
                    GAUGED_PROCESS_COUNT);
    if (!isnan(result->limit.seconds_left) && text_equal(result->measure.unit, "bytes"))
        ADD_MESSAGE(arena, &result->notes, "The limit is held against %s%s", result->limit.held,
                    result->memory.count
                        ? "."
                        : ", because RSS was not collected. Without GOMEMLIMIT a Go process takes "
                          "about twice that, so it meets a container's limit sooner.");
    const struct suspect *goroutines =
        find_worst(report->search, SUBJECT_GOROUTINES, SUBJECT_GOROUTINES);
    if (goroutines && goroutines->growth->status == GROWTH_LEAK)
        ADD_MESSAGE(arena, &result->warnings, "goroutines leak: %s; see leaks --kind goroutine",
                    describe_growth(arena, goroutines));
    if (result->verdict == VERDICT_LEAK && result->release && !result->side.release)
        ADD_MESSAGE(arena, &result->warnings, "%s holds several releases; the leak is in %s",
                    result->side.selector, result->release);
}

struct error *leaks_find(struct arena *arena, struct side *side, const struct diff_options *given,
                         enum leaks_purpose purpose, struct leaks_result *out)
{
    struct diff_options *options = arena_copy(arena, given, sizeof *given);
    bool is_of_rss = text_equal(given->metric, "rss");
    options->metric = is_of_rss ? NULL : given->metric;
    struct inputs inputs;
    TRY(inputs_open(arena, &side, 1, options, (struct inputs_plan){BY_OWNER}, &inputs));
    bool is_level = inputs.temporality == TEMPORALITY_LEVEL;
    if (!is_level && !is_of_rss)
        return error_new(ERROR_USAGE,
                         "in %s, %s adds up what happened, so it cannot leak; leaks are found in "
                         "snapshots of inuse_space, inuse_objects and goroutines, and in rss",
                         side->selector, inputs.measure.metric);
    struct growth_plan plan = {inputs.measure.kind, is_level ? inputs.measure.metric : NULL,
                               !given->kind && !given->metric &&
                                   text_equal(inputs.measure.kind, "heap")};
    SCOPED(arena_release) struct arena scratch = {0};
    struct growth_search search;
    TRY(growth_search_run(&scratch, side, options, &plan, &search));
    if (is_of_rss && !has_subject(&search, SUBJECT_RSS))
        return error_new(ERROR_NOT_FOUND, NO_RSS_FORMAT ", and filters do not apply to them",
                         side->selector);
    struct coverage coverage =
        measure_coverage(&search, is_of_rss ? SUBJECT_RSS : SUBJECT_PROFILES);
    *out = (struct leaks_result){.measure = inputs.measure,
                                 .side = inputs.sides[0].summary,
                                 .window_ns = coverage.window_ns,
                                 .collection_count = MAX(usable_count(&coverage), 1),
                                 .needed_count = LEAK_COLLECTION_COUNT,
                                 .total = {{"total", "", .dso = ""},
                                           inputs.measure.unit,
                                           GROWTH_NONE,
                                           NAN,
                                           NAN,
                                           NAN,
                                           inputs.sides[0].summary.total,
                                           NAN,
                                           .ends_at = NAN}};
    if (is_of_rss)
        out->measure = (struct measure){inputs.measure.kind, "rss", "bytes",
                                        .by = inputs.measure.by, .metrics = inputs.measure.metrics};
    struct leak_report report = {arena, &inputs, &search, is_of_rss, out};
    const struct series *featured = coverage.longest;
    TRY(feature_process(&report, &featured));
    struct gate *gate = judge(&report);
    take_verdict(&report, gate);
    leak_rows_list_others(arena, &search, is_of_rss, featured, out);
    if (plan.adds_goroutines || text_equal(plan.kind, "goroutine"))
        TRY(judge_stuck_goroutines(&report, gate));
    if (coverage.reading_count < LEAK_COLLECTION_COUNT && !is_of_rss)
        TRY(look_at_warmup_too(&scratch, &report, &search));
    leak_rows_list(arena, &search, is_of_rss, featured, (size_t)options->top_count, out);
    if (purpose != LEAKS_FOR_FLEET)
        TRY(leak_deaths_judge(&inputs, gate, out));
    out->gate = purpose == LEAKS_FOR_CHECK ? gate : NULL;
    out->advice = choose_advice(&report, &coverage);
    warnings_describe_measure(&inputs, &out->warnings, &out->notes);
    add_notes(&report);
    return NULL;
}

struct error *leaks_describe_unseen(const struct inputs *comparison, const char **out)
{
    *out = NULL;
    if (!comparison->has_cut_newer || comparison->temporality != TEMPORALITY_LEVEL)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct growth_plan plan = {comparison->measure.kind, comparison->measure.metric};
    struct growth_search search;
    TRY(growth_search_run(&scratch, comparison->sides[1].side, comparison->options, &plan,
                          &search));
    const struct suspect *worst = find_worst(&search, SUBJECT_PROFILES, SUBJECT_PROFILES);
    if (worst && worst->growth->status == GROWTH_LEAK)
        *out = arena_printf(
            comparison->arena, "%s kept growing after the %s that were compared: %s",
            comparison->sides[1].summary.selector, duration_format(comparison->like_age_ns).text,
            describe_growth(&scratch, worst));
    return NULL;
}
