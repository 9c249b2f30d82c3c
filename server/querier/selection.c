#include "server/querier/selection.h"

#include "base/allowance_check.h"
#include "base/text.h"
#include "base/units.h"
#include "diff/profile_unit.h"
#include "diff/side/selector.h"
#include "profile/sample_types.h"
#include "server/querier/messages.h"

#define TYPE_LABEL "__profile_type__"
#define SERVICE_LABEL "service_name"

/* Far enough from the end of 64 bits to add margins. */
#define LATEST_MS (INT64_MAX / 2 / MILLISECOND_NS)

/* What a lone snapshot stands for. */
static const int64_t assumed_interval_ns = MINUTE_NS;

/* Grafana knows by these names which types are levels, and which it must divide by the step. */
static const struct kind_spelling {
    const char *kind, *name, *period_type, *period_unit;
} kind_spellings[] = {
    {"heap", "memory", "space", "bytes"},       {"cpu", "process_cpu", "cpu", "nanoseconds"},
    {"mutex", "mutex", "contentions", "count"}, {"goroutine", "goroutine", "goroutine", "count"},
    {"block", "block", "contentions", "count"}, {"wall", "wall", "wall", "nanoseconds"},
};
static const char *const usual_metrics[] = {"inuse_space", "inuse_objects", "goroutine",
                                            "cpu",         "wall",          "samples"};

struct error *window_of_request(int64_t start_ms, int64_t end_ms, struct window *out)
{
    end_ms = end_ms ? end_ms : LATEST_MS;
    if (start_ms < 0 || end_ms < start_ms)
        return error_new(ERROR_USAGE, "the end must not be before the start, nor that before 1970");
    *out = (struct window){MIN(start_ms, LATEST_MS) * MILLISECOND_NS,
                           MIN(end_ms, LATEST_MS) * MILLISECOND_NS};
    return NULL;
}

static const char *id_part(struct arena *arena, const char *text, const char *fallback)
{
    char *part = message_text(arena, *text ? text : fallback);
    for (char *mark = strpbrk(part, ":{"); mark; mark = strpbrk(mark, ":{"))
        *mark = '_';
    return part;
}

static struct profile_type type_join(struct arena *arena, struct profile_type type)
{
    type.id = arena_printf(arena, "%s:%s:%s:%s:%s", type.name, type.sample_type, type.sample_unit,
                           type.period_type, type.period_unit);
    return type;
}

struct error *profile_type_parse(struct arena *arena, const char *id, struct profile_type *out)
{
    text_vector parts = text_split(arena, message_text(arena, id), ':');
    if (parts.count < 5)
        return error_new(ERROR_USAGE,
                         "'%s' is not a profile type, such as memory:inuse_space:bytes:space:bytes",
                         id);
    const char *const *part = parts.items;
    /* Pyroscope's Go client pushes the plural. */
    const char *name = text_equal(part[0], "goroutines") ? "goroutine" : part[0];
    *out = type_join(arena, (struct profile_type){NULL, name, part[1], part[2], part[3], part[4]});
    return NULL;
}

static struct typed_series typed_series_of(struct arena *arena, const struct series *series,
                                           uint32_t column, struct metric metric, double factor)
{
    const struct sample_types *sample_types = series->sample_types;
    struct profile_unit unit = profile_unit_find(metric.unit, strlen(metric.unit));
    if (unit.dimension == DIMENSION_TIME || unit.dimension == DIMENSION_BYTES) {
        metric.unit = unit.dimension == DIMENSION_TIME ? "nanoseconds" : "bytes";
        factor *= unit.scale;
    }
    for (size_t i = 0; i < COUNT_OF(usual_metrics); i++)
        if (sample_types_find_metric(sample_types, usual_metrics[i]) == column &&
            metric_names_agree(metric.name, usual_metrics[i]))
            metric.name = usual_metrics[i];
    struct kind_spelling kind = {NULL, sample_types->kind, sample_types->period_type,
                                 sample_types->period_unit};
    for (size_t i = 0; i < COUNT_OF(kind_spellings); i++)
        if (text_equal(kind_spellings[i].kind, sample_types->kind))
            kind = kind_spellings[i];
    struct profile_type type = {.name = id_part(arena, kind.name, "other"),
                                .sample_type = id_part(arena, metric.name, "value"),
                                .sample_unit = id_part(arena, metric.unit, "count")};
    type.period_type = id_part(arena, kind.period_type, type.sample_type);
    type.period_unit = id_part(arena, kind.period_unit, type.sample_unit);
    return (struct typed_series){series, type_join(arena, type), column, factor,
                                 metric.temporality};
}

