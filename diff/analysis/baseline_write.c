#include "base/base64.h"
#include "base/json.h"
#include "diff/analysis/baseline.h"
#include "diff/rows/inputs.h"
#include "profile/gzip.h"
#include "profile/parse.h"

#include <inttypes.h>

static struct error *put_stack_table(json_t *object, const struct stack_table *stack_table)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct metric number = {"site", "count", TEMPORALITY_LEVEL};
    struct profile profile = {.stack_table = *stack_table,
                              .sample_types = {"catalog", &number, 1, 0, "", "", 0},
                              .values = ARENA_ARRAY(&scratch, int64_t, stack_table->sites.count)};
    for (size_t i = 0; i < stack_table->sites.count; i++)
        profile.values[i] = (int64_t)i + 1;
    SCOPED(buffer_release) struct buffer pprof = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    TRY(profile_write(&profile, &pprof));
    base64_encode(buffer_bytes(&pprof), &text);
    json_put_text(object, "catalog", buffer_text(&text));
    return NULL;
}

static void put_sample_types(json_t *object, const struct sample_types *sample_types)
{
    json_put_text(object, "kind", sample_types->kind);
    json_put_text(object, "period_type", sample_types->period_type);
    json_put_text(object, "period_unit", sample_types->period_unit);
    json_put_integer(object, "period", sample_types->period);
    json_put_count(object, "default_metric", sample_types->default_metric);
    json_t *metrics = json_put(object, "metrics", json_array());
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        json_t *metric = json_push(metrics, json_object());
        json_put_text(metric, "name", sample_types->metrics[i].name);
        json_put_text(metric, "unit", sample_types->metrics[i].unit);
        json_put_integer(metric, "temporality", sample_types->metrics[i].temporality);
    }
}

static void put_observation(json_t *object, const struct observation *observation, size_t width)
{
    json_put_integer(object, "time", observation->time_unix_ns);
    json_put_integer(object, "duration", observation->duration_ns);
    json_put_count(object, "snapshots", observation->snapshot_count);
    SCOPED(buffer_release) struct buffer rows = {0};
    for (size_t row = 0; row < observation->row_count; row++) {
        buffer_printf(&rows, "%zu ", observation->sites ? observation->sites[row] : row);
        for (size_t column = 0; column < width; column++)
            buffer_printf(&rows, "%" PRId64 " ", observation->values[row * width + column]);
    }
    json_put_text(object, "rows", buffer_text(&rows));
}

static void put_series_data(json_t *object, const struct series_data *data,
                            const struct gauge_set *gauges)
{
    const struct series *series = data->series;
    put_sample_types(object, series->sample_types);
    json_put_text(object, "instance", series->instance);
    json_put_text(object, "binary", series->binary);
    json_put_bool(object, "is_binary_certain", series->is_binary_certain);
    json_put_text(object, "request_counter", series->request_counter);
    json_put_integer(object, "started", series->started_unix_ns);
    json_put_integer(object, "first", series->first_unix_ns);
    json_put_integer(object, "last", series->last_unix_ns);
    json_put_count(object, "snapshots", series->snapshot_count);
    json_put_count(object, "fresh", data->fresh_count);
    json_put_bool(object, "has_levels", data->has_levels);
    json_put_bool(object, "has_counters", data->has_counters);
    json_t *observations = json_put(object, "observations", json_array());
    for (size_t i = 0; i < data->observation_count; i++)
        put_observation(json_push(observations, json_object()), &data->observations[i],
                        series->sample_types->metric_count);
    json_t *summaries = json_put(object, "gauges", json_array());
    for (size_t i = 0; gauges && i < GAUGE_COUNT; i++) {
        const struct gauge_summary *gauge = &gauges->of[i];
        const double figures[] = {(double)gauge->count, gauge->mean, gauge->variance,
                                  gauge->minimum, gauge->maximum};
        json_t *summary = json_push(summaries, json_array());
        for (size_t figure = 0; figure < COUNT_OF(figures) && gauge->count; figure++)
            json_push(summary, json_from_number(figures[figure]));
    }
}

static struct error *put_side_data(json_t *object, const struct side_data *side_data)
{
    const struct side_summary *summary = &side_data->summary;
    json_put_text(object, "description", summary->description);
    json_put_count(object, "processes", summary->process_count);
    json_put_count(object, "snapshots", summary->snapshot_count);
    json_put_count(object, "observations", summary->observation_count);
    json_put_count(object, "stale", summary->stale_count);
    json_put_count(object, "warmup", summary->warmup_count);
    json_put_integer(object, "first", summary->first_unix_ns);
    json_put_integer(object, "last", summary->last_unix_ns);
    json_t *series_data = json_put(object, "tracks", json_array());
    for (size_t i = 0; i < side_data->dataset.series_count; i++)
        put_series_data(json_push(series_data, json_object()), &side_data->dataset.series_data[i],
                        side_data->gauges ? &side_data->gauges[i] : NULL);
    return put_stack_table(object, &side_data->dataset.stack_table);
}

/* Whether the reading of levels holds all that the one of counters does. */
static bool holds_counters(const struct side_data *levels, const struct side_data *counters)
{
    bool holds = levels->dataset.series_count == counters->dataset.series_count;
    for (size_t i = 0; holds && i < levels->dataset.series_count; i++)
        holds = levels->dataset.series_data[i].has_counters &&
                levels->dataset.series_data[i].observation_count ==
                    counters->dataset.series_data[i].observation_count;
    return holds;
}

struct error *baseline_write(struct arena *arena, struct side *side,
                             const struct diff_options *options, const char **out)
{
    struct inputs inputs;
    TRY(inputs_open(arena, &side, 1, options, (struct inputs_plan){.default_by = BY_LEAF},
                    &inputs));
    const struct sample_types *sample_types =
        inputs.sides[0].side_data->dataset.series_data[0].series->sample_types;
    const struct side_data *side_data[2] = {0};
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const struct side_data **slot =
            &side_data[sample_types->metrics[i].temporality == TEMPORALITY_COUNTER];
        struct side_query request =
            side_query_new(inputs.measure.kind, sample_types->metrics[i].name, options->warmup_ns);
        if (!*slot)
            TRY(side_read(side, &request, slot));
    }
    if (side_data[0] && side_data[1] && holds_counters(side_data[0], side_data[1]))
        side_data[1] = NULL;
    SCOPED(json_release) json_t *document = json_object();
    json_put_integer(document, "version", BASELINE_VERSION);
    json_t *list = json_put(document, "readings", json_array());
    for (size_t i = 0; i < 2; i++)
        if (side_data[i])
            TRY(put_side_data(json_push(list, json_object()), side_data[i]));
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(buffer_release) struct buffer packed = {0};
    json_write(document, false, &text);
    gzip_deflate(buffer_bytes(&text), &packed);
    buffer_truncate(&text, 0);
    base64_encode(buffer_bytes(&packed), &text);
    *out = arena_text(arena, buffer_text(&text));
    return NULL;
}
