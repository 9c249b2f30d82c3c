/* Lets identical queries that wait for their turn share one answer, as when a whole team opens the
 * same link. A query can be joined only until it starts to read, so those who share it
 * see all that was stored before they asked. Thread-safe. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <pthread.h>
#include <sys/queue.h>

/* One query, on its thread's stack. Set `key` and `answer`, and leave the rest zero. */
struct share {
    struct bytes key;
    struct buffer *answer;
    struct error *error;
    bool is_done;
    LIST_ENTRY(share) link;
    LIST_HEAD(, share) followers;
};

#define SHARING_INITIALIZER                                 \
    {                                                       \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER \
    }

struct sharing {
    pthread_mutex_t mutex;
    pthread_cond_t delivered;
    LIST_HEAD(, share) open; /* those that can still be joined */
    size_t follower_count;
};

/* If a query with the same key waits, waits for its answer or error and returns true. Otherwise the
 * caller must call share_seal() before it starts to read, and then share_deliver(). */
bool share_follow(struct sharing *sharing, struct share *share);

void share_seal(struct sharing *sharing, struct share *share);

/* Gives each follower a copy of the share's answer or error. */
void share_deliver(struct sharing *sharing, struct share *share);
