/* The patterns behind findings, and how strongly a side shows each. */
#pragma once

#include "diff/rows/inputs.h"

struct pattern {
    const char *id;
    enum severity severity;
    bool is_for_each_subject; /* in another function, it is another finding */
    const char *advice;
};

struct sighting {
    const struct pattern *pattern;
    double score; /* 1 is the pattern's threshold */
    const char *subject, *summary;
    double size; /* what the subject has, if the pattern is about its share; or 0 */
};
typedef VECTOR(struct sighting) sighting_list;

/* Studies of two sides; NULL where those lack the profile. */
struct evidence {
    const struct study *in_use, *allocated, *goroutines, *cpu, *lock_delay;
};

/* Where a pattern shows in more than one profile, its strongest sighting comes first. */
void patterns_search(struct arena *arena, const struct evidence *evidence, sighting_list out[2]);
