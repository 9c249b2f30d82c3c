/* The totals of a selection through time, read as finely as a chart needs and the work allows. */
#pragma once

#include "proto/querier.pb-c.h"
#include "server/querier/selection.h"

struct series_totals {
    VECTOR(struct observation) observations; /* oldest first, and without their rows */
    VECTOR(double) totals;                   /* of each, in the column's unit */
};

/* *out has one for each series. `stacks` may be NULL. */
MUST_USE struct error *totals_read(const struct querier_call *call, const selection *selected,
                                   struct window window, int64_t step_ns,
                                   const Querier__V1__StackSelector *stacks,
                                   struct series_totals **out);
