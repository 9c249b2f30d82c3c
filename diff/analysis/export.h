/* `export`: a side as one profile. */
#pragma once

#include "diff/side/side.h"

/* One snapshot as it was. Of several: the mean per process of each level, of each profile's deltas
 * over their mean duration, and of each counter's growth over the mean time that it was watched. */
MUST_USE struct error *export_profile(struct arena *arena, struct side *side,
                                      const struct diff_options *options,
                                      const struct profile **out);
