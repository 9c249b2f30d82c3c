/* `postmortem`: the processes that died, and what each did before that. */
#pragma once

#include "diff/analysis/deaths.h"

struct postmortem_request {
    struct store *store;
    const char *service;     /* or NULL for all */
    const struct side *side; /* only its processes; or NULL */
    int64_t since_unix_ns;   /* or 0 */
    const struct diff_options *options;
    int64_t until_unix_ns; /* or 0 */
};

MUST_USE struct error *postmortem_list(struct arena *arena,
                                       const struct postmortem_request *request,
                                       struct postmortem_result *out);

/* "at 2026-01-01 12:00:00 UTC, when it stopped answering", and what grew if that is known. */
const char *death_describe(struct arena *arena, const struct death *death);

/* Fills in the rest of ending->death: its memory, what grew and its last heap profile. */
MUST_USE struct error *postmortem_examine(struct arena *arena, struct store *store,
                                          const struct diff_options *options,
                                          struct ending *ending);
