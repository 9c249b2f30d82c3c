#include "diff/analysis/growth_search.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/course_reader.h"
#include "diff/names/filter.h"

#include <math.h>

struct searcher {
    struct course_source source;
    const struct growth_plan *plan;
    struct growth_search *search;

    /* Read when something first rises. */
    struct side earlier;
    struct course_table earlier_gauges;
};

static struct course_source earlier_source(const struct searcher *searcher,
                                           const struct diff_options *options)
{
    return (struct course_source){searcher->source.arena, &searcher->earlier, options,
                                  searcher->source.side};
}

static struct error *need_earlier(struct searcher *searcher)
{
    if (searcher->earlier_gauges.rows.count)
        return NULL;
    if (searcher->plan->earlier)
        searcher->earlier = *searcher->plan->earlier;
    else
        TRY(course_find_earlier(searcher->source.arena, searcher->source.side, &searcher->earlier));
    struct course_source source = earlier_source(searcher, searcher->source.options);
    return course_read_gauges(&source, &searcher->earlier_gauges);
}

static struct error *search_profiles(struct searcher *searcher, const struct diff_options *options,
                                     struct growth_set *out)
{
    struct course_source source = searcher->source;
    source.options = options;
    TRY(course_read_profiles(&source, &searcher->search->gauges.table, NULL, &out->table));
    out->growths = growth_find(&out->table, options);
    if (!growth_is_rising(out->growths, out->table.rows.count))
        return NULL;
    TRY(need_earlier(searcher));
    source = earlier_source(searcher, options);
    struct course_table earlier;
    TRY(course_read_profiles(&source, &searcher->earlier_gauges, &out->table, &earlier));
    growth_hold_against(out->growths, &earlier);
    return NULL;
}

static bool has_points(const struct growth *growth)
{
    for (size_t i = 0; i < growth->table->process_count; i++)
        if (growth->row->courses[i].points.count)
            return true;
    return false;
}

static void add_suspect(struct searcher *searcher, struct suspect suspect)
{
    if (has_points(suspect.growth))
        VECTOR_PUSH(searcher->source.arena, &searcher->search->suspects, suspect);
}

static void list_suspects(struct searcher *searcher)
{
    struct growth_search *search = searcher->search;
    const struct growth_set *sets[] = {
        [SUBJECT_PROFILES] = &search->profiles, [SUBJECT_GOROUTINES] = &search->goroutines};
    for (size_t subject = 0; subject < COUNT_OF(sets); subject++)
        for (size_t row = 0; row < sets[subject]->table.rows.count; row++)
            add_suspect(searcher,
                        (struct suspect){(enum growth_subject)subject, &sets[subject]->growths[row],
                                         row != COURSE_TOTAL, &sets[subject]->table});
    if (filter_drops_samples(&searcher->source.options->filters))
        return;
    const struct growth *gauges = search->gauges.growths;
    const char *metric = searcher->plan->metric;
    if (!metric || text_equal(metric, "inuse_space"))
        add_suspect(searcher, (struct suspect){SUBJECT_PROFILES, &gauges[COURSE_LIVE], false,
                                               &search->profiles.table});
    if (text_equal(searcher->plan->kind, "goroutine"))
        add_suspect(searcher, (struct suspect){SUBJECT_PROFILES, &gauges[COURSE_GOROUTINES], false,
                                               &search->profiles.table});
    else if (searcher->plan->adds_goroutines)
        add_suspect(searcher, (struct suspect){SUBJECT_GOROUTINES, &gauges[COURSE_GOROUTINES],
                                               false, &search->goroutines.table});
    /* Garbage is left out: it follows the live heap, or fills the room that GOMEMLIMIT gives it. */
    static const size_t parts[] = {COURSE_STACKS, COURSE_RUNTIME, COURSE_OTHER, COURSE_SLACK,
                                   COURSE_UNSPLIT_RSS};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        add_suspect(searcher, (struct suspect){SUBJECT_RSS, &gauges[parts[i]]});
}

