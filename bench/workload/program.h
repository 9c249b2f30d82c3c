/* A made-up Go service at any size. Its proportions follow real heaps: stacks of about 17 frames
 * that share their roots, a third as many functions as sites, a fifth of the sites live, and a few
 * percent of them changed by each collection. */
#pragma once

#include "profile/profile.h"

struct process {
    struct profile profile; /* its latest snapshot, over the program's catalog */
    uint64_t random_state;
};

/* The same arguments give the same program. */
struct catalog program_new(struct arena *arena, size_t site_count);

struct process process_start(struct arena *arena, const struct catalog *program, uint64_t seed);

/* Moves it on to its next snapshot, `seconds` later. */
void process_advance(struct process *process, int64_t seconds);
