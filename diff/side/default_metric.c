#include "diff/side/default_metric.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/side/metric.h"
#include "profile/sample_types.h"

#include <math.h>

/* What one metric holds on one side. */
struct content {
    double row_count, time_ns;
};

/* Of the default, other columns of its kind only count or total the same samples in another way. */
static bool is_rival(const struct metric *metric, const struct metric *standing,
                     const struct diff_options *options)
{
    const char *kind = metric_kind(metric), *standing_kind = metric_kind(standing);
    if (metric == standing || metric_names_agree(metric->name, "samples"))
        return false;
    if (options->kind && text_equal(standing_kind, options->kind))
        return false;
    bool is_idle_time = text_equal(kind, "wall") && text_equal(standing_kind, "cpu");
    return !is_idle_time && (!kind || !text_equal(kind, standing_kind));
}

static struct content content_of(const struct dataset *dataset, const char *metric)
{
    struct content content = {0};
    for (const struct series_data *data = dataset->series_data;
         data < dataset->series_data + dataset->series_count; data++) {
        const struct sample_types *sample_types = data->series->sample_types;
        uint32_t column = sample_types_find_metric(sample_types, metric);
        if (column == NO_INDEX)
            continue;
        double unit_ns = unit_nanoseconds(sample_types->metrics[column].unit);
        for (const struct observation *rows = data->observations;
             rows < data->observations + data->observation_count; rows++) {
            for (size_t row = 0; row < rows->row_count; row++) {
                int64_t value = rows->values[row * sample_types->metric_count + column];
                content.row_count += value != 0;
                content.time_ns += fabs((double)value) * unit_ns;
            }
        }
    }
    return content;
}

static bool is_cpu_time(const struct metric *metric)
{
    return text_equal(metric_kind(metric), "cpu") && unit_nanoseconds(metric->unit) > 0;
}

struct standing {
    bool has_values;
    bool outweighs; /* on some side, the default is a sliver beside it */
    double rank;
};

static void standing_add(struct standing *standing, const struct metric *metric,
                         struct content content, struct content of_default)
{
    standing->has_values |= content.row_count > 0;
    standing->outweighs |= is_sliver(of_default.row_count, content.row_count) ||
                           (is_cpu_time(metric) && of_default.time_ns > 0 &&
                            is_sliver(of_default.time_ns, content.time_ns));
    standing->rank += content.row_count;
}

/* CPU time, else the fullest; sizes and times come later than the counts beside them. */
static const struct metric *best_rival(const struct sample_types *sample_types,
                                       const struct standing *standings)
{
    size_t best = NO_INDEX;
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        if (!standings[i].outweighs)
            continue;
        if (is_cpu_time(&sample_types->metrics[i]))
            return &sample_types->metrics[i];
        if (best == NO_INDEX || standings[i].rank >= standings[best].rank)
            best = i;
    }
    return best == NO_INDEX ? NULL : &sample_types->metrics[best];
}

struct error *default_metric_check(struct arena *arena, struct side *const *sides, size_t count,
                                   const struct diff_options *options, struct measure *measure,
                                   text_vector *warnings)
{
    const struct sample_types *sample_types =
        metric_sample_types(sides[count - 1], measure->kind, measure->metric);
    if (options->metric || !sample_types)
        return NULL;
    const struct metric *metrics = sample_types->metrics;
    const struct metric *own = &metrics[sample_types_find_metric(sample_types, measure->metric)];
    index_vector rivals = {0};
    for (uint32_t i = 0; i < sample_types->metric_count; i++) {
        bool is_shared = is_rival(&metrics[i], own, options);
        for (size_t side = 0; side < count && is_shared; side++)
            is_shared = metric_sample_types(sides[side], measure->kind, metrics[i].name);
        if (is_shared)
            VECTOR_PUSH(arena, &rivals, i);
    }
    struct standing *standings = ARENA_ARRAY(arena, struct standing, sample_types->metric_count);
    for (size_t side = 0; side < count && rivals.count; side++) {
        struct side_query query = side_query_new(measure->kind, own->name, options->warmup_ns);
        const struct side_data *side_data;
        TRY(side_read(sides[side], &query, &side_data));
        struct content of_default = content_of(&side_data->dataset, own->name);
        for (const uint32_t *i = rivals.items; i < rivals.items + rivals.count; i++)
            standing_add(&standings[*i], &metrics[*i],
                         content_of(&side_data->dataset, metrics[*i].name), of_default);
    }
    const struct metric *best = best_rival(sample_types, standings);
    if (best) {
        struct diff_options chosen = *options;
        chosen.metric = best->name;
        return metric_choose(arena, sides, count, &chosen, measure);
    }
    for (size_t i = 0; i < sample_types->metric_count; i++)
        if (standings[i].has_values && is_cpu_time(&metrics[i]) &&
            !text_equal(metric_kind(own), "wall"))
            VECTOR_PUSH(arena, warnings,
                        arena_printf(arena,
                                     "this is of %s; for the CPU time in the same profiles, "
                                     "add --metric %s",
                                     own->name, metrics[i].name));
    return NULL;
}
