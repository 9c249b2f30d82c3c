#include "profile/sample_types.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/perf_line.h"

#include <strings.h>

/* What other profilers call a metric, and its usual name. */
static const char *const spellings[][2] = {
    {"cpu-clock", "cpu"},     {"task-clock", "cpu"},        {"cpu-time", "cpu"},
    {"cpu_time", "cpu"},      {"wall-time", "wall"},        {"wall_time", "wall"},
    {"cpu-cycles", "cycles"}, {"sample", "samples"},        {"goroutines", "goroutine"},
    {"space", "inuse_space"}, {"objects", "inuse_objects"},
};

static struct bytes usual_name(const char *name)
{
    struct bytes bare = strpbrk(name, ":/") ? perf_event_name(bytes_of(name)) : bytes_of(name);
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (bytes_equal(bare, spellings[i][0]))
            return bytes_of(spellings[i][1]);
    return bare;
}

bool metric_names_agree(const char *a, const char *b)
{
    struct bytes first = usual_name(a), second = usual_name(b);
    return first.size == second.size &&
           strncasecmp((const char *)first.data, (const char *)second.data, first.size) == 0;
}

uint32_t sample_types_find_metric(const struct sample_types *sample_types, const char *name)
{
    const struct metric *metrics = sample_types->metrics;
    for (uint32_t i = 0; i < sample_types->metric_count; i++)
        if (text_equal(metrics[i].name, name))
            return i;
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; name && i < sample_types->metric_count; i++) {
        if (!metric_names_agree(metrics[i].name, name))
            continue;
        if (found != NO_INDEX)
            return NO_INDEX;
        found = i;
    }
    bool counts_it = name && sample_types->metric_count == 1 && sample_types->period > 0 &&
                     metric_names_agree(metrics[0].name, "samples") &&
                     unit_nanoseconds(sample_types->period_unit) > 0 &&
                     metric_names_agree(sample_types->period_type, name);
    return counts_it ? 0 : found;
}

uint32_t sample_types_preferred_metric(const struct sample_types *sample_types)
{
    uint32_t in_use = sample_types_find_metric(sample_types, "inuse_space");
    return in_use == NO_INDEX ? (uint32_t)sample_types->default_metric : in_use;
}

struct known_metric {
    const char *name; /* a final '_' makes it a prefix */
    const char *kind;
    enum temporality temporality;
};

static const struct known_metric known_metrics[] = {
    {"inuse_", "heap", TEMPORALITY_LEVEL},
    {"objects", "heap", TEMPORALITY_LEVEL},
    {"space", "heap", TEMPORALITY_LEVEL},
    {"alloc_objects", "heap", TEMPORALITY_COUNTER},
    {"alloc_space", "heap", TEMPORALITY_COUNTER},
    {"alloc_", "heap", TEMPORALITY_DELTA},
    {"goroutine", "goroutine", TEMPORALITY_LEVEL},
    {"goroutines", "goroutine", TEMPORALITY_LEVEL},
    {"goroutineleak", "goroutineleak", TEMPORALITY_LEVEL},
    {"contentions", "mutex", TEMPORALITY_COUNTER},
    {"delay", "mutex", TEMPORALITY_COUNTER},
    {"lock_", "mutex", TEMPORALITY_DELTA},
    {"cpu", "cpu", TEMPORALITY_DELTA},
    {"wall", "wall", TEMPORALITY_DELTA},
    {"time", "wall", TEMPORALITY_DELTA},
    {"samples", NULL, TEMPORALITY_DELTA},
    {"sample", NULL, TEMPORALITY_DELTA},
};

static const struct known_metric *metric_recognize(const struct metric *metric)
{
    for (size_t i = 0; i < COUNT_OF(known_metrics); i++) {
        const char *name = known_metrics[i].name;
        size_t length = strlen(name) + !text_ends_with(name, "_");
        if (strncasecmp(metric->name, name, length) == 0)
            return &known_metrics[i];
    }
    return NULL;
}

const char *metric_kind(const struct metric *metric)
{
    const struct known_metric *known = metric_recognize(metric);
    if (known)
        return known->kind;
    return metric_names_agree(metric->name, "cpu")    ? "cpu"
           : metric_names_agree(metric->name, "wall") ? "wall"
                                                      : NULL;
}