struct error *growth_search_run(struct arena *arena, const struct side *side,
                                const struct diff_options *options, const struct growth_plan *plan,
                                struct growth_search *out)
{
    *out = (struct growth_search){0};
    struct searcher searcher = {{arena, side, options}, plan, out};
    TRY(course_read_gauges(&searcher.source, &out->gauges.table));
    struct diff_options asked = *options, beside = *options;
    asked.kind = plan->kind;
    asked.metric = plan->metric;
    if (plan->metric)
        TRY(search_profiles(&searcher, &asked, &out->profiles));
    beside.kind = beside.metric = "goroutine";
    beside.min_change = (struct amount){0};
    if (plan->adds_goroutines)
        TRY(search_profiles(&searcher, &beside, &out->goroutines));
    /* --min-change is in the unit of the profiles, and --noise off is meant for exact ones. */
    beside.has_noise_model = true;
    out->gauges.growths = growth_find(&out->gauges.table, &beside);
    if (growth_is_rising(out->gauges.growths, GAUGE_COURSE_COUNT)) {
        TRY(need_earlier(&searcher));
        growth_hold_against(out->gauges.growths, &searcher.earlier_gauges);
    }
    list_suspects(&searcher);
    return NULL;
}

const struct course_row *suspect_cause(const struct suspect *suspect, const struct rise *rise)
{
    if (suspect->is_function)
        return suspect->growth->row;
    return suspect->profiles ? growth_find_cause(suspect->growth, rise, suspect->profiles) : NULL;
}

const char *suspect_name(const struct suspect *suspect)
{
    const struct course_row *row = suspect->growth->row;
    if (suspect->subject == SUBJECT_RSS)
        return row->location.name;
    if (text_equal(row->unit, "bytes"))
        return "the heap";
    const struct course_table *table = suspect->growth->table;
    bool is_of_heap =
        table == suspect->profiles && text_equal(table->processes[0]->sample_types->kind, "heap");
    return is_of_heap ? "heap objects" : "goroutines";
}

static double relative_pace(const struct rise *rise)
{
    return rise->trend.per_hour / fmax(rise->course.size, 1);
}

bool suspect_outranks(const struct suspect *suspect, const struct rise *rise,
                      const struct suspect *other, const struct rise *other_rise)
{
    if (suspect->is_function != other->is_function)
        return suspect->is_function;
    if (suspect->is_function && suspect->subject != other->subject)
        return suspect->subject < other->subject;
    return relative_pace(rise) > relative_pace(other_rise);
}

const char *growth_describe_pace(struct arena *arena, double per_hour, int64_t rise_ns,
                                 const char *unit, const char *noun)
{
    bool is_hourly = pace_is_hourly(rise_ns), is_count = text_equal(unit, "count");
    double amount = is_hourly ? per_hour : per_hour * (double)rise_ns / HOUR_NS;
    return arena_printf(arena, "%s%s%s %s %s",
                        value_format(is_count ? round(amount) : amount, unit).text,
                        is_count && noun ? " " : "", is_count && noun ? noun : "",
                        is_hourly ? "an hour for" : "in", duration_format(rise_ns).text);
}

const char *rise_describe_doubt(const struct rise *rise)
{
    static const char *const doubts[] = {
        [RISE_DOUBT_AGE] = "too young to call",
        [RISE_DOUBT_HEIGHT] = "not yet past what it held before",
        [RISE_DOUBT_TRAFFIC] = "hard to tell from the rise in traffic",
        [RISE_DOUBT_LULL] = "perhaps only resting while the traffic is low",
        [RISE_DOUBT_NOISE] = "too noisy to tell whether it has slowed down",
        [RISE_DOUBT_JUMP] = "a jump with too few readings after it",
        [RISE_DOUBT_STAIRS] = "a series of jumps that may not be over",
        [RISE_DOUBT_FLOOR] = "a rising floor under memory that comes and goes",
    };
    return rise->precedent.kind == PRECEDENT_HIGHER ? "not yet past what earlier releases held"
                                                    : doubts[rise->trend.doubt];
}

int64_t rise_onset_unix_ns(const struct growth *growth, const struct rise *rise)
{
    return rise->trend.onset ? rise->trend.onset_unix_ns
                             : growth->table->processes[rise->members.items[0]]->first_unix_ns;
}

int64_t rise_length_ns(const struct rise *rise)
{
    int64_t length_ns = course_last(&rise->course)->time_unix_ns - rise->trend.onset_unix_ns;
    int64_t unit_ns = length_ns >= 10 * MINUTE_NS   ? MINUTE_NS
                      : length_ns >= 10 * SECOND_NS ? SECOND_NS
                                                    : 1;
    return (length_ns + unit_ns / 2) / unit_ns * unit_ns;
}
