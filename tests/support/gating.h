/* Asking `gate` about a service on paper. */
#pragma once

#include "diff/scorecard.h"
#include "tests/support/deploys.h"

extern const struct temperament steady;

/* Some usual releases, and then one called "new". Each runs for 20 minutes. */
struct deployment *deploy(struct fixture *fixture, struct temperament temperament, int usual_count,
                          struct release_plan plan);

/* `failed` lists the signals that failed, and `part` is in the first five lines. */
const struct scorecard *assert_gate(struct fixture *fixture, const char *words,
                                    enum gate_outcome outcome, const char *failed,
                                    const char *part);
