/* The units that profiles and pprof's filters use. In these, unlike in our own flags, a kb is 1,024
 * bytes. */
#pragma once

#include "base/common.h"

enum dimension { DIMENSION_NONE, DIMENSION_BYTES, DIMENSION_TIME };

struct profile_unit {
    enum dimension dimension;
    double scale; /* in bytes or nanoseconds; 1 for an unknown unit */
};

/* In any case, singular or plural. */
struct profile_unit profile_unit_find(const char *name, size_t length);
