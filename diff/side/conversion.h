/* Equal work may be recorded in another unit, or as counts of samples at another rate. Where the
 * profiles of a question differ so, all are converted to one unit. Where they agree, values stay as
 * they are in the files. */
#pragma once

#include "diff/side/side.h"

/* The unit in which all sides can give the metric, which each must have. Fails with
 * ERROR_BAD_INPUT if there is none. */
MUST_USE struct error *conversion_find_unit(struct side *const *sides, size_t count,
                                            const char *kind, const char *metric, const char **out);

/* Replaces *side_data by a copy in such a unit, unless it is in that unit already. */
MUST_USE struct error *conversion_apply(struct arena *arena, const char *metric, const char *unit,
                                        const struct side_data **side_data);
