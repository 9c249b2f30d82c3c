#include "diff/side/metric.h"

#include "base/map.h"
#include "base/text.h"
#include "diff/side/conversion.h"
#include "profile/sample_types.h"

static size_t kind_rank(const char *kind, const char *wanted)
{
    static const char *const order[] = {"heap", "cpu", "goroutine", "mutex", "block"};
    if (text_equal(kind, wanted))
        return 0;
    size_t rank = 0;
    while (rank < COUNT_OF(order) && !text_equal(order[rank], kind))
        rank++;
    return 1 + rank;
}

/* Pushed text brings each sample type of a heap as a profile of its own. */
static size_t sample_types_rank(const struct sample_types *sample_types, const char *wanted)
{
    return 2 * kind_rank(sample_types->kind, wanted) +
           (sample_types_find_metric(sample_types, "inuse_space") == NO_INDEX);
}

const struct sample_types *metric_sample_types(const struct side *side, const char *kind,
                                               const char *metric)
{
    const struct sample_types *best = NULL;
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct sample_types *sample_types = side->ranges.items[i].series->sample_types;
        if (side_range_has(side, &side->ranges.items[i], kind, metric) &&
            (!best || sample_types_rank(sample_types, kind) <= sample_types_rank(best, kind)))
            best = sample_types;
    }
    return best;
}

static struct error *not_there(struct arena *arena, const struct side *side, const char *kind,
                               const char *metric)
{
    bool lacks_kind = !metric_sample_types(side, kind, NULL);
    struct interner seen = {0};
    text_vector known = {0};
    for (size_t i = 0; i < side->ranges.count; i++) {
        const struct sample_types *sample_types = side->ranges.items[i].series->sample_types;
        if (!lacks_kind && !side_range_has(side, &side->ranges.items[i], kind, NULL))
            continue;
        for (size_t column = 0; column < sample_types->metric_count; column++) {
            const char *name = lacks_kind ? sample_types->kind : sample_types->metrics[column].name;
            if (interner_add_text(arena, &seen, name) == known.count)
                VECTOR_PUSH(arena, &known, name);
        }
    }
    const char *list = text_join(arena, known.items, known.count, ", ");
    if (lacks_kind)
        return error_new(ERROR_NOT_FOUND, "%s has no %s profiles, only %s%s", side->selector, kind,
                         list, side->is_stored ? "; collect them with --profiles" : "");
    return error_new(ERROR_NOT_FOUND, "%s has no sample type %s; it has %s", side->selector, metric,
                     list);
}

uint32_t metric_find_objects(const struct sample_types *sample_types, const char *metric)
{
    static const char *const companions[][2] = {
        {"inuse_space", "inuse_objects"},
        {"alloc_space", "alloc_objects"},
        {"space", "objects"},
        {"delay", "contentions"},
    };
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (text_equal(metric, companions[i][0]))
            return sample_types_find_metric(sample_types, companions[i][1]);
    return NO_INDEX;
}

/* A file or a saved baseline has one kind, so it says which of a release's kinds is meant. */
static const struct side *leading_side(struct side *const *sides, size_t count,
                                       const struct diff_options *options)
{
    const struct side *newest = sides[count - 1];
    for (size_t i = count; newest->has_known_kinds && !options->kind && i-- > 0;)
        if (!sides[i]->has_known_kinds)
            return sides[i];
    return newest;
}

/* One profile can hold several kinds; then --kind picks among its columns. */
static const struct metric *default_column(const struct sample_types *sample_types,
                                           const char *kind)
{
    const struct metric *preferred =
        &sample_types->metrics[sample_types_preferred_metric(sample_types)];
    if (!kind || text_equal(metric_kind(preferred), kind) ||
        (!metric_kind(preferred) && text_equal(sample_types->period_type, preferred->name)))
        return preferred;
    for (size_t i = sample_types->metric_count; i-- > 0;)
        if (text_equal(metric_kind(&sample_types->metrics[i]), kind))
            return &sample_types->metrics[i];
    return preferred;
}

static bool all_sides_have(struct side *const *sides, size_t count, const char *kind,
                           const char *metric)
{
    for (size_t i = 0; i < count; i++)
        if (!metric_sample_types(sides[i], kind, metric))
            return false;
    return true;
}

struct error *metric_choose(struct arena *arena, struct side *const *sides, size_t count,
                            const struct diff_options *options, struct measure *out)
{
    const struct side *leader = leading_side(sides, count, options);
    const struct sample_types *sample_types =
        metric_sample_types(leader, options->kind, options->metric);
    if (!sample_types)
        return not_there(arena, leader, options->kind, options->metric);
    const struct metric *metric =
        options->metric
            ? &sample_types->metrics[sample_types_find_metric(sample_types, options->metric)]
            : default_column(sample_types, options->kind);
    out->kind = options->kind ? options->kind : sample_types->kind;
    out->metric = metric->name;
    /* Counts of samples can be compared with the time that they stand for. */
    if (!all_sides_have(sides, count, out->kind, out->metric) && sample_types->metric_count == 1 &&
        all_sides_have(sides, count, out->kind, sample_types->period_type))
        out->metric = sample_types->period_type;
    out->objects_unit = "count";
    out->metrics = (text_vector){0};
    for (size_t i = 0; i < sample_types->metric_count; i++)
        VECTOR_PUSH(arena, &out->metrics, sample_types->metrics[i].name);
    for (size_t i = 0; i < count; i++) {
        sample_types = metric_sample_types(sides[i], out->kind, out->metric);
        if (!sample_types)
            return not_there(arena, sides[i], out->kind, out->metric);
        if (metric_find_objects(sample_types, out->metric) == NO_INDEX)
            out->objects_unit = NULL;
    }
    out->unit = options->unit;
    return out->unit ? NULL
                     : conversion_find_unit(sides, count, out->kind, out->metric, &out->unit);
}
