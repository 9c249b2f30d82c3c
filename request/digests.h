/* Reports never write, so the programs that fill a store also keep its digests up to date. */
#pragma once

#include "store/store.h"

/* Works out the digests that are missing or out of date, and stores them. Past the deadline it
 * begins on no further release or service, and *out_is_done is false. `service` may be NULL. */
MUST_USE struct error *digests_renew(struct store *store, const char *service,
                                     int64_t deadline_monotonic_ns, bool *out_is_done);
