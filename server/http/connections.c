#include "server/http/connections.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/worker.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* A cut connection keeps its place until its thread has ended. */
enum { SPARE_CONNECTIONS = 64, PAUSE_MICROSECONDS = 4000 };

enum connection_state { CONNECTION_WAITING, CONNECTION_WORKING, CONNECTION_CUT };

struct connection {
    TAILQ_ENTRY(connection) link;
    enum connection_state state;
    int descriptor;
};

void connections_init(struct connections *all)
{
    *all = (struct connections){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    condition_init(&all->request_ended);
    TAILQ_INIT(&all->waiting);
}

static void state_change(struct connections *all, struct connection *connection,
                         enum connection_state state)
{
    if (connection->state == CONNECTION_CUT)
        return;
    if (connection->state == CONNECTION_WAITING)
        TAILQ_REMOVE(&all->waiting, connection, link);
    if (state == CONNECTION_WAITING)
        TAILQ_INSERT_TAIL(&all->waiting, connection, link);
    if (state == CONNECTION_CUT)
        all->open_count--;
    connection->state = state;
}

struct connection *connections_add(struct connections *all, int descriptor)
{
    struct connection *connection = memory_allocate(sizeof *connection);
    connection->descriptor = descriptor;
    pthread_mutex_lock(&all->mutex);
    struct connection *slowest = TAILQ_FIRST(&all->waiting);
    if (slowest && all->open_count >= MAX_CONNECTIONS - SPARE_CONNECTIONS) {
        shutdown(slowest->descriptor, SHUT_RDWR);
        state_change(all, slowest, CONNECTION_CUT);
    }
    TAILQ_INSERT_TAIL(&all->waiting, connection, link);
    all->open_count++;
    size_t cut_count = ++all->place_count - all->open_count;
    pthread_mutex_unlock(&all->mutex);
    /* In a burst, accepting outruns the threads that are ending, and the library resets whoever
     * finds no place. It frees places on this same thread, so there is nothing to wait on. */
    if (cut_count > SPARE_CONNECTIONS / 4)
        usleep((useconds_t)(cut_count - SPARE_CONNECTIONS / 4) * PAUSE_MICROSECONDS);
    return connection;
}

void connections_remove(struct connections *all, struct connection *connection)
{
    pthread_mutex_lock(&all->mutex);
    state_change(all, connection, CONNECTION_CUT);
    all->place_count--;
    pthread_mutex_unlock(&all->mutex);
    free(connection);
}

bool connections_are_crowded(struct connections *all)
{
    pthread_mutex_lock(&all->mutex);
    bool is_crowded = all->open_count > MAX_CONNECTIONS / 2;
    pthread_mutex_unlock(&all->mutex);
    return is_crowded;
}

void connections_set_working(struct connections *all, struct connection *connection,
                             bool is_working)
{
    pthread_mutex_lock(&all->mutex);
    state_change(all, connection, is_working ? CONNECTION_WORKING : CONNECTION_WAITING);
    pthread_mutex_unlock(&all->mutex);
}

void connections_begin_request(struct connections *all)
{
    pthread_mutex_lock(&all->mutex);
    all->request_count++;
    pthread_mutex_unlock(&all->mutex);
}

void connections_end_request(struct connections *all)
{
    pthread_mutex_lock(&all->mutex);
    all->request_count--;
    pthread_cond_broadcast(&all->request_ended);
    pthread_mutex_unlock(&all->mutex);
}

void connections_drain(struct connections *all, int64_t timeout_ns)
{
    int64_t deadline_ns = clock_monotonic_ns() + timeout_ns;
    struct timespec deadline = {deadline_ns / SECOND_NS, deadline_ns % SECOND_NS};
    pthread_mutex_lock(&all->mutex);
    while (all->request_count &&
           pthread_cond_timedwait(&all->request_ended, &all->mutex, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&all->mutex);
}
