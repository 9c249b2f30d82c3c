/* `check`: from a verdict to an exit status. Missing data never passes. */
#pragma once

#include "diff/analysis/benchmarks.h"
#include "diff/analysis/budget.h"
#include "diff/stats/verdict.h"

/* Sets result->gate. Fails with ERROR_USAGE for a bad budget. */
MUST_USE struct error *gate_judge(const struct inputs *inputs,
                                  const struct verdict_details *details,
                                  const struct benchmark_set *benchmarks,
                                  const struct gate_options *options, struct diff_result *result);

/* Adds a rule. Failing wins over being undecided, and that over passing. */
void gate_add(struct arena *arena, struct gate *gate, struct gate_rule rule);

/* Keeps the gate from passing on an empty profile, or on filters that match nothing. */
void gate_need_data(const struct inputs *inputs, struct gate *gate);

/* Why passing would mean nothing, as in those cases; or NULL. */
const char *check_find_missing_data(const struct inputs *inputs);

/* Fails if the interval's low end is over the budget, and passes if its high end is within it. */
struct gate_rule check_growth(const struct inputs *inputs, const char *name,
                              const struct estimate *estimate, double budget);

/* Adds to result->gate a rule for each benchmark that did not pass, and one for all that did. */
void check_benchmarks(const struct inputs *inputs, const struct benchmark_set *set,
                      const struct gate_options *options, struct diff_result *result);

struct budget_outcome {
    bool has_matched; /* some row or function does */
    struct estimate growth;
    struct gate_rule rule;
};

/* Holds the rows that match against a budget. If none does, it takes the stacks through a function
 * that matches. Fails with ERROR_USAGE. */
MUST_USE struct error *check_budget(const struct verdict_details *details,
                                    const struct budget *budget, struct budget_outcome *out);
