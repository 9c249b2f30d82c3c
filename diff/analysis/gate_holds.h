/* What keeps the signals of a gate from having their own way. */
#pragma once

#include "diff/side/side.h"

/* Each reason is NULL if it does not apply. */
struct holds {
    const char *wrong_data; /* the sides are not the deploy in question, so nothing counts */
    const char *youth;      /* start-up looks like anything, so only a gross rise counts */
    bool was_ever_old;      /* some process got past start-up, though it may not run now */
    const char *missing;    /* some of the deploy is unseen, so only a failure counts */
    const char *deaths;     /* what is left of the deploy may look well, so the same */
    text_vector warnings;
};

MUST_USE struct error *holds_find(struct arena *arena, struct side *const sides[2],
                                  const struct diff_options *options,
                                  const struct gate_options *gate, int64_t now_unix_ns,
                                  struct holds *out);
