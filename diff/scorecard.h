/* The result of `gate`: one decision on a deploy, from every signal that is collected. */
#pragma once

#include "diff/result.h"

enum signal_kind {
    SIGNAL_HEAP,
    SIGNAL_ALLOC,
    SIGNAL_CPU,
    SIGNAL_GOROUTINES,
    SIGNAL_MUTEX,
    SIGNAL_BLOCK,
    SIGNAL_MEMORY,
    SIGNAL_LEAK,
    SIGNAL_DRIFT,
    SIGNAL_KIND_COUNT,
};

enum signal_outcome { SIGNAL_ABSENT, SIGNAL_PASSED, SIGNAL_UNDECIDED, SIGNAL_FAILED };

struct signal {
    const char *name; /* "heap", "leak", "--budget cache=1MiB"... */
    enum signal_outcome outcome;
    const char *unit;         /* NULL if there are no figures */
    struct estimate estimate; /* as measured */
    const char *cause;        /* a function, or NULL */
    const char *reason;       /* a clause that holds the deciding figure, without the cause */
};
