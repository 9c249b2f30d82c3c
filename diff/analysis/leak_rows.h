/* From growths to the rows of `leaks`. */
#pragma once

#include "diff/analysis/growth_search.h"

/* Its points are those of `featured`, if the growth's table has that process. */
struct leak_row leak_row_describe(struct arena *arena, const struct growth *growth,
                                  const struct series *featured);

/* Fills the result's total and rows, with RSS and its parts if `is_of_rss`. */
void leak_rows_list(struct arena *arena, const struct growth_search *search, bool is_of_rss,
                    const struct series *featured, size_t top_count, struct leaks_result *result);

/* Fills its `others` with what grows but is not among those. */
void leak_rows_list_others(struct arena *arena, const struct growth_search *search, bool is_of_rss,
                           const struct series *featured, struct leaks_result *result);
