#include "diff/side/conversion.h"

#include "base/text.h"
#include "diff/profile_unit.h"
#include "profile/sample_types.h"

#include <math.h>

/* perf and V8 state a mean period, which varies a little from run to run. */
static const double like_period_ratio = 1.2;

/* One metric in one kind of series. */
struct column {
    const struct sample_types *sample_types;
    const struct metric *metric;
    const char *selector;
};

static struct profile_unit unit_of(const char *name)
{
    return profile_unit_find(name, strlen(name));
}

static bool is_count(const char *unit)
{
    return !*unit || text_equal(unit, "count") || text_equal(unit, "samples") ||
           text_equal(unit, "objects");
}

/* The unit of what each counted sample stands for, or NULL. */
static const char *weighed_unit(struct column column)
{
    const struct sample_types *sample_types = column.sample_types;
    if (!is_count(column.metric->unit) || sample_types->period <= 0)
        return NULL;
    bool counts_samples = metric_names_agree(column.metric->name, "samples");
    enum dimension dimension = unit_of(sample_types->period_unit).dimension;
    if (dimension == DIMENSION_TIME &&
        (counts_samples || metric_names_agree(column.metric->name, sample_types->period_type)))
        return "nanoseconds";
    bool is_event = dimension == DIMENSION_NONE && *sample_types->period_type &&
                    !metric_names_agree(sample_types->period_type, "samples");
    return counts_samples && is_event && sample_types->metric_count == 1 ? sample_types->period_type
                                                                         : NULL;
}

/* What the column's values are multiplied by to be in `unit`, or 0 if they cannot be. */
static double factor_to(struct column column, const char *unit)
{
    const struct sample_types *sample_types = column.sample_types;
    struct profile_unit from = unit_of(column.metric->unit), to = unit_of(unit);
    if (text_equal(column.metric->unit, unit) || (is_count(column.metric->unit) && is_count(unit)))
        return 1;
    if (from.dimension != DIMENSION_NONE && from.dimension == to.dimension)
        return from.scale / to.scale;
    if (text_equal(weighed_unit(column), unit))
        return (double)sample_types->period * unit_of(sample_types->period_unit).scale;
    return 0;
}

/* The unit that two columns are converted to, or NULL if they need none or have none. */
static const char *meeting_unit(struct column a, struct column b)
{
    const char *weighed = weighed_unit(a);
    if (weighed && text_equal(weighed, weighed_unit(b))) {
        double ratio = factor_to(a, weighed) / factor_to(b, weighed);
        bool is_stated = a.sample_types->metric_count == 1 || b.sample_types->metric_count == 1;
        return fmax(ratio, 1 / ratio) > (is_stated ? 1 : like_period_ratio) ? weighed : NULL;
    }
    if (factor_to(b, a.metric->unit) == 1)
        return NULL;
    return unit_of(a.metric->unit).dimension == DIMENSION_BYTES ? "bytes"
           : factor_to(a, "nanoseconds") > 0                    ? "nanoseconds"
                                                                : NULL;
}

/* `perf script` can leave out the periods, and then an event's column counts samples. */
static bool is_event_with_period(struct column column, bool has_period)
{
    const struct sample_types *sample_types = column.sample_types;
    return sample_types->metric_count > 1 && column.metric != sample_types->metrics &&
           text_equal(sample_types->metrics[0].name, "samples") &&
           text_equal(column.metric->name, sample_types->period_type) &&
           (has_period ? sample_types->period > 1 : sample_types->period == 0);
}

static struct error *check_periods(struct column without, struct column with)
{
    if (!is_event_with_period(without, false) || !is_event_with_period(with, true))
        return NULL;
    return error_new(ERROR_BAD_INPUT,
                     "%s has the period of each sample and %s does not; print both with 'perf "
                     "script -F +period', or, if their rates were equal, use --metric samples",
                     with.selector, without.selector);
}

