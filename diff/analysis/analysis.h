/* The reports, and the parts of one, that are a single function. Each file says what it computes.
 */
#pragma once

#include "diff/stats/verdict.h"

struct compare_request {
    const struct diff_options *options;
    const struct gate_options *gate; /* or NULL */
    enum stack_detail stack_detail;
};

/* The result lives as long as `arena` and the sides. */
MUST_USE struct error *diff_compare(struct arena *arena, struct side *const *sides, size_t count,
                                    const struct compare_request *request, struct diff_result *out);

/* For inputs of one side. */
MUST_USE struct error *top_list(const struct inputs *inputs, enum stack_detail detail,
                                struct top_result *out);

/* `function` is a row's name, part of one, or a regular expression. A function that is no row
 * stands for everything that it calls. *row_options are those under which the answer is a row, for
 * following it through history; NULL if there are none. *out outlives what is read of the sides.
 * Fails with ERROR_NOT_FOUND. */
MUST_USE struct error *why_explain(struct arena *arena, struct side *const sides[2],
                                   const char *function, const struct diff_options *options,
                                   const struct diff_options **row_options, struct why_result *out);

/* One snapshot as it was. Of several: the mean per process of each level, of each profile's deltas
 * over their mean duration, and of each counter's growth over the mean time that it was watched. */
MUST_USE struct error *export_profile(struct arena *arena, struct side *side,
                                      const struct diff_options *options,
                                      const struct profile **out);

/* Fills result->findings, and adds the count and mean of lock and blocking waits to its context. */
MUST_USE struct error *findings_collect(const struct inputs *inputs, struct diff_result *result);

MUST_USE struct error *perf_table_fill(const struct inputs *inputs,
                                       const struct verdict_details *details,
                                       struct diff_result *result);

/* Fills result->context and result->memory from calibrated inputs. */
void context_describe(const struct inputs *inputs, struct diff_result *result);
