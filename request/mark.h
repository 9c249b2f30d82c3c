/* `mark`: a name for the release that is being deployed, or a new one for a known release. */
#pragma once

#include "base/flags.h"

struct mark_request {
    const char *name; /* set by the caller */
    const char *service, *old_name;
    int64_t at_unix_ns;
};

/* Fills a struct mark_request. */
extern const struct flag mark_flags[];

/* Writes to the store at `location`, and says in a sentence what it did. */
MUST_USE struct error *mark_run(struct arena *arena, const char *location,
                                const struct mark_request *request, const char **out);
