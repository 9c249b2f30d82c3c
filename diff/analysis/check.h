/* `check`: from a verdict to an exit status. Missing data never passes. */
#pragma once

#include "diff/stats/verdict.h"

/* Sets result->gate. Fails with ERROR_USAGE for a bad budget. */
MUST_USE struct error *gate_judge(const struct inputs *inputs,
                                  const struct verdict_details *details,
                                  const struct gate_options *options, struct diff_result *result);

/* Adds a rule. Failing wins over being undecided, and that over passing. */
void gate_add(struct arena *arena, struct gate *gate, struct gate_rule rule);

/* Keeps the gate from passing on an empty profile, or on filters that match nothing. */
void gate_need_data(const struct inputs *inputs, struct gate *gate);
