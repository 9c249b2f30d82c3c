/* `memory`: what the RSS of a side's processes is made of, at the end and through time. */
#pragma once

#include "diff/memory_results.h"
#include "diff/side/side.h"

/* Fails with ERROR_NOT_FOUND if the side has no readings of RSS. */
MUST_USE struct error *memory_describe(struct arena *arena, const struct side *side,
                                       const struct diff_options *options,
                                       struct memory_result *out);
