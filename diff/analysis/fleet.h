/* `fleet`: every service in one table.
 *
 * A search for leaks or a gate costs too much to run for hundreds of services. So each service is
 * screened by its gauges first, and only what they show, or cannot show, gets the full analysis. */
#pragma once

#include "diff/analysis/fleet_request.h"
#include "diff/memory_results.h"

MUST_USE struct error *fleet_review(struct arena *arena, const struct fleet_request *request,
                                    struct fleet_result *out);
