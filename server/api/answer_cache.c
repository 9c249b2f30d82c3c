#include "server/api/answer_cache.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>
#include <sys/queue.h>

/* Few enough to search one by one. */
enum { MAX_ANSWER_COUNT = 1024 };

struct answer {
    TAILQ_ENTRY(answer) link;
    struct answer_stamp stamp;
    size_t key_size, size; /* `data` is the key and then the answer, `size` bytes in all */
    uint8_t data[];
};

struct answer_cache {
    pthread_mutex_t mutex;
    TAILQ_HEAD(, answer) answers; /* the one used last comes last */
    size_t count, held_bytes, max_bytes;
};

struct answer_cache *answer_cache_new(size_t max_bytes)
{
    struct answer_cache *cache = memory_allocate(sizeof *cache);
    *cache = (struct answer_cache){PTHREAD_MUTEX_INITIALIZER, .max_bytes = max_bytes};
    TAILQ_INIT(&cache->answers);
    return cache;
}

static void answer_forget(struct answer_cache *cache, struct answer *answer)
{
    TAILQ_REMOVE(&cache->answers, answer, link);
    cache->count--;
    cache->held_bytes -= answer->size;
    free(answer);
}

void answer_cache_free(struct answer_cache **cache)
{
    if (!*cache)
        return;
    for (struct answer *answer = TAILQ_FIRST(&(*cache)->answers), *next; answer; answer = next) {
        next = TAILQ_NEXT(answer, link);
        free(answer);
    }
    free(*cache);
    *cache = NULL;
}

static struct answer *answer_find(const struct answer_cache *cache, struct bytes key)
{
    struct answer *answer = TAILQ_FIRST(&cache->answers);
    while (answer &&
           (answer->key_size != key.size || memcmp(answer->data, key.data, key.size) != 0))
        answer = TAILQ_NEXT(answer, link);
    return answer;
}

static bool answer_holds(struct answer_stamp then, struct answer_stamp now, bool allows_outdated)
{
    int64_t age_ns = now.monotonic_ns - then.monotonic_ns;
    if (then.revision.content == now.revision.content && !now.depends_on_time)
        return age_ns <= ANSWER_LIFE_NS;
    return allows_outdated && then.revision.outline == now.revision.outline &&
           age_ns <= OUTDATED_ANSWER_LIFE_NS;
}

int64_t answer_cache_find(struct answer_cache *cache, struct bytes key, struct answer_stamp stamp,
                          bool allows_outdated, struct buffer *out)
{
    int64_t age_ns = -1;
    pthread_mutex_lock(&cache->mutex);
    struct answer *answer = answer_find(cache, key);
    if (answer && answer_holds(answer->stamp, stamp, allows_outdated)) {
        age_ns = MAX(stamp.monotonic_ns - answer->stamp.monotonic_ns, 0);
        buffer_add(out, answer->data + key.size, answer->size - key.size);
        TAILQ_REMOVE(&cache->answers, answer, link);
        TAILQ_INSERT_TAIL(&cache->answers, answer, link);
    }
    pthread_mutex_unlock(&cache->mutex);
    return age_ns;
}

void answer_cache_add(struct answer_cache *cache, struct bytes key, struct answer_stamp stamp,
                      struct bytes content)
{
    size_t size = key.size + content.size;
    if (size > cache->max_bytes / 2)
        return;
    struct answer *answer = memory_allocate(sizeof *answer + size);
    *answer = (struct answer){.stamp = stamp, .key_size = key.size, .size = size};
    memcpy(answer->data, key.data, key.size);
    if (content.size)
        memcpy(answer->data + key.size, content.data, content.size);
    pthread_mutex_lock(&cache->mutex);
    struct answer *old = answer_find(cache, key);
    if (old)
        answer_forget(cache, old);
    while (cache->count == MAX_ANSWER_COUNT || cache->held_bytes + size > cache->max_bytes)
        answer_forget(cache, TAILQ_FIRST(&cache->answers));
    TAILQ_INSERT_TAIL(&cache->answers, answer, link);
    cache->count++;
    cache->held_bytes += size;
    pthread_mutex_unlock(&cache->mutex);
}
