/* Where in the program a row is, going by its heaviest site. */
#pragma once

#include "diff/rows/grouping.h"

struct location location_of_key(const struct grouping *grouping, uint32_t index);

/* A copy that outlives the inputs and the sides' data. */
struct location location_copy(struct arena *arena, const struct location *location);

/* The position in a site's stack of the frame that names its row. */
uint32_t location_depth(const struct grouping *grouping, size_t side, const struct site *site);