static const char *sample_types_guess_kind(const struct sample_types *sample_types)
{
    const char *unknown_name = NULL;
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const struct known_metric *known = metric_recognize(&sample_types->metrics[i]);
        if (known && known->kind)
            return known->kind;
        if (!known)
            unknown_name = sample_types->metrics[i].name;
    }
    if (!unknown_name)
        return "cpu"; /* bare sample counts */
    return *unknown_name ? unknown_name : "other";
}

/* Go answers ?seconds=N with a difference in every column, levels included. Other runtimes state a
 * duration for plain levels too, but have no counter beside them, and no goroutines. */
static bool sample_types_is_difference(const struct sample_types *sample_types, int64_t duration_ns)
{
    for (size_t i = 0; duration_ns > 0 && i < sample_types->metric_count; i++) {
        const struct known_metric *known = metric_recognize(&sample_types->metrics[i]);
        if (known &&
            (known->temporality == TEMPORALITY_COUNTER || text_equal(known->name, "goroutine")))
            return true;
    }
    return false;
}

void sample_types_guess(struct sample_types *sample_types, int64_t duration_ns)
{
    sample_types->kind = sample_types_guess_kind(sample_types);
    bool is_difference = sample_types_is_difference(sample_types, duration_ns);
    bool covers_time = duration_ns > 0 || text_equal(sample_types->kind, "cpu");
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        struct metric *metric = &sample_types->metrics[i];
        const struct known_metric *known = metric_recognize(metric);
        if (known && !is_difference)
            metric->temporality = known->temporality;
        else if (covers_time || unit_nanoseconds(metric->unit) > 0)
            metric->temporality = TEMPORALITY_DELTA;
        else
            metric->temporality = TEMPORALITY_LEVEL;
    }
}

bool sample_types_take_counters_as_deltas(struct sample_types *sample_types)
{
    bool has_deltas = false;
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        struct metric *metric = &sample_types->metrics[i];
        if (text_starts_with(metric->name, "inuse_"))
            metric->temporality = TEMPORALITY_LEVEL;
        else if (metric->temporality == TEMPORALITY_COUNTER)
            metric->temporality = TEMPORALITY_DELTA;
        has_deltas |= metric->temporality == TEMPORALITY_DELTA;
    }
    return has_deltas;
}

static const char kind_prefix[] = "#pprof-diff:kind=";
static const char *const temporality_prefixes[] = {
    [TEMPORALITY_LEVEL] = "#pprof-diff:level=",
    [TEMPORALITY_COUNTER] = "#pprof-diff:counter=",
    [TEMPORALITY_DELTA] = "#pprof-diff:delta=",
};

text_vector sample_types_corrections(struct arena *arena, const struct sample_types *sample_types,
                                     int64_t duration_ns)
{
    struct sample_types guess = *sample_types;
    guess.metrics = arena_copy(arena, guess.metrics, guess.metric_count * sizeof *guess.metrics);
    sample_types_guess(&guess, duration_ns);
    text_vector comments = {0};
    if (!text_is_empty(sample_types->kind) && !text_equal(sample_types->kind, guess.kind))
        VECTOR_PUSH(arena, &comments, arena_printf(arena, "%s%s", kind_prefix, sample_types->kind));
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const struct metric *metric = &sample_types->metrics[i];
        if (metric->temporality != guess.metrics[i].temporality)
            VECTOR_PUSH(arena, &comments,
                        arena_printf(arena, "%s%s", temporality_prefixes[metric->temporality],
                                     metric->name));
    }
    return comments;
}

void sample_types_correct(struct sample_types *sample_types, const char *comment)
{
    if (text_starts_with(comment, kind_prefix) && comment[strlen(kind_prefix)])
        sample_types->kind = comment + strlen(kind_prefix);
    for (size_t i = 0; i < COUNT_OF(temporality_prefixes); i++) {
        if (!text_starts_with(comment, temporality_prefixes[i]))
            continue;
        uint32_t metric =
            sample_types_find_metric(sample_types, comment + strlen(temporality_prefixes[i]));
        if (metric != NO_INDEX)
            sample_types->metrics[metric].temporality = (enum temporality)i;
    }
}
