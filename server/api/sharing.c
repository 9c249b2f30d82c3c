#include "server/api/sharing.h"

#include <string.h>

/* Each holds a connection, as the queries in the semaphore's line do. */
enum { MAX_FOLLOWER_COUNT = 128 };

static struct share *leader_find(const struct sharing *sharing, struct bytes key)
{
    for (struct share *open = LIST_FIRST(&sharing->open); open; open = LIST_NEXT(open, link))
        if (open->key.size == key.size && memcmp(open->key.data, key.data, key.size) == 0)
            return open;
    return NULL;
}

bool share_follow(struct sharing *sharing, struct share *share)
{
    pthread_mutex_lock(&sharing->mutex);
    struct share *leader =
        sharing->follower_count < MAX_FOLLOWER_COUNT ? leader_find(sharing, share->key) : NULL;
    if (leader) {
        LIST_INSERT_HEAD(&leader->followers, share, link);
        sharing->follower_count++;
        while (!share->is_done)
            pthread_cond_wait(&sharing->delivered, &sharing->mutex);
        sharing->follower_count--;
    } else {
        LIST_INSERT_HEAD(&sharing->open, share, link);
    }
    pthread_mutex_unlock(&sharing->mutex);
    return leader != NULL;
}

void share_seal(struct sharing *sharing, struct share *share)
{
    pthread_mutex_lock(&sharing->mutex);
    LIST_REMOVE(share, link);
    pthread_mutex_unlock(&sharing->mutex);
}

void share_deliver(struct sharing *sharing, struct share *share)
{
    pthread_mutex_lock(&sharing->mutex);
    for (struct share *other = LIST_FIRST(&share->followers); other;
         other = LIST_NEXT(other, link)) {
        if (share->error)
            other->error = error_new(share->error->kind, "%s", share->error->message);
        else
            buffer_add(other->answer, buffer_text(share->answer), share->answer->size);
        other->is_done = true;
    }
    pthread_cond_broadcast(&sharing->delivered);
    pthread_mutex_unlock(&sharing->mutex);
}
