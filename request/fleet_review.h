/* Reviews the services of a fleet, several at a time if there are many. */
#pragma once

#include "diff/analysis/fleet.h"
#include "request/request.h"

/* `question` holds the request's store, within a read transaction. */
MUST_USE struct error *fleet_review(struct arena *arena, const struct request *request,
                                    const struct fleet_request *question, struct fleet_result *out);
