/* How much a service's replicas and its deploys differ, learned from its own releases. Most
 * releases change nothing, so their steps are noise, and the few that stand far out are left out as
 * real. With few releases the result stays near the defaults, and is widened as Student's t would
 * widen it, so that every later test can use the normal distribution. */
#pragma once

#include "diff/stats/noise.h"

/* Of one value in one release. */
struct release_value {
    struct moments moments;
    size_t process_count;
};

struct deviation {
    double square;         /* relative */
    double known_variance; /* the part of that which sampling and fluctuation explain */
    double replica_share;  /* for a step: how much of the replicas' variance it holds */
    double degrees;
    double change; /* for a step: the root of `square`, with its sign */
};
typedef VECTOR(struct deviation) deviation_list;

/* {0} is none. It may be of many rows together. */
struct noise_evidence {
    deviation_list replicas, steps;
    size_t step_count; /* between releases; set by the caller */
};

void evidence_add_release(struct arena *arena, struct noise_evidence *evidence,
                          struct release_value value);

/* Adds nothing if too much of the step may be traffic. */
void evidence_add_step(struct arena *arena, struct noise_evidence *evidence,
                       struct release_value before, struct release_value after,
                       struct traffic_shift traffic);

enum { FEWEST_LEARNED_STEPS = 3 };

struct learned_noise {
    size_t release_count; /* 0 if there were too few; then the rest is the default */
    double spread, deploy_spread;
};

/* How much of the difference between replicas comes back with every deploy, as that between a
 * leader and its followers does, and so cancels between two releases. It is 0 unless the steps are
 * plainly smaller than the replicas would make them. */
double noise_lasting_spread(const struct noise_evidence *evidence);

/* The moments of replicas that differ by that much less. */
struct moments moments_without_spread(struct moments moments, size_t process_count, double spread);

/* For tests at `z` standard errors. */
struct learned_noise noise_learn(const struct noise_evidence *evidence, double default_spread,
                                 double z);
