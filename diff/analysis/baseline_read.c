#include "base/base64.h"
#include "base/json.h"
#include "base/text.h"
#include "diff/analysis/baseline.h"
#include "profile/gzip.h"
#include "profile/options.h"

enum { LEAST_SERIES_FIELD_COUNT = 12 };

/* Times stay far enough from the ends of int64_t for any difference of them to fit. */
static const int64_t largest_number = INT64_MAX / 2;

/* The file may have been edited, so every field is checked. A wrong one reads as harmless and sets
 * `is_damaged`, which is looked at once, at the end. */
struct reader {
    struct arena *arena;
    const struct parse_options *limits;
    bool is_damaged;
};

static int64_t read_integer(struct reader *reader, const json_t *object, const char *key,
                            int64_t least, int64_t most)
{
    const json_t *value = json_object_get(object, key);
    int64_t number = json_integer_value(value);
    bool is_valid = json_is_integer(value) && number >= least && number <= most;
    reader->is_damaged |= !is_valid;
    return is_valid ? number : least;
}

static size_t read_count(struct reader *reader, const json_t *object, const char *key)
{
    return (size_t)read_integer(reader, object, key, 0, UINT32_MAX);
}

static int64_t read_time(struct reader *reader, const json_t *object, const char *key)
{
    return read_integer(reader, object, key, -largest_number, largest_number);
}

static const char *read_text(struct reader *reader, const json_t *object, const char *key)
{
    const char *text = json_get_text(object, key);
    reader->is_damaged |= !text;
    return arena_text(reader->arena, text ? text : "");
}

/* Returns the length of an array that must not be empty. */
static size_t read_list(struct reader *reader, const json_t *object, const char *key,
                        const json_t **out)
{
    *out = json_object_get(object, key);
    reader->is_damaged |= json_array_size(*out) == 0;
    return json_array_size(*out);
}

static struct error *read_stack_table(struct reader *reader, const json_t *object,
                                      struct stack_table *out)
{
    struct bytes pprof;
    struct profile *profile;
    if (!base64_decode(reader->arena, read_text(reader, object, "catalog"), &pprof))
        return error_new(ERROR_BAD_INPUT, "its stacks are damaged");
    TRY(profile_parse(reader->arena, pprof, reader->limits, &profile));
    *out = profile->stack_table;
    for (size_t i = 0; i < out->sites.count; i++)
        reader->is_damaged |=
            profile->values[i * profile->sample_types.metric_count] != (int64_t)i + 1;
    return NULL;
}

static const struct sample_types *read_sample_types(struct reader *reader, const json_t *object)
{
    const json_t *metrics;
    struct sample_types *sample_types = ARENA_NEW(reader->arena, struct sample_types);
    sample_types->metric_count = read_list(reader, object, "metrics", &metrics);
    sample_types->metrics = ARENA_ARRAY(reader->arena, struct metric, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const json_t *metric = json_array_get(metrics, i);
        sample_types->metrics[i].name = read_text(reader, metric, "name");
        sample_types->metrics[i].unit = read_text(reader, metric, "unit");
        sample_types->metrics[i].temporality =
            (enum temporality)read_integer(reader, metric, "temporality", 0, TEMPORALITY_DELTA);
    }
    sample_types->kind = read_text(reader, object, "kind");
    sample_types->period_type = read_text(reader, object, "period_type");
    sample_types->period_unit = read_text(reader, object, "period_unit");
    sample_types->period = read_integer(reader, object, "period", INT64_MIN, INT64_MAX);
    sample_types->default_metric = (size_t)read_integer(reader, object, "default_metric", 0,
                                                        (int64_t)sample_types->metric_count - 1);
    return sample_types;
}

/* A space ends each. */
static size_t count_numbers(struct bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == ' ';
    return count;
}

static int64_t take_number(struct reader *reader, const char **cursor)
{
    char *end;
    int64_t number = strtoll(*cursor, &end, 10);
    bool is_whole = end > *cursor && *end == ' ';
    reader->is_damaged |= !is_whole;
    *cursor = end + is_whole;
    return number;
}

static struct observation read_observation(struct reader *reader, const json_t *object,
                                           size_t width, size_t site_count)
{
    const char *numbers = json_get_text(object, "rows");
    size_t row_count =
        numbers
            ? count_numbers((struct bytes){(const uint8_t *)numbers, strlen(numbers)}) / (width + 1)
            : 0;
    uint32_t *sites = ARENA_ARRAY(reader->arena, uint32_t, row_count);
    int64_t *values = ARENA_ARRAY(reader->arena, int64_t, row_count * width);
    for (size_t row = 0; row < row_count && !reader->is_damaged; row++) {
        int64_t site = take_number(reader, &numbers);
        reader->is_damaged |= site < 0 || (size_t)site >= site_count;
        sites[row] = (uint32_t)site;
        for (size_t column = 0; column < width; column++)
            values[row * width + column] = take_number(reader, &numbers);
    }
    reader->is_damaged |= !numbers || *numbers;
    struct observation observation = {.row_count = row_count, .sites = sites, .values = values};
    observation.time_unix_ns = read_time(reader, object, "time");
    observation.duration_ns = read_time(reader, object, "duration");
    observation.snapshot_count = (size_t)read_integer(reader, object, "snapshots", 1, UINT32_MAX);
    return observation;
}