struct error *conversion_find_unit(struct side *const *sides, size_t count, const char *kind,
                                   const char *metric, const char **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(struct column) columns = {0};
    for (size_t i = count; i-- > 0;) {
        for (size_t j = sides[i]->ranges.count; j-- > 0;) {
            const struct series_range *range = &sides[i]->ranges.items[j];
            const struct sample_types *sample_types = range->series->sample_types;
            if (side_range_has(sides[i], range, kind, metric))
                VECTOR_PUSH(
                    &scratch, &columns,
                    (struct column){
                        sample_types,
                        &sample_types->metrics[sample_types_find_metric(sample_types, metric)],
                        sides[i]->selector});
        }
    }
    if (!columns.count)
        return error_new(ERROR_NOT_FOUND, "no side has the sample type %s", metric);
    const struct column newest = columns.items[0];
    const char *unit = NULL;
    for (size_t i = 1; i < columns.count && !unit; i++)
        unit = meeting_unit(newest, columns.items[i]);
    *out = unit ? unit : newest.metric->unit;
    for (const struct column *column = columns.items; column < columns.items + columns.count;
         column++) {
        TRY(check_periods(*column, newest));
        TRY(check_periods(newest, *column));
        if (factor_to(*column, *out) == 0)
            return error_new(ERROR_BAD_INPUT, "the sample type %s is in %s in %s, but in %s in %s",
                             metric, column->metric->unit, column->selector, *out, newest.selector);
    }
    return NULL;
}

static struct error *observation_convert(struct arena *arena, size_t width, size_t column,
                                         double factor, struct observation *observation)
{
    size_t count = observation->row_count * width;
    int64_t *values = arena_copy(arena, observation->values, count * sizeof *values);
    for (size_t i = column; i < count; i += width) {
        double value = round((double)values[i] * factor);
        if (!(fabs(value) < 0x1p63))
            return error_new(ERROR_TOO_LARGE, "a converted value overflows the limit of 2^63 - 1");
        values[i] = (int64_t)value;
    }
    observation->values = values;
    return NULL;
}

static struct error *series_convert(struct arena *arena, size_t column, const char *unit,
                                    double factor, struct series_data *data)
{
    struct series *series = arena_copy(arena, data->series, sizeof *series);
    struct sample_types *sample_types =
        arena_copy(arena, series->sample_types, sizeof *sample_types);
    size_t width = sample_types->metric_count;
    sample_types->metrics = arena_copy(arena, sample_types->metrics, width * sizeof(struct metric));
    sample_types->metrics[column].unit = unit;
    if (text_equal(unit, sample_types->period_type)) /* so that its noise is that of the samples */
        sample_types->period_type = sample_types->metrics[column].name;
    series->sample_types = sample_types;
    struct observation *observations =
        arena_copy(arena, data->observations, data->observation_count * sizeof *observations);
    data->series = series;
    data->observations = observations;
    for (size_t i = 0; i < data->observation_count; i++)
        TRY(observation_convert(arena, width, column, factor, &observations[i]));
    return NULL;
}

struct error *conversion_apply(struct arena *arena, const char *metric, const char *unit,
                               const struct side_data **side_data)
{
    const struct dataset *dataset = &(*side_data)->dataset;
    struct side_data *copy = NULL;
    for (size_t i = 0; i < dataset->series_count; i++) {
        const struct sample_types *sample_types = dataset->series_data[i].series->sample_types;
        uint32_t column = sample_types_find_metric(sample_types, metric);
        double factor =
            column == NO_INDEX
                ? 0
                : factor_to((struct column){sample_types, &sample_types->metrics[column]}, unit);
        if (factor == 0 || factor == 1)
            continue;
        if (!copy) {
            copy = arena_copy(arena, *side_data, sizeof *copy);
            copy->dataset.series_data = arena_copy(
                arena, dataset->series_data, dataset->series_count * sizeof(struct series_data));
            *side_data = copy;
        }
        TRY(series_convert(arena, column, unit, factor, &copy->dataset.series_data[i]));
    }
    return NULL;
}
