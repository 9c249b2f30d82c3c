/* `fleet`: every service in one table.
 *
 * A search for leaks or a gate costs too much to run for hundreds of services. So each service is
 * screened by its gauges first, and only what they show, or cannot show, gets the full analysis. */
#pragma once

#include "diff/analysis/fleet_request.h"
#include "diff/memory_results.h"

struct fleet_entry {
    struct fleet_service row; /* without a release if the period has no data */
    const char *warning;      /* or NULL */
};

/* Fails only if the store does. */
MUST_USE struct error *fleet_review_service(struct arena *arena,
                                            const struct fleet_request *request,
                                            const char *service, struct fleet_entry *out);

struct fleet_result fleet_tabulate(struct arena *arena, int64_t since_unix_ns,
                                   const struct fleet_entry *entries, size_t count);
