/* Which kind of profile and which column a question is about. */
#pragma once

#include "diff/side/side.h"

/* Follows --kind and --metric, else the newest side, or a file that stands beside it. Fails with
 * ERROR_NOT_FOUND, naming the side and what it has, unless every side has that sample type.
 * The unit is one for conversion_apply(). Leaves out->by alone. */
MUST_USE struct error *metric_choose(struct arena *arena, struct side *const *sides, size_t count,
                                     const struct diff_options *options, struct measure *out);

/* Those of the side that best stand for the kind and have the metric, or NULL. Either may be NULL.
 */
const struct sample_types *metric_sample_types(const struct side *side, const char *kind,
                                               const char *metric);

/* The column that counts the objects or events behind a metric, or NO_INDEX. */
uint32_t metric_find_objects(const struct sample_types *sample_types, const char *metric);
