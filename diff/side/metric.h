/* Which kind of profile and which column a question is about. */
#pragma once

#include "diff/side/side.h"

/* Follows --kind and --metric, else the newest side, or a file that stands beside it. Fails with
 * ERROR_NOT_FOUND, naming the side and what it has, unless every side has that sample type in one
 * unit. Leaves out->by alone. */
MUST_USE struct error *metric_choose(struct arena *arena, struct side *const *sides, size_t count,
                                     const struct diff_options *options, struct measure *out);

/* The column that counts the objects or events behind a metric, or NO_INDEX. */
uint32_t metric_find_objects(const struct sample_types *sample_types, const char *metric);
