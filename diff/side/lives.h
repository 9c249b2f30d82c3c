/* The processes of a service, each with all its series: when it ran, and what followed it. */
#pragma once

#include "diff/side/side.h"

struct life {
    const struct series *series; /* of its heap, else the one with the most snapshots */
    range_list ranges;           /* of every kind */
    int64_t first_unix_ns, last_unix_ns;
    int64_t interval_ns;          /* between snapshots; another's if it has only one */
    const struct life *successor; /* the next process of its instance; or NULL */
};
typedef VECTOR(struct life) life_list;

/* In the order of the ranges, which must be that of their series' first sighting. */
life_list lives_of(struct arena *arena, const range_list *ranges);

/* Whether it was seen at about that time or later, and nothing had taken its place. */
bool life_lasts_until(const struct life *life, int64_t time_unix_ns);

/* A side of that one process. */
struct side life_side(struct arena *arena, struct store *store, const struct life *life);
