/* A replica that stands apart from its peers: bad input, a stuck job, or the one that holds the
 * leak. */
#pragma once

#include "diff/stats/verdict.h"

/* Adds a warning for the process of each side that stands out most, if one does. Needs three. */
void outliers_describe(const struct inputs *inputs, const struct verdict_details *details,
                       text_vector *warnings);
