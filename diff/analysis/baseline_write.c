#include "base/base64.h"
#include "base/json.h"
#include "diff/analysis/baseline.h"
#include "diff/rows/inputs.h"
#include "profile/gzip.h"
#include "profile/parse.h"

#include <inttypes.h>

static struct error *put_catalog(json_t *object, const struct catalog *catalog)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct metric number = {"site", "count", TEMPORALITY_LEVEL};
    struct profile profile = {.catalog = *catalog,
                              .layout = {"catalog", &number, 1, 0, "", "", 0},
                              .values = ARENA_ARRAY(&scratch, int64_t, catalog->sites.count)};
    for (size_t i = 0; i < catalog->sites.count; i++)
        profile.values[i] = (int64_t)i + 1;
    SCOPED(buffer_release) struct buffer pprof = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    TRY(profile_write(&profile, &pprof));
    base64_encode(buffer_bytes(&pprof), &text);
    json_put_text(object, "catalog", buffer_text(&text));
    return NULL;
}

static void put_layout(json_t *object, const struct layout *layout)
{
    json_put_text(object, "kind", layout->kind);
    json_put_text(object, "period_type", layout->period_type);
    json_put_text(object, "period_unit", layout->period_unit);
    json_put_integer(object, "period", layout->period);
    json_put_count(object, "default_metric", layout->default_metric);
    json_t *metrics = json_put(object, "metrics", json_array());
    for (size_t i = 0; i < layout->metric_count; i++) {
        json_t *metric = json_push(metrics, json_object());
        json_put_text(metric, "name", layout->metrics[i].name);
        json_put_text(metric, "unit", layout->metrics[i].unit);
        json_put_integer(metric, "temporality", layout->metrics[i].temporality);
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

static void put_track(json_t *object, const struct track *track, const struct gauge_set *gauges)
{
    const struct series *series = track->series;
    put_layout(object, series->layout);
    json_put_text(object, "instance", series->instance);
    json_put_text(object, "binary", series->binary);
    json_put_bool(object, "is_binary_certain", series->is_binary_certain);
    json_put_integer(object, "started", series->started_unix_ns);
    json_put_integer(object, "first", series->first_unix_ns);
    json_put_integer(object, "last", series->last_unix_ns);
    json_put_count(object, "snapshots", series->snapshot_count);
    json_put_count(object, "fresh", track->fresh_count);
    json_put_bool(object, "has_levels", track->has_levels);
    json_put_bool(object, "has_counters", track->has_counters);
    json_t *observations = json_put(object, "observations", json_array());
    for (size_t i = 0; i < track->observation_count; i++)
        put_observation(json_push(observations, json_object()), &track->observations[i],
                        series->layout->metric_count);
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

static struct error *put_reading(json_t *object, const struct reading *reading)
{
    const struct side_summary *summary = &reading->summary;
    json_put_text(object, "description", summary->description);
    json_put_count(object, "processes", summary->process_count);
    json_put_count(object, "snapshots", summary->snapshot_count);
    json_put_count(object, "observations", summary->observation_count);
    json_put_count(object, "stale", summary->stale_count);
    json_put_count(object, "warmup", summary->warmup_count);
    json_put_integer(object, "first", summary->first_unix_ns);
    json_put_integer(object, "last", summary->last_unix_ns);
    json_t *tracks = json_put(object, "tracks", json_array());
    for (size_t i = 0; i < reading->data.track_count; i++)
        put_track(json_push(tracks, json_object()), &reading->data.tracks[i],
                  reading->gauges ? &reading->gauges[i] : NULL);
    return put_catalog(object, &reading->data.catalog);
}

/* Whether the reading of levels holds all that the one of counters does. */
static bool holds_counters(const struct reading *levels, const struct reading *counters)
{
    bool holds = levels->data.track_count == counters->data.track_count;
    for (size_t i = 0; holds && i < levels->data.track_count; i++)
        holds =
            levels->data.tracks[i].has_counters &&
            levels->data.tracks[i].observation_count == counters->data.tracks[i].observation_count;
    return holds;
}

struct error *saved_write(struct arena *arena, struct side *side,
                          const struct diff_options *options, const char **out)
{
    struct study study;
    TRY(study_open(arena, &side, 1, options, (struct study_plan){.default_by = BY_LEAF}, &study));
    const struct layout *layout = study.sides[0].reading->data.tracks[0].series->layout;
    const struct reading *readings[2] = {0};
    for (size_t i = 0; i < layout->metric_count; i++) {
        const struct reading **reading =
            &readings[layout->metrics[i].temporality == TEMPORALITY_COUNTER];
        struct reading_request request =
            reading_request_new(study.measure.kind, layout->metrics[i].name, options->warmup_ns);
        if (!*reading)
            TRY(side_read(side, &request, reading));
    }
    if (readings[0] && readings[1] && holds_counters(readings[0], readings[1]))
        readings[1] = NULL;
    SCOPED(json_release) json_t *document = json_object();
    json_put_integer(document, "version", SAVED_VERSION);
    json_t *list = json_put(document, "readings", json_array());
    for (size_t i = 0; i < 2; i++)
        if (readings[i])
            TRY(put_reading(json_push(list, json_object()), readings[i]));
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(buffer_release) struct buffer packed = {0};
    json_write(document, false, &text);
    gzip_deflate(buffer_bytes(&text), &packed);
    buffer_truncate(&text, 0);
    base64_encode(buffer_bytes(&packed), &text);
    *out = arena_text(arena, buffer_text(&text));
    return NULL;
}
