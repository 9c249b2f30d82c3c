/* The gate as two of Flagger's webhooks. Flagger looks only at the status, so each hook answers 200
 * for one outcome, and an undecided gate gets it from neither. */
#pragma once

#include "server/api/api.h"

#include <pthread.h>

enum { FLAGGER_CANARY_COUNT = 1024 };

/* The revision that a Canary was last asked about. */
struct flagger_canary {
    uint64_t name_hash, checksum_hash;
    int64_t changed_unix_ns; /* when it was first asked about */
    int64_t asked_unix_ns;
};

/* Set `api` and `lock`, and zero the rest. */
struct flagger {
    struct api *api;
    pthread_mutex_t lock;
    struct flagger_canary canaries[FLAGGER_CANARY_COUNT];
};

/* Their context is a struct flagger. */
extern const struct route flagger_routes[];
