/* The formulas of docs/statistics.md. The unit of evidence is the process: a sampled object stays
 * sampled while it lives, so more snapshots of one process do not average its sampling error away.
 */
#pragma once

#include "diff/result.h"
#include "store/compare.h"

/* False alarms for each comparison: half for the total, half shared by the rows. */
#define FALSE_ALARM_RATE 0.01

/* The half-width of a 95% interval, in standard errors. */
#define INTERVAL_Z 1.96

/* A side with fewer observations than this cannot show how much it fluctuates... */
enum { FEW_OBSERVATIONS = 5 };

/* ...and is taken to do so by this share. */
#define ASSUMED_FLUCTUATION 0.15

/* The z beyond which a normal value falls, on either side, with this chance. */
double critical_z(double chance);

/* The same point of Student's t, for 2 degrees of freedom or more. */
double critical_t(double z, double degrees);

/* The variance of a process's mean that comes from its fluctuation. */
double fluctuation_variance(double mean, double sample_variance, size_t independent_count,
                            size_t observation_count);

/* At most the sampling variance of later - earlier within one process, where shared samples cancel.
 * `allocated_growth` is the growth of the variance of what was allocated. */
double shared_variance(double earlier, double later, double allocated_growth);

/* The variance of one process about its side's mean. */
double process_variance(const struct noise_model *model, struct moments side, size_t count);

/* Everything that estimate_judge() does not set. report/web/significance.js mirrors the two. */
struct estimate estimate_difference(const struct noise_model *model, struct moments base,
                                    struct moments new);

/* Sets `detectable`, `is_significant` and `may_be_traffic`. */
void estimate_judge(const struct noise_model *model, double z, double min_change,
                    struct estimate *estimate);
