/* What is wrong with one service of a fleet: its deaths, its leaks and its last deploy. */
#pragma once

#include "diff/analysis/fleet_request.h"
#include "diff/memory_results.h"
#include "diff/side/lives.h"
#include "diff/side/rollout.h"

struct service_review {
    struct arena *arena;   /* for what goes into `entry` */
    struct arena *scratch; /* for the rest */
    const struct fleet_request *request;
    struct fleet_service *entry;
    life_list lives; /* within the period */
    struct rollout rollout;
    struct side running; /* the processes in its newest data */

    /* Found out here. */
    bool is_growing;  /* so its peak is still to come */
    bool was_starved; /* it was killed for its memory, so its peak was only what it was allowed */
};

/* Fills entry->attention and entry->death_count. */
MUST_USE struct error *fleet_find_trouble(struct service_review *review);
