/* A made-up Go service at any size. Its proportions follow real heaps: stacks of about 17 frames
 * that share their roots, a third as many functions as sites, a fifth of the sites live, and a few
 * percent of them changed by each collection. */
#pragma once

#include "profile/profile.h"

struct simulated_process {
    struct profile profile; /* its latest snapshot, over the program's stack table */
    uint64_t random_state;
};

/* The same arguments give the same program. */
struct stack_table program_new(struct arena *arena, size_t site_count);

/* Makes it the next release: lines move in a third of the files, and one site in fifty gets another
 * leaf. */
void program_edit(struct arena *arena, struct stack_table *program, uint64_t seed);

struct simulated_process process_start(struct arena *arena, const struct stack_table *program,
                                       uint64_t seed);

/* Moves it on to its next snapshot, `seconds` later. */
void process_advance(struct simulated_process *simulated_process, int64_t seconds);

/* Makes its first site hold about that much. Returns the size of its heap. */
double process_hold(struct simulated_process *simulated_process, double bytes);