static const struct series *read_series(struct reader *reader, const json_t *object)
{
    struct series *series = ARENA_NEW(reader->arena, struct series);
    *series = (struct series){.service = "",
                              .release = "",
                              .is_binary_certain =
                                  json_is_true(json_object_get(object, "is_binary_certain"))};
    series->sample_types = read_sample_types(reader, object);
    series->instance = read_text(reader, object, "instance");
    series->binary = read_text(reader, object, "binary");
    series->request_counter = arena_text(reader->arena, json_get_text(object, "request_counter"));
    series->started_unix_ns = read_time(reader, object, "started");
    series->first_unix_ns = read_time(reader, object, "first");
    series->last_unix_ns =
        read_integer(reader, object, "last", series->first_unix_ns, largest_number);
    series->snapshot_count = read_count(reader, object, "snapshots");
    return series;
}

static void read_series_data(struct reader *reader, const json_t *object, size_t site_count,
                             struct series_data *data, struct gauge_set *gauges)
{
    const json_t *list;
    data->series = read_series(reader, object);
    data->fresh_count = read_count(reader, object, "fresh");
    data->has_levels = json_is_true(json_object_get(object, "has_levels"));
    data->has_counters = json_is_true(json_object_get(object, "has_counters"));
    data->observation_count = read_list(reader, object, "observations", &list);
    struct observation *observations =
        ARENA_ARRAY(reader->arena, struct observation, data->observation_count);
    for (size_t i = 0; i < data->observation_count; i++)
        observations[i] = read_observation(reader, json_array_get(list, i),
                                           data->series->sample_types->metric_count, site_count);
    data->observations = observations;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        const json_t *summary = json_array_get(json_object_get(object, "gauges"), i);
        double figures[5];
        for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
            figures[figure] = json_number_value(json_array_get(summary, figure));
        if (figures[0] >= 1 && figures[0] <= UINT32_MAX)
            gauges->of[i] = (struct gauge_summary){(size_t)figures[0], figures[1], figures[2],
                                                   figures[3], figures[4]};
    }
}

static struct error *read_side_data(struct reader *reader, const json_t *object,
                                    const char *selector, struct side_data *out)
{
    struct side_summary *summary = &out->summary;
    summary->selector = selector;
    summary->description =
        arena_printf(reader->arena, "saved from %s", read_text(reader, object, "description"));
    summary->process_count = read_count(reader, object, "processes");
    summary->snapshot_count = read_count(reader, object, "snapshots");
    summary->observation_count = read_count(reader, object, "observations");
    summary->stale_count = read_count(reader, object, "stale");
    summary->warmup_count = read_count(reader, object, "warmup");
    summary->first_unix_ns = read_time(reader, object, "first");
    summary->last_unix_ns = read_time(reader, object, "last");
    TRY(read_stack_table(reader, object, &out->dataset.stack_table));
    const json_t *series_data;
    size_t count = read_list(reader, object, "tracks", &series_data);
    /* Before room is made for them: a series takes far more than the shortest JSON value does. */
    for (size_t i = 0; i < count; i++)
        if (json_object_size(json_array_get(series_data, i)) < LEAST_SERIES_FIELD_COUNT)
            return error_new(ERROR_BAD_INPUT, "it is damaged");
    out->dataset.series_count = count;
    out->dataset.series_data = ARENA_ARRAY(reader->arena, struct series_data, count);
    struct gauge_set *gauges = ARENA_ARRAY(reader->arena, struct gauge_set, count);
    for (size_t i = 0; i < count && !reader->is_damaged; i++)
        read_series_data(reader, json_array_get(series_data, i),
                         out->dataset.stack_table.sites.count, &out->dataset.series_data[i],
                         &gauges[i]);
    out->gauges = gauges;
    return NULL;
}

static struct error *unpack(const char *text, const struct parse_options *options, json_t **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(buffer_release) struct buffer plain = {0};
    struct bytes packed;
    if (!base64_decode(&scratch, text, &packed) || !gzip_has_magic(packed))
        return error_new(ERROR_BAD_INPUT, "it is damaged");
    TRY(gzip_inflate(packed, parse_options_resolve(options).max_inflated_bytes, &plain));
    size_t number_bytes = count_numbers(buffer_bytes(&plain)) * sizeof(int64_t);
    TRY(parse_options_check_memory(options,
                                   json_memory_bound(buffer_bytes(&plain)) + number_bytes));
    return json_parse(buffer_bytes(&plain), out);
}

struct error *baseline_read(struct arena *arena, const char *text, const char *selector,
                            const struct parse_options *options, struct side *out)
{
    SCOPED(json_release) json_t *document = NULL;
    TRY(unpack(text, options, &document));
    struct parse_options limits = {.max_inflated_bytes = options->max_inflated_bytes,
                                   .max_memory_bytes = options->max_memory_bytes};
    struct reader reader = {arena, &limits, false};
    if (read_integer(&reader, document, "version", 1, INT64_MAX) > BASELINE_VERSION)
        return error_new(ERROR_BAD_INPUT, "a newer pprof-diff saved it; upgrade to read it");
    const json_t *list;
    size_t count = read_list(&reader, document, "readings", &list);
    count = MIN(count, 2);
    struct side_data *side_data = ARENA_ARRAY(arena, struct side_data, count);
    for (size_t i = 0; i < count; i++)
        TRY(read_side_data(&reader, json_array_get(list, i), selector, &side_data[i]));
    if (reader.is_damaged || !count)
        return error_new(ERROR_BAD_INPUT, "it is damaged");
    side_from_data(arena, &side_data[0], &side_data[count - 1], out);
    return NULL;
}
