/* The open connections. Each has a thread, so their number is bounded, and clients that are idle or
 * trickle bytes could take every place. So when places run short, the connection that has kept the
 * server waiting longest is cut to let a new one in. Thread-safe. */
#pragma once

#include "base/common.h"

#include <pthread.h>
#include <sys/queue.h>

enum { MAX_CONNECTIONS = 512 };

struct connection;

/* Initialize with connections_init(). */
struct connections {
    pthread_mutex_t mutex;
    pthread_cond_t request_ended;
    TAILQ_HEAD(, connection) waiting; /* for their clients, longest first */
    size_t open_count;                /* without those that were cut */
    size_t place_count;               /* with them */
    size_t request_count;             /* begun, and not yet answered in full */
};

void connections_init(struct connections *all);

/* The descriptor must stay open until connections_remove(). Pauses while places are short. */
struct connection *connections_add(struct connections *all, int descriptor);
void connections_remove(struct connections *all, struct connection *connection);

/* Whether half the places are taken. Clients should then be told to close after a response, since
 * one whose idle connection is cut may be just about to use it. */
bool connections_are_crowded(struct connections *all);

/* While the server works on a connection's request, it is not cut. Its wait begins anew afterwards.
 */
void connections_set_working(struct connections *all, struct connection *connection,
                             bool is_working);

void connections_begin_request(struct connections *all);
void connections_end_request(struct connections *all);

/* Waits until no request is under way, or for `timeout_ns`. */
void connections_drain(struct connections *all, int64_t timeout_ns);
