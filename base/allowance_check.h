/* The error of a query that has outgrown its allowance. It is apart from base/allowance.h, which
 * lies below the allocators that errors use. */
#pragma once

#include "base/error.h"

/* ERROR_TOO_LARGE if this thread's allowance is spent. */
MUST_USE struct error *allowance_check(void);
