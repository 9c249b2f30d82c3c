#include "base/allowance.h"

#include <jansson.h>
#include <malloc.h>
#include <pthread.h>

/* The pool is handed out in these. The first is free, so that a tiny query never waits. */
#define GRANT_BYTES MIB

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t freed;
    int64_t pool_bytes, large_bytes, taken_bytes;
    bool is_large_taken;
} budget = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, INT64_MAX, INT64_MAX};

static _Thread_local struct allowance *current;

void allowance_set_budget(int64_t pool_bytes, int64_t large_bytes)
{
    pthread_mutex_lock(&budget.mutex);
    budget.pool_bytes = pool_bytes;
    budget.large_bytes = large_bytes;
    pthread_mutex_unlock(&budget.mutex);
}

void allowance_begin(struct allowance *allowance)
{
    *allowance = (struct allowance){.granted_bytes = GRANT_BYTES};
    current = allowance;
}

/* With the mutex. */
static void give_back(const struct allowance *allowance)
{
    if (allowance->is_large)
        budget.is_large_taken = false;
    else
        budget.taken_bytes -= allowance->granted_bytes - GRANT_BYTES;
    pthread_cond_broadcast(&budget.freed);
}

void allowance_end(struct allowance *allowance)
{
    current = NULL;
    pthread_mutex_lock(&budget.mutex);
    give_back(allowance);
    pthread_mutex_unlock(&budget.mutex);
}

static void enlarge(struct allowance *allowance)
{
    int64_t more_bytes = allowance->held_bytes - allowance->granted_bytes + GRANT_BYTES;
    pthread_mutex_lock(&budget.mutex);
    while (more_bytes > budget.pool_bytes - budget.taken_bytes && budget.is_large_taken)
        pthread_cond_wait(&budget.freed, &budget.mutex);
    if (more_bytes <= budget.pool_bytes - budget.taken_bytes) {
        budget.taken_bytes += more_bytes;
        allowance->granted_bytes += more_bytes;
    } else {
        give_back(allowance);
        allowance->is_large = budget.is_large_taken = true;
        allowance->granted_bytes = budget.large_bytes;
    }
    pthread_mutex_unlock(&budget.mutex);
}

void allowance_count(int64_t bytes)
{
    struct allowance *allowance = current;
    if (!allowance)
        return;
    allowance->held_bytes += bytes;
    if (allowance->held_bytes > allowance->granted_bytes && !allowance->is_large)
        enlarge(allowance);
    allowance->is_spent |= allowance->held_bytes > allowance->granted_bytes;
}

static void *counted_allocate(size_t size)
{
    void *block = malloc(size);
    if (current)
        allowance_count((int64_t)malloc_usable_size(block));
    return block;
}

static void counted_free(void *block)
{
    if (current)
        allowance_count(-(int64_t)malloc_usable_size(block));
    free(block);
}

void allowance_count_json(void)
{
    json_set_alloc_funcs(counted_allocate, counted_free);
}

bool allowance_is_spent(void)
{
    return current && current->is_spent;
}

int64_t allowance_large_bytes(void)
{
    pthread_mutex_lock(&budget.mutex);
    int64_t bytes = budget.large_bytes;
    pthread_mutex_unlock(&budget.mutex);
    return bytes;
}
