/* The search for growth in a side's profiles and gauges, which `leaks` and the gate's signal `leak`
 * share. */
#pragma once

#include "diff/stats/growth.h"

struct growth_plan {
    const char *kind, *metric;  /* of the profiles that are asked about; or NULL for none */
    bool adds_goroutines;       /* look at goroutines beside them */
    const struct side *earlier; /* what growth is held against; NULL for the releases before */
};

struct growth_set {
    struct course_table table;
    struct growth *growths; /* one for each of its rows, of which there may be none */
};

enum growth_subject { SUBJECT_PROFILES, SUBJECT_GOROUTINES, SUBJECT_RSS, SUBJECT_COUNT };

/* A course that could leak, and that has points. */
struct suspect {
    enum growth_subject subject;
    const struct growth *growth;
    bool is_function;                    /* a row of profiles, not a total or a gauge */
    const struct course_table *profiles; /* in which to look for its cause; or NULL */
};

struct growth_search {
    struct growth_set profiles, goroutines, gauges;
    VECTOR(struct suspect) suspects;
};

/* *out points into itself, so it must stay where it is. */
MUST_USE struct error *growth_search_run(struct arena *arena, const struct side *side,
                                         const struct diff_options *options,
                                         const struct growth_plan *plan, struct growth_search *out);

/* The function behind a rise, or NULL. */
const struct course_row *suspect_cause(const struct suspect *suspect, const struct rise *rise);

/* "the heap", "goroutines", "memory outside Go"... */
const char *suspect_name(const struct suspect *suspect);

/* Whether a rise tells a reader more than another: a function before a total, and then the one that
 * is fastest for its process's size. */
bool suspect_outranks(const struct suspect *suspect, const struct rise *rise,
                      const struct suspect *other, const struct rise *other_rise);

/* "290.0 MiB an hour for 29m", or for a short rise, "4.8 MiB in 12s". A count is followed by
 * `noun`, unless that is NULL. */
const char *growth_describe_pace(struct arena *arena, double per_hour, int64_t rise_ns,
                                 const char *unit, const char *noun);

/* When a rise began. One that has no onset began when its process was first seen. */
int64_t rise_onset_unix_ns(const struct growth *growth, const struct rise *rise);

/* For how long a rise was seen. */
int64_t rise_length_ns(const struct rise *rise);

/* Why a rise of the status GROWTH_YOUNG is not called a leak, in words that follow "which is". */
const char *rise_describe_doubt(const struct rise *rise);
