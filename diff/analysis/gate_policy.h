/* What the flags of `gate` come to: which signals count, and how much each may rise. */
#pragma once

#include "diff/options.h"
#include "diff/scorecard.h"

/* Shares of the baseline. */
struct signal_limits {
    bool is_wanted;
    double tolerance; /* a rise fails beyond this */
    double must_see;  /* a pass rules out a rise of this */
};

struct gate_policy {
    struct signal_limits of[SIGNAL_KIND_COUNT];
};

double signal_default_tolerance(enum signal_kind kind);

/* Sets out[kind] for each name in a list with commas. Fails with ERROR_USAGE. */
MUST_USE struct error *signals_parse(const char *list, bool out[SIGNAL_KIND_COUNT]);

/* Fails with ERROR_USAGE. */
MUST_USE struct error *gate_policy_of(const struct gate_options *options, struct gate_policy *out);
