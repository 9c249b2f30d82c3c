/* Releases rename functions without changing them: a module's major version, a moved package, a
 * renumbered closure. Left alone, each shows as one row gone and another new.
 *
 * The rules only ever pair a name that vanished with one that appeared. Applied to every name they
 * would merge real neighbours, such as yaml.v2 and yaml.v3 in one binary. They run from the surest
 * to the loosest, and each sees the names as the rules before it simplified them. */
#pragma once

#include "base/vector.h"

struct rename_pair {
    uint32_t vanished, appeared; /* positions in the two lists */
    const char *rule;
    bool keeps_old_name; /* the old name, `F[...]`, stands for several new ones */
};
typedef VECTOR(struct rename_pair) rename_pair_list;

/* No name may be in both lists. */
rename_pair_list renames_find(struct arena *arena, const text_vector *vanished,
                              const text_vector *appeared);
