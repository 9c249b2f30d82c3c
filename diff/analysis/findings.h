/* Patterns that experience says are worth a look, found on each side and listed as new, resolved or
 * persistent. They draw on every kind of profile that both sides have, and are no part of the
 * verdict. */
#pragma once

#include "diff/rows/inputs.h"

/* Fills result->findings, and adds the count and mean of lock and blocking waits to its context. */
MUST_USE struct error *findings_collect(const struct inputs *inputs, struct diff_result *result);
