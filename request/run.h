/* Answers a request. */
#pragma once

#include "request/request.h"

/* *out lives as long as `arena`. Thread-safe with separate arenas and stores. */
MUST_USE struct error *request_run(struct arena *arena, const struct request *request,
                                   struct result *out);
