/* Stretches of time. */
#pragma once

#include "base/common.h"

/* Both ends are included. */
struct window {
    int64_t since_unix_ns, until_unix_ns;
};

#define ALL_TIME ((struct window){0, INT64_MAX})

/* The window of a filter or a range, where an end of 0 is open. */
static inline struct window window_of(int64_t since_unix_ns, int64_t until_unix_ns)
{
    return (struct window){since_unix_ns, until_unix_ns ? until_unix_ns : INT64_MAX};
}

static inline bool window_holds(struct window window, int64_t time_unix_ns)
{
    return window.since_unix_ns <= time_unix_ns && time_unix_ns <= window.until_unix_ns;
}

static inline bool window_is_empty(struct window window)
{
    return window.since_unix_ns > window.until_unix_ns;
}

static inline struct window window_shared(struct window a, struct window b)
{
    return (struct window){MAX(a.since_unix_ns, b.since_unix_ns),
                           MIN(a.until_unix_ns, b.until_unix_ns)};
}

static inline bool windows_overlap(struct window a, struct window b)
{
    return a.since_unix_ns <= b.until_unix_ns && b.since_unix_ns <= a.until_unix_ns;
}

/* The start of the period of `width_ns` that holds a time after 1970. */
static inline int64_t time_floor(int64_t time_unix_ns, int64_t width_ns)
{
    return time_unix_ns - time_unix_ns % width_ns;
}
