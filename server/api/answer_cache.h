/* Remembers recent answers by their queries, and forgets those that were used longest ago.
 * Thread-safe. */
#pragma once

#include "base/buffer.h"
#include "base/units.h"
#include "store/revision.h"

/* How long an answer is given again while the store stays the same; and while snapshots arrive. */
#define ANSWER_LIFE_NS MINUTE_NS
#define OUTDATED_ANSWER_LIFE_NS (10 * SECOND_NS)

struct answer_cache;

/* The state of things when a query is asked. */
struct answer_stamp {
    struct store_revision revision;
    int64_t monotonic_ns;
    bool depends_on_time; /* so its answer is outdated at once, as that of 1h..now is */
};

struct answer_cache *answer_cache_new(size_t max_bytes);

/* Accepts NULL. For SCOPED too. */
void answer_cache_free(struct answer_cache **cache);

/* Adds the remembered answer to `out`, and gives its age; or gives -1. An outdated one may lack the
 * newest snapshots, but no other change. */
int64_t answer_cache_find(struct answer_cache *cache, struct bytes key, struct answer_stamp stamp,
                          bool allows_outdated, struct buffer *out);

/* The stamp must be from before the answer was computed. */
void answer_cache_add(struct answer_cache *cache, struct bytes key, struct answer_stamp stamp,
                      struct bytes content);
