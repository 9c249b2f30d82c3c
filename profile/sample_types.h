/* What a profile's columns mean. Files do not say, so it is guessed from their names. */
#pragma once

#include "profile/profile.h"

/* Sets the kind and each metric's temporality. */
void layout_guess(struct layout *layout, int64_t duration_ns);

/* For a sender that subtracts its counters itself, and never what is in use. True if any metric is
 * now a delta. */
bool layout_take_counters_as_deltas(struct layout *layout);

/* A file written by profile_write() corrects wrong guesses with comments, which pprof hides because
 * they start with '#'. These make and apply them. `comment` must live as long as the layout. */
text_vector layout_corrections(struct arena *arena, const struct layout *layout,
                               int64_t duration_ns);
void layout_correct(struct layout *layout, const char *comment);
