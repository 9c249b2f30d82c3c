#include "server/http/semaphore.h"

#include "base/units.h"
#include "base/worker.h"

#include <pthread.h>
#include <sys/queue.h>

struct waiter {
    TAILQ_ENTRY(waiter) link;
};

struct semaphore {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    TAILQ_HEAD(, waiter) line;
    size_t waiting_count, max_waiting_count;
    size_t *free_places; /* a stack, so that the place with the warmest caches is used next */
    size_t free_count;
    bool is_closed;
};

struct semaphore *semaphore_new(struct arena *arena, size_t place_count, size_t max_waiting_count)
{
    struct semaphore *semaphore = ARENA_NEW(arena, struct semaphore);
    *semaphore = (struct semaphore){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                    .max_waiting_count = max_waiting_count};
    condition_init(&semaphore->changed);
    TAILQ_INIT(&semaphore->line);
    semaphore->free_places = ARENA_ARRAY(arena, size_t, place_count);
    while (place_count)
        semaphore->free_places[semaphore->free_count++] = --place_count;
    return semaphore;
}

/* With the mutex held. Returns true if a place is free for the caller. */
static bool wait_in_line(struct semaphore *semaphore, int64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / SECOND_NS, deadline_ns % SECOND_NS};
    struct waiter waiter;
    bool is_next = false;
    TAILQ_INSERT_TAIL(&semaphore->line, &waiter, link);
    semaphore->waiting_count++;
    while (!semaphore->is_closed) {
        is_next = TAILQ_FIRST(&semaphore->line) == &waiter && semaphore->free_count;
        if (is_next || pthread_cond_timedwait(&semaphore->changed, &semaphore->mutex, &deadline))
            break;
    }
    semaphore->waiting_count--;
    TAILQ_REMOVE(&semaphore->line, &waiter, link);
    pthread_cond_broadcast(&semaphore->changed);
    return is_next;
}

struct error *permit_acquire(struct semaphore *semaphore, int64_t deadline_monotonic_ns,
                             struct permit *out)
{
    pthread_mutex_lock(&semaphore->mutex);
    bool has_location =
        semaphore->waiting_count < semaphore->free_count + semaphore->max_waiting_count &&
        wait_in_line(semaphore, deadline_monotonic_ns);
    if (has_location)
        *out = (struct permit){semaphore, semaphore->free_places[--semaphore->free_count]};
    pthread_mutex_unlock(&semaphore->mutex);
    return has_location ? NULL : error_new(ERROR_BUSY, "the server is busy; try again shortly");
}

void permit_release(struct permit *permit)
{
    struct semaphore *semaphore = permit->semaphore;
    if (!semaphore)
        return;
    pthread_mutex_lock(&semaphore->mutex);
    semaphore->free_places[semaphore->free_count++] = permit->place;
    pthread_cond_broadcast(&semaphore->changed);
    pthread_mutex_unlock(&semaphore->mutex);
    permit->semaphore = NULL;
}

void semaphore_close(struct semaphore *semaphore)
{
    pthread_mutex_lock(&semaphore->mutex);
    semaphore->is_closed = true;
    pthread_cond_broadcast(&semaphore->changed);
    pthread_mutex_unlock(&semaphore->mutex);
}
