/* Whether a store has changed, for those who remember answers. */
#pragma once

#include "store/store.h"

/* The numbers mean nothing but that they are equal or differ. */
struct store_revision {
    uint64_t content; /* changes with every write */
    uint64_t outline; /* changes with releases, acceptances and removals, but not with arrivals */
};

/* A cluster cannot tell: ERROR_UNSUPPORTED. */
MUST_USE struct error *store_read_revision(struct store *store, struct store_revision *out);
