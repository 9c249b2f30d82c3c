#include "base/worker.h"

#include "base/clock.h"
#include "base/memory.h"

#include <time.h>

void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void worker_init(struct worker *worker)
{
    condition_init(&worker->changed);
    pthread_mutex_init(&worker->lock, NULL);
}

void worker_start(struct worker *worker, const char *name, void *(*run)(void *), void *context)
{
    atomic_store(&worker->is_stopping, false);
    if (pthread_create(&worker->thread, NULL, run, context) != 0)
        memory_exhausted();
    pthread_setname_np(worker->thread, name);
    worker->is_running = true;
}

void worker_wait(struct worker *worker, int64_t deadline_monotonic_ns)
{
    int64_t until_ns = MIN(deadline_monotonic_ns, clock_monotonic_ns() + HOUR_NS);
    struct timespec until = {.tv_sec = until_ns / SECOND_NS, .tv_nsec = until_ns % SECOND_NS};
    pthread_cond_timedwait(&worker->changed, &worker->lock, &until);
}

void worker_wake(struct worker *worker)
{
    pthread_cond_broadcast(&worker->changed);
}

bool worker_sleep(struct worker *worker, int64_t deadline_monotonic_ns)
{
    WORKER_LOCKED(worker);
    while (!worker->is_stopping && clock_monotonic_ns() < deadline_monotonic_ns)
        worker_wait(worker, deadline_monotonic_ns);
    return !worker->is_stopping;
}

void worker_stop(struct worker *worker)
{
    if (!worker->is_running)
        return;
    pthread_mutex_lock(&worker->lock);
    atomic_store(&worker->is_stopping, true);
    worker_wake(worker);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    worker->is_running = false;
}

struct worker *worker_lock(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    return worker;
}

void worker_unlock(struct worker **worker)
{
    pthread_mutex_unlock(&(*worker)->lock);
}
