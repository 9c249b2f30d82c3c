/* Tells the files that lie beside profiles, which are passed over, from profiles, which never are,
 * however damaged. The content decides. Where it cannot, the name and the other files do. */
#pragma once

#include "base/map.h"
#include "profile/likeness.h"

/* What is known of the files of one directory tree or archive. {0} is nothing. */
struct companions {
    struct interner profile_shapes; /* of the names of those that are clearly profiles */
    enum likeness best;
};

/* Notes a file, and says whether it is a profile whatever the others are. */
bool companions_note(struct arena *arena, struct companions *companions, const char *path,
                     enum likeness likeness);

/* Once all are noted: whether one of the rest is to be read as a profile. */
bool companions_admit(struct arena *arena, const struct companions *companions, const char *path,
                      enum likeness likeness);
