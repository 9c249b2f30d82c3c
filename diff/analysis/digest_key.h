/* A digest's key is a hash of all that the digest rests on: the program, the measure, the release,
 * the one that it replaced, and those from which its noise is learned. So nothing needs to remove a
 * digest that is out of date. It is simply not found. */
#pragma once

#include "diff/stats/past_releases.h"

/* Of the sources that the program was built from. The build defines it. */
extern const char digest_source_hash[];

struct digest_keys {
    const struct release_cache *cache;
    const struct diff_options *options;
    uint64_t seed;
    struct interner names; /* numbered as the cache's releases */
    uint64_t *states;      /* of each of those */
};

/* The cache must have its series and its releases, and the options their measure. */
struct digest_keys digest_keys_new(const struct release_cache *cache,
                                   const struct diff_options *options, struct inputs_plan plan);

/* Both sides are whole releases. `are_neighbours` says that none is listed between them. */
uint64_t digest_key(const struct digest_keys *keys, const struct side *base, const struct side *new,
                    bool are_neighbours);
