/* Lets a fixed number of threads through at a time, in order of arrival. Each gets a numbered
 * place, so a caller can keep a resource for every place. Thread-safe. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct turnstile;

struct turn {
    struct turnstile *turnstile; /* NULL unless it holds a place */
    size_t place;
};

struct turnstile *turnstile_new(struct arena *arena, size_t place_count, size_t max_waiting_count);

/* Fails with ERROR_BUSY if too many wait already, the deadline passes or the turnstile closes. */
MUST_USE struct error *turn_take(struct turnstile *turnstile, int64_t deadline_monotonic_ns,
                                 struct turn *out);

/* Accepts {0}. For SCOPED too. */
void turn_end(struct turn *turn);

/* Turns away those who wait, and all who come later. */
void turnstile_close(struct turnstile *turnstile);