static void add_types(struct arena *arena, const struct series *series, selection *out)
{
    const struct sample_types *sample_types = series->sample_types;
    for (uint32_t i = 0; i < sample_types->metric_count; i++) {
        struct typed_series typed = typed_series_of(arena, series, i, sample_types->metrics[i], 1);
        /* A heap profile of ?seconds=30 holds changes under the names of levels. */
        bool is_level = text_starts_with(typed.type.sample_type, "inuse_") ||
                        text_equal(typed.type.sample_type, "goroutine");
        if (!is_level || typed.temporality == TEMPORALITY_LEVEL)
            VECTOR_PUSH(arena, out, typed);
    }
    /* A lone count of samples is also the CPU time that they stand for. */
    if (sample_types_find_metric(sample_types, "cpu") == 0 &&
        metric_names_agree(sample_types->metrics[0].name, "samples")) {
        struct metric time = {"cpu", sample_types->period_unit, TEMPORALITY_DELTA};
        VECTOR_PUSH(arena, out,
                    typed_series_of(arena, series, 0, time, (double)sample_types->period));
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

static void set_labels(struct arena *arena, struct typed_series *typed)
{
    const struct series *series = typed->series;
    const struct label own[] = {
        {"__name__", typed->type.name},
        {"__period_type__", typed->type.period_type},
        {"__period_unit__", typed->type.period_unit},
        {TYPE_LABEL, typed->type.id},
        {"__type__", typed->type.sample_type},
        {"__unit__", typed->type.sample_unit},
        {"instance", message_text(arena, series->instance)},
        {"release", message_text(arena, series->release)},
        {SERVICE_LABEL, message_text(arena, series->service)},
    };
    struct label *labels = ARENA_ARRAY(arena, struct label, COUNT_OF(own) + series->labels.count);
    size_t count = COUNT_OF(own);
    memcpy(labels, own, sizeof own);
    for (const struct label *label = series->labels.items;
         label < series->labels.items + series->labels.count; label++)
        if (*label->text && !bsearch(label, own, COUNT_OF(own), sizeof *own, compare_keys))
            labels[count++] =
                (struct label){message_text(arena, label->key), message_text(arena, label->text)};
    qsort(labels, count, sizeof *labels, compare_keys);
    typed->labels = (struct label_set){labels, count};
}

static struct error *selector_read(struct arena *arena, const char *text, struct selector *out)
{
    const char *brace = strchrnul(text, '{');
    const char *prefix = text_trim(arena, arena_text_part(arena, text, (size_t)(brace - text)));
    if (*prefix && !*brace)
        return error_new(ERROR_USAGE, "'%s' is not a selector, such as {service_name=\"api\"}",
                         text);
    TRY(selector_parse(arena, brace, out));
    /* A dashboard's variables put the type before the brace. */
    VECTOR_PUSH(arena, &out->matchers, (struct matcher){TYPE_LABEL, prefix});
    size_t count = 0;
    for (size_t i = 0; i < out->matchers.count; i++) {
        struct matcher matcher = out->matchers.items[i];
        bool is_equality = !matcher.pattern && !matcher.is_negated;
        if (is_equality && text_equal(matcher.key, SERVICE_LABEL) && *matcher.value)
            out->service = matcher.value;
        if (is_equality && text_equal(matcher.key, TYPE_LABEL)) {
            /* Grafana's editor asks for labels before a type has been chosen. */
            if (!*matcher.value || text_equal(matcher.value, "undefined"))
                continue;
            struct profile_type type = {matcher.value};
            error_free(profile_type_parse(arena, matcher.value, &type));
            matcher.value = type.id;
        }
        out->matchers.items[count++] = matcher;
    }
    out->matchers.count = count;
    return NULL;
}

static struct error *keep_matching(struct arena *arena, const struct selector *selectors,
                                   size_t selector_count, selection *selected)
{
    size_t count = 0;
    for (size_t i = 0; i < selected->count; i++) {
        struct typed_series typed = selected->items[i];
        set_labels(arena, &typed);
        TRY(allowance_check());
        struct series labelled = *typed.series;
        labelled.labels = typed.labels;
        bool is_match = !selector_count;
        for (size_t j = 0; j < selector_count && !is_match; j++)
            is_match = selector_matches(&selectors[j], &labelled);
        if (is_match)
            selected->items[count++] = typed;
    }
    selected->count = count;
    for (size_t i = 0; i < selector_count; i++)
        for (size_t j = 0; j < selectors[i].matchers.count; j++)
            TRY(regex_check(selectors[i].matchers.items[j].pattern));
    return NULL;
}

static struct error *list_types(const struct querier_call *call, struct store_filter filter,
                                selection *out)
{
    series_list series;
    *out = (selection){0};
    TRY(store_list_series(call->store, call->arena, &filter, &series));
    for (size_t i = 0; i < series.count; i++) {
        add_types(call->arena, &series.items[i], out);
        TRY(allowance_check());
    }
    return NULL;
}

struct error *selection_list(const struct querier_call *call, char *const *selectors,
                             size_t selector_count, struct window window, selection *out)
{
    enum { MAX_SELECTOR_COUNT = 100 };
    if (selector_count > MAX_SELECTOR_COUNT)
        return error_new(ERROR_TOO_LARGE, "there are more selectors than the limit of %d",
                         MAX_SELECTOR_COUNT);
    struct selector *parsed = ARENA_ARRAY(call->arena, struct selector, selector_count);
    for (size_t i = 0; i < selector_count; i++)
        TRY(selector_read(call->arena, selectors[i], &parsed[i]));
    TRY(list_types(call,
                   (struct store_filter){.service = selector_count == 1 ? parsed->service : NULL,
                                         .since_unix_ns = window.since_unix_ns,
                                         .until_unix_ns = window.until_unix_ns},
                   out));
    return keep_matching(call->arena, parsed, selector_count, out);
}

static int compare_instances(const struct series *a, const struct series *b)
{
    int order = strcmp(a->service, b->service);
    return order ? order : strcmp(a->instance, b->instance);
}

static int compare_instances_then_times(const void *first, const void *second)
{
    const struct series *a = ((const struct typed_series *)first)->series,
                        *b = ((const struct typed_series *)second)->series;
    int order = compare_instances(a, b);
    return order ? order : COMPARE(a->first_unix_ns, b->first_unix_ns);
}

/* On average a process began half an interval before its first snapshot, and ended as long after
 * its last. One whose next snapshot is not overdue still runs. */
static void guess_life(struct typed_series *typed, int64_t now_unix_ns)
{
    const struct series *series = typed->series;
    int64_t span_ns = series->last_unix_ns - series->first_unix_ns;
    typed->interval_ns = series->snapshot_count > 1
                             ? MAX(span_ns / (int64_t)(series->snapshot_count - 1), SECOND_NS)
                             : assumed_interval_ns;
    bool is_running = (now_unix_ns - series->last_unix_ns - 5 * SECOND_NS) / 2 < typed->interval_ns;
    typed->life = (struct window){series->first_unix_ns - typed->interval_ns / 2,
                                  is_running ? MAX(now_unix_ns, series->last_unix_ns)
                                             : series->last_unix_ns + typed->interval_ns / 2};
}

/* A restart must not count as two processes for a moment, nor a process twice for two series. */
static void part_lives(struct typed_series *earlier, struct typed_series *later)
{
    int64_t last_ns = earlier->series->last_unix_ns, first_ns = later->series->first_unix_ns;
    if (compare_instances(earlier->series, later->series) ||
        earlier->life.until_unix_ns <= later->life.since_unix_ns)
        return;
    if (last_ns < first_ns) {
        int64_t border_ns = MAX(last_ns + (first_ns - last_ns) / 2, later->life.since_unix_ns);
        earlier->life.until_unix_ns = later->life.since_unix_ns =
            MIN(border_ns, earlier->life.until_unix_ns);
    } else if (earlier->series->process == later->series->process) {
        later->life.since_unix_ns = earlier->life.until_unix_ns;
    }
}

struct error *selection_of_type(const struct querier_call *call, const char *type_id,
                                const char *selector, struct window window, selection *out)
{
    struct profile_type type;
    struct selector parsed;
    TRY(profile_type_parse(call->arena, type_id, &type));
    TRY(selector_read(call->arena, selector, &parsed));
    /* Snapshots outside the window show that a process ran up to its edges. */
    int64_t margin_ns = MAX(2 * HOUR_NS, (window.until_unix_ns - window.since_unix_ns) / 4);
    struct store_filter filter = {.service = parsed.service,
                                  .since_unix_ns = MAX(window.since_unix_ns - margin_ns, 0),
                                  .until_unix_ns = window.until_unix_ns + margin_ns};
    for (size_t i = 0; i < COUNT_OF(kind_spellings); i++)
        if (text_equal(kind_spellings[i].name, type.name))
            filter.kind = kind_spellings[i].kind;
    selection all, typed = {0};
    TRY(list_types(call, filter, &all));
    for (size_t i = 0; i < all.count; i++)
        if (text_equal(all.items[i].type.id, type.id))
            VECTOR_PUSH(call->arena, &typed, all.items[i]);
    VECTOR_SORT(&typed, compare_instances_then_times);
    for (size_t i = 0; i < typed.count; i++) {
        guess_life(&typed.items[i], call->now_unix_ns);
        if (i)
            part_lives(&typed.items[i - 1], &typed.items[i]);
    }
    *out = (selection){0};
    for (size_t i = 0; i < typed.count; i++)
        if (MAX(typed.items[i].life.since_unix_ns, window.since_unix_ns) <
            MIN(typed.items[i].life.until_unix_ns, window.until_unix_ns))
            VECTOR_PUSH(call->arena, out, typed.items[i]);
    return keep_matching(call->arena, &parsed, 1, out);
}
