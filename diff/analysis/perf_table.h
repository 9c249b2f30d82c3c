/* The table of `perf diff`: each row's share of the baseline, and a result for every further side.
 */
#pragma once

#include "diff/stats/verdict.h"

MUST_USE struct error *perf_table_fill(const struct inputs *inputs,
                                       const struct verdict_details *details,
                                       struct diff_result *result);
