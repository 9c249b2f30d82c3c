/* The release at which a row moved to another level. Pooling the releases on either side of it
 * finds steps that are too small to see between two neighbours. */
#pragma once

#include "diff/keys.h"

/* The keying's sides are service->releases. Fills service->steps, the largest first. */
MUST_USE struct error *steps_find(struct arena *arena, const struct keying *keying,
                                  struct history_service *service);
