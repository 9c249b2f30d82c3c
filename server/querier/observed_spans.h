/* How the observations of a series spread over time, so that any step or window can take its share.
 * A level holds around the time that it was seen. A counter grows evenly between two observations.
 * A delta, such as CPU time, is a pace that goes on until the next profile. */
#pragma once

#include "server/querier/selection.h"

struct observed_span {
    struct window window;
    size_t observation;
    bool is_difference; /* from the observation before */
    double per_ns;      /* the share of the observation's values that each nanosecond holds */
};
typedef VECTOR(struct observed_span) observed_span_list;

/* In order. Only the times, durations and counts of the observations matter. What a window holds of
 * a level is to be divided by the window's length. */
observed_span_list observed_spans_of(struct arena *arena, const struct typed_series *typed,
                                     const struct observation *observations, size_t count);

/* The nanoseconds of the window that lie in the span. */
double observed_span_overlap_ns(const struct observed_span *span, struct window window);

/* The snapshots of the series in the window and `margin_ns` around it; at least the nearest. */
struct series_range range_around(const struct typed_series *typed, struct window window,
                                 int64_t margin_ns);
