/* Go's runtime.MemStats, as /debug/vars and the end of /debug/pprof/heap?debug=1 show them. */
#pragma once

#include "base/arena.h"

/* The same figures as a metrics page of client_golang; or NULL if the text is neither of those. */
const char *memstats_as_page(struct arena *arena, const char *text);
