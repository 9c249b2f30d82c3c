/* `fleet`: every service in one table.
 *
 * A search for leaks or a gate costs too much to run for hundreds of services. So each service is
 * screened by its gauges first, and only what they show, or cannot show, gets the full analysis. */
#pragma once

#include "diff/memory_results.h"
#include "diff/options.h"

struct fleet_request {
    struct store *store;
    const char *service; /* or NULL for all */
    int64_t since_unix_ns;
    const struct diff_options *options; /* the defaults of a gate */
    const struct gate_options *gate;
};

MUST_USE struct error *fleet_review(struct arena *arena, const struct fleet_request *request,
                                    struct fleet_result *out);
