/* Bounds on how many services and label sets pushes may create, so that a client which puts a
 * request ID in a label cannot swamp the store. Label sets come and go with their pods, so one
 * that has been silent for an hour gives up its place. For one thread at a time. */
#pragma once

#include "base/map.h"
#include "store/write.h"

/* Set the two limits and leave the rest zero. */
struct quota {
    int64_t max_service_count, max_label_set_count;

    struct arena service_arena, label_arena;
    struct interner services;
    struct interner label_sets;        /* their hashes */
    VECTOR(int64_t) seen_monotonic_ns; /* for each of them */
    int64_t next_sweep_monotonic_ns;
};

/* Counts a service that the store already has, whatever the limit. */
void quota_add_service(struct quota *quota, const char *service);

/* Counts the origin, or fails with ERROR_TOO_LARGE and counts nothing. */
MUST_USE struct error *quota_admit(struct quota *quota, const struct origin *origin,
                                   int64_t now_monotonic_ns);

void quota_release(struct quota *quota);
