/* Reads what is noted about releases and instances: acceptances and terminations. */
#pragma once

#include "store/sqlite/query.h"
#include "store/store.h"

/* From a query for every column. */
struct acceptance acceptance_from_row(struct query *query, struct arena *arena);
struct termination termination_from_row(struct query *query, struct arena *arena);
