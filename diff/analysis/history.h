/* `history`: one service, release by release. Each is compared with the one that it replaced,
 * exactly as `diff` would do it. */
#pragma once

#include "diff/rows/rename_history.h"

struct release_side {
    struct release_info info;
    const char *replaced; /* the release that ran when it arrived; or NULL */
    struct side side;     /* its arena is left to history_trace() */
};

/* `releases` are oldest first. If rows are followed, only those count, and the
 * release at which each stepped is found. Releases that lack the metric are left out, with a
 * warning. `all_series` may be NULL; it spares listing them again. */
MUST_USE struct error *history_trace(struct arena *arena, struct release_side *releases,
                                     size_t count, const series_list *all_series,
                                     const struct diff_options *options, struct followed followed,
                                     struct history_result *result);
