/* The evidence that two snapshots come from different processes: what each says of its origin, and
 * how the values step from one to the next. */
#pragma once

#include "store/rows.h"
#include "store/store.h"

/* 0 and NULL are unknown, and agree with anything. */
struct traits {
    int64_t executable;
    int64_t load_address;
    int64_t started_unix_ns;
    const char *found_release; /* by the transport; a label is part of the instance instead */
    enum release_source found_source;
};

/* Why `later` cannot be of the same process as `earlier`, in a few words; or NULL if it can. */
const char *traits_conflict(const struct traits *earlier, const struct traits *later);

/* Adds what `other` knows. Keeps its pointers. */
void traits_merge(struct traits *traits, const struct traits *other);

uint64_t traits_hash(const struct traits *traits);

/* These numbers are stored. */
enum step {
    STEP_MOVES_ON = 0,
    STEP_REPEATS = 1, /* a heap whose totals have not changed */
    STEP_FALLS = 2,   /* some site's counter is lower */
};

/* False if every step between profiles of this layout is STEP_MOVES_ON. */
bool step_can_tell(const struct layout *layout);

/* The step that a difference of rows, later less earlier, amounts to. */
enum step step_of(const struct layout *layout, const struct rows *difference);
