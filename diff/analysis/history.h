/* `history`: one service, release by release. Each is compared with the one that it replaced,
 * exactly as `diff` would do it. */
#pragma once

#include "diff/rows/rename_history.h"
#include "store/digests.h"

struct release_side {
    struct release_info info;
    const char *replaced; /* the release that ran when it arrived; or NULL */
    struct side side;     /* its arena is left to history_trace() */
};

/* The first release and the last are always read, so fewer than this have no digests. */
enum { FEWEST_DIGESTED_RELEASES = 3 };

/* The making of digests, in place of a history. */
struct digest_job {
    int64_t deadline_monotonic_ns; /* after it, no release is begun unless it is the first */
    digest_list made;
    bool has_more;
};

struct history_source {
    const series_list *all_series; /* optional; it spares listing them again */
    bool uses_digests;             /* for whole releases under the default options */
    struct digest_job *job;        /* or NULL */
};

/* `releases` are oldest first. If rows are followed, only those count, and the
 * release at which each stepped is found. Releases that lack the metric are left out, with a
 * warning. */
MUST_USE struct error *history_trace(struct arena *arena, struct release_side *releases,
                                     size_t count, struct history_source source,
                                     const struct diff_options *options, struct followed followed,
                                     struct history_result *result);
