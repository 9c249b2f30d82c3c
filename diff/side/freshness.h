/* Whether a side that means "now" still has data from now. If it has not, it is some earlier
 * deploy, and a verdict on it says nothing about the one in question. */
#pragma once

#include "diff/side/side.h"

/* Why the side's profiles of `kind` (NULL is any) are too old at `now_unix_ns`; or NULL. A
 * `max_age_ns` of 0 is 5 minutes, or three intervals if that is longer. */
const char *side_find_staleness(struct arena *arena, const struct side *side, const char *kind,
                                int64_t now_unix_ns, int64_t max_age_ns);

/* The time of the newest snapshot of a stored side's service. */
MUST_USE struct error *side_service_newest(const struct side *side, int64_t *out_unix_ns);

/* Sets *out to NULL, or says which target has stopped answering, or never did, in a way that hides
 * the newest deploy from the side. */
MUST_USE struct error *side_find_silent_target(struct arena *arena, const struct side *side,
                                               const char **out);
