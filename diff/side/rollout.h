/* Which release is `current`, and which `previous`. Releases overlap in a rolling deploy or a
 * canary, and come back in a rollback, so the order of first sighting does not tell. */
#pragma once

#include "store/store.h"

struct rollout {
    const char *current;  /* of those running in the newest data, the one that arrived last */
    const char *previous; /* the one that ran before it arrived; NULL if there is no other */
};

/* `series` are one service's, at least one, ordered by first_unix_ns. */
struct rollout rollout_find(const series_list *series);

/* For each of the service's `releases`, the one that ran when it first arrived; or NULL. */
const char **rollout_find_replaced(struct arena *arena, const series_list *series,
                                   const release_list *releases);
