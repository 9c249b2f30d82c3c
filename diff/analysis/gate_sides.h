/* The parts of its two sides that a gate compares. */
#pragma once

#include "diff/side/side.h"

/* The processes that ran when the side was last seen. */
struct side side_running(struct arena *arena, const struct side *side);

/* Leaves out the processes that never reached that age, unless none did. */
struct side side_without_young(struct arena *arena, const struct side *side, int64_t age_ns);

/* The same, but a side that means "now" also loses its earlier deployments: those that ended before
 * its running processes began. They had the same name, and may have had another configuration. */
struct side side_as_deployed(struct arena *arena, const struct side *side, int64_t age_ns);

/* Takes `side` only as far as `other` has come, if it ran for clearly longer and can be cut.
 * Returns whether it did. A cache that is still filling looks small beside a full one. */
bool side_cut_to_age(struct side *side, const struct side *other);

/* The last few snapshots of each process: as few as a verdict needs. */
struct side side_tail(struct arena *arena, const struct side *side);

/* Whether most of what `side` has is in `other` too. */
bool side_is_within(const struct side *side, const struct side *other);
