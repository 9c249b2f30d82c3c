/* Where in the program a row is, going by its heaviest site. */
#pragma once

#include "diff/rows/grouping.h"

struct place place_of_key(const struct keying *keying, uint32_t index);

/* A copy that outlives the study and the sides' readings. */
struct place place_copy(struct arena *arena, const struct place *place);

/* The position in a site's stack of the frame that names its row. */
uint32_t place_depth(const struct keying *keying, size_t side, const struct site *site);
