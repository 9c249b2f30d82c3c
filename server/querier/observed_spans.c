#include "server/querier/observed_spans.h"

/* The first and the last pace go on to the ends of the life, but not for much longer than they
 * were seen. */
static struct observed_span counter_span(const struct typed_series *typed,
                                         const struct observation *observations, size_t index,
                                         size_t count)
{
    struct window seen = {observations[index - 1].time_unix_ns, observations[index].time_unix_ns};
    int64_t length_ns = seen.until_unix_ns - seen.since_unix_ns;
    int64_t reach_ns = 3 * MIN(length_ns, INT64_MAX / 16);
    seen.since_unix_ns -= index == 1 ? reach_ns : 0;
    seen.until_unix_ns += index + 1 == count ? reach_ns : 0;
    return (struct observed_span){window_shared(seen, typed->life), index, true,
                                  length_ns ? typed->factor / (double)length_ns : 0};
}

static int64_t time_between(const struct observation *earlier)
{
    return earlier->time_unix_ns + (earlier[1].time_unix_ns - earlier->time_unix_ns) / 2;
}

static struct observed_span held_span(const struct typed_series *typed,
                                      const struct observation *observations, size_t index,
                                      size_t count)
{
    const struct observation *own = &observations[index];
    struct window around = {index ? time_between(own - 1) : INT64_MIN,
                            index + 1 < count ? time_between(own) : INT64_MAX};
    struct observed_span span = {window_shared(around, typed->life), index, false,
                                 typed->factor / (double)own->snapshot_count};
    if (typed->temporality == TEMPORALITY_LEVEL)
        return span;
    span.per_ns = own->duration_ns > 0 ? typed->factor / (double)own->duration_ns
                                       : span.per_ns / (double)typed->interval_ns;
    /* One profile shows no rhythm, so it stands for its own duration. */
    if (typed->series->snapshot_count == 1 && own->duration_ns > 0)
        span.window = (struct window){own->time_unix_ns,
                                      own->time_unix_ns + MIN(own->duration_ns, INT64_MAX / 16)};
    return span;
}

observed_span_list observed_spans_of(struct arena *arena, const struct typed_series *typed,
                                     const struct observation *observations, size_t count)
{
    observed_span_list spans = {0};
    bool is_counter = typed->temporality == TEMPORALITY_COUNTER;
    for (size_t i = is_counter; i < count; i++)
        VECTOR_PUSH(arena, &spans,
                    (is_counter ? counter_span : held_span)(typed, observations, i, count));
    return spans;
}

double observed_span_overlap_ns(const struct observed_span *span, struct window window)
{
    struct window both = window_shared(span->window, window);
    return both.until_unix_ns > both.since_unix_ns
               ? (double)(both.until_unix_ns - both.since_unix_ns)
               : 0;
}

struct series_range range_around(const struct typed_series *typed, struct window window,
                                 int64_t margin_ns)
{
    const struct series *series = typed->series;
    int64_t first_ns = series->first_unix_ns, last_ns = series->last_unix_ns;
    return (struct series_range){
        series, MIN(MAX(window.since_unix_ns - margin_ns, first_ns), last_ns),
        MAX(MIN(window.until_unix_ns, last_ns - margin_ns) + margin_ns, first_ns)};
}
