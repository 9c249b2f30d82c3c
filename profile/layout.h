/* What a profile's columns mean. Files do not say, so it is guessed from their names. */
#pragma once

#include "profile/profile.h"

/* Sets the kind and each metric's temporality. */
void layout_guess(struct layout *layout, int64_t duration_ns);

/* A file written by profile_write() corrects wrong guesses with comments, which pprof hides because
 * they start with '#'. These make and apply them. `comment` must live as long as the layout. */
text_vector layout_corrections(struct arena *arena, const struct layout *layout,
                               int64_t duration_ns);
void layout_correct(struct layout *layout, const char *comment);
