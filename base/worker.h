/* A thread with a lock, that sleeps until it is woken, a deadline passes or it is told to stop. */
#pragma once

#include "base/common.h"

#include <pthread.h>
#include <stdatomic.h>

#define NEVER INT64_MAX

/* One whose timed waits go by clock_monotonic_ns(). */
void condition_init(pthread_cond_t *condition);

struct worker {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool is_running;
    atomic_bool is_stopping;
};

void worker_init(struct worker *worker);

/* `name` shows in top and gdb. A worker that was stopped may be started again. */
void worker_start(struct worker *worker, const char *name, void *(*run)(void *), void *context);

/* With the lock held: waits for worker_wake(), or until the deadline. May return early. */
void worker_wait(struct worker *worker, int64_t deadline_monotonic_ns);
void worker_wake(struct worker *worker);

/* Without the lock: sleeps until the deadline. False if the worker is stopping. */
bool worker_sleep(struct worker *worker, int64_t deadline_monotonic_ns);

/* Sets is_stopping, and waits for the thread to return. Harmless if there is none. */
void worker_stop(struct worker *worker);

struct worker *worker_lock(struct worker *worker);
void worker_unlock(struct worker **worker);

/* Holds the lock until the scope ends. */
#define WORKER_LOCKED(owner) \
    SCOPED(worker_unlock) __attribute__((unused)) struct worker *locked_ = worker_lock(owner)
