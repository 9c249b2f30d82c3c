#include "server/http/semaphore.h"

#include "base/units.h"

#include <pthread.h>
#include <sys/queue.h>

struct waiter {
    TAILQ_ENTRY(waiter) link;
};

struct turnstile {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    TAILQ_HEAD(, waiter) line;
    size_t waiting_count, max_waiting_count;
    size_t *free_places; /* a stack, so that the place with the warmest caches is used next */
    size_t free_count;
    bool is_closed;
};

struct turnstile *turnstile_new(struct arena *arena, size_t place_count, size_t max_waiting_count)
{
    struct turnstile *turnstile = ARENA_NEW(arena, struct turnstile);
    *turnstile = (struct turnstile){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                    .max_waiting_count = max_waiting_count};
    TAILQ_INIT(&turnstile->line);
    turnstile->free_places = ARENA_ARRAY(arena, size_t, place_count);
    while (place_count)
        turnstile->free_places[turnstile->free_count++] = --place_count;
    return turnstile;
}

/* With the mutex held. Returns true if a place is free for the caller. */
static bool wait_in_line(struct turnstile *turnstile, int64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / SECOND_NS, deadline_ns % SECOND_NS};
    struct waiter waiter;
    bool is_next = false;
    TAILQ_INSERT_TAIL(&turnstile->line, &waiter, link);
    turnstile->waiting_count++;
    while (!turnstile->is_closed) {
        is_next = TAILQ_FIRST(&turnstile->line) == &waiter && turnstile->free_count;
        if (is_next || pthread_cond_clockwait(&turnstile->changed, &turnstile->mutex,
                                              CLOCK_MONOTONIC, &deadline))
            break;
    }
    turnstile->waiting_count--;
    TAILQ_REMOVE(&turnstile->line, &waiter, link);
    pthread_cond_broadcast(&turnstile->changed);
    return is_next;
}

struct error *turn_take(struct turnstile *turnstile, int64_t deadline_monotonic_ns,
                        struct turn *out)
{
    pthread_mutex_lock(&turnstile->mutex);
    bool has_place =
        turnstile->waiting_count < turnstile->free_count + turnstile->max_waiting_count &&
        wait_in_line(turnstile, deadline_monotonic_ns);
    if (has_place)
        *out = (struct turn){turnstile, turnstile->free_places[--turnstile->free_count]};
    pthread_mutex_unlock(&turnstile->mutex);
    return has_place ? NULL : error_new(ERROR_BUSY, "the server is busy; try again shortly");
}

void turn_end(struct turn *turn)
{
    struct turnstile *turnstile = turn->turnstile;
    if (!turnstile)
        return;
    pthread_mutex_lock(&turnstile->mutex);
    turnstile->free_places[turnstile->free_count++] = turn->place;
    pthread_cond_broadcast(&turnstile->changed);
    pthread_mutex_unlock(&turnstile->mutex);
    turn->turnstile = NULL;
}

void turnstile_close(struct turnstile *turnstile)
{
    pthread_mutex_lock(&turnstile->mutex);
    turnstile->is_closed = true;
    pthread_cond_broadcast(&turnstile->changed);
    pthread_mutex_unlock(&turnstile->mutex);
}
