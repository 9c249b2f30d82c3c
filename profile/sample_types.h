/* What a profile's columns mean. Files do not say, so it is guessed from their names. */
#pragma once

#include "profile/profile.h"

/* Sets the kind and each metric's temporality. */
void sample_types_guess(struct sample_types *sample_types, int64_t duration_ns);

/* The kind of profile that a column would be on its own, or NULL if its name does not tell. */
const char *metric_kind(const struct metric *metric);

/* Whether these are spellings of one metric, as "cpu", "CPU" and "cpu-clock:u" are. */
bool metric_names_agree(const char *a, const char *b);

/* Whether an amount is too small beside another to stand for a profile. */
static inline bool is_sliver(double amount, double other)
{
    return 10 * amount < other;
}

/* For a sender that subtracts its counters itself, and never what is in use. True if any metric is
 * now a delta. */
bool sample_types_take_counters_as_deltas(struct sample_types *sample_types);

/* A file written by profile_write() corrects wrong guesses with comments, which pprof hides because
 * they start with '#'. These make and apply them. `comment` must live as long as the sample types.
 */
text_vector sample_types_corrections(struct arena *arena, const struct sample_types *sample_types,
                                     int64_t duration_ns);
void sample_types_correct(struct sample_types *sample_types, const char *comment);
