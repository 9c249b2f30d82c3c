#include "diff/side/metric.h"

#include "base/map.h"
#include "base/text.h"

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
static size_t layout_rank(const struct layout *layout, const char *wanted)
{
    return 2 * kind_rank(layout->kind, wanted) +
           (layout_find_metric(layout, "inuse_space") == NO_INDEX);
}

static const struct layout *best_layout(const struct side *side, const char *kind,
                                        const char *metric)
{
    const struct layout *best = NULL;
    for (size_t i = 0; i < side->spans.count; i++) {
        const struct layout *layout = side->spans.items[i].series->layout;
        if (side_span_has(side, &side->spans.items[i], kind, metric) &&
            (!best || layout_rank(layout, kind) <= layout_rank(best, kind)))
            best = layout;
    }
    return best;
}

static struct error *not_there(struct arena *arena, const struct side *side, const char *kind,
                               const char *metric)
{
    bool lacks_kind = !best_layout(side, kind, NULL);
    struct interner seen = {0};
    text_vector known = {0};
    for (size_t i = 0; i < side->spans.count; i++) {
        const struct layout *layout = side->spans.items[i].series->layout;
        if (!lacks_kind && !side_span_has(side, &side->spans.items[i], kind, NULL))
            continue;
        for (size_t column = 0; column < layout->metric_count; column++) {
            const char *name = lacks_kind ? layout->kind : layout->metrics[column].name;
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

uint32_t measure_find_objects(const struct layout *layout, const char *metric)
{
    static const char *const companions[][2] = {
        {"inuse_space", "inuse_objects"},
        {"alloc_space", "alloc_objects"},
        {"space", "objects"},
        {"delay", "contentions"},
    };
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (text_equal(metric, companions[i][0]))
            return layout_find_metric(layout, companions[i][1]);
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

struct error *measure_choose(struct arena *arena, struct side *const *sides, size_t count,
                             const struct diff_options *options, struct measure *out)
{
    const struct side *leader = leading_side(sides, count, options);
    const struct layout *layout = best_layout(leader, options->kind, options->metric);
    if (!layout)
        return not_there(arena, leader, options->kind, options->metric);
    const struct metric *metric =
        &layout->metrics[options->metric ? layout_find_metric(layout, options->metric)
                                         : layout_preferred_metric(layout)];
    out->kind = options->kind ? options->kind : layout->kind;
    out->metric = metric->name;
    out->unit = metric->unit;
    out->objects_unit = "count";
    out->metrics = (text_vector){0};
    for (size_t i = 0; i < layout->metric_count; i++)
        VECTOR_PUSH(arena, &out->metrics, layout->metrics[i].name);
    for (size_t i = 0; i < count; i++) {
        layout = best_layout(sides[i], out->kind, out->metric);
        if (!layout)
            return not_there(arena, sides[i], out->kind, out->metric);
        const char *unit = layout->metrics[layout_find_metric(layout, out->metric)].unit;
        if (!text_equal(unit, out->unit))
            return error_new(ERROR_BAD_INPUT, "the sample type %s is in %s in %s, but in %s in %s",
                             out->metric, unit, sides[i]->selector, out->unit, leader->selector);
        if (measure_find_objects(layout, out->metric) == NO_INDEX)
            out->objects_unit = NULL;
    }
    return NULL;
}
