/* Lets a fixed number of threads through at a time, in order of arrival. Each gets a numbered
 * place, so a caller can keep a resource for every place. Thread-safe. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct semaphore;

struct permit {
    struct semaphore *semaphore; /* NULL unless it holds a place */
    size_t place;
};

struct semaphore *semaphore_new(struct arena *arena, size_t place_count, size_t max_waiting_count);

/* Fails with ERROR_BUSY if too many wait already, the deadline passes or the semaphore closes. */
MUST_USE struct error *permit_acquire(struct semaphore *semaphore, int64_t deadline_monotonic_ns,
                                      struct permit *out);

/* Accepts {0}. For SCOPED too. */
void permit_release(struct permit *permit);

/* Turns away those who wait, and all who come later. */
void semaphore_close(struct semaphore *semaphore);
