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

struct scorecard {
    enum gate_outcome outcome;
    const char *reason;         /* for the outcome; if undecided, what the gate waits for */
    const char *leading_signal; /* the name of the one that the reason is about; or NULL */
    const char *cause;          /* that of the signal that failed first; or NULL */
    const struct side_summary *base, *new; /* NULL if it is not there yet */
    const struct traffic *traffic;         /* or NULL */
    size_t learned_release_count;
    const char *acceptance; /* the reason that was given for the release; or NULL */
    bool may_change;        /* more data can arrive, so waiting makes sense */
    bool is_provisional;    /* the release is young or partly unseen: only a failure counts */
    VECTOR(struct signal) signals;
    text_vector warnings, notes;
};

/* "heap", "alloc"... */
const char *signal_name(enum signal_kind kind);

/* "absent", "passed", "undecided" or "failed". */
const char *signal_outcome_name(enum signal_outcome outcome);
