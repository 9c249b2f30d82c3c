/* What a user can choose about a comparison. */
#pragma once

#include "base/flags.h"
#include "diff/result.h"

/* A size, a time or a count, or a percentage of the baseline's total. */
struct amount {
    bool is_given, is_percent, is_time, is_size, is_rate;
    double value; /* a time is in nanoseconds */
};

MUST_USE struct error *amount_parse(const char *text, struct amount *out);

/* Fails with ERROR_USAGE for a size where `unit` is a time, and the other way round, and
 * for a bare fraction, which may be meant as a share. */
MUST_USE struct error *amount_check(struct amount amount, const char *unit);

double amount_resolve(struct amount amount, double base_total, const char *unit);

/* pprof's filters, and renaming. Patterns are NULL where absent. */
struct filter_options {
    const char *focus, *ignore, *hide, *show, *show_from, *prune_from, *tag_focus, *tag_ignore;
    text_vector transforms;
};

enum sort_order { SORT_DEFAULT, SORT_DELTA, SORT_DELTA_ABS, SORT_BASELINE, SORT_NAME };

struct table_options {
    enum compute compute;
    double base_weight, new_weight; /* for COMPUTE_WDIFF */
    bool shows_dso;
    enum sort_order sort;
};

struct diff_options {
    enum row_key by;
    const char *metric, *kind;
    const char *stack_id; /* for why: the row among those of its function; or NULL */
    const char *unit;     /* no flag: set where several questions must have one unit */
    int64_t top_count;
    bool lists_all;
    int64_t warmup_ns; /* negative for the default rule */
    struct amount min_change;
    bool has_noise_model;
    struct amount replica_spread; /* how much identical processes are taken to differ */
    bool pairs_renames, matches_ages, has_findings;
    bool normalizes;
    bool discounts_traffic, learns_noise;
    enum { PER_SECOND, PER_REQUEST } per;
    int64_t limit; /* for leaks; 0 is none */
    struct filter_options filters;
    struct table_options table;
};

enum fail_rule { FAIL_ON_VERDICT, FAIL_ON_ANY, FAIL_ON_TOTAL };

struct gate_options {
    enum fail_rule fail_on;
    struct amount max_growth;
    text_vector budgets;
    bool judges_new_benchmarks;
    int64_t max_age_ns; /* 0 for the default rule */

    /* For `gate` alone. */
    const char *expected_release; /* or NULL */
    int64_t wait_ns, min_age_ns;
    text_vector tolerances; /* "[SIGNAL=]N%" */
    struct amount must_see;
    const char *signals; /* a list, or NULL for all */
};

/* Whether any of the flags asks for perf's table. */
static inline bool table_is_wanted(const struct table_options *table)
{
    return table->compute || table->shows_dso || table->sort;
}

/* These fill a struct diff_options. */
extern const struct flag measure_flags[], warmup_flags[], rate_flags[], row_flags[], noise_flags[],
    comparison_flags[], filter_flags[], table_flags[], leak_flags[];

/* These fill a struct gate_options: for `check`, for `gate`, and for both. */
extern const struct flag check_rule_flags[], gate_flags[], budget_flags[];
